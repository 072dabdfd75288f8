"""Habits that a day did not keep.

The habit-mining paper finds habits and raises no alerts; this scores the ones that were missed.
Needs episodes. A habit is checked only where the sensors that show it were reporting.
"""

from collections import deque

import numpy as np

from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.routine.day import Day
from hearthbeat.routine.habits.diary import Diary, Page
from hearthbeat.routine.habits.finding import REMEMBERED_DAYS, find_habits
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.usual import LEARNING_DAYS

REVIEWED_EVERY_DAYS = 14


class BrokenHabits:
    def __init__(self) -> None:
        self._pages: deque[Page] = deque(maxlen=REMEMBERED_DAYS)
        self._habits: list[Habit] = []
        self._learned = 0

    def score(self, day: Day) -> Finding | None:
        """The score adds up how surprising each miss is, as minus the log of its probability."""
        if not self._habits:
            return None
        diary, evidence, score = Diary([day.page]), [], 0.0
        for habit in self._habits:
            checked, kept, _ = habit.outcomes(diary)
            if checked[0] and not kept[0]:
                score += (surprise := np.log((habit.days + 2) / (habit.days - habit.kept + 1)))
                evidence.append(
                    Evidence(habit.step, None, 0, 1, 1, -np.sqrt(2 * surprise), habit=habit)
                )
        return Finding(float(score), tuple(evidence))

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        self._pages.append(day.page)
        self._learned += 1
        if (self._learned - LEARNING_DAYS) % REVIEWED_EVERY_DAYS == 0:
            self._habits = find_habits(list(self._pages))
