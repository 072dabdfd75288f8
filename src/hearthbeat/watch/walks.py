"""Telling somebody who moves about the home from sensors that fire where they are."""

from dataclasses import dataclass, field

import numpy as np

from hearthbeat.arrays import Flags, Ints
from hearthbeat.sources.home import ROOMS, Home, Room
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US

WALK_WITHIN_US = 2 * MINUTE_US
SETTLED_FIRINGS, SETTLED_WITHIN_US = 3, 15 * MINUTE_US
CONFINED_AFTER_US = 6 * HOUR_US
# By then the alert is long out, and it is the home that has no other room to be seen in.
NO_OTHER_ROOM_AFTER_US = 3 * DAY_US
NOWHERE = -1


def places_of(home: Home) -> Ints:
    """A number for each sensor's room. One that nobody has placed is in a room of its own."""
    zones = [sensor.zone for sensor in home.sensors]
    return np.array([len(ROOMS) + n if z is Room.OTHER else z.row for n, z in enumerate(zones)])


@dataclass
class Walks:
    """Takes firings in order, and tells those that show somebody has changed rooms."""

    _elsewhere_us: int = 0  # the latest firing in another place than the last
    _last_walked_to: int = NOWHERE
    _times_us: Ints = field(default_factory=lambda: np.zeros(SETTLED_FIRINGS, np.int64))
    _places: Ints = field(default_factory=lambda: np.full(SETTLED_FIRINGS, NOWHERE))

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
        busy = now_us - times_us[1:-2] <= SETTLED_WITHIN_US
        walked: Flags = now_us - elsewhere_us <= WALK_WITHIN_US
        walked |= busy & (now_us - elsewhere_us > NO_OTHER_ROOM_AFTER_US)
        settled = busy & arrived[:-2] & ~arrived[1:-1] & ~arrived[2:]
        # A stray firing elsewhere does not mean that someone on the floor left and came back.
        either = np.flatnonzero(walked | settled)
        rooms = np.append(self._last_walked_to, places[kept:][either])
        walked[either[rooms[1:] != rooms[:-1]]], self._last_walked_to = True, int(rooms[-1])
        return walked


@dataclass
class Confinement:
    """Someone lying in a doorway sets off two rooms' sensors, but never a third's."""

    _last_two: Ints = field(default_factory=lambda: np.full(2, NOWHERE))
    _third_room_us: int = 0

    def among(self, times_us: Ints, places: Ints) -> Flags:
        """Takes firings in order, and tells those that come after hours of the same two rooms."""
        arrivals = np.flatnonzero(places != np.append(self._last_two[-1], places[:-1]))
        visited = np.concatenate((self._last_two, places[arrivals]))
        thirds = arrivals[(visited[2:] != visited[:-2]) & (visited[:-2] != NOWHERE)]
        third_us = np.full(len(times_us), self._third_room_us)
        third_us[thirds] = times_us[thirds]
        since_us = times_us - np.maximum.accumulate(third_us)
        self._last_two, self._third_room_us = visited[-2:], int(third_us.max())
        confined: Flags = (since_us > CONFINED_AFTER_US) & (since_us <= NO_OTHER_ROOM_AFTER_US)
        return confined
