"""One file, wherever it lies and however it is packed."""

import gzip
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO

from hearthbeat.errors import InputError
from hearthbeat.sources import limits
from hearthbeat.sources.naming import room_named

SURVEY_BYTES = 4 * limits.MAX_LINE_CHARACTERS


class Format(Enum):
    """By how a file begins, since `.xls` is often text and a database goes by any name."""

    SQLITE = b"SQLite format 3\0"
    PARQUET = b"PAR1\x15"
    ZIP = b"PK\x03\x04"  # a workbook too
    OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
    TEXT = b""


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
        why = (getattr(error, "strerror", None) or str(error) or "it ends early").rstrip(".")
        raise InputError(f"{name} cannot be read: {why[0].lower()}{why[1:]}.") from None


@dataclass(frozen=True)
class File:
    """`group` is the entry of a given folder or zip that it lies in; None if the user named it."""

    name: str
    open_packed: Callable[[], IO[bytes]] = field(compare=False)
    path: Path | None = None
    group: str | None = None
    write_ahead_log: "File | None" = None

    @classmethod
    def at(cls, path: Path, group: str | None = None) -> "File":
        log = Path(f"{os.path.realpath(path)}-wal")
        own = cls(str(log), lambda: log.open("rb"), log) if os.path.isfile(log) else None  # noqa: PTH113
        return cls(str(path), lambda: path.open("rb"), path, group, own)

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def unpacked_name(self) -> PurePath:
        return PurePath(self.name[:-3] if self.is_gzipped else self.name)

    @property
    def stem(self) -> str:
        """`hh101` for `data/hh101.txt.gz`."""
        return self.unpacked_name.stem

    @property
    def title(self) -> str:
        """`Kitchen motion` for `Kitchen/motion.csv`."""
        folder = self.unpacked_name.parent.name
        is_placed = self.group and room_named(folder) and not room_named(self.stem)
        return f"{folder} {self.stem}" if is_placed else self.stem

    @contextmanager
    def open(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        with reading_errors(self.name), self.open_packed() as stream:
            yield gzip.GzipFile(fileobj=stream) if self.is_gzipped else stream

    @cached_property
    def format(self) -> Format:
        with self.open() as stream:
            head = stream.read(16)
        return next(form for form in Format if head.startswith(form.value))

    def copy_to(self, path: Path) -> Path:
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For the libraries that need a plain file."""
        if self.path and not self.is_gzipped:
            yield self.path
        else:
            with TemporaryDirectory() as folder:
                yield self.copy_to(Path(folder, "unpacked"))


def can_unpack(member: zipfile.ZipInfo) -> bool:
    """Not with a password, nor by the methods that zipfile unpacks without a bound on memory."""
    is_bounded = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    return is_bounded and not member.flag_bits & 1
