"""Many days at a glance: by month, and habit by habit."""

import calendar
from collections.abc import Sequence
from datetime import date
from itertools import groupby

import numpy as np

from hearthbeat.judge import JudgedDay
from hearthbeat.routine.habits.diary import Diary
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.habits.sentences import sentence
from hearthbeat.views.days import DayView

HABIT_DAYS = 14


def habit_marks(
    habits: Sequence[Habit], judged: Sequence[JudgedDay]
) -> list[tuple[str, list[tuple[date, str]]]]:
    """Each with how it fared on the last days."""
    days = [item.day for item in judged[-HABIT_DAYS:]]
    diary, rows = Diary([day.page for day in days]), []
    for habit in habits:
        checked, kept, _ = habit.outcomes(diary)
        marks = np.select([kept, checked], ["kept", "missed"], "unchecked").tolist()
        rows.append((sentence(habit), [(d.date, m) for d, m in zip(days, marks, strict=True)]))
    return rows


def by_month(days: Sequence[DayView]) -> list[tuple[list[DayView], list[list[date]]]]:
    return [
        (list(own), calendar.Calendar().monthdatescalendar(*month))
        for month, own in groupby(days, key=lambda day: (day.date.year, day.date.month))
    ]
