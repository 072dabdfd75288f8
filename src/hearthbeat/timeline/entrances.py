"""Which doors lead outside, where their names do not say.

An entrance is the last thing used before the home falls silent and the first when it wakes. A
fridge or a cupboard cannot be reached without passing a motion sensor.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Flags, Ints
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, ROOMS, Home, Kind, Room
from hearthbeat.timeline.frame import MINUTE_US, Frame
from hearthbeat.timeline.signals import Signals

SILENCE_US = 10 * MINUTE_US
LAST_USE_WITHIN_US = MINUTE_US
FIRST_USE_WITHIN_US = 3_000_000  # the opening door may trip the hall's sensor first
SEPARATE_USES_US = 2 * MINUTE_US
MIN_SHARE_OF_USES = 0.04
# How long after the door a sensor can still be catching someone on their way out. Many front
# doors open into the living room.
WAY_OUT_SECONDS = {Room.ENTRANCE: 120, Room.HALL: 120, Room.LIVING: 90}
WAY_OUT_US = np.array([WAY_OUT_SECONDS.get(room, 45) * 1_000_000 for room in ROOMS])


def on_the_way_out(times_us: Ints, rooms: Ints, at_door: Flags, door_used_us: int = 0) -> Flags:
    """Which firings are a use of the entrance, or close enough after one to be part of leaving."""
    used_us = np.maximum.accumulate(np.where(at_door, times_us, door_used_us))
    leaving: Flags = times_us - used_us <= WAY_OUT_US[rooms]
    return leaving


@dataclass
class DoorTally:
    """For each undecided door: how often it was used, and how often around a silence."""

    uses: Counter[str] = field(default_factory=Counter)
    silences: Counter[str] = field(default_factory=Counter)

    def learn(self, signals: Signals, frame: Frame) -> None:
        doors = signals.fitted(frozenset({Kind.DOOR}), frame.end_us)
        if not doors:
            return
        times, sensors = signals.activity(frame.start_us, frame.us(frame.today.stop))
        midnight = frame.us(frame.today.start)
        before = np.flatnonzero((np.diff(times) >= SILENCE_US) & (times[1:] >= midnight))
        began, ended = times[before], times[before + 1]
        for door in doors:
            name, used = signals.home.sensors[door].name, times[sensors == door]
            window = (began - LAST_USE_WITHIN_US, ended, ended + FIRST_USE_WITHIN_US)
            early, middle, late = (np.searchsorted(used, edge) for edge in window)
            self.silences[name] += int(((early < middle) & (middle < late)).sum())
            fresh = np.diff(used, prepend=0) > SEPARATE_USES_US
            self.uses[name] += int((fresh & (used >= midnight)).sum())

    def leads_outside(self, name: str) -> bool:
        return self.silences[name] > MIN_SHARE_OF_USES * self.uses[name]

    def settle(self, home: Home) -> Home:
        """The home with the doors that turned out to be entrances marked so."""
        sensors = (
            replace(s, kind=Kind.ENTRANCE, room=Room.ENTRANCE) if self.leads_outside(s.name) else s
            for s in home.sensors
        )
        return replace(home, sensors=tuple(sensors))

    def entrances(self, signals: Signals, before_us: int) -> Flags:
        """The entrance doors or, in a home without any, the motion sensors at the entrance."""
        sensors = signals.home.sensors
        doors = np.array([s.kind is Kind.ENTRANCE or self.leads_outside(s.name) for s in sensors])
        if not doors[signals.fitted(ACTIVITY_KINDS, before_us)].any():
            doors |= [s.kind in MOVEMENT_KINDS and s.room is Room.ENTRANCE for s in sensors]
        return doors


def with_entrances(recording: Recording) -> Home:
    """The home, with the entrances that its whole history shows."""
    signals, tally = Signals.of(recording.home, recording.events), DoorTally()
    for day in recording.dates:
        tally.learn(signals, Frame.of(day, ZoneInfo(recording.home.timezone)))
    return tally.settle(recording.home)
