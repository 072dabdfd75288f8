"""Stamps as people write them, to instants."""

import re
from typing import Literal

import polars as pl

from hearthbeat.errors import DateOrderNeededError, NoEventsError
from hearthbeat.options import DateOrder
from hearthbeat.sources.rows import SetAside

ISO_8601 = re.compile(r"\d{4}-\d\d-\d\d([ T])[\d:.]+(Z|[+-]\d\d:?\d\d)?")
ORDERED = r"^\d\d?[/-]\d\d?[/-]\d+$"
STAMP = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?P<date>.{0,40}?\d)\.?(?:[T\s,_]+|\s+at\s+)"
    r"(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?\s*(?P<utc>Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?$"
)
CERTAIN_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y. %m. %d", "%Y%m%d"),
    *("%d %B %Y", "%d-%B-%Y", "%d-%B-%y", "%B %d %Y", "%B %d, %Y"),
)
ORDERED_DATES = {
    DateOrder.DAY_FIRST: ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"),
    DateOrder.MONTH_FIRST: ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"),
}
# Those who write dots put the day first, unless they say otherwise.
DOTTED_DATES = {
    DateOrder.DAY_FIRST: ("%d.%m.%Y", "%d.%m.%y"),
    DateOrder.MONTH_FIRST: ("%m.%d.%Y", "%m.%d.%y"),
}
EPOCH_SECONDS = (10**8, 10**10)  # 1973 to 2286
SPREADSHEET_DAYS = (25569, 80000)  # counted from 1899-12-30, so the first is 1970-01-01
QUOTED_CHARACTERS = 60
YEARS = (1900, 2300)
# For comparing parsed rows before the home's zone is known: a local stamp stays as it is.
WALL_LESS_OFFSET = pl.col("wall") - pl.duration(seconds=pl.col("offset_s").fill_null(0))


def _dates(formats: tuple[str, ...]) -> pl.Expr:
    parsed = [pl.col("date").str.to_date(form, strict=False) for form in formats]
    # %Y also takes the 19 of 31.05.19.
    return pl.coalesce(pl.when(day.dt.year().is_between(*YEARS)).then(day) for day in parsed)


def _respelled(stamp: pl.Expr) -> pl.Expr:
    compact = r"^(20\d\d)(\d\d)(\d\d)[T _]?(\d\d)(\d\d)"
    return (
        stamp.str.replace(compact + r"(\d\d)(Z?)$", "$1-$2-$3 $4:$5:$6$7")
        .str.replace(compact + "$", "$1-$2-$3 $4:$5")
        .str.replace(r"오전 (.*)", "$1 AM")
        .str.replace(r"오후 (.*)", "$1 PM")
        .str.replace(r"(?i)^\d(\.\d{0,8})?e\+\d+$", "")  # a spreadsheet has rounded the time away
    )


def _has_year_first(dates: pl.Series) -> bool:
    """Whether 26.07.13 is one of a run of days, and not of a run of years."""
    first, last = (
        dates.str.extract(r"^(\d\d)[./-]\d\d[./-](\d\d)$", n).drop_nulls() for n in (1, 2)
    )
    return first.n_unique() <= 2 < last.n_unique()


def _spelled_out(stamps: pl.Series, order: DateOrder | None) -> pl.DataFrame:
    parts = (
        stamps.to_frame("stamp")
        .select(_respelled(pl.col("stamp")))
        .with_columns(pl.col("stamp").str.extract_groups(STAMP).struct.unnest())
    )
    first = order or DateOrder.DAY_FIRST
    if _has_year_first(parts["date"].unique()):
        parts = parts.with_columns(
            pl.col("date").str.replace(r"^(\d\d[./-]\d\d[./-]\d\d)$", "20$1")
        )
    days = parts.select(pl.col("date").unique()).with_columns(
        day=_dates(CERTAIN_DATES + DOTTED_DATES[first] + ORDERED_DATES[first]),
        other_day=pl.when(order is None).then(_dates(ORDERED_DATES[DateOrder.MONTH_FIRST])),
        is_ordered=pl.col("date").str.contains(ORDERED) & (order is None),
    )

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False)

    afternoon = pl.col("half").str.to_lowercase() == "p"
    hour = pl.coalesce(number("hour") % 12 + 12 * afternoon, number("hour"))
    seconds = hour * 3600 + number("minute") * 60 + number("second").fill_null(0)
    clock_us = pl.when(number("hour") < 24).then((seconds * 1e6).round().cast(pl.Int64))

    def written(day: str) -> pl.Expr:
        return pl.col(day).cast(pl.Datetime("us")).cast(pl.Int64) + clock_us

    epoch = pl.coalesce(
        pl.when((number("stamp") / unit).is_between(*EPOCH_SECONDS)).then(
            (number("stamp") * (1e6 / unit)).round().cast(pl.Int64, strict=False)
        )
        for unit in (1, 1e3, 1e6, 1e9)
    )
    serial = pl.when(number("stamp").is_between(*SPREADSHEET_DAYS)).then(
        ((number("stamp") - SPREADSHEET_DAYS[0]) * 86400).round().cast(pl.Int64, strict=False)
        * 10**6
    )
    east = number("zone_hour") * 3600 + number("zone_minute").fill_null(0) * 60
    offset = pl.coalesce(
        pl.when(pl.col("sign") == "-").then(-east).otherwise(east),
        pl.when(pl.col("utc").is_not_null() | epoch.is_not_null()).then(0),
    )
    wall = pl.coalesce(written("day"), epoch, serial)
    return parts.join(days, on="date", how="left", maintain_order="left").select(
        wall=wall.cast(pl.Datetime("us")),
        offset_s=offset.cast(pl.Int32),
        month_first=pl.when("is_ordered")
        .then(written("other_day"))
        .otherwise(wall)
        .cast(pl.Datetime("us")),
    )


def _iso(stamps: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The quick way, for the stamps that are spelled as the first is."""
    like = ISO_8601.fullmatch((stamps[0] if len(stamps) else None) or "")
    between, zone = like.groups("") if like else (" ", "")
    wall = stamps.str.head(-len(zone)) if zone else stamps
    wall = wall.str.to_datetime(
        f"%Y-%m-%d{between}%H:%M:%S%.f", time_unit="us", strict=False, cache=False
    )
    offset = pl.repeat(None, len(stamps), dtype=pl.Int32, eager=True)
    is_good = wall.dt.year().is_between(*YEARS)
    if zone:
        zones = stamps.str.tail(len(zone))
        written = zones.unique().drop_nulls()
        known = _spelled_out("2000-01-01 00:00:00" + written, None)["offset_s"]
        offset = zones.replace_strict(written, known, default=None)
        is_good &= offset.is_not_null()
    return wall.set(~is_good.fill_null(False), None), offset


def parse_stamps(rows: pl.DataFrame, order: DateOrder | None) -> pl.DataFrame:
    """Add `wall`, the time as written or null, and `offset_s`, null where the stamp is local.

    Without an `order`, `wall` has 01/02 as the day first, and `month_first` has it the other way.
    """
    wall, offset = _iso(rows["stamp"])
    times = {"wall": wall, "offset_s": offset, "month_first": wall}
    if len(others := wall.is_null().arg_true()):
        parsed = _spelled_out(rows["stamp"].gather(others), order)
        times = {name: own.clone().scatter(others, parsed[name]) for name, own in times.items()}
    return rows.with_columns(**times)


def check_stamps(rows: pl.DataFrame, source: str) -> None:
    """Refuse parsed rows of which most have no time."""
    untimed = rows.filter(pl.col("wall").is_null() & pl.col("month_first").is_null())
    if len(untimed) > len(rows) / 2:
        line, stamp = untimed.select("line", "stamp").row(0)
        raise NoEventsError(
            f"{source}, line {line}: {(stamp or '')[:QUOTED_CHARACTERS]!r} is not a date "
            "with a time of day, such as 2026-05-31 07:41:00."
        )


def settle_dates(
    rows: pl.DataFrame, source: str, shown: set[DateOrder] | None = None
) -> pl.DataFrame:
    """All of a source's parsed rows, with the order of day and month that they show, which
    is added to `shown`."""
    day_first, month_first = rows["wall"], rows["month_first"]
    only_day_first = (day_first.is_not_null() & month_first.is_null()).any()
    only_month_first = (month_first.is_not_null() & day_first.is_null()).any()
    if only_day_first == only_month_first and (doubtful := day_first != month_first).any():
        line, wall = rows.filter(doubtful).select("line", "wall").row(0)
        raise DateOrderNeededError(
            f"{source}, line {line}: in '{wall:%d/%m/%Y}' day and month cannot be told apart; "
            "add --date-order dmy or --date-order mdy."
        )
    if shown is not None and only_day_first != only_month_first:
        shown.add(DateOrder.DAY_FIRST if only_day_first else DateOrder.MONTH_FIRST)
    wall = month_first if only_month_first and not only_day_first else day_first
    return rows.with_columns(wall=wall).drop("month_first")


def timed_rows(
    rows: pl.DataFrame, source: str, order: DateOrder | None, aside: SetAside
) -> pl.DataFrame:
    """A whole table's rows whose `stamp` can be read, with `file`, `wall` and `offset_s`."""
    if rows.is_empty():
        raise NoEventsError(f"{source} has a header but no rows.")
    rows = parse_stamps(rows, order).with_columns(file=pl.lit(source, pl.Categorical))
    check_stamps(rows, source)
    return aside.drop(settle_dates(rows, source), pl.col("wall").is_null(), "time")


def _at_offset() -> pl.Expr:
    return (pl.col("wall") - pl.duration(seconds="offset_s")).dt.replace_time_zone("UTC")


def _instants(timezone: str) -> pl.Expr:
    """Of rows in the order that they were logged.

    Local stamps in the hour that autumn repeats belong to its second pass once the clock has been
    seen to step back. Those in the hour that spring skips come from a clock not yet put forward.
    """
    wall = pl.col("wall")

    def placed(ambiguous: Literal["earliest", "latest"], times: pl.Expr = wall) -> pl.Expr:
        local = times.dt.replace_time_zone(timezone, ambiguous=ambiguous, non_existent="null")
        return local.dt.convert_time_zone("UTC")

    early, late = placed("earliest"), placed("latest")
    repeated = pl.when(early != late).then(wall)
    stepped_back = (repeated.diff() < pl.duration(minutes=-1)).fill_null(False)
    second_pass = stepped_back.cum_max().over(repeated.is_null().rle_id())
    hour = pl.duration(hours=1)
    return pl.coalesce(
        _at_offset(),
        pl.when(second_pass).then(late).otherwise(early),
        placed("earliest", wall - hour) + hour,
    )


def instants(rows: pl.DataFrame, timezone: str) -> pl.Series:
    """The UTC time of each of one home's rows, which must be in the order that they were logged."""
    if not rows["offset_s"].null_count():
        return rows.select(_at_offset()).to_series()
    # The zone's rules are slow to ask, so they are asked once for each quarter of an hour.
    quarters = rows["wall"].dt.truncate("15m")
    walls = quarters.rle().struct.field("value").alias("wall").to_frame()
    shift = pl.col("wall").dt.replace_time_zone(timezone, ambiguous="null", non_existent="null")
    shift = shift.dt.convert_time_zone("UTC").dt.replace_time_zone(None) - pl.col("wall")
    shifts = walls.select(shift).to_series().gather(quarters.rle_id())
    times = (rows["wall"] + shifts).dt.replace_time_zone("UTC")
    odd = times.is_null() | rows["offset_s"].is_not_null()
    # With each one's neighbour, which shows where a run of them ends.
    picked = (odd | odd.shift(fill_value=False)).arg_true()
    own = rows.select("wall", "offset_s")[picked].select(_instants(timezone)).to_series()
    return times.scatter(picked, own)
