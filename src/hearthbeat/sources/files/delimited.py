"""CSV, with any usual separator and whatever stands above its header."""

import csv
from collections.abc import Iterator

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.files.cells import HEADER_WITHIN_LINES, HeaderRank, Table, best_header
from hearthbeat.sources.files.text import Block, Text

SEPARATORS = ",;\t|"
LONGEST_QUOTATION = 2**16


def _below(text: Text, header_line: int) -> Iterator[Block]:
    """Never ending inside a quoted cell that has a line break."""
    held = Block("", 0)
    for content, line in text.blocks():
        if line <= header_line:
            content = "".join(content.split("\n", header_line - line + 1)[header_line - line + 1 :])
            line = header_line + 1
        content, line = held.text + content, held.first_line if held.text else line
        end = len(content)
        if content.count('"') % 2 and end - content.rfind('"') < LONGEST_QUOTATION:
            end = content.rfind("\n", 0, content.rfind('"')) + 1
        held = Block(content[end:], line + content.count("\n", 0, end) if end < len(content) else 0)
        yield Block(content[:end], line)
    yield held


def _cells(source: str, block: Block, width: int, separator: str) -> pl.DataFrame:
    try:
        # The first line sets the width for Polars, so it is a full one of our own.
        return pl.read_csv(
            f"{separator * (width - 1)}\n{block.text}".encode(),
            has_header=False,
            separator=separator,
            schema={str(column): pl.String for column in range(width)},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            row_index_name="line",
            row_index_offset=block.first_line - 1,
        ).slice(1)
    except pl.exceptions.PolarsError:
        lines = block.text.split("\n")
        odd = next((n for n, content in enumerate(lines) if content.count('"') % 2), 0)
        line = block.first_line + odd
        raise InputError(f"{source}, line {line}: a quotation mark is out of place.") from None


def delimited_table(text: Text, rank: HeaderRank) -> Table | None:
    """None if none of the opening lines is a header."""
    lines = text.head.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES]
    candidates = [
        next(csv.reader([line[: csv.field_size_limit()]], delimiter=mark, skipinitialspace=True))
        for line in lines
        for mark in SEPARATORS
    ]
    if (best := best_header(candidates, rank)) is None:
        return None
    header, (above, mark) = candidates[best], divmod(best, len(SEPARATORS))
    batches = (
        _cells(text.name, block, len(header), SEPARATORS[mark])
        for block in _below(text, above + 1)
        if block.text
    )
    return Table(text.name, header, batches, text.file.title)
