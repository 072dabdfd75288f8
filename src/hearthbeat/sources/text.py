"""A file's text, unpacked and within the size limit."""

import gzip
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hearthbeat.errors import InputError

MAX_UNPACKED_BYTES = 2 * 2**30
BLOCK_BYTES = 2**24


def stem(path: Path) -> str:
    """`hh101` for `data/hh101.txt.gz`."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def home_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem, with its folder where two files would share one: `aruba/data`."""
    stems = Counter(map(stem, paths))
    return {p: stem(p) if stems[stem(p)] == 1 else f"{p.parent.name}/{stem(p)}" for p in paths}


def _unpacked(path: Path) -> bytes:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
        blocks = []
        while block := stream.read(BLOCK_BYTES):
            blocks.append(block)
            if len(blocks) * BLOCK_BYTES > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**30
                raise InputError(f"{path} holds more than the limit of {limit} GiB unpacked.")
    return b"".join(blocks)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    try:
        text = _unpacked(path).decode(encoding)
    except (OSError, EOFError, zlib.error) as error:
        why = getattr(error, "strerror", None) or str(error)
        raise InputError(f"{path} cannot be read: {why[0].lower()}{why[1:]}.") from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown; try cp1252 or utf-16.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding} text; save it as a UTF-8 CSV, "
            "or name its encoding with --encoding (cp1252 or utf-16, say)."
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
