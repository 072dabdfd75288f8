"""Which of a day's figures a carer is told of: those that its score rests on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.base import Evidence
from hearthbeat.detectors.expected import Expected
from hearthbeat.detectors.weighing import VerdictModel, Weighing, weigh
from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import BY_NAME, MEAL_HOURS, Unit
from hearthbeat.routine.stretches import (
    BY_STRETCH,
    HOURS_IN,
    LENGTH_HOURS,
    ROWS,
    STRETCHES,
    figures_of,
)
from hearthbeat.routine.trail import MEASURES, ROW, SHOWN_BY, WHOLE_HOME
from hearthbeat.routine.usual import Usual
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import HOUR

PLACES = (*(room.value for room in ROOMS), WHOLE_HOME)
ONLY_WHEN_MORE = {
    "bathroom_visits": Unit.COUNT,
    "contacts": Unit.COUNT,
    "room_changes": Unit.COUNT,
    "outing": Unit.MINUTES,
    "stay_bathroom": Unit.MINUTES,
}
SUPPORT_AN_ODDS, LEAST_SUPPORT = 0.5, -3.0
WHOLE_HOME_SAY = 0.65  # its figures repeat whatever any room shows
ROOM_OF_ROW = np.array([SHOWN_BY[name] or "" for name in ROWS])
ROOM_OF_ROW[ROW["contacts"]] = Room.KITCHEN
NIGHT = (0, 6)
MARKER_HOURS = (
    MEAL_HOURS
    | {"rising": (4, 13)}
    | dict.fromkeys(
        ("bedtime", "sleep_minutes", "night_bathroom_trips", "night_out_minutes"), NIGHT
    )
)


class Support(NamedTuple):
    """How far the score rests on each stretch, and on each room. The most is 0."""

    stretches: Floats
    rooms: dict[str, float]  # the whole home is ""

    @classmethod
    def of(cls, weighing: Weighing, expected: Expected, model: VerdictModel) -> "Support":
        """A room's part is how much the odds would fall if it had been as usual."""
        rooms = sorted(set(ROOM_OF_ROW.tolist()))
        mended = (
            np.where(ROOM_OF_ROW[:, None] == room, expected.centre, weighing.roots)
            for room in rooms
        )
        falls = np.array([weighing.odds - weigh(roots, expected, model).odds for roots in mended])
        falls[0] *= WHOLE_HOME_SAY
        by_network = weighing.odds == weighing.parts["network"]
        stretches, by_room = (
            np.maximum(SUPPORT_AN_ODDS * (odds - odds.max()), LEAST_SUPPORT)
            for odds in (weighing.by_stretch * by_network, falls)
        )
        return cls(stretches, dict(zip(rooms, by_room.tolist(), strict=True)))

    def for_marker(self, evidence: Evidence) -> Evidence:
        first, last = MARKER_HOURS.get(evidence.what, (0, 24))
        shared = HOURS_IN[first:last].sum(axis=0) / np.minimum(LENGTH_HOURS, last - first)
        when = self.stretches[shared[BY_STRETCH] >= 0.5].max()
        # Sleep and stillness show in no one room.
        where = self.rooms.get(BY_NAME[evidence.what].topic, self.rooms[""] / 2)
        return replace(evidence, support=float(when + where))


def told_hours(day: Day) -> Floats:
    """Measure × hour as a carer is told it, with NaN where unseen. Counts stay counts."""
    measures = day.measures.copy()
    if day.is_counted:
        measures[: len(PLACES)] = day.counts
    return np.where(day.measured > 0, measures, np.nan)


def _sums(hours: Floats) -> Floats:
    return figures_of(np.nan_to_num(hours), 1.0 - np.isnan(hours))[BY_STRETCH]


def movement_evidence(
    day: Day, earlier: Sequence[Floats], surprises: Floats, support: Support
) -> tuple[Evidence, ...]:
    """For each measure and direction, the most telling stretch."""
    seen, past = _sums(told_hours(day)), _sums(np.array(earlier))
    mostly_out = (day.away_minutes @ HOURS_IN > LENGTH_HOURS * HOUR / 2)[BY_STRETCH]
    units = dict.fromkeys(PLACES, Unit.COUNT if day.is_counted else Unit.MINUTES)
    evidence = []
    for name, unit in (units if day.is_counted else units | ONLY_WHEN_MORE).items():
        row = ROW[name]
        usual = Usual(past[:, row])
        more, less = np.rint(seen[row]) > usual.high, np.rint(seen[row]) < usual.low
        # A room's share shows it unused even among days that differ in bustle.
        own = surprises[[row, len(MEASURES) + row] if row < len(ROOMS) else [row]]
        sides = [(1, more)] if name in ONLY_WHEN_MORE else [(1, more), (-1, less & ~mostly_out)]
        for sign, outside in sides:
            surprise = np.maximum(sign * own[0], (sign * own).mean(axis=0))
            best = int(np.where(outside, surprise + support.stretches, -np.inf).argmax())
            if outside[best] and surprise[best] > 0:
                value, low, high = (
                    float(part[best]) for part in (seen[row], usual.low, usual.high)
                )
                evidence.append(
                    Evidence(
                        name,
                        STRETCHES[best],
                        value,
                        low,
                        high,
                        surprise=sign * float(surprise[best]),
                        unit=unit,
                        support=float(support.stretches[best]) + support.rooms[ROOM_OF_ROW[row]],
                    )
                )
    return tuple(evidence)
