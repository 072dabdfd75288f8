"""Signs of life, and how much each proves."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.sources.home import CONTACT_KINDS, ROOMS, Home, Room
from hearthbeat.timeline.arrays import Flags, Floats, Ints
from hearthbeat.timeline.entrances import on_the_way_out
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, MINUTE_US, offset_us

WALK_WITHIN_US = 2 * MINUTE_US
SETTLED_FIRINGS, SETTLED_WITHIN_US = 3, 15 * MINUTE_US
BEDTIME = (20 * HOUR, 6 * HOUR)


class Proof(IntEnum):
    FIRING = 0  # also a draught, sunlight, or an arm waved from the floor
    WALK = 1  # from one room to another; also a pet
    BATHROOM = 2  # a walk into it; fewer pets go there
    PERSON = 3  # a door, fridge or cupboard, or a sensor that a pet does not reach


class Signs(NamedTuple):
    """Firings, in order."""

    times_us: Ints
    clock: Floats  # minutes since 1970, as the home's clock showed them
    rooms: Ints
    by_hand: Flags
    at_door: Flags

    @classmethod
    def none(cls) -> "Signs":
        return cls(*(np.empty(0, kind) for kind in (np.int64, float, np.int8, bool, bool)))

    def only(self, kept: Flags | slice) -> "Signs":
        return Signs._make([column[kept] for column in self])

    def then(self, later: "Signs") -> "Signs":
        return Signs._make(map(np.concatenate, zip(self, later, strict=True)))

    def since(self, time_us: int) -> "Signs":
        return self.only(slice(self.times_us.searchsorted(time_us), None))

    @property
    def leaving(self) -> Flags:
        """At night, the door and then the bedroom is locking up and going to bed."""
        at_night = (self.clock - BEDTIME[0]) % DAY < (BEDTIME[1] - BEDTIME[0]) % DAY
        retired = (
            at_night
            & ((self.rooms == Room.BEDROOM.row) | (self.rooms == Room.BATHROOM.row))
            & ~self.at_door
        )
        leaving: Flags = on_the_way_out(self.times_us, self.rooms, self.at_door) & ~retired
        return leaving


def places_of(home: Home) -> Ints:
    """A number for each sensor's room. One that nobody has placed is in a room of its own."""
    own = (
        len(ROOMS) + n if s.zone is Room.OTHER else s.zone.row for n, s in enumerate(home.sensors)
    )
    return np.fromiter(own, np.int64)


@dataclass
class Walks:
    """Takes firings in order, and tells those that show somebody has changed rooms."""

    _elsewhere_us: int = 0  # the latest firing in another place than the last
    _last_walked_to: int = -1
    _times_us: Ints = field(default_factory=lambda: np.zeros(SETTLED_FIRINGS, np.int64))
    _places: Ints = field(default_factory=lambda: np.full(SETTLED_FIRINGS, -1))

    def among(self, times_us: Ints, places: Ints) -> Flags:
        """Another room fired just before or, as slow sensors miss that, this one now goes on."""
        kept = SETTLED_FIRINGS
        times_us = np.concatenate((self._times_us, times_us))
        places = np.concatenate((self._places, places))
        arrived = places[1:] != places[:-1]
        elsewhere_us = np.maximum.accumulate(times_us[:-1] * arrived).clip(self._elsewhere_us)
        self._elsewhere_us = int(elsewhere_us[-1])
        self._times_us, self._places = times_us[-kept:], places[-kept:]
        now_us, elsewhere_us = times_us[kept:], elsewhere_us[kept - 1 :]
        settled = arrived[:-2] & ~arrived[1:-1] & ~arrived[2:]
        settled &= now_us - times_us[1:-2] <= SETTLED_WITHIN_US
        # Where only one room has ever fired, there is nowhere to be seen walking to.
        walked: Flags = (now_us - elsewhere_us <= WALK_WITHIN_US) | (elsewhere_us == 0)
        # A stray firing elsewhere does not mean that someone on the floor left and came back.
        either = np.flatnonzero(walked | settled)
        rooms = np.append(self._last_walked_to, places[kept:][either])
        walked[either[rooms[1:] != rooms[:-1]]], self._last_walked_to = True, int(rooms[-1])
        return walked


def _clock(times_us: Ints, zone: ZoneInfo) -> Floats:
    first, last = (offset_us(time_us, zone) for time_us in times_us[[0, -1]].tolist())
    if first == last and times_us[-1] - times_us[0] < 7 * DAY_US:
        return (times_us + first) / MINUTE_US
    instants = pl.Series(times_us).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(zone.key)
    return (instants.dt.replace_time_zone(None).dt.epoch("us") / MINUTE_US).to_numpy()


@dataclass
class SignReader:
    """Takes one home's firings in order."""

    home: Home
    _walks: Walks = field(default_factory=Walks)

    def __post_init__(self) -> None:
        sensors = self.home.sensors
        self._places = places_of(self.home)
        self._rooms = np.array([s.zone.row for s in sensors], np.int8)
        self._by_hand = np.array([s.kind in CONTACT_KINDS for s in sensors])
        self._counts = np.array([s.sign_of_life is not False for s in sensors])
        self._sure = self._by_hand | [bool(s.sign_of_life) for s in sensors]

    def read(self, times_us: Ints, sensors: Ints, entrances: Flags) -> tuple[Signs, Ints]:
        """The signs, and the `Proof` of each."""
        times_us, sensors = times_us[self._counts[sensors]], sensors[self._counts[sensors]]
        if not len(times_us):
            return Signs.none(), sensors
        walked = self._walks.among(times_us, self._places[sensors])
        moved = walked * np.where(
            self._rooms[sensors] == Room.BATHROOM.row, Proof.BATHROOM, Proof.WALK
        )
        clock = _clock(times_us, ZoneInfo(self.home.timezone))
        signs = Signs(
            times_us, clock, self._rooms[sensors], self._by_hand[sensors], entrances[sensors]
        )
        return signs, np.where(self._sure[sensors], Proof.PERSON, moved)
