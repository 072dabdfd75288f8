"""A source's rows as text, to compact rows with a time and a number."""

import polars as pl

from hearthbeat.errors import InputError, NothingToReadError
from hearthbeat.options import DateOrder
from hearthbeat.sources import limits
from hearthbeat.sources.home import Kind
from hearthbeat.sources.rows import RawRows, Reports, SetAside, tidy
from hearthbeat.sources.stamps import check_stamps, parse_stamps, settle_dates
from hearthbeat.sources.values import parse_values

NAMES = ("home", "sensor", "label", "hint")
OPTIONAL = {"declared": pl.lit(None, pl.String), "replay": pl.lit(False)}


def _parsed(batch: pl.DataFrame, raw: RawRows, aside: SetAside) -> pl.DataFrame:
    too_long = pl.any_horizontal(pl.col(NAMES).str.len_bytes() > limits.MAX_NAME_CHARACTERS)
    absent = {name: default for name, default in OPTIONAL.items() if name not in batch.columns}
    batch = aside.drop(batch, too_long, "long_name", raw.source).with_columns(**absent)
    return (
        parse_values(batch)
        .with_columns(
            pl.col(NAMES).cast(pl.Categorical),
            pl.col("declared").cast(pl.Enum(Kind)),
            blank=pl.col("value").is_null(),
        )
        .drop("stamp", "value")
    )


def _check_sensors(sensors: pl.DataFrame, source: str) -> None:
    by_home = sensors.group_by("home").len()
    limits.check(source, len(by_home), limits.MAX_HOMES, "homes")
    limits.check(source, max(by_home["len"], default=0), limits.MAX_SENSORS, "sensors in one home")


def _batches(
    raw: RawRows, order: DateOrder | None, aside: SetAside, allowance: limits.Allowance
) -> list[pl.DataFrame]:
    batches: list[pl.DataFrame] = []
    sensors = pl.DataFrame(schema=dict.fromkeys(("home", "sensor"), pl.Categorical))
    for text in raw.batches:
        if (batch := tidy(text)).is_empty():
            continue
        allowance.take(raw.source, rows=len(batch))
        if "wall" not in batch.columns:
            batch = parse_stamps(batch, order)
        if not batches:
            check_stamps(batch, raw.source)
        batches.append(_parsed(batch, raw, aside))
        sensors = pl.concat([sensors, batches[-1].select(sensors.columns).unique()]).unique()
        _check_sensors(sensors, raw.source)
    return batches


def parse_rows(
    raw: RawRows,
    order: DateOrder | None,
    aside: SetAside,
    allowance: limits.Allowance,
    shown: set[DateOrder],
) -> pl.DataFrame:
    """The usable rows, oldest first if the source ran the other way."""
    if not (batches := _batches(raw, order, aside, allowance)):
        raise NothingToReadError(f"{raw.source} has a header but no rows.")
    rows = settle_dates(pl.concat(batches, how="diagonal"), raw.source, shown).with_columns(
        file=pl.lit(raw.source, pl.Categorical), reports=pl.lit(raw.reports, pl.Enum(Reports))
    )
    del batches
    first_line = rows["line"].min() or 1
    rows = aside.drop(rows, pl.col("wall").is_null(), "time")
    # A row of a many-home file that names no home must not found one of its own.
    is_homeless = pl.col("home").is_null() & (rows["home"].count() > 0)
    rows = aside.drop(rows, pl.col("sensor").is_null() | is_homeless, "incomplete")
    if rows["wall"].cast(pl.Int64).diff().sign().sum() < 0:
        rows = rows.reverse()
    rows = raw.finish(rows, aside) if raw.finish else rows
    if rows.is_empty():
        raise InputError(
            f"{raw.source}, line {first_line!s}: no row has a time and names a sensor."
        )
    return rows
