"""The header and text cells of a CSV or a data frame, whatever the table is about.

Cells come as `line`, then a text column named `0`, `1`, … for each column of the header.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import available_timezones

import polars as pl

from hearthbeat.errors import InputError

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30
HEAD_CHARACTERS = 2**16
FRAME_NAME = "the table"


def plain_names(header: Sequence[str]) -> list[str]:
    """`sensor_name` for `Sensor Name`, and `time` for `Time (UTC)`."""
    bare = (re.sub(r"\(.*\)|\[.*\]", "", cell).strip().lower() for cell in header)
    return [re.sub(r"[\s-]+", "_", name) for name in bare]


def column_roles(header: Sequence[str], aliases: dict[str, str]) -> dict[str, int]:
    """Which column plays which role. `aliases` has each role's names, best first."""
    names = plain_names(header)
    roles: dict[str, int] = {}
    for role, known in aliases.items():
        found = (names.index(alias) for alias in known.split() if alias in names)
        if (column := next((c for c in found if c not in roles.values()), None)) is not None:
            roles[role] = column
    return roles


class Header(NamedTuple):
    names: list[str]
    line: int
    separator: str


def find_header(text: str, is_header: Callable[[Sequence[str]], bool]) -> Header | None:
    """The first of the opening lines that is a header."""
    head = islice(io.StringIO(text[:HEAD_CHARACTERS]), HEADER_WITHIN_LINES)
    for number, line in enumerate(head, start=1):
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if is_header(names):
                return Header(names, number, separator)
    return None


def cells_below(source: str, text: str, header: Header) -> pl.DataFrame:
    try:
        return pl.read_csv(
            text.encode(),
            has_header=False,
            separator=header.separator,
            skip_lines=header.line - 1,
            schema={str(column): pl.String for column in range(len(header.names))},
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            row_index_name="line",
            row_index_offset=header.line,
        ).slice(1)
    except pl.exceptions.PolarsError:
        numbered = enumerate(io.StringIO(text), start=1)
        line = next((n for n, content in numbered if content.count('"') % 2), header.line)
        raise InputError(f"{source}, line {line}: a quotation mark is out of place.") from None


def _from_pandas(table: Any) -> pl.DataFrame:
    """Column by column, because Polars's own conversion needs PyArrow."""
    if table.index.name is not None or table.index.dtype.kind == "M":
        name = table.index.name or "time"
        table = table.reset_index(names=name, drop=name in table.columns)
    if table.columns.has_duplicates:
        raise InputError("The table has two columns of one name; keep one.")
    columns = []
    for name, column in table.items():
        if column.dtype.kind != "M":
            text = column.astype("string").to_numpy(dtype=object, na_value=None)
            columns.append(pl.Series(str(name), text.tolist(), pl.String))
            continue
        times = pl.Series(str(name), column.to_numpy(dtype="datetime64[us]"))
        if column.dt.tz is not None:
            zone = str(column.dt.tz)
            times = times.dt.replace_time_zone("UTC")
            times = times.dt.convert_time_zone(zone) if zone in available_timezones() else times
        columns.append(times)
    return pl.DataFrame(columns)


def as_polars(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return table.lazy().collect()
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _from_pandas(table)
    raise InputError(f"Give paths or a data frame, not a {type(table).__name__}.")


def frame_cells(frame: pl.DataFrame, columns: Iterable[int]) -> pl.DataFrame:
    text = [pl.nth(column).cast(pl.String).alias(str(column)) for column in columns]
    try:
        return frame.select(text).with_row_index("line", offset=1)
    except pl.exceptions.InvalidOperationError:
        raise InputError(f"The table must hold text, numbers and times: {frame.schema}.") from None
