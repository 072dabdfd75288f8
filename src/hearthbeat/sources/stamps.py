"""Stamps as people write them, to instants."""

from typing import Literal

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.rows import SetAside

PLAIN_FORMAT = "%Y-%m-%d %H:%M:%S%.f"
STAMP = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?P<date>.*?\d)(?:[T\s,_]+|\s+at\s+)"
    r"(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?$"
)
CERTAIN_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"),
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


def _dates(formats: tuple[str, ...]) -> pl.Expr:
    parsed = [pl.col("date").str.to_date(form, strict=False) for form in formats]
    # %Y also takes the 19 of 31.05.19.
    return pl.coalesce(pl.when(day.dt.year().is_between(*YEARS)).then(day) for day in parsed)


def _date_order(parts: pl.DataFrame, source: str) -> DateOrder:
    read = parts.unique("date", keep="first", maintain_order=True).with_columns(
        dmy=_dates(ORDERED_DATES[DateOrder.DAY_FIRST]),
        mdy=_dates(ORDERED_DATES[DateOrder.MONTH_FIRST]),
    )
    only_day_first = (read["dmy"].is_not_null() & read["mdy"].is_null()).any()
    only_month_first = (read["mdy"].is_not_null() & read["dmy"].is_null()).any()
    doubtful = read.filter(pl.col("dmy") != pl.col("mdy"))
    if len(doubtful) and only_day_first == only_month_first:
        line, date = doubtful.select("line", "date").row(0)
        raise InputError(
            f"{source}, line {line}: in {date!r} day and month cannot be told apart; "
            "add --date-order dmy or --date-order mdy."
        )
    return DateOrder.MONTH_FIRST if only_month_first else DateOrder.DAY_FIRST


def _spelled_out(rows: pl.DataFrame, source: str, order: DateOrder | None) -> pl.DataFrame:
    parts = rows.select("line", "stamp", pl.col("stamp").str.extract_groups(STAMP).struct.unnest())
    dotted = DOTTED_DATES[order or DateOrder.DAY_FIRST]
    formats = CERTAIN_DATES + dotted + ORDERED_DATES[order or _date_order(parts, source)]
    days = parts.select(pl.col("date").unique()).with_columns(day=_dates(formats))

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False)

    afternoon = pl.col("half").str.to_lowercase() == "p"
    hour = pl.coalesce(number("hour") % 12 + 12 * afternoon, number("hour"))
    seconds = hour * 3600 + number("minute") * 60 + number("second").fill_null(0)
    written = pl.col("day").cast(pl.Datetime("us")).cast(pl.Int64) + (seconds * 1e6).round().cast(
        pl.Int64
    )
    epoch = pl.coalesce(
        pl.when((number("stamp") / unit).is_between(*EPOCH_SECONDS)).then(
            (number("stamp") * (1e6 / unit)).round().cast(pl.Int64, strict=False)
        )
        for unit in (1, 1000)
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
    return parts.join(days, on="date", how="left", maintain_order="left").select(
        wall=pl.coalesce(pl.when(number("hour") < 24).then(written), epoch, serial).cast(
            pl.Datetime("us")
        ),
        offset_s=offset.cast(pl.Int32),
    )


def parse_stamps(rows: pl.DataFrame, source: str, order: DateOrder | None) -> pl.DataFrame:
    """Add `wall`, the time as written or null, and `offset_s`, null where the stamp is local."""
    wall = rows["stamp"].str.to_datetime(PLAIN_FORMAT, time_unit="us", strict=False, cache=False)
    offset = pl.repeat(None, len(rows), dtype=pl.Int32, eager=True)
    others = (~wall.dt.year().is_between(*YEARS)).fill_null(True).arg_true()
    if len(others):
        parsed = _spelled_out(rows[others], source, order)
        wall, offset = (
            wall.scatter(others, parsed["wall"]),
            offset.scatter(others, parsed["offset_s"]),
        )
    return rows.with_columns(wall=wall, offset_s=offset)


def timed_rows(
    rows: pl.DataFrame, source: str, order: DateOrder | None, aside: SetAside
) -> pl.DataFrame:
    """The rows whose `stamp` can be read, with `file` and the columns of `parse_stamps`."""
    if rows.is_empty():
        raise InputError(f"{source} has a header but no rows.")
    rows = parse_stamps(rows, source, order).with_columns(file=pl.lit(source, pl.Categorical))
    untimed = rows.filter(pl.col("wall").is_null())
    if len(untimed) > len(rows) / 2:
        line, stamp = untimed.select("line", "stamp").row(0)
        raise InputError(
            f"{source}, line {line}: {(stamp or '')[:QUOTED_CHARACTERS]!r} is not a date "
            "with a time of day, such as 2026-05-31 07:41:00."
        )
    return aside.drop(rows, pl.col("wall").is_null(), "time")


def instants(timezone: str) -> pl.Expr:
    """The UTC time of each of one home's rows, which must be in the order that they were logged.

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
        (wall - pl.duration(seconds="offset_s")).dt.replace_time_zone("UTC"),
        pl.when(second_pass).then(late).otherwise(early),
        placed("earliest", wall - hour) + hour,
    )
