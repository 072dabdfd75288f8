"""A habit: a step that starts within a window of time."""

from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.habits.diary import Anchor, Diary
from hearthbeat.routine.markers import MEAL_HOURS
from hearthbeat.timeline.frame import HOUR


@dataclass(frozen=True)
class Habit:
    step: str
    anchor: Anchor
    opens: float  # minutes after the anchor
    closes: float
    weekdays: tuple[int, ...]  # Monday is 0; empty for every day
    usual_start: float  # on the clock
    kept: int
    days: int  # on which it could be checked
    chance: float  # of the same window, put at any waking time or on another day of the week

    @property
    def rate(self) -> float:
        return self.kept / self.days

    @property
    def mealtime(self) -> str | None:
        return next(
            (m for m, (a, b) in MEAL_HOURS.items() if a <= self.usual_start / HOUR < b), None
        )

    def outcomes(self, diary: Diary) -> tuple[Flags, Flags, Floats]:
        """For each day: whether it could be checked, whether it was kept, and when."""
        checked, kept, starts = outcomes(diary, self.step, self.anchor, self.opens, self.closes)
        if self.weekdays:
            checked = checked & np.isin(diary.weekdays, self.weekdays)[:, None]
        return checked[:, 0], (kept & checked)[:, 0], starts[:, 0]


def outcomes(
    diary: Diary, step: str, anchor: Anchor, opens: Floats | float, closes: Floats | float
) -> tuple[Flags, Flags, Floats]:
    """Day × window: whether it could be checked, whether the step started in it, and when."""
    first, last = diary.moment(anchor) + opens, diary.moment(anchor) + closes
    checked, starts = diary.watched(step, first, last), diary.next_start(step, first)
    return checked, checked & (starts <= last), starts
