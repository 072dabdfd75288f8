"""Polars and pandas tables, and Parquet files. `line` counts their rows from 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.files.cells import Table
from hearthbeat.sources.limits import Allowance

FRAME_NAME = "the table"
CELLS_AT_A_TIME = 2_000_000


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


@contextmanager
def _polars_errors(source: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(
            f"{source} is damaged, or holds more than text, numbers and times."
        ) from None


def _as_text(column: int, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.Struct:
        return pl.nth(column).struct.json_encode()
    if dtype == pl.Duration:  # a time of day, as pandas keeps one
        return pl.nth(column).dt.total_nanoseconds().cast(pl.Time, strict=False).cast(pl.String)
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        return pl.repeat(None, pl.len(), dtype=pl.String)
    return pl.nth(column).cast(pl.String)


def _table(source: str, schema: pl.Schema, parts: Iterator[pl.DataFrame], title: str = "") -> Table:
    def batches() -> Iterator[pl.DataFrame]:
        text, line = {str(n): _as_text(n, dtype) for n, dtype in enumerate(schema.dtypes())}, 1
        with _polars_errors(source):
            for part in parts:
                yield part.select(**text).with_row_index("line", offset=line)
                line += len(part)

    zones = [getattr(dtype, "time_zone", None) for dtype in schema.dtypes()]
    return Table(source, schema.names(), batches(), title, zones)


def _rows_at_a_time(schema: pl.Schema) -> int:
    return CELLS_AT_A_TIME // (len(schema) + 1) + 1


def frame_table(table: Any) -> Table:
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        frame = table.lazy().collect()
    elif hasattr(table, "iloc") and hasattr(table, "columns"):
        frame = _from_pandas(table)
    else:
        raise InputError(f"Give paths or a data frame, not a {type(table).__name__}.")
    return _table(FRAME_NAME, frame.schema, frame.iter_slices(_rows_at_a_time(frame.schema)))


def parquet_table(source: str, path: Path, title: str, allowance: Allowance) -> Table:
    with _polars_errors(source):
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        allowance.take(source, lines=scan.select(pl.len()).collect().item())
    parts = scan.collect_batches(chunk_size=_rows_at_a_time(schema), lazy=True)
    return _table(source, schema, iter(parts), title)
