"""Signs of life, and how much each proves."""

from dataclasses import dataclass, field
from enum import IntEnum
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints, Timed
from hearthbeat.sources.home import CONTACT_KINDS, Home, Room
from hearthbeat.timeline.entrances import on_the_way_out
from hearthbeat.timeline.frame import DAY_US, HOUR, MINUTE_US, clock_within, offset_us
from hearthbeat.watch.walks import Confinement, Walks, places_of

BEDTIME = (20 * HOUR, 6 * HOUR)


class Proof(IntEnum):
    FIRING = 0  # also a draught, sunlight, or an arm waved from the floor
    WALK = 1  # from one room to another; also a pet
    BATHROOM = 2  # a walk into it; fewer pets go there
    PERSON = 3  # a door, fridge or cupboard, or a sensor that a pet does not reach


@dataclass
class Signs(Timed):
    """Firings, in order."""

    times_us: Ints
    clock: Floats  # minutes since 1970, as the home's clock showed them
    sensors: Ints
    rooms: Ints
    by_hand: Flags
    at_door: Flags

    @classmethod
    def none(cls) -> "Signs":
        return cls(
            *(np.empty(0, kind) for kind in (np.int64, float, np.int16, np.int8, bool, bool))
        )

    def since(self, time_us: int) -> "Signs":
        return self.only(slice(self.times_us.searchsorted(time_us), None))

    @property
    def leaving(self) -> Flags:
        """At night, the door and then the bedroom is locking up and going to bed."""
        in_private = (self.rooms == Room.BEDROOM.row) | (self.rooms == Room.BATHROOM.row)
        retired = clock_within(self.clock, BEDTIME) & in_private & ~self.at_door
        leaving: Flags = on_the_way_out(self.times_us, self.rooms, self.at_door) & ~retired
        return leaving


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
    _confinement: Confinement = field(default_factory=Confinement)

    def __post_init__(self) -> None:
        sensors = self.home.sensors
        self._places = places_of(self.home)
        self._rooms = np.array([s.zone.row for s in sensors], np.int8)
        self._by_hand = np.array([s.kind in CONTACT_KINDS for s in sensors])
        self._counts = np.array([s.sign_of_life is not False for s in sensors])
        self._sure = np.array([sensor.shows_a_person for sensor in sensors])

    def read(self, times_us: Ints, sensors: Ints, entrances: Flags) -> tuple[Signs, Ints]:
        """The signs, and the `Proof` of each."""
        times_us, sensors = times_us[self._counts[sensors]], sensors[self._counts[sensors]]
        if not len(times_us):
            return Signs.none(), sensors
        places, rooms = self._places[sensors], self._rooms[sensors]
        walked = self._walks.among(times_us, places) & ~self._confinement.among(times_us, places)
        proofs = np.select(
            [self._sure[sensors], walked & (rooms == Room.BATHROOM.row), walked],
            [Proof.PERSON, Proof.BATHROOM, Proof.WALK],
            Proof.FIRING,
        )
        clock = _clock(times_us, ZoneInfo(self.home.timezone))
        return Signs(
            times_us,
            clock,
            sensors.astype(np.int16),
            rooms,
            self._by_hand[sensors],
            entrances[sensors],
        ), proofs
