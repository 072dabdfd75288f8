"""Company: a spell with rooms active at once, which begins and ends with the entrance.

Much movement is no sign of it, because pacing looks the same. But pacing does not start when the
door opens and stop when it shuts, even where the person tries the door meanwhile.
"""

import numpy as np

from hearthbeat.arrays import Floats, joined
from hearthbeat.routine.day import Spans
from hearthbeat.routine.trail import Source, Trail
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import HOUR

VISITING_HOURS = (7, 23)  # company in the night is worth a carer's look, whoever it was
SHORTEST_MINUTES, LONGEST_MINUTES = 20, 6 * HOUR
SAME_USE_MINUTES, MOST_USES_MEANWHILE = 3, 3
AT_ONCE_MINUTES, MIN_AT_ONCE, AT_ONCE_EVERY_MINUTES = 0.5, 3, 30
EDGE_MINUTES, EDGES_SHARE = 30, 0.7
TIMES_AS_BUSY, MIN_BUSY_SHARE = 1.5, 0.3


def _between(minutes: Floats, start: Floats, end: Floats) -> Floats:
    count: Floats = (minutes.searchsorted(end) - minutes.searchsorted(start)).astype(float)
    return count


def find_visits(trail: Trail) -> Spans:
    doors = trail.minutes[trail.sources == Source.ENTRANCE]
    doors = doors[slice(*doors.searchsorted(np.multiply(VISITING_HOURS, HOUR)))]
    if len(doors) < 2:
        return ()
    apart = np.diff(doors) > SAME_USE_MINUTES
    opened, shut = doors[np.append(True, apart)], doors[np.append(apart, True)]
    first, last = np.triu_indices(len(opened), 1)
    start, end = shut[first], opened[last]
    length = end - start

    inside = trail.only((trail.rooms != Room.HALL.row) & (trail.rooms != Room.ENTRANCE.row))
    close = (np.diff(inside.rooms) != 0) & (np.diff(inside.minutes) <= AT_ONCE_MINUTES)
    at_once = _between(np.unique(np.floor(inside.minutes[1:][close])), start, end)
    busy = np.unique(np.floor(inside.minutes) + inside.rooms / len(Room))  # minutes, in each room
    edge = np.minimum(EDGE_MINUTES, length)
    arrived, leaving = (
        _between(busy, start, start + edge) / edge,
        _between(busy, end - edge, end) / edge,
    )
    before, after = (
        _between(busy, at, at + EDGE_MINUTES) / EDGE_MINUTES
        for at in (opened[first] - SAME_USE_MINUTES - EDGE_MINUTES, shut[last] + SAME_USE_MINUTES)
    )
    during = _between(busy, start, end) / length
    found = (
        (last - first <= MOST_USES_MEANWHILE + 1)
        & (length >= SHORTEST_MINUTES)
        & (length <= LONGEST_MINUTES)
        & (at_once >= np.maximum(MIN_AT_ONCE, length / AT_ONCE_EVERY_MINUTES))
        & (np.minimum(arrived, leaving) >= np.maximum(MIN_BUSY_SHARE, EDGES_SHARE * during))
        & (during >= TIMES_AS_BUSY * np.maximum(before, after))
        & (before + after > 0)  # or it was only the person, at home between two outings
    )
    spans = zip(start[found].astype(int).tolist(), end[found].astype(int).tolist(), strict=True)
    return tuple(joined(list(spans), SAME_USE_MINUTES))
