"""The one-minute timeline of a frame.

Source: the context-aware forest paper. Events are zero-filled, states are carried, and what was
not reported stays missing. Departures: a carried state expires, because radars freeze; and a long
silence of the whole home is missing, because event-only sensors cannot show that they still work.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import (
    ACTIVITY_KINDS,
    MEASURING_KINDS,
    MOVEMENT_KINDS,
    ROOMS,
    VITAL_KINDS,
    Kind,
    Room,
)
from hearthbeat.timeline.entrances import DoorTally, on_the_way_out
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US, Frame
from hearthbeat.timeline.mending import mended
from hearthbeat.timeline.signals import Signals

LONGEST_CREDIBLE_SILENCE_US = 18 * HOUR_US
NOWHERE = -1


class Firings(NamedTuple):
    """A frame's activations, in order."""

    times_us: Ints
    sensors: Ints
    rooms: Ints  # rows
    at_door: Flags  # an entrance was used


@dataclass(frozen=True)
class Timeline:
    """Arrays have a column for each minute of `frame`; those of rooms, a row for each of ROOMS."""

    frame: Frame
    firings: Firings
    heard: Flags  # the home was sending something
    reporting: Flags  # room × minute: a sensor for it was fitted and available
    counts: Ints  # room × minute: activations
    door_used: Flags  # an entrance was opened or closed
    moved_indoors: Flags  # the minute ended with a firing that was no part of going out
    has_entrance: bool
    fitted: Flags  # by room: it has had a sensor
    silent: Flags  # by room: it has motion or presence sensors, and none fired in the frame
    location: Ints  # the row of the room last moved in, or NOWHERE
    states: dict[tuple[Kind, Room], Floats]  # presence, light and vitals; NaN where missing
    measured: Flags  # a new breathing or heart rate came in

    @cached_property
    def seen(self) -> Flags:
        """Minutes in which movement would have shown."""
        seen: Flags = self.heard & self.reporting.any(axis=0)
        return seen

    @cached_property
    def moves(self) -> Ints:
        moves: Ints = self.counts.sum(axis=0)
        return moves

    @cached_property
    def present(self) -> Flags:
        """Minutes in which a presence sensor or a vital sign shows that somebody is in."""
        present = self.measured.copy()
        for values in self.of_kind(Kind.PRESENCE).values():
            present |= values > 0
        return present

    @property
    def activity(self) -> Floats:
        """`counts`, with NaN where a room could not be seen."""
        return np.where(self.reporting & self.heard, self.counts, np.nan)

    def of_kind(self, kind: Kind) -> dict[Room, Floats]:
        return {room: values for (own, room), values in self.states.items() if own is kind}


def _heard(signals: Signals, frame: Frame) -> Flags:
    first, last = np.searchsorted(signals.heard_us, (frame.start_us, frame.end_us))
    times = signals.heard_us[max(first - 1, 0) : last]
    heard = np.zeros(len(frame), bool)
    if len(times):
        minutes = (times - frame.start_us) // MINUTE_US
        heard[max(minutes[0], 0) : max(minutes[-1] + 1, 0)] = True
        for gap in np.flatnonzero(np.diff(times) > LONGEST_CREDIBLE_SILENCE_US):
            heard[max(minutes[gap] + 1, 0) : minutes[gap + 1]] = False
    return heard


def _reporting(signals: Signals, fitted: list[int], rows: Ints, minute_ends: Ints) -> Flags:
    """A fridge door does not stand in for the kitchen's motion sensor while that is down."""
    reporting = np.zeros((len(ROOMS), len(minute_ends)), bool)
    moving = {n for n in fitted if signals.home.sensors[n].kind in MOVEMENT_KINDS}
    with_motion = {rows[number] for number in moving} - {Room.ENTRANCE.row}
    for number in fitted:
        if number in moving or rows[number] not in with_motion:
            reporting[rows[number]] |= signals.reporting(number, minute_ends)
    return reporting


def _location(minutes: Ints, rooms: Ints, counts: Ints) -> Ints:
    latest = np.full(counts.shape[1], -1)
    np.maximum.at(latest, minutes, np.arange(len(minutes)))
    location: Ints = np.append(rooms, NOWHERE)[np.maximum.accumulate(latest)]
    # A bathroom trip can be over within the minute.
    location[counts[Room.BATHROOM.row] > 0] = Room.BATHROOM.row
    return location


def _states(
    signals: Signals, minute_ends: Ints, heard: Flags
) -> tuple[dict[tuple[Kind, Room], Floats], Flags]:
    states: dict[tuple[Kind, Room], Floats] = {}
    measured = np.zeros(len(heard), bool)
    for number in signals.fitted(MEASURING_KINDS | {Kind.PRESENCE}, minute_ends[-1]):
        sensor, steps = signals.home.sensors[number], signals.steps[number]
        values = signals.reading(number, minute_ends)
        values[~heard] = np.nan
        if sensor.kind in VITAL_KINDS:
            measured |= steps.at(minute_ends, MINUTE_US) > 0
        key = sensor.kind, sensor.zone
        states[key] = np.fmax(states[key], values) if key in states else values
    return states, measured


def _rooms_among(rows: Ints) -> Flags:
    return np.bincount(rows, minlength=len(ROOMS)) > 0


def build_timeline(signals: Signals, frame: Frame, entrances: Flags) -> Timeline:
    """`entrances` marks the sensors that show someone leaving or coming in."""
    signals = mended(signals, frame)
    own_rows = [sensor.zone.row for sensor in signals.home.sensors]
    rows = np.where(entrances, Room.ENTRANCE.row, own_rows)
    times, sensors = signals.activity(frame.start_us, frame.end_us)
    minutes, rooms = (times - frame.start_us) // MINUTE_US, rows[sensors]
    size = len(frame)
    counts = np.bincount(rooms * size + minutes, minlength=len(ROOMS) * size).reshape(-1, size)
    minute_ends = frame.start_us + np.arange(1, size + 1) * MINUTE_US - 1
    fitted = signals.fitted(ACTIVITY_KINDS, frame.end_us)
    moving = np.array(signals.fitted(MOVEMENT_KINDS, frame.end_us), int)
    heard = _heard(signals, frame)
    states, measured = _states(signals, minute_ends, heard)
    last_of_minute = np.diff(minutes, append=size) > 0
    moved_indoors = np.zeros(size, bool)
    moved_indoors[minutes[last_of_minute & ~on_the_way_out(times, rooms, entrances[sensors])]] = (
        True
    )
    return Timeline(
        frame=frame,
        firings=Firings(times, sensors, rooms, entrances[sensors]),
        heard=heard,
        reporting=_reporting(signals, fitted, rows, minute_ends),
        counts=counts,
        door_used=np.bincount(minutes[entrances[sensors]], minlength=size) > 0,
        moved_indoors=moved_indoors,
        has_entrance=bool(entrances[fitted].any()),
        fitted=_rooms_among(rows[fitted]),
        silent=_rooms_among(rows[moving]) & ~_rooms_among(rows[np.intersect1d(moving, sensors)]),
        location=_location(minutes, rooms, counts),
        states=states,
        measured=measured,
    )


def timelines(recording: Recording) -> Iterator[Timeline]:
    """Each day's, with the entrances that were known by then."""
    signals, doors = Signals.of(recording.home, recording.events), DoorTally()
    for day in recording.dates:
        frame = Frame.of(day, ZoneInfo(recording.home.timezone))
        doors.learn(signals, frame)
        yield build_timeline(signals, frame, doors.entrances(signals, frame.end_us))
