"""One home's events, each a change, a restatement or an unavailability."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints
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
SETTLING_AFTER_RESTART_US, OPEN_AGAIN_WITHIN_US = 5_000_000, 600_000_000
_EVENTS = pl.Series("event", EVENT.categories, EVENT)
Column = Any  # a Polars expression or a NumPy array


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


def shows_activity(is_change: Column, values: Column, moves: Column, is_contact: Column) -> Column:
    """A motion or presence sensor firing, or a door being opened or closed."""
    return is_change & (moves & (values > 0) | is_contact)


def is_activity(home: Home) -> pl.Expr:
    kinds = (pl.col("sensor").is_in(home.names(own)) for own in (MOVEMENT_KINDS, CONTACT_KINDS))
    active: pl.Expr = shows_activity(pl.col("event") == "change", pl.col("value"), *kinds)
    return active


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


def _before(values: Floats, rows: int, at_first: float = np.nan) -> Floats:
    return np.concatenate((np.full(rows, at_first), values))[: len(values)]


def _is_change(values: Floats, times_us: Ints, kind: Kind) -> Flags:
    """For the rows of one sensor that tells its state. NaN is unavailable."""
    last, waited_us = _before(values, 1), times_us - np.concatenate((times_us[:1], times_us[:-1]))
    just_back = np.isnan(_before(values, 2, 0))
    # On coming back, a sensor can report a default state and its true one a moment later.
    settles = just_back & (waited_us <= SETTLING_AFTER_RESTART_US)
    if kind in CONTACT_KINDS:
        held = values[np.maximum.accumulate(np.arange(len(values)) * ~np.isnan(values))]
        was_open = _before(held, 2) == 1
        settles |= just_back & was_open & (values == 1) & (waited_us <= OPEN_AGAIN_WITHIN_US)
    changes: Flags = (values != last) & ~np.isnan(last) & ~settles
    return changes


def read_sensor(kind: Kind, times_us: Ints, numbers: Floats, fires: Flags) -> tuple[Floats, Flags]:
    """One sensor's values, and which may be changes. One that `fires` is, whatever its state."""
    if kind not in ACTIVITY_KINDS:
        return numbers, _is_change(numbers, times_us, kind)
    values = np.sign(np.maximum(numbers, 0))
    return values, fires if fires.all() else fires | _is_change(values, times_us, kind)


def value_and_event(values: Floats, is_change: Flags) -> tuple[pl.Series, pl.Series]:
    events = np.where(np.isnan(values), np.uint8(2), ~is_change)  # in the order of `EVENT`
    return pl.Series("value", values, nan_to_null=True), _EVENTS.gather(events)


def mark_events(rows: pl.DataFrame, home: Home) -> pl.DataFrame:
    """Decide what each of one home's parsed rows is. Only a change can be activity.

    `blank` marks a row without a value, and `replay` a state that is known to be old.
    """
    kinds, reports = {sensor.name: sensor.kind for sensor in home.sensors}, rows["reports"]
    either, firings = (
        reports.eq_missing(own.value).to_numpy() for own in (Reports.EITHER, Reports.CHANGES)
    )
    times_us, values = rows["time"].to_physical().to_numpy(), rows["number"].to_numpy(writable=True)
    blank, changes = (
        rows["blank"].fill_null(False).to_numpy(),
        ~rows["replay"].fill_null(True).to_numpy(),
    )
    by_sensor = rows.select("sensor").with_row_index("place").group_by("sensor").agg("place")
    for name, places in zip(by_sensor["sensor"], by_sensor["place"], strict=True):
        own, kind = places.to_numpy(), kinds[name]
        fires = firings[own]
        if kind in ACTIVITY_KINDS:
            if either[own].any():
                tells = _tells_states(rows["time", "number"][places], home.timezone)
                fires |= either[own] & ~tells.to_numpy()
            values[own[blank[own] & fires]] = 1
        values[own], may_change = read_sensor(kind, times_us[own], values[own], fires)
        changes[own] &= may_change
    return rows.with_columns(value_and_event(values, changes)).select(SCHEMA.names()).cast(SCHEMA)
