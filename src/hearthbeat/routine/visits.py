"""Company: the entrance is used, and then rooms are active at once.

A lot of movement alone is no sign of it, because pacing looks the same. Sensors that overlap fire
together for one person too, so the signs are weighed against how often this home shows them.
"""

from dataclasses import dataclass, field

import numpy as np

from hearthbeat.routine.day import Spans
from hearthbeat.routine.trail import Source, Trail
from hearthbeat.sources.home import Room
from hearthbeat.timeline.arrays import Floats, Ints, joined
from hearthbeat.timeline.frame import HOUR

AT_ONCE_SECONDS, TO_AND_FRO_SECONDS = 4, 15
VISITING_HOURS = (7, 23)  # company in the night is worth a carer's look, whoever it was
SAME_VISIT_MINUTES = 40
LET_IN_WITHIN_MINUTES = 60
MARGIN_MINUTES = 15
MIN_SIGNS, MIN_TIMES_USUAL, MIN_SURPRISE = 3, 2.0, 3.0
FADING_A_DAY = 0.97


def _signs(trail: Trail) -> list[Ints]:
    """The minutes in which two rooms fired at once, and in which they fired in quick turns."""
    kept = (
        (trail.minutes >= 0) & (trail.rooms != Room.HALL.row) & (trail.rooms != Room.ENTRANCE.row)
    )
    minutes, rooms = trail.minutes[kept], trail.rooms[kept]
    moved = rooms[1:] != rooms[:-1]
    at_once = moved & (np.diff(minutes) * 60 <= AT_ONCE_SECONDS)
    quick = (minutes[2:] - minutes[:-2]) * 60 <= TO_AND_FRO_SECONDS
    to_and_fro = moved[1:] & (rooms[2:] == rooms[:-2]) & quick
    return [np.unique(own.astype(int)) for own in (minutes[1:][at_once], minutes[2:][to_and_fro])]


@dataclass
class VisitFinder:
    """Takes one home's days in order. It starts as if one active minute in ten had a sign."""

    _signs: Floats = field(default_factory=lambda: np.full(2, 10.0))
    _active_minutes: float = 100.0

    def visits(self, trail: Trail) -> Spans:
        signs, active = _signs(trail), np.unique(trail.minutes[trail.minutes >= 0].astype(int))
        doors = trail.minutes[trail.sources == Source.ENTRANCE]
        found = np.zeros((0, 2), int)
        for minutes, rate in zip(signs, self._signs / self._active_minutes, strict=True):
            minutes = minutes[slice(*minutes.searchsorted(np.multiply(VISITING_HOURS, HOUR)))]
            firsts = np.flatnonzero(np.diff(minutes, prepend=-HOUR) > SAME_VISIT_MINUTES)
            counts = np.diff(firsts, append=len(minutes))
            start, end = minutes[firsts], minutes[firsts + counts - 1] + 1
            spans = np.column_stack([start - MARGIN_MINUTES, end + MARGIN_MINUTES])
            usual = rate * np.diff(active.searchsorted(spans))[:, 0]
            enough = np.maximum(MIN_TIMES_USUAL * usual, usual + MIN_SURPRISE * np.sqrt(usual))
            let_in = doors.searchsorted(start + MARGIN_MINUTES) > doors.searchsorted(
                start - LET_IN_WITHIN_MINUTES
            )
            found = np.vstack([found, spans[let_in & (counts >= np.maximum(enough, MIN_SIGNS))]])
        self._signs = FADING_A_DAY * self._signs + [len(minutes) for minutes in signs]
        self._active_minutes = FADING_A_DAY * self._active_minutes + len(active)
        return tuple(joined(sorted(map(tuple, found.tolist())), SAME_VISIT_MINUTES))
