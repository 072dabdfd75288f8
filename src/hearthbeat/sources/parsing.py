"""Any file or table, to rows with a time and a number."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError, NotEventsError
from hearthbeat.options import DateOrder
from hearthbeat.sources.casas import read_casas
from hearthbeat.sources.cells import find_header
from hearthbeat.sources.rows import RawRows, Reports, SetAside
from hearthbeat.sources.stamps import QUOTED_CHARACTERS, timed_rows
from hearthbeat.sources.summaries import is_summary
from hearthbeat.sources.tables import read_csv
from hearthbeat.sources.text import read_text
from hearthbeat.sources.values import parse_values

MAX_NAME_CHARACTERS = 300


def read_file(path: Path, home: str, encoding: str) -> RawRows:
    text = read_text(path, encoding)
    if not (content := text.lstrip()):
        raise InputError(f"{path} is empty.")
    if raw := read_csv(str(path), text) or read_casas(str(path), text, home):
        return raw
    if find_header(text, is_summary):
        raise NotEventsError(
            f"{path} holds hourly counts or activity intervals, not sensor events; "
            "only `analyze` (counts) and `reproduce` take those."
        )
    line = text.count("\n", 0, len(text) - len(content)) + 1
    begins = content[:QUOTED_CHARACTERS].split("\n")[0]
    raise InputError(
        f"{path}, line {line}: expected a header that names a time and a sensor column "
        f"(time,sensor), or CASAS events, but found {begins!r}."
    )


def with_rooms(raw: RawRows, rooms: dict[str, str]) -> RawRows:
    hint = pl.col("sensor").str.to_lowercase().replace_strict(rooms, default=pl.col("hint"))
    return replace(raw, rows=raw.rows.with_columns(hint=hint))


def parse_rows(raw: RawRows, order: DateOrder | None, aside: SetAside) -> pl.DataFrame:
    """The usable rows, oldest first if the source ran the other way."""
    rows = timed_rows(raw.rows, raw.source, order, aside)
    rows = rows.with_columns(reports=pl.lit(raw.reports, pl.Enum(Reports)))
    first_line = rows["line"][0]
    rows = aside.drop(rows, pl.col("sensor").is_null(), "incomplete")
    too_long = pl.any_horizontal(pl.col("sensor", "home").str.len_bytes() > MAX_NAME_CHARACTERS)
    rows = aside.drop(rows, too_long, "long_name")
    if rows.is_empty():
        raise InputError(f"{raw.source}, line {first_line}: no row names a sensor.")
    steps = rows["wall"].cast(pl.Int64).diff().sign().sum()
    return parse_values(rows.reverse() if steps < 0 else rows).drop("stamp")
