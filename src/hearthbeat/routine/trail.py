"""A day's firings as a walk through the rooms, and what that walk amounts to in each hour."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hearthbeat.activities.episodes import SAME_VISIT_MINUTES
from hearthbeat.arrays import Flags, Floats, Ints, minutes_since
from hearthbeat.sources.home import CONTACT_KINDS, ROOMS, Home, Room
from hearthbeat.timeline.entrances import on_the_way_out
from hearthbeat.timeline.frame import DAY, HOUR, MINUTE_US
from hearthbeat.timeline.minutes import Timeline

WHOLE_HOME = "home"
STAYED_IN = (Room.BEDROOM, Room.BATHROOM, Room.KITCHEN, Room.LIVING)
# Each counts minutes, or events at most once a minute, so that quick and slow sensors compare.
# With each is the room whose sensors show it. Stored verdict models rely on this order.
SHOWN_BY: dict[str, Room | None] = {
    **{room.value: room for room in ROOMS},  # minutes with a firing
    WHOLE_HOME: None,
    "contacts": None,  # fridge, cupboards, inner doors
    "room_changes": None,
    "bathroom_visits": Room.BATHROOM,
    "up_and_about": None,  # ten-minute slots with movement outside bedroom and bathroom
    "still": None,
    **{f"stay_{room}": room for room in STAYED_IN},  # the last firing was there
    "out": Room.ENTRANCE,  # the last firing was on the way out
    "outing": Room.ENTRANCE,  # the same, with a walk to the door before and from it after
    "restless": None,  # in an hour of near-constant movement from room to room
    "stirrings": None,  # movement after a still spell
    "bathroom_hours": Room.BATHROOM,  # with any use, which tells many visits from one long bustle
    "kitchen_hours": Room.KITCHEN,  # with enough use for a meal
}
MEASURES = tuple(SHOWN_BY)
DURATIONS = ("still", "out", "outing", *(f"stay_{room}" for room in STAYED_IN))
ROW = {name: row for row, name in enumerate(MEASURES)}
PLACE_ROWS = [room.row if room else len(ROOMS) for room in SHOWN_BY.values()]

SLOT_MINUTES = 10
STILL_AFTER_MINUTES, STIRS_AFTER_MINUTES = 30, 15
RESTLESS_MINUTES, RESTLESS_ROOM_CHANGES = 36, 24
SHORTEST_OUTING_MINUTES, WALK_TO_DOOR_MINUTES, AT_DOOR_MINUTES = 10, 8, 2
MEAL_MINUTES = 3
OUT = len(ROOMS)


class Source(IntEnum):
    MOTION = 0
    ENTRANCE = 1
    CONTACT = 2


class Trail(NamedTuple):
    """Firings in order, at clock minutes from the day's midnight. Those before it are negative."""

    minutes: Floats
    rooms: Ints
    sources: Ints

    def only(self, kept: Flags | Ints | slice) -> "Trail":
        return Trail(self.minutes[kept], self.rooms[kept], self.sources[kept])

    def later(self, minutes: float) -> "Trail":
        return self._replace(minutes=self.minutes + minutes)


def trail_of(timeline: Timeline, home: Home) -> Trail:
    """Until midnight, and from a little before the last firing of the day before."""
    frame, firings = timeline.frame, timeline.firings
    positions, into_us = np.divmod(firings.times_us - frame.start_us, MINUTE_US)
    minutes = frame.clock[positions] + into_us / MINUTE_US
    since = minutes[minutes < 0].max(initial=-DAY) - WALK_TO_DOOR_MINUTES
    kept = np.flatnonzero((minutes >= since) & (minutes < DAY))
    kept = kept[np.argsort(minutes[kept], kind="stable")]  # autumn repeats an hour
    contacts = np.array([sensor.kind in CONTACT_KINDS for sensor in home.sensors])
    sources = np.where(firings.at_door, Source.ENTRANCE, Source.CONTACT * contacts[firings.sensors])
    return Trail(minutes, firings.rooms, sources).only(kept)


def _near(moments: Floats, firings: Floats, minutes: float) -> Flags:
    return firings.searchsorted(moments + minutes, "right") > firings.searchsorted(
        moments - minutes
    )


def _outings(trail: Trail, leaving: Flags) -> Ints:
    """The firings that begin one. A door that rattles while the person sleeps does not."""
    gaps = np.flatnonzero((np.diff(trail.minutes) >= SHORTEST_OUTING_MINUTES) & leaving[:-1])
    left, back = trail.minutes[gaps], trail.minutes[gaps + 1]
    indoors = trail.minutes[trail.rooms != Room.ENTRANCE.row]
    walked = _near(left, indoors, WALK_TO_DOOR_MINUTES) & _near(back, indoors, WALK_TO_DOOR_MINUTES)
    came_in = _near(back, trail.minutes[trail.sources == Source.ENTRANCE], AT_DOOR_MINUTES)
    began: Ints = gaps[walked & came_in]
    return began


def _in_the_hour_around(flags: Flags) -> Ints:
    total = np.concatenate(
        (np.zeros(HOUR // 2 + 1, bool), flags, np.zeros(HOUR // 2, bool))
    ).cumsum()
    within: Ints = total[HOUR:-1] - total[:DAY]
    return within


def hourly_measures(trail: Trail) -> Floats:
    """`MEASURES` × clock hour."""
    first, last = trail.minutes.searchsorted((0, DAY))
    trail = trail.only(slice(last))
    minutes, rooms = trail.minutes[first:].astype(int), trail.rooms[first:]
    flags = np.zeros((len(MEASURES), DAY), bool)
    flags[rooms, minutes] = flags[ROW[WHOLE_HOME], minutes] = True
    flags[ROW["contacts"], minutes[trail.sources[first:] == Source.CONTACT]] = True
    flags[ROW["room_changes"], minutes[1:][rooms[1:] != rooms[:-1]]] = True
    flags[ROW["stirrings"], minutes[np.diff(minutes, prepend=-DAY) > STIRS_AFTER_MINUTES]] = True
    washing = minutes[rooms == Room.BATHROOM.row]
    arrived = np.diff(washing, prepend=-DAY) > SAME_VISIT_MINUTES
    flags[ROW["bathroom_visits"], washing[arrived]] = True
    about = minutes[(rooms != Room.BEDROOM.row) & (rooms != Room.BATHROOM.row)]
    flags[ROW["up_and_about"], about // SLOT_MINUTES * SLOT_MINUTES] = True
    moving, roaming = (_in_the_hour_around(flags[ROW[m]]) for m in (WHOLE_HOME, "room_changes"))
    flags[ROW["restless"]] = (moving >= RESTLESS_MINUTES) & (roaming >= RESTLESS_ROOM_CHANGES)

    times_us = ((trail.minutes + DAY) * MINUTE_US).astype(np.int64)
    leaving = on_the_way_out(times_us, trail.rooms, trail.sources == Source.ENTRANCE)
    fired = first + np.bincount(minutes, minlength=DAY).cumsum()  # by the end of each minute
    place = np.append(Room.BEDROOM.row, np.where(leaving, OUT, trail.rooms))[fired]
    for room in STAYED_IN:
        flags[ROW[f"stay_{room}"]] = place == room.row
    flags[ROW["out"]] = out = place == OUT
    flags[ROW["still"]] = (minutes_since(flags[ROW[WHOLE_HOME]]) > STILL_AFTER_MINUTES) & ~out
    flags[ROW["outing"]] = np.bincount(_outings(trail, leaving) + 1, minlength=last + 1)[fired]
    hourly: Floats = flags.reshape(-1, 24, HOUR).sum(axis=2, dtype=np.int8).astype(np.float32)
    hourly[ROW["bathroom_hours"]] = hourly[Room.BATHROOM.row] > 0
    hourly[ROW["kitchen_hours"]] = hourly[Room.KITCHEN.row] >= MEAL_MINUTES
    return hourly
