"""A source's rows as text, to compact rows with a time and a number."""

from collections.abc import Iterator

import polars as pl

from hearthbeat.errors import InputError, NoEventsError
from hearthbeat.options import DateOrder
from hearthbeat.sources import limits
from hearthbeat.sources.home import Kind
from hearthbeat.sources.rows import RawRows, Reports, SetAside, tidy
from hearthbeat.sources.stamps import check_stamps, parse_stamps, settle_dates
from hearthbeat.sources.values import parse_values

BATCHES_A_CHUNK = 4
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


def _can_be_cut(batch: pl.DataFrame) -> bool:
    """Whether nothing later in the source can change what these rows mean."""
    return bool(batch["home"].count()) and batch["wall"].equals(batch["month_first"])


def _chunks(
    raw: RawRows, order: DateOrder | None, aside: SetAside, allowance: limits.Allowance
) -> Iterator[pl.DataFrame]:
    """Several where a long source names its homes, so that it is never in memory whole."""
    batches: list[pl.DataFrame] = []
    sensors = pl.DataFrame(schema=dict.fromkeys(("home", "sensor"), pl.Categorical))
    can_cut = raw.finish is None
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
        can_cut = can_cut and _can_be_cut(batches[-1])
        if can_cut and len(batches) >= 2 * BATCHES_A_CHUNK:
            yield pl.concat([batches.pop(0) for _ in range(BATCHES_A_CHUNK)], how="diagonal")
    if not batches:
        raise NoEventsError(f"{raw.source} has a header but no rows.")
    yield pl.concat([batches.pop(0) for _ in range(len(batches))], how="diagonal")


def _usable(rows: pl.DataFrame, raw: RawRows, aside: SetAside) -> pl.DataFrame:
    rows = rows.with_columns(
        file=pl.lit(raw.source, pl.Categorical), reports=pl.lit(raw.reports, pl.Enum(Reports))
    )
    rows = aside.drop(rows, pl.col("wall").is_null(), "time")
    # A row of a many-home file that names no home must not found one of its own.
    is_homeless = pl.col("home").is_null() & (rows["home"].count() > 0)
    rows = aside.drop(rows, pl.col("sensor").is_null() | is_homeless, "incomplete")
    if rows["wall"].cast(pl.Int64).diff().sign().sum() < 0:
        rows = rows.reverse()
    return raw.finish(rows, aside) if raw.finish else rows


def parse_rows(
    raw: RawRows,
    order: DateOrder | None,
    aside: SetAside,
    allowance: limits.Allowance,
    shown: set[DateOrder],
) -> Iterator[pl.DataFrame]:
    """The usable rows in chunks, each oldest first if the source ran the other way."""
    first_line, count = None, 0
    for rows in _chunks(raw, order, aside, allowance):
        first_line = first_line or rows["line"].min() or 1
        if len(rows := _usable(settle_dates(rows, raw.source, shown), raw, aside)):
            count += len(rows)
            yield rows
    if not count:
        raise InputError(
            f"{raw.source}, line {first_line!s}: no row has a time and names a sensor."
        )
