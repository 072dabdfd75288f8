"""Tables that sum a home up instead of listing its events: hourly counts, and activity intervals.

Their times are taken as the home's clock showed them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.files.cells import Table, column_roles
from hearthbeat.sources.home import ACTIVITY_KINDS, ROOMS, Room
from hearthbeat.sources.layouts.columns import HOME_COLUMNS
from hearthbeat.sources.naming import named_kind, room_named
from hearthbeat.sources.ordering import without_strays
from hearthbeat.sources.rows import SetAside, one_spelling, tidy
from hearthbeat.sources.stamps import parse_stamps, settle_dates, timed_rows

INTERVAL_COLUMNS = {
    "stamp": "start start_time start_date begin from date time",
    "end": "end end_time end_date stop to until",
    "label": "label activity name",
    "home": HOME_COLUMNS,
}
COUNT_COLUMNS = {"stamp": "window_start timestamp datetime time date hour", "home": HOME_COLUMNS}
DATE_AND_HOUR = {"date": "date day", "hour": "time hour"}
OUTAGE_HOURS = 24
LONGEST_INTERVAL = timedelta(days=366)


@dataclass(frozen=True)
class HourlyCounts:
    """`hours` has `date`, `hour` and a column a room, for whole days, with null where missing."""

    home: str
    hours: pl.DataFrame


@dataclass(frozen=True)
class ActivityLog:
    """`intervals` has `start`, `end` and `label`, by start. They may overlap."""

    home: str
    intervals: pl.DataFrame


def has_intervals(header: Sequence[str]) -> bool:
    return {"stamp", "end", "label"} <= column_roles(header, INTERVAL_COLUMNS).keys()


def count_columns(header: Sequence[str]) -> dict[int, Room]:
    """The room of each that could count firings, unlike `Bedroom lux`."""
    if "stamp" not in column_roles(header, COUNT_COLUMNS):
        return {}
    counting = (n for n, name in enumerate(header) if named_kind(name) in (None, *ACTIVITY_KINDS))
    return {column: room for column in counting if (room := room_named(header[column]))}


def _intervals(rows: pl.DataFrame, order: DateOrder | None, aside: SetAside) -> pl.DataFrame:
    if not rows["label"].count():
        raise InputError(f"{rows['file'][0]}, line {rows['line'][0]}: no interval has a label.")
    # Read together, so that starts and ends settle the order of day and month for each other.
    stamps = pl.concat([rows.select("line", stamp=name) for name in ("stamp", "end")])
    ends = settle_dates(parse_stamps(stamps, order), rows["file"][0])["wall"].tail(len(rows))
    rows = rows.with_columns(start="wall", end=ends)
    length = pl.col("end") - pl.col("start")
    rows = aside.drop(rows, length.is_null() | (length > LONGEST_INTERVAL), "time")
    rows = aside.drop(rows, pl.col("label").is_null(), "incomplete")
    rows = aside.drop(rows, length < timedelta(0), "backwards")
    rows = aside.drop(rows, ~pl.struct("start", "end", "label").is_first_distinct(), "duplicate")
    return rows.sort("start", "end").select("start", "end", "label")


def _hours(rows: pl.DataFrame, rooms: dict[int, Room], aside: SetAside) -> pl.DataFrame:
    source, hour = rows["file"][0], pl.col("wall").dt.truncate("1h")
    text = pl.col(*map(str, rooms))
    whole = text.str.normalize("NFKC").str.replace(r"[.,]0{1,2}$|^(\d+)[.,]000$", "$1")
    grouped = whole.str.contains(r"^\d{1,3}([., ]\d{3})+$")  # counts are whole, so 1.127 is 1127
    digits = pl.when(grouped).then(whole.str.replace_all("[., ]", ""))
    number = digits.otherwise(whole.str.replace(",", ".")).cast(pl.Float64, strict=False)
    is_count = (number.is_finite() & (number >= 0)).fill_null(False)
    rows = aside.drop(rows, pl.any_horizontal(text.is_not_null() & ~is_count), "count")
    has_counts = rows.select(pl.any_horizontal(text.is_not_null()).any()).item()
    if not has_counts or rows.select(hour.dt.hour().n_unique()).item() < 2:
        raise InputError(f"{source} names rooms, but does not hold a count for each hour.")
    rows = aside.drop(rows, ~pl.struct("wall", text).is_first_distinct(), "duplicate")

    def total(room: Room) -> pl.Expr:
        own = [pl.col(str(column)) for column, named in rooms.items() if named is room]
        known = pl.sum_horizontal(*(c.count() for c in own), pl.lit(0)) > 0
        return pl.when(known).then(pl.sum_horizontal(*(c.sum() for c in own), pl.lit(0.0)))

    counts = rows.with_columns(number).group_by(hour).agg(total(r).alias(r.value) for r in ROOMS)
    day = pl.col("wall").dt.truncate("1d")
    every_hour = pl.datetime_range(day.min(), day.max() + timedelta(hours=23), "1h")
    counts = counts.select(every_hour).join(counts, on="wall", how="left", maintain_order="left")
    # A pivot table has no zeros: it leaves their cells blank, and their rows out.
    if not counts.select(pl.any_horizontal(pl.col(*ROOMS) == 0).any()).item():
        within = pl.col("wall").is_between(rows.select(hour.min()).item(), rows["wall"].max())
        fitted = pl.col(*(room for room in ROOMS if counts[room].count()))
        counts = counts.with_columns(pl.when(within).then(fitted.fill_null(0)))
    # Loggers write an outage as zeros, and nobody at home is still for a whole day.
    silent = pl.sum_horizontal(*ROOMS) == 0
    outage = silent & (pl.len().over(silent.rle_id()) >= OUTAGE_HOURS)
    return counts.select(
        pl.col("wall").dt.date().alias("date"),
        pl.col("wall").dt.hour().alias("hour"),
        pl.when(~outage).then(pl.col(*ROOMS)),
    )


def read_summaries(
    table: Table,
    home: str,
    order: DateOrder | None,
    aside: SetAside,
) -> list[HourlyCounts | ActivityLog]:
    """One for each home of a table that `has_intervals` or `count_columns`."""
    source, header, cells = table.source, table.header, pl.concat(table.batches())
    rooms = {} if has_intervals(header) else count_columns(header)
    roles = column_roles(header, COUNT_COLUMNS if rooms else INTERVAL_COLUMNS)
    columns = {str(column): str(column) for column in rooms} | {r: str(c) for r, c in roles.items()}
    rows = cells.select("line", **columns)
    apart = column_roles(header, DATE_AND_HOUR)
    if rooms and len(apart) == 2 and roles["stamp"] in apart.values():
        day, hour = (pl.col(str(column)).str.strip_chars() for column in apart.values())
        joined = pl.format("{} {}", day, hour.str.replace(r"^(\d\d?)$", "${1}:00"))
        stamps = (
            pl.when(hour.str.len_chars() > 11)
            .then(hour)
            .when(day.str.contains(":"))
            .then(day)
            .otherwise(joined)
        )
        rows = rows.with_columns(stamp=cells.select(stamps).to_series())
    rows = tidy(rows, list(columns))
    rows = timed_rows(rows, source, order, aside).with_columns(time="wall")
    if rows["offset_s"].count():
        raise InputError(f"{source} has times in UTC or with an offset; give the home's own clock.")
    rows = rows.with_columns(home=one_spelling(rows["home"]) if "home" in roles else pl.lit(home))
    summaries: list[HourlyCounts | ActivityLog] = []
    for own in aside.drop(rows, pl.col("home").is_null(), "incomplete").partition_by("home"):
        name, own = own["home"][0], without_strays(own.sort("time", maintain_order=True), aside)
        if rooms:
            summaries.append(HourlyCounts(name, _hours(own, rooms, aside)))
        else:
            summaries.append(ActivityLog(name, _intervals(own, order, aside)))
    return summaries
