"""Outings, from an entrance and any sign of life.

Source: the context-aware forest paper: the time between two uses of a door, at least 95% of it
free of activity and vital signs. Departures: 5% of a night is half an hour, room enough for a
whole quiet night at home, so the firings that remain must also look like strays; and an absence
that has not ended yet counts.
"""

import numpy as np

from hearthbeat.arrays import Flags, Ints
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import HOUR
from hearthbeat.timeline.minutes import Timeline

MIN_MINUTES = 10
MAX_BUSY_SHARE = 0.05
DOORSTEP_MINUTES = 1  # sensors still catch the person on their way to and from the door
WALK_MINUTES = 3
MAX_STRAYS_AN_HOUR = 3
MAX_BEDROOM_STRAYS = 2
MINUTES_PER_FURTHER_STRAY = 8 * HOUR


def _only_strays(counts: Ints) -> bool:
    minutes, rooms = np.nonzero(counts.T)
    walked = (np.diff(minutes) <= WALK_MINUTES) & (np.diff(rooms) != 0)
    fired = np.unique(minutes)
    if (fired[MAX_STRAYS_AN_HOUR:] - fired[:-MAX_STRAYS_AN_HOUR] < HOUR).any():
        return False
    further = counts.shape[1] // MINUTES_PER_FURTHER_STRAY
    in_bedroom = (rooms == Room.BEDROOM.row).sum()
    return bool(walked.sum() <= further // 2 and in_bedroom <= MAX_BEDROOM_STRAYS + further)


def find_outings(timeline: Timeline, began_away: bool) -> Flags:
    """`began_away` says that the person was out when the frame opened."""
    life = (timeline.moves > 0) | timeline.present
    indoors = timeline.moves > timeline.counts[Room.ENTRANCE.row]
    size = len(life)
    uses = np.flatnonzero(timeline.door_used)
    uses = np.concatenate(([-MIN_MINUTES] if began_away else [], uses, [size])).astype(int)
    away = np.zeros(size, bool)
    for pair in np.flatnonzero(np.diff(uses) >= MIN_MINUTES):
        left, back = uses[pair : pair + 2]
        between = slice(max(left + 1 + DOORSTEP_MINUTES, 0), max(back - DOORSTEP_MINUTES, 0))
        busy = life[between]
        stayed_in = left >= 0 and (
            busy[:MIN_MINUTES].any() or timeline.moved_indoors[left : between.start].any()
        )
        # Falling just after coming home must not pass for going out again.
        came_in = left > 0 and away[left - 1] and indoors[left : between.start].any()
        if stayed_in or came_in or busy.sum() > MAX_BUSY_SHARE * len(busy):
            continue
        away[max(left, 0) : back] = _only_strays(timeline.counts[:, between])
    watched: Flags = away & timeline.reporting[Room.ENTRANCE.row]
    return watched
