"""Excel workbooks: a table for each visible sheet that has a header."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError, NothingToReadError
from hearthbeat.sources import limits
from hearthbeat.sources.files.cells import HEADER_WITHIN_LINES, HeaderRank, Table, best_header
from hearthbeat.sources.files.file import SURVEY_BYTES, can_unpack, reading_errors

ADDRESS = re.compile(rb'<c [^>]{0,200}?\br="([A-Z]{2,3})\d')
LAST_ROW = re.compile(rb'(?s).*\br="[A-Z]*(\d{1,9})"')
DAY_OF_A_BARE_TIME = r"^1899-12-3[01] "
ROWS_AT_A_TIME = 200_000


def _check_size(source: str, path: Path) -> None:
    """A sheet is loaded as a whole rectangle, which one stray cell far off makes vast."""
    with reading_errors(source), zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        if not all(map(can_unpack, parts)):
            raise InputError(f"{source} is no workbook as Excel saves them; save it again.")
        size = sum(part.file_size for part in parts)
        limits.check(source, size, limits.MAX_WORKBOOK_BYTES, "bytes unpacked for a workbook")
        for part in (part for part in parts if "worksheets/" in part.filename):
            rows, columns = 1, 26
            with archive.open(part) as stream:
                while block := stream.read(SURVEY_BYTES):
                    rows = max(rows, int(last[1]) if (last := LAST_ROW.match(block)) else 0)
                    for letters in set(ADDRESS.findall(block)):
                        columns = max(columns, reduce(lambda n, c: n * 26 + c - 64, letters, 0))
            what = "cells in a sheet, counting the empty ones up to the last"
            limits.check(source, rows * columns, limits.MAX_SHEET_CELLS, what)


def _table(source: str, title: str, sheet: pl.DataFrame, rank: HeaderRank) -> Table | None:
    opening = sheet.head(HEADER_WITHIN_LINES).fill_null("").rows()
    if (above := best_header(opening, rank)) is None:
        return None
    text = {str(n): pl.nth(n).str.replace(DAY_OF_A_BARE_TIME, "") for n in range(sheet.width)}
    cells = sheet.select(**text).with_row_index("line", offset=1).slice(above + 1)
    return Table(source, opening[above], cells.iter_slices(ROWS_AT_A_TIME), title)


def workbook_tables(
    source: str, path: Path, title: str, rank: HeaderRank, passed_over: list[str]
) -> Iterator[Table]:
    import fastexcel

    if zipfile.is_zipfile(path):
        _check_size(source, path)
    found = False
    try:
        workbook = fastexcel.read_excel(path.read_bytes())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible != "visible" or not sheet.height:
                continue
            own = (f"{source}[{name}]", name) if len(workbook.sheet_names) > 1 else (source, title)
            if table := _table(*own, pl.DataFrame(sheet), rank):
                found = True
                yield table
            else:
                passed_over.append(own[0])
    except fastexcel.FastExcelError:
        raise InputError(
            f"{source} is damaged, has a password, or is no workbook; save it as .xlsx or CSV."
        ) from None
    if not found:
        raise NothingToReadError(
            f"{source} has no sheet whose header names a time and a sensor column (time,sensor)."
        )
