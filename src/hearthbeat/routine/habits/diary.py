"""Days as lists of timed steps, such as getting up or a meal, for habits to be counted in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

import numpy as np

from hearthbeat.activities.annotations import activity_of
from hearthbeat.activities.episodes import Activity, Intervals
from hearthbeat.activities.intervals import UNNAMED
from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.markers import MEAL_HOURS, NAPS_END_HOUR
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import DAY, HOUR

RISING, BEDTIME, MEAL, OUTING, LABEL = "rising", "bedtime", "meal", "outing", "label:"
MIDNIGHT = "midnight"
STEP_OF = {
    Activity.COOK: MEAL,
    Activity.EAT: MEAL,
    Activity.AWAY: OUTING,
    Activity.BATHROOM: "bathroom",
    Activity.LEISURE: "leisure",
    Activity.SLEEP: "nap",
}
SHORTEST_MINUTES = {MEAL: 3, OUTING: 10, "leisure": 15, "nap": 20}
SAME_STEP_MINUTES = 10
ANY_MEALTIME = (5, 22)
ROW_OF = {
    MEAL: Room.KITCHEN.row,
    OUTING: Room.ENTRANCE.row,
    "bathroom": Room.BATHROOM.row,
    "leisure": Room.LIVING.row,
}
WHOLE_HOME = len(ROOMS)  # the row for a step that might be in any room
ALL_WATCHED = np.ones((WHOLE_HOME + 1, 36), bool)  # room × hour, from noon the day before
NO_STEP = re.compile(f"{UNNAMED}|enter.?home")  # coming home follows going out by necessity
DAY_APART = 10_000  # minutes between days on a diary's one axis, so that none reaches into the next


class Anchor(NamedTuple):
    """A moment that a habit can count from: the end of a step or, counting back, its start."""

    step: str
    mealtime: str = ""  # the step's first time in this part of the day; if empty, in all of it
    before: bool = False


@dataclass(frozen=True)
class Page:
    """One day, in clock minutes from its midnight. The evening before is negative."""

    date: date
    starts: dict[str, list[float]]
    moments: dict[Anchor, float]
    watched: Flags  # as ALL_WATCHED, True where the sensors were reporting


@cache
def _labelled(label: str) -> str | None:
    name = re.sub(r"[\s_]+", "_", label.lower())
    return None if NO_STEP.search(name) else LABEL + name


def page(
    day: date, intervals: Intervals, bedtime: float, rising: float, watched: Flags = ALL_WATCHED
) -> Page:
    """`bedtime` and `rising` are of the night that ends on the day, or NaN."""
    spans: dict[str, list[list[float]]] = defaultdict(list)
    for start, end, activity, label in zip(*(column.tolist() for column in intervals), strict=True):
        if activity == Activity.SLEEP and not rising < start < NAPS_END_HOUR * HOUR:
            continue
        unnamed = not label or activity in (Activity.SLEEP, Activity.AWAY)
        named = None if unnamed else _labelled(label)
        for step in filter(None, (STEP_OF.get(activity), named)):
            if (own := spans[step]) and start - own[-1][1] < SAME_STEP_MINUTES:
                own[-1][1] = max(own[-1][1], end)
            else:
                own.append([start, end])
    night = {step: t for step, t in ((BEDTIME, bedtime), (RISING, rising)) if not np.isnan(t)}
    starts = {step: [time] for step, time in night.items()}
    moments = {Anchor(MIDNIGHT): 0.0} | {
        Anchor(s, before=s == BEDTIME): t for s, t in night.items()
    }
    for step, own in spans.items():
        own = [span for span in own if span[1] - span[0] >= SHORTEST_MINUTES.get(step, 0)]
        starts[step] = [start for start, _ in own]
        if step in (MEAL, OUTING) or step.startswith(LABEL):
            for part, (first, last) in (MEAL_HOURS | {"": ANY_MEALTIME}).items():
                if span := next((s for s in own if first <= s[0] / HOUR < last), None):
                    moments[Anchor(step, part, True)], moments[Anchor(step, part)] = span
    return Page(day, starts, moments, watched)


@cache
def kind_of(step: str) -> str:
    """The step without labels that a labelled one is a kind of, if there is one."""
    return STEP_OF.get(activity_of(step.removeprefix(LABEL)), step) if LABEL in step else step


class Diary:
    """Some days' pages, in order. Times given and returned are day × anything."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self.weekdays = np.array([own.date.weekday() for own in pages])
        self._origins = np.arange(len(pages))[:, None] * DAY_APART
        watched = np.array([own.watched for own in pages])
        self._blind_hours = np.cumulative_sum(~watched, axis=-1, include_initial=True)
        self._ever_blind = (~watched).sum(axis=(0, 2))
        self._starts: dict[str, Floats] = {}
        self._moments: dict[Anchor, Floats] = {}

    def moment(self, anchor: Anchor) -> Floats:
        """Day × 1, with NaN on the days without it."""
        if anchor not in self._moments:
            self._moments[anchor] = np.array([[p.moments.get(anchor, np.nan)] for p in self.pages])
        return self._moments[anchor]

    def next_start(self, step: str, times: Floats) -> Floats:
        """Far later than any day's end where there is none."""
        if step not in self._starts:
            days = enumerate(own.starts.get(step, ()) for own in self.pages)
            starts = [n * DAY_APART + start for n, own in days for start in own]
            self._starts[step] = np.array([*starts, np.inf])
        axis = self._starts[step]
        following: Floats = axis[axis[:-1].searchsorted(times + self._origins)] - self._origins
        return following

    def watched(self, step: str, first: Floats, last: Floats) -> Flags:
        """Whether the step would have shown between two times."""
        within: Flags = last <= DAY  # so not where it is NaN
        if step in (RISING, BEDTIME):
            # A night that is missing from a day seen throughout did not take place.
            known = ~np.isnan(self.moment(Anchor(step, before=step == BEDTIME)))
            within &= known | (self._blind_hours[:, WHOLE_HOME, -1:] == 0)
        if not self._ever_blind[row := ROW_OF.get(kind_of(step), WHOLE_HOME)]:
            return within
        hours = np.floor(first / HOUR), np.ceil(last / HOUR)
        columns = (np.fmin(np.fmax(hour + 12, 0), 36).astype(int) for hour in hours)
        before, after = (np.take_along_axis(self._blind_hours[:, row], c, 1) for c in columns)
        return np.asarray(within & (before == after))
