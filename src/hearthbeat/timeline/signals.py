"""A home's events as arrays, from which any frame's minutes are quick to cut."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from hearthbeat.sources.events import is_activity
from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    MEASURING_KINDS,
    VITAL_KINDS,
    Home,
    Kind,
    Sensor,
)
from hearthbeat.timeline.arrays import Flags, Floats, Ints

HOUR_US = 3_600_000_000
# How long a value holds after it last changed. Radars freeze on their last reading, or stick on.
EXPIRY_US = {Kind.PRESENCE: 14 * HOUR_US, **dict.fromkeys(VITAL_KINDS, HOUR_US // 6)}


@dataclass(frozen=True)
class Steps:
    """A value that holds from each time until the next. NaN is missing."""

    times_us: Ints
    values: Floats

    def at(self, times_us: Ints, expiry_us: int | None = None) -> Floats:
        latest = np.searchsorted(self.times_us, times_us, side="right") - 1
        known = latest >= 0
        if expiry_us:
            known &= times_us - self.times_us[latest] < expiry_us
        return np.where(known, self.values[latest], np.nan)


@dataclass(frozen=True)
class Signals:
    """Sensors are numbered by their place in `home.sensors`."""

    home: Home
    heard_us: Ints  # every row that has a value
    activity_us: Ints
    activity_sensor: Ints
    steps: dict[int, Steps]  # what each sensor that reports anything we use says, where it changes

    @classmethod
    def of(cls, home: Home, events: pl.DataFrame) -> "Signals":
        names = pl.Enum([sensor.name for sensor in home.sensors])
        table = events.select(
            pl.col("time").dt.epoch("us"),
            pl.col("sensor").cast(names).to_physical().cast(pl.Int64),
            "value",
            active=is_activity(home),
        )
        times, sensors, values, active = (column.to_numpy() for column in table)
        by_sensor = np.argsort(sensors, kind="stable")
        edges = np.searchsorted(sensors[by_sensor], np.arange(len(home.sensors) + 1))
        steps = {}
        for number, sensor in enumerate(home.sensors):
            own = by_sensor[edges[number] : edges[number + 1]]
            if len(own) and sensor.kind in ACTIVITY_KINDS | MEASURING_KINDS:
                carried = sensor.kind in MEASURING_KINDS or sensor.kind is Kind.PRESENCE
                steps[number] = _changes(times[own], values[own] if carried else values[own] * 0)
        return cls(home, times[~np.isnan(values)], times[active], sensors[active], steps)

    def activity(self, start_us: int, end_us: int) -> tuple[Ints, Ints]:
        """The times and sensors of the activity from `start_us` up to `end_us`."""
        first, last = np.searchsorted(self.activity_us, (start_us, end_us))
        return self.activity_us[first:last], self.activity_sensor[first:last]

    def reporting(self, sensor: int, times_us: Ints) -> Flags:
        """Whether the sensor was fitted and available at each of some ascending times."""
        steps = self.steps[sensor]
        if len(steps.times_us) == 1 and steps.times_us[0] <= times_us[0]:
            return np.full(len(times_us), not np.isnan(steps.values[0]))
        return ~np.isnan(steps.at(times_us))

    def reporting_at(self, kinds: frozenset[Kind], time_us: int) -> list[Sensor]:
        """The sensors of these kinds that were fitted and available at that moment."""
        fitted, moment = self.fitted(kinds, time_us), np.array([time_us])
        return [self.home.sensors[n] for n in fitted if self.reporting(n, moment)[0]]

    def fitted(self, kinds: frozenset[Kind], before_us: int) -> list[int]:
        """The sensors of these kinds that had shown up by then."""
        return [
            number
            for number, steps in self.steps.items()
            if self.home.sensors[number].kind in kinds and steps.times_us[0] < before_us
        ]


def _changes(times_us: Ints, values: Floats) -> Steps:
    comparable = np.nan_to_num(values, nan=-np.inf)
    differs = np.concatenate(([True], comparable[1:] != comparable[:-1]))
    return Steps(times_us[differs], values[differs])


def still_needed(since: datetime) -> pl.Expr:
    """The events that shape anything from `since` on: later ones, and each sensor's state then."""
    earlier, value = pl.col("time") < since, pl.col("value")

    def last(flags: pl.Expr) -> pl.Expr:
        return flags & (flags.cum_sum() == flags.sum())

    state = last(earlier & (value.ne_missing(value.shift()) | (pl.int_range(pl.len()) == 0)))
    return ~earlier | state.over("sensor") | last(earlier & value.is_not_null())
