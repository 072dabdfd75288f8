"""One home's events, each a change, a restatement or an unavailability."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.sources.home import ACTIVITY_KINDS, CONTACT_KINDS, MOVEMENT_KINDS, Home, Kind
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
OPEN_AGAIN_WITHIN = timedelta(minutes=10)


@dataclass(frozen=True)
class Recording:
    """A home and its events, in time order, with the columns of `SCHEMA`.

    `value` is 1 for on or open, 0 for off or closed, the reading of a sensor that measures, and
    null for `unavailable`. A source covers a sensor from each row that has a value until the
    next `unavailable`. `spot_readings` are kept apart, because they show neither movement nor
    that the other sensors could be heard.
    """

    home: Home
    events: pl.DataFrame
    source: str = ""
    notes: tuple[str, ...] = ()
    spot_readings: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SCHEMA))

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


def _tells_states(rows: pl.DataFrame, timezone: str) -> pl.Series:
    """Whether one sensor tells its state by each row, so that a second `on` is no second firing.

    Many logs hold firings alone. A sensor leaves that group on the first day by whose end a fair
    share of its rows say `off`; later days cannot change what earlier rows meant.
    """
    off = (rows["number"] == 0).fill_null(False)
    if not off.any():
        return off
    day = rows["time"].dt.convert_time_zone(timezone).dt.date()
    share = off.cum_sum() / pl.int_range(1, len(rows) + 1, eager=True)
    clearing = day.filter((share >= CLEARING_SHARE) & day.ne_missing(day.shift(-1)))
    return day >= clearing[0] if len(clearing) else off & False


def _is_change(kind: Kind) -> pl.Expr:
    """For the rows of one sensor that tells its state."""
    value, waited = pl.col("value"), pl.col("time").diff()
    just_back = value.shift(2, fill_value=0).is_null()
    # On coming back, a sensor can report a default state and its true one a moment later.
    settles = just_back & (waited <= SETTLING_AFTER_RESTART)
    if kind in CONTACT_KINDS:
        was_open = value.forward_fill().shift(2) == 1
        settles |= just_back & was_open & (value == 1) & (waited <= OPEN_AGAIN_WITHIN)
    return ((value != value.shift()) & ~settles).fill_null(False)


def _marked(rows: pl.DataFrame, kind: Kind, timezone: str) -> pl.DataFrame:
    """The `value` and `event` of one sensor's rows."""
    stateful, number = pl.col("stateful"), pl.col("number")
    if kind not in ACTIVITY_KINDS:
        rows = rows.with_columns(stateful=True, value=number)
    else:
        either = (pl.col("reports") == Reports.EITHER) & _tells_states(rows, timezone)
        rows = rows.with_columns(
            stateful=either | ~pl.col("reports").is_in([Reports.EITHER, Reports.CHANGES])
        ).with_columns(
            value=pl.when(pl.col("blank") & ~stateful)
            .then(1.0)
            .otherwise((number > 0).cast(pl.Float64))
        )
    event = (
        pl.when(pl.col("value").is_null())
        .then(pl.lit("unavailable", EVENT))
        .when(~pl.col("replay") & (~stateful | _is_change(kind)))
        .then(pl.lit("change", EVENT))
        .otherwise(pl.lit("restatement", EVENT))
    )
    return rows.select("place", "value", event=event)


def mark_events(rows: pl.DataFrame, home: Home) -> pl.DataFrame:
    """Decide what each of one home's parsed rows is. Only a change can be activity.

    `blank` marks a row without a value, and `replay` a state that is known to be old.
    """
    kinds = {sensor.name: sensor.kind for sensor in home.sensors}
    needed = rows.select("time", "sensor", "number", "reports", "blank", "replay")
    values, events = np.empty(len(rows)), np.empty(len(rows), np.uint8)
    for (name,), own in needed.with_row_index("place").group_by("sensor"):
        marked = _marked(own, kinds[name], home.timezone)
        places = marked["place"].to_numpy()
        values[places], events[places] = marked["value"], marked["event"].to_physical()
    marks = {
        "value": pl.Series(values, nan_to_null=True),
        "event": pl.Series(EVENT.categories, dtype=EVENT).gather(events),
    }
    return rows.with_columns(**marks).select(SCHEMA.names()).cast(SCHEMA)
