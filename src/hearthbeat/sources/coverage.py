"""When a source could not hear a sensor: between two exports, and while a hub was down."""

from datetime import timedelta

import polars as pl

from hearthbeat.sources import limits
from hearthbeat.sources.home import Kind
from hearthbeat.sources.naming import Values
from hearthbeat.sources.rows import Reports

EXPORTS_JOIN_WITHIN = timedelta(hours=3)
EXPORT_ENDS_EARLY_BY = timedelta(days=1)
# How soon after a hub starts it has sent the states that it knows, if it sends them at all.
STATES_FOLLOW_WITHIN = {
    Reports.RECORDED: timedelta(minutes=5),
    Reports.MESSAGES: timedelta(minutes=1),
}
A_MOMENT = timedelta(microseconds=1)

is_hub = pl.col("declared").eq_missing(Kind.HUB.value)


def _added(rows: pl.DataFrame) -> pl.DataFrame:
    """As rows that no line of a file stands behind."""
    return rows.with_columns(blank=False, replay=False)


def with_carried_states(rows: pl.DataFrame) -> pl.DataFrame:
    """An export stamps the states that held before its range with the range's start."""
    if not (is_export := rows["reports"] == Reports.STATES).any():
        return rows
    opens = pl.col("time") == pl.col("time").min().over("file")
    return rows.with_columns(replay=pl.col("replay") | (opens & is_export))


def export_ends(rows: pl.DataFrame) -> pl.DataFrame:
    """An `unavailable` where a sensor's export stops, and no other takes over, before the rest."""
    exports = rows.lazy().filter(pl.col("reports").is_in([Reports.STATES, Reports.RECORDED]))
    measures = (pl.col("spelling") == Values.NUMBERS.value).any()
    # Hourly means reach further back than an export's states do.
    states_begin = pl.when(~pl.col("measures")).then("start").min().over("file")
    spans = (
        exports.group_by("sensor", "file")
        .agg(pl.first("reports"), start=pl.min("time"), end=pl.max("time"), measures=measures)
        .with_columns(
            pl.col("end").max().over("file"), start=pl.min_horizontal("start", states_begin)
        )
        .sort("start")
        .with_columns(
            end=pl.col("end").cum_max().over("sensor"),
            resumed=pl.col("start").shift(-1).over("sensor"),
        )
    )
    hole = pl.col("resumed") - pl.col("end") > EXPORTS_JOIN_WITHIN
    early = pl.lit(rows["time"].max()) - pl.col("end") > EXPORT_ENDS_EARLY_BY
    ends = spans.filter(pl.coalesce(hole, early))
    return _added(ends.select("sensor", "reports", "file", time=pl.col("end") + A_MOMENT).collect())


def gaps_of(links: pl.DataFrame) -> pl.DataFrame:
    """The `start` and `end` of each time that a link, named by its `hint`, was unavailable."""
    is_down = pl.col("number").is_null()
    turns = links.filter((is_down != is_down.shift(fill_value=False)).over("hint"))
    ends = pl.col("time").shift(-1).over("hint")
    return turns.with_columns(start="time", end=ends).filter(is_down).select("hint", "start", "end")


def rows_for_gaps(rows: pl.DataFrame, gaps: pl.DataFrame, within: timedelta) -> pl.DataFrame:
    """An `unavailable` as each gap opens for its `sensor`, and the earlier state as it closes,
    unless the sensor has by then spoken for itself, or does so `within` that time.
    """
    own = rows.select("sensor", "reports", "file", "number", "time")
    later = own.select("sensor", spoke=pl.col("time"))
    gaps = (
        gaps.sort("start")
        .join_asof(own, left_on="start", right_on="time", by="sensor", check_sortedness=False)
        .drop_nulls("time")
        .join_asof(
            later,
            left_on="start",
            right_on="spoke",
            by="sensor",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
    )
    is_silent = (pl.col("spoke") > pl.col("end") + within).fill_null(True)
    resumed = gaps.filter(pl.col("end").is_not_null(), is_silent).with_columns(time="end")
    opened = gaps.with_columns(time="start", number=pl.lit(None, pl.Float64))
    return _added(pl.concat([opened, resumed]).select(own.columns))


def hub_gaps(rows: pl.DataFrame, reports: Reports) -> pl.DataFrame:
    """Rows that make each sensor unavailable while the hub that relays it was."""
    own = rows.filter(pl.col("reports") == reports)
    sensors = own.filter(~is_hub)
    gaps, names = gaps_of(own.filter(is_hub)), sensors.select(pl.col("sensor").unique())
    limits.check(
        rows["file"][0], len(gaps) * len(names), limits.MAX_ROWS // 10, "restarts times sensors"
    )
    return rows_for_gaps(sensors, gaps.join(names, how="cross"), STATES_FOLLOW_WITHIN[reports])
