"""One home's rows in time order, without doubles and without stamps that lie far off."""

from datetime import timedelta

import polars as pl

from hearthbeat.sources import limits
from hearthbeat.sources.rows import Reports, SetAside

STRAY_ROWS = 20
LONG_GAP, TIMES_OUTNUMBERED = timedelta(days=21), 50
YEAR = timedelta(days=366)
UNSET_CLOCK_RUNS, UNSET_CLOCK_OUTNUMBERED = timedelta(days=2), 10


def _eras(times: pl.Series, gap: timedelta) -> pl.DataFrame:
    """The `first` and `last` time and the `size` of each run of times without such a gap."""
    starts = (times.diff() > gap).fill_null(True).arg_true()
    ends = starts.shift(-1, fill_value=len(times))
    return pl.DataFrame(
        {"first": times.gather(starts), "last": times.gather(ends - 1), "size": ends - starts}
    )


def without_strays(rows: pl.DataFrame, aside: SetAside) -> pl.DataFrame:
    """One home's rows, sorted by `time`, less the few that a wrong clock or a slip put far off."""
    size = pl.col("size").cast(pl.Int64)
    is_few = size <= STRAY_ROWS
    # A hub that starts without a clock logs 1970 until it is told the time.
    is_unset = (pl.col("last") - pl.col("first") < UNSET_CLOCK_RUNS) & (
        size * UNSET_CLOCK_OUTNUMBERED < size.max()
    )
    for gap, is_stray in (
        (YEAR, (is_few & (size < size.max())) | is_unset),
        (LONG_GAP, is_few & (size * TIMES_OUTNUMBERED < size.max())),
    ):
        eras = _eras(rows["time"], gap).with_columns(is_stray=is_stray)
        if eras["is_stray"].any():
            era = eras["first"].search_sorted(rows["time"], "right") - 1
            rows = aside.drop(rows, eras["is_stray"].gather(era), "stray")
    years = -((rows["time"][0] - rows["time"][-1]) // YEAR)
    limits.check(rows["file"][0], years, limits.MAX_YEARS, "years in one home")
    return rows


def without_doubles(rows: pl.DataFrame, aside: SetAside) -> pl.DataFrame:
    time, sensor, number = pl.col("time"), pl.col("sensor"), pl.col("number")
    follows = ((time == time.shift()) & (sensor == sensor.shift())).fill_null(False)
    places = rows.select(pl.arg_where(follows | follows.shift(-1, fill_value=False))).to_series()
    if places.is_empty():
        return rows
    tied = rows.select("time", "sensor", "number", "replay", "reports", "file", "line")[places]
    tied = tied.with_columns(place=places, moment=(~follows).cum_sum())
    is_first = pl.struct("moment", "number").is_first_distinct()
    # Closed, open and closed again within one stamp must not end as open.
    kept_state = pl.when(is_first).then(number.fill_null(float("inf"))).forward_fill()
    is_last = pl.col("moment").ne_missing(pl.col("moment").shift(-1))
    tied = tied.with_columns(
        is_kept=is_first | (is_last & (kept_state != number.fill_null(float("inf")))),
        replay=pl.col("replay").all().over("moment", "number"),
    )
    doubles = tied.filter(~pl.col("is_kept"))
    # A device often sends two messages in a second, each with all that it knows.
    aside.record(doubles.filter(pl.col("reports") != Reports.MESSAGES), "duplicate")
    kept = pl.repeat(True, len(rows), eager=True).scatter(places, tied["is_kept"])
    return rows.with_columns(rows["replay"].clone().scatter(places, tied["replay"])).filter(kept)


def in_order(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("time", "sensor", maintain_order=True)
