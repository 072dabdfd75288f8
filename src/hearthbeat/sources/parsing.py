"""Any file or table, to rows with a time and a number."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.casas import read_casas
from hearthbeat.sources.rows import RawRows, Reports, SetAside
from hearthbeat.sources.stamps import parse_stamps
from hearthbeat.sources.tables import read_csv
from hearthbeat.sources.text import read_text
from hearthbeat.sources.values import parse_values

MAX_NAME_CHARACTERS = 300
QUOTED_CHARACTERS = 60


def stem(path: Path) -> str:
    """`hh101` for `data/hh101.txt.gz`."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def read_file(path: Path, encoding: str) -> RawRows:
    text = read_text(path, encoding)
    if not (content := text.lstrip()):
        raise InputError(f"{path} is empty.")
    if raw := read_csv(str(path), text) or read_casas(str(path), text, home=stem(path)):
        return raw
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
    if raw.rows.is_empty():
        raise InputError(f"{raw.source} has a header but no rows.")
    rows = parse_stamps(raw.rows, raw.source, order).with_columns(
        file=pl.lit(raw.source, pl.Categorical), reports=pl.lit(raw.reports, pl.Enum(Reports))
    )
    untimed = rows.filter(pl.col("wall").is_null())
    if len(untimed) > len(rows) / 2:
        line, stamp = untimed.select("line", "stamp").row(0)
        raise InputError(
            f"{raw.source}, line {line}: {(stamp or '')[:QUOTED_CHARACTERS]!r} is not a date "
            "with a time of day, such as 2026-05-31 07:41:00."
        )
    rows = aside.drop(rows, pl.col("wall").is_null(), "time")
    first_line = rows["line"][0]
    rows = aside.drop(rows, pl.col("sensor").is_null(), "incomplete")
    too_long = pl.any_horizontal(pl.col("sensor", "home").str.len_bytes() > MAX_NAME_CHARACTERS)
    rows = aside.drop(rows, too_long, "long_name")
    if rows.is_empty():
        raise InputError(f"{raw.source}, line {first_line}: no row names a sensor.")
    steps = rows["wall"].cast(pl.Int64).diff().sign().sum()
    return parse_values(rows.reverse() if steps < 0 else rows).drop("stamp")
