"""A file's text, a block of whole lines at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from hearthbeat.errors import InputError, NothingToReadError
from hearthbeat.sources import limits
from hearthbeat.sources.files.file import File
from hearthbeat.sources.rows import SetAside

BLOCK_BYTES = limits.MAX_LINE_CHARACTERS  # so a line that is too long never fits in one
HEAD_BYTES = 2**18
MAX_SMALL_FILE_CHARACTERS = 2**24
FIELD_BREAK = re.compile(r"[,;\t| ]")
DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)
LINES_TO_COMPARE = 5


class Block(NamedTuple):
    text: str
    first_line: int

    def lines(self) -> pl.DataFrame:
        """`line` and `text`, without the empty ones."""
        lines = pl.read_lines(
            self.text.encode(), name="text", row_index_name="line", row_index_offset=self.first_line
        )
        return lines.filter(pl.col("text").str.contains(r"[^\s,]"))


def _decoded(file: File, encoding: str, size: int) -> Iterator[str]:
    """With plain line ends. A last character that was cut in two is left out."""
    try:
        b" ".decode(encoding, "ignore")  # refuses codecs that are not for text
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding} is unknown; try cp1252 or utf-16.") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line = 1
    with file.open() as stream:
        try:
            while raw := stream.read(size):
                text = decoder.decode(raw)
                yield text.removeprefix("\ufeff") if line == 1 else text
                line += text.count("\n")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            is_a_note = file.unpacked_name.suffix.lower() in (".txt", "")
            raise (NothingToReadError if is_a_note and size == HEAD_BYTES else InputError)(
                f"{file.name}, line {line}: this is not {encoding} text; save it as a UTF-8 CSV, "
                "or name its encoding with --encoding (cp1252 or utf-16, say)."
            ) from None
    yield "\n" * (decoder.getstate()[1] & 1)  # a carriage return that was held back


def read_text(file: File | Path, encoding: str = "utf-8") -> str:
    """For settings and other small files."""
    file, text = file if isinstance(file, File) else File.at(file), ""
    for more in _decoded(file, encoding, BLOCK_BYTES):
        text += more
        limits.check(file.name, len(text), MAX_SMALL_FILE_CHARACTERS, "characters")
    return text


def _is_cut_off(last: str, earlier: str) -> bool:
    """Many whole files lack the last line end, so the line must stop as no other does, part of
    the way through what another holds: `Kitc`, or a time without its seconds.
    """
    *before, ending = FIELD_BREAK.split(last.rstrip("\0").translate(DIGITS_ALIKE))
    lines = earlier[-HEAD_BYTES:].translate(DIGITS_ALIKE).split("\n")[1:-1]
    if len(lines) < LINES_TO_COMPARE or not last.strip():
        return False
    rests = [FIELD_BREAK.split(line)[len(before) :] for line in set(lines) if line]
    rests = [rest[:1] if not "".join(rest[1:]) else rest for rest in rests]  # padding
    stops_short = any(rest and rest[0].startswith(ending) for rest in rests)
    return last.count('"') % 2 == 1 or (stops_short and [ending] not in rests)


@dataclass(frozen=True)
class Text:
    file: File
    encoding: str
    aside: SetAside

    @property
    def name(self) -> str:
        return self.file.name

    @cached_property
    def head(self) -> str:
        """Enough to tell the layout by."""
        return next(_decoded(self.file, self.encoding, HEAD_BYTES))

    def blocks(self) -> Iterator[Block]:
        line, rest, whole = 1, "", ""
        for more in _decoded(self.file, self.encoding, BLOCK_BYTES):
            if len(rest) + len(more.partition("\n")[0]) > limits.MAX_LINE_CHARACTERS:
                raise limits.line_too_long(self.name, line)
            if end := more.rfind("\n") + 1:
                whole, rest = rest + more[:end], ""
                yield Block(whole, line)
                line += whole.count("\n")
            rest += more[end:]
        if _is_cut_off(rest, whole):
            self.aside.add(self.name, line, "cut")
        elif rest:
            yield Block(rest + "\n", line)
