"""One home's events, each a change, a restatement or an unavailability."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat.sources.home import ACTIVITY_KINDS, CONTACT_KINDS, MOVEMENT_KINDS, Home
from hearthbeat.sources.rows import Reports

EVENT = pl.Enum(["change", "restatement", "unavailable"])
SCHEMA = pl.Schema(
    {
        "time": pl.Datetime("us", "UTC"),
        "sensor": pl.String(),
        "value": pl.Float64(),
        "event": EVENT,
        "label": pl.String(),
    }
)
CLEARING_SHARE = 0.1
SETTLING_AFTER_RESTART = timedelta(seconds=5)
EXPORTS_JOIN_WITHIN = timedelta(hours=3)
EXPORT_ENDS_EARLY_BY = timedelta(days=1)


@dataclass(frozen=True)
class Recording:
    """A home and its events, in time order, with the columns of `SCHEMA`.

    `value` is 1 for on or open, 0 for off or closed, the reading of a sensor that measures, and
    null for `unavailable`. A source covers a sensor from each row that has a value until the
    next `unavailable`.
    """

    home: Home
    events: pl.DataFrame
    source: str = ""
    notes: tuple[str, ...] = ()

    @property
    def last_activity(self) -> datetime:
        last: datetime = self.events.filter(is_activity(self.home))["time"][-1]
        return last.astimezone(ZoneInfo(self.home.timezone))

    @property
    def dates(self) -> list[date]:
        """Every day from the first event to the last, on the home's clock."""
        ends = self.events["time"].gather([0, -1]).dt.convert_time_zone(self.home.timezone)
        first, last = ends.dt.date()
        return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def wall_clock(home: Home, *columns: str) -> pl.Expr:
    """Columns of instants as the home's clock showed them, without a zone."""
    return pl.col(*columns).dt.convert_time_zone(home.timezone).dt.replace_time_zone(None)


def is_activity(home: Home) -> pl.Expr:
    """A motion or presence sensor firing, or a door being opened or closed."""
    sensor = pl.col("sensor")
    fired = sensor.is_in(home.names(MOVEMENT_KINDS)) & (pl.col("value") > 0)
    return (pl.col("event") == "change") & (fired | sensor.is_in(home.names(CONTACT_KINDS)))


def _reports_states(home: Home) -> pl.Expr:
    """Whether a row's sensor tells its state, so that a second `on` is no second firing.

    Many logs hold firings alone. A sensor leaves that group on the first day by whose end a fair
    share of its rows say `off`; later days cannot change what earlier rows meant.
    """
    day = pl.col("time").dt.convert_time_zone(home.timezone).dt.date()
    off = (pl.col("number") == 0).fill_null(False)
    share = (off.cum_sum() / pl.int_range(1, pl.len() + 1)).over("sensor")
    return (share.last().over("sensor", day) >= CLEARING_SHARE).cum_max().over("sensor")


def _export_ends(rows: pl.DataFrame) -> pl.DataFrame:
    """An `unavailable` where a sensor's export stops, and no other takes over, before the rest."""
    exports = rows.filter(pl.col("reports") == Reports.STATES)
    spans = (
        exports.with_columns(end=pl.col("time").max().over("file"))
        .group_by("sensor", "file")
        .agg(start=pl.col("time").min(), end=pl.col("end").first())
        .sort("start")
        .with_columns(
            end=pl.col("end").cum_max().over("sensor"),
            resumed=pl.col("start").shift(-1).over("sensor"),
        )
    )
    hole = pl.col("resumed") - pl.col("end") > EXPORTS_JOIN_WITHIN
    early = pl.lit(rows["time"].max()) - pl.col("end") > EXPORT_ENDS_EARLY_BY
    return spans.filter(pl.coalesce(hole, early)).select(
        "sensor", time=pl.col("end") + timedelta(microseconds=1), reports=pl.lit(Reports.STATES)
    )


def mark_events(rows: pl.DataFrame, home: Home) -> pl.DataFrame:
    """Decide what each of one home's parsed rows is. Only a change can be activity."""
    if rows["file"].n_unique() > 1:
        rows = pl.concat([rows, _export_ends(rows)], how="diagonal_relaxed")
        rows = rows.sort("time", "sensor", maintain_order=True)
    senses_activity = pl.col("sensor").is_in(home.names(ACTIVITY_KINDS))
    either = pl.col("reports") == Reports.EITHER
    stateful = (pl.col("reports") == Reports.STATES) | ~senses_activity
    if rows["number"].count():
        stateful |= either & _reports_states(home)
    rows = rows.with_columns(stateful=stateful).with_columns(
        value=pl.when(pl.col("value").is_null() & ~pl.col("stateful"))
        .then(1.0)
        .when(senses_activity)
        .then((pl.col("number") > 0).cast(pl.Float64))
        .otherwise("number")
    )
    value, time = pl.col("value"), pl.col("time")
    changed = (value != value.shift()).fill_null(False)
    # On coming back, a door can report a default state and its true one a moment later.
    came_back = value.shift(2, fill_value=0).is_null() & (time.diff() <= SETTLING_AFTER_RESTART)
    opens_export = pl.col("file").is_first_distinct() & (pl.col("reports") == Reports.STATES)
    is_change = ~pl.col("stateful") | (changed & ~came_back & ~opens_export)
    event = (
        pl.when(value.is_null())
        .then(pl.lit("unavailable"))
        .when(is_change.over("sensor") if rows["stateful"].any() else True)
        .then(pl.lit("change"))
        .otherwise(pl.lit("restatement"))
    )
    return rows.with_columns(event=event).select(SCHEMA.names()).cast(SCHEMA)
