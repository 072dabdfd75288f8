"""A home's events as arrays, from which any frame's minutes are quick to cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    MEASURING_KINDS,
    VITAL_KINDS,
    Home,
    Kind,
)
from hearthbeat.sources.log import Log
from hearthbeat.timeline.frame import HOUR_US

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

    def blanked(self, start_us: int, end_us: int) -> "Steps":
        if self.times_us[0] >= end_us:
            return self
        first, last = self.times_us.searchsorted((start_us, end_us + 1))
        return Steps(
            np.r_[self.times_us[:first], start_us, end_us, self.times_us[last:]],
            np.r_[self.values[:first], np.nan, self.values[last - 1 :]],
        )


class Rows(NamedTuple):
    """All that one sensor sent. NaN is unavailable."""

    times_us: Ints
    values: Floats
    fired: Flags
    restated: Flags

    def between(self, start_us: int, end_us: int) -> "Rows":
        part = slice(*self.times_us.searchsorted((start_us, end_us)))
        return Rows(self.times_us[part], self.values[part], self.fired[part], self.restated[part])


class Blank(NamedTuple):
    """A stretch in which what a sensor says, or fails to say, is no evidence."""

    sensor: int
    start_us: int
    end_us: int


@dataclass(frozen=True)
class Signals:
    """Sensors are numbered by their place in `home.sensors`."""

    home: Home
    heard_us: Ints  # every row that has a value
    activity_us: Ints
    activity_sensor: Ints
    steps: dict[int, Steps]  # what each sensor that reports anything we use says, where it changes
    rows: list[Rows]

    @classmethod
    def of(cls, home: Home, events: pl.DataFrame | Log) -> "Signals":
        log = Log.of(home, events)
        times, sensors, values, active = (
            log.times_us,
            log.sensors,
            log.values,
            log.is_activity(home),
        )
        restated = ~(log.is_change | np.isnan(values))
        steps, rows = {}, []
        for number, (sensor, own) in enumerate(zip(home.sensors, log.by_sensor(home), strict=True)):
            rows.append(Rows(times[own], values[own], active[own], restated[own]))
            if len(own) and sensor.kind in ACTIVITY_KINDS | MEASURING_KINDS:
                carried = sensor.kind in MEASURING_KINDS or sensor.kind is Kind.PRESENCE
                steps[number] = _changes(rows[-1].times_us, rows[-1].values * carried)
        return cls(home, times[~np.isnan(values)], times[active], sensors[active], steps, rows)

    def without(self, blanks: Sequence[Blank], start_us: int, end_us: int) -> "Signals":
        """As if those sensors had been unavailable. Good only from `start_us` up to `end_us`."""
        blanks = [blank for blank in blanks if blank.start_us < end_us and blank.end_us > start_us]
        if not blanks:
            return self
        (times, sensors), steps = self.activity(start_us, end_us), dict(self.steps)
        for number, first_us, last_us in blanks:
            kept = (sensors != number) | (times < first_us) | (times >= last_us)
            times, sensors = times[kept], sensors[kept]
            if number in steps:
                steps[number] = steps[number].blanked(first_us, last_us)
        return replace(self, activity_us=times, activity_sensor=sensors, steps=steps)

    def activity(self, start_us: int, end_us: int) -> tuple[Ints, Ints]:
        """The times and sensors of the activity from `start_us` up to `end_us`."""
        first, last = np.searchsorted(self.activity_us, (start_us, end_us))
        return self.activity_us[first:last], self.activity_sensor[first:last]

    def reading(self, sensor: int, times_us: Ints) -> Floats:
        """What a presence, light or vitals sensor says at these times. NaN is missing."""
        kind = self.home.sensors[sensor].kind
        values = self.steps[sensor].at(times_us, EXPIRY_US.get(kind))
        if kind in VITAL_KINDS:
            values[values <= 0] = np.nan  # what the radar says when nobody is there
        return values

    def reporting(self, sensor: int, times_us: Ints) -> Flags:
        """Whether the sensor was fitted and available at each of some ascending times."""
        steps = self.steps[sensor]
        if len(steps.times_us) == 1 and steps.times_us[0] <= times_us[0]:
            return np.full(len(times_us), not np.isnan(steps.values[0]))
        return ~np.isnan(steps.at(times_us))

    def fitted(self, kinds: frozenset[Kind], before_us: int) -> list[int]:
        """The sensors of these kinds that had shown up by then."""
        return [
            number
            for number, steps in self.steps.items()
            if self.home.sensors[number].kind in kinds and steps.times_us[0] < before_us
        ]


def _differs(values: Floats) -> Flags:
    """From the one before, where two that are missing are alike."""
    comparable, differs = np.fmax(values, -np.inf), np.ones(len(values), bool)
    differs[1:] = comparable[1:] != comparable[:-1]
    return differs


def _changes(times_us: Ints, values: Floats) -> Steps:
    differs = _differs(values)
    return Steps(times_us[differs], values[differs])


def still_needed(home: Home, log: Log, since_us: int) -> Log:
    """The events that shape anything from then on: later ones, and each sensor's state then."""
    needed = log.times_us >= since_us
    earlier = log.only(~needed)
    for own in earlier.by_sensor(home):
        needed[own[_differs(earlier.values[own])][-1:]] = True
    needed[np.flatnonzero(~np.isnan(earlier.values))[-1:]] = True
    return log.only(needed)
