"""Every six hours, each sensor's record is brought up to date."""

from dataclasses import dataclass, field
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Ints
from hearthbeat.sources.batteries import batteries_of
from hearthbeat.sources.home import ACTIVITY_KINDS, Home, Kind
from hearthbeat.timeline.frame import HOUR_US, from_us, to_us
from hearthbeat.timeline.signals import Rows, Signals
from hearthbeat.watch.health.faults import silent_after_hours
from hearthbeat.watch.health.pulse import Pulse
from hearthbeat.watch.health.record import ROUND_HOURS, Record
from hearthbeat.watch.walks import Confinement, Walks, places_of

# Vital signs are left out: they are rightly unavailable whenever the bed is empty.
CHECKED_KINDS = ACTIVITY_KINDS | {Kind.LIGHT}
IDLE_KINDS = (Kind.BATTERY, Kind.HUB, Kind.IGNORED)
LIVELY_FIRINGS = 3  # in an hour
# With fewer, a dead sensor leaves no room to walk to, or no third one.
PLACES_FOR_A_WALK, PLACES_TO_ROAM = 3, 5


def next_round_us(after_us: int, zone: ZoneInfo) -> int:
    now = from_us(after_us, zone)
    hour = now.replace(
        hour=now.hour // ROUND_HOURS * ROUND_HOURS, minute=0, second=0, microsecond=0
    )
    return to_us(hour + timedelta(hours=ROUND_HOURS))


def _known(rows: Rows) -> Ints:
    return rows.times_us[~np.isnan(rows.values)]


def _repeats_itself(rows: Rows) -> bool:
    """A return from `unavailable` is no heartbeat."""
    return bool((rows.restated[1:] & ~np.isnan(rows.values[:-1])).any())


@dataclass
class Rounds:
    home: Home
    last_us: int
    records: dict[int, Record] = field(default_factory=dict)
    hub: Pulse = field(default_factory=Pulse)
    _walks: Walks = field(default_factory=Walks)
    _confinement: Confinement = field(default_factory=Confinement)

    def __post_init__(self) -> None:
        self.batteries, self._places = batteries_of(self.home.sensors), places_of(self.home)

    def heard_from(self, signals: Signals, number: int, until_us: int) -> Ints:
        """Since the last round, from the sensor or from its battery."""
        parts = [number, self.batteries[number]] if number in self.batteries else [number]
        return np.sort(
            np.concatenate([_known(signals.rows[n].between(self.last_us, until_us)) for n in parts])
        )

    def heard_from_any(self, signals: Signals, until_us: int) -> Ints:
        return signals.heard_us[slice(*signals.heard_us.searchsorted((self.last_us, until_us)))]

    def _lively_us(self, signals: Signals, now_us: int) -> Ints:
        if self.home.plans.is_away(from_us(self.last_us, ZoneInfo(self.home.timezone)).date()):
            return np.empty(0, np.int64)
        times_us, sensors = signals.activity(self.last_us, now_us)
        firing = {self._places[n] for n, record in self.records.items() if record.rounds_fired}
        walked = self._walks.among(times_us, self._places[sensors])
        if len(times_us):
            confined = self._confinement.among(times_us, self._places[sensors])
            walked &= ~confined | (len(firing) < PLACES_TO_ROAM)
        if len(firing) >= PLACES_FOR_A_WALK and not walked.any():
            return times_us[:0]
        _, firsts, counts = np.unique(times_us // HOUR_US, return_index=True, return_counts=True)
        return times_us[firsts[counts >= LIVELY_FIRINGS]]

    def make(self, signals: Signals, now_us: int) -> list[Rows]:
        """Returns what each sensor sent in the round."""
        sent = [rows.between(self.last_us, now_us) for rows in signals.rows]
        lively_us, any_idle = self._lively_us(signals, now_us), False
        for number, (sensor, rows) in enumerate(zip(self.home.sensors, sent, strict=True)):
            if sensor.kind not in CHECKED_KINDS:
                any_idle |= sensor.kind in IDLE_KINDS and len(rows.times_us) > 0
                continue
            if number not in self.records and len(rows.times_us):
                self.records[number] = Record(
                    int(rows.times_us[0]), not (rows.fired[0] or rows.values[0] > 0)
                )
            if record := self.records.get(number):
                longest = silent_after_hours(record, sensor.kind)
                record.update(rows, lively_us, longest)
                if sensor.kind in ACTIVITY_KINDS:
                    battery = self.batteries.get(number)
                    idle = _repeats_itself(rows) or (
                        battery is not None and len(sent[battery].times_us) > 0
                    )
                    heard_us = (
                        self.heard_from(signals, number, now_us)
                        if idle
                        else rows.times_us[rows.fired]
                    )
                    record.pulse.learn(heard_us, bool(idle))
                    any_idle |= bool(idle)
        self.hub.learn(self.heard_from_any(signals, now_us), any_idle)
        self.last_us = now_us
        return sent
