"""`reproduce habits`: the paper's grid of rules, and the list of habits that a carer is shown.

Both are found on a home's first 70% of days, and checked on the rest.
"""

from collections.abc import Sequence
from functools import partial

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.habits_data import (
    LABELS,
    RECOGNISED,
    HabitDays,
    habit_days,
    recognised,
)
from hearthbeat.evaluation.habits_rules import study_rules
from hearthbeat.evaluation.study import Row, Study
from hearthbeat.routine.habits.diary import Diary
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.routine.habits.sentences import sentence
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.sources.events import Recording
from hearthbeat.sources.layouts.summaries import ActivityLog
from hearthbeat.training.labelled import EARLIER_SHARE
from hearthbeat.workers import run_all

HOLDS_FROM = 0.75
MIN_DAYS = round(LEARNING_DAYS / EARLIER_SHARE)


def _habits(days: HabitDays) -> list[Row]:
    later, rows = Diary(days.pages[days.earlier :]), list[Row]()
    for habit in find_habits(days.pages[: days.earlier]):
        checked, kept = (int(flags.sum()) for flags in habit.outcomes(later)[:2])
        rows.append(
            {
                "home": days.home,
                "habit": sentence(habit),
                "rate": habit.rate,
                "chance": habit.chance,
            }
            | {"later_days": checked, "later_rate": kept / checked if checked else None}
            # One that the later days never put to the test has not been shown to hold.
            | {"holds": bool(checked) and kept >= HOLDS_FROM * checked}
        )
    return rows


def study_habits(
    sources: Sequence[Recording | ActivityLog], *, gap_minutes: float, seed: int, progress: bool
) -> Study:
    if not gap_minutes >= 0:
        raise InputError("--gap-minutes must be 0 or more.")
    study, homes, tasks = Study("Habit mining with FP-Growth"), [], {}
    for source in sources:
        if len((days := habit_days(source)).pages) < MIN_DAYS:
            study.notes.append(
                f"{days.home} has {len(days.pages)} whole days, and needs {MIN_DAYS}."
            )
            continue
        homes.append(days)
        if isinstance(source, Recording) and LABELS in days.streams:
            for stream, embedded in RECOGNISED.items():
                later = days.dates[days.earlier]
                tasks[len(homes) - 1, stream] = partial(recognised, source, embedded, later, seed)
    if not homes:
        raise InputError(study.notes[0])
    for (home, stream), found in zip(
        tasks, run_all("Fitting U-Nets", [*tasks.values()], progress), strict=True
    ):
        if found is not None:
            homes[home].streams[stream] = found
    if not tasks:
        study.notes.append("The U-Net rows of the ablation need sensor events with labels.")

    study.add("habits", "Habits, and whether they held", [h for d in homes for h in _habits(d)])
    if "habits" in study.tables:
        listed = study["habits"]
        by_home = listed.group_by("home", maintain_order=True).agg(
            pl.len().alias("habits"), pl.sum("holds"), pl.mean("rate", "later_rate", "chance")
        )
        study.add("summary", "Habits by home", by_home)
        held, count = int(listed["holds"].sum()), len(listed)
        study.findings.append(
            f"{held} of {count} listed habits ({held / count:.0%}) hold: they are kept on "
            f"{HOLDS_FROM:.0%} or more of the later days."
        )
    else:
        study.omitted.append("summary")
        study.findings.append("No habit is steady enough to list.")
    study_rules(study, homes, gap_minutes)
    return study
