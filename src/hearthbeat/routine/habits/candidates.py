"""Every window in which a step can be relied on to start, and not by luck."""

from collections import Counter
from collections.abc import Iterator
from math import comb, log

import numpy as np

from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.habits.diary import (
    BEDTIME,
    LABEL,
    MIDNIGHT,
    RISING,
    Anchor,
    Diary,
    kind_of,
)
from hearthbeat.routine.habits.habit import Habit, outcomes
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.timeline.frame import DAY, HOUR

MOST_STEPS, MOST_ANCHORS = 40, 40  # the most frequent
CLOCK_WIDTHS = np.array([60, 90, 120, 150, 180, 240, 300])
AFTER_WIDTHS = np.array([10.0, 20, 30, 40, 60, 90, 120, 180])
PARTS_OF_DAY = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24)}
WAKING = np.arange(7 * HOUR, 21 * HOUR, 30.0)
MIN_RATE, MIN_RECENT_RATE, RECENT_SHARE = 0.85, 0.8, 0.3
MIN_SHARE_CHECKED = 0.5
MIN_WEEKS = 5
MIN_ABOVE_CHANCE, MIN_ABOVE_OTHER_DAYS = 0.15, 0.4
# Odds against luck, as logarithms. A weekly habit's are on top of the number of ways to find one.
MIN_EVIDENCE, MIN_WEEKLY_EVIDENCE = 6.5, 3.5
CHANCE_COST, WIDTH_COST = 0.1, 0.015 / HOUR
# A habit that counts from another step cannot be checked on a day that lacks both.
LABEL_BONUS, CHECKABLE_BONUS, WEEKLY_BONUS = 0.01, 0.05, 1.0
ON_THE_CLOCK = Anchor(MIDNIGHT)

Ranked = tuple[float, Habit]


def _clock_windows(first: int, last: int) -> tuple[Floats, Floats]:
    opens, widths = np.meshgrid(np.arange(first, last, 30.0), CLOCK_WIDTHS)
    fits = opens + widths <= last
    return opens[fits], (opens + widths)[fits]


DAY_WINDOWS, BEDTIME_WINDOWS = _clock_windows(0, DAY), _clock_windows(-6 * HOUR, 6 * HOUR)
WINDOWS_FROM = {False: (0 * AFTER_WIDTHS, AFTER_WIDTHS), True: (-AFTER_WIDTHS, 0 * AFTER_WIDTHS)}


def _rate(checked: Flags, kept: Flags) -> Floats:
    return np.asarray(kept.sum(axis=0) / np.maximum(checked.sum(axis=0), 1))


def _evidence(checked: Flags, kept: Flags, chance: Floats) -> Floats:
    """Chernoff's bound: luck strays this far with a probability under e to the minus this."""
    rate, chance = _rate(checked, kept).clip(1e-9, 1 - 1e-9), np.clip(chance, 0.02, 0.98)
    apart = rate * np.log(rate / chance) + (1 - rate) * np.log((1 - rate) / (1 - chance))
    return np.asarray(checked.sum(axis=0) * apart)


def _reliable(checked: Flags, kept: Flags, min_days: float) -> tuple[Flags, Floats]:
    """For each window: whether it is kept steadily, and the rate to expect on later days."""
    days, recent = checked.sum(axis=0), slice(-max(round(len(checked) * RECENT_SHARE), 1), None)
    expected = (kept.sum(axis=0) + 0.7) / (days + 1.4)
    lately = kept[recent].sum(axis=0) >= MIN_RECENT_RATE * checked[recent].sum(axis=0)
    return (days >= min_days) & (expected >= MIN_RATE) & lately, expected


def _record(checked: Flags, kept: Flags, starts: Floats) -> tuple[float, int, int]:
    in_order = np.sort(starts[kept])
    return in_order[len(in_order) // 2], len(in_order), int(checked.sum())


def _daily(
    diary: Diary, step: str, anchor: Anchor, windows: tuple[Floats, Floats], waits: Floats
) -> Iterator[Ranked]:
    """The best window at each time of day. `waits` are for the step, from any waking time."""
    (opens, closes), widths = windows, windows[1] - windows[0]
    checked, kept, starts = outcomes(diary, step, anchor, opens, closes)
    if (rate := _rate(checked, kept)).max() < MIN_RATE:
        return
    chance = waits.searchsorted(widths, "right") / len(waits)
    if step in (RISING, BEDTIME):
        chance = widths / (12 * HOUR)
    free, expected = _reliable(checked, kept, max(LEARNING_DAYS, MIN_SHARE_CHECKED * len(checked)))
    free &= (rate >= chance + MIN_ABOVE_CHANCE) & (_evidence(checked, kept, chance) >= MIN_EVIDENCE)
    merit = expected - CHANCE_COST * chance - WIDTH_COST * widths + LABEL_BONUS * (LABEL in step)
    merit += CHECKABLE_BONUS * (anchor.step in (MIDNIGHT, RISING, BEDTIME))
    while free.any():
        n = np.where(free, merit, -np.inf).argmax()
        record = _record(checked[:, n], kept[:, n], starts[:, n])
        yield merit[n], Habit(step, anchor, opens[n], closes[n], (), *record, chance[n])
        free &= (closes <= opens[n]) | (opens >= closes[n])


def _weekly(diary: Diary, step: str, steps: int) -> Iterator[Ranked]:
    """For each part of the day, the days of the week on which the step stands out."""
    opens, closes = np.array(list(PARTS_OF_DAY.values()), float).T * HOUR
    found = outcomes(diary, step, ON_THE_CLOCK, opens, closes)
    by_weekday = np.arange(7)[:, None] == diary.weekdays
    weeks, kept_weeks = (by_weekday @ flags.astype(float) for flags in found[:2])
    regular = (weeks >= MIN_WEEKS) & (kept_weeks >= MIN_RECENT_RATE * weeks)
    for n in np.flatnonzero(regular.any(axis=0) & ~regular.all(axis=0)):
        checked, kept, starts = found[0][:, n], found[1][:, n], found[2][:, n]
        own, weekdays = regular[diary.weekdays, n], tuple(np.flatnonzero(regular[:, n]).tolist())
        theirs, others = (checked[own], kept[own]), (checked[~own], kept[~own])
        (steady, expected), chance = _reliable(*theirs, MIN_WEEKS), float(_rate(*others))
        evidence = _evidence(*theirs, _rate(checked, kept)) + _evidence(
            *others, _rate(checked, kept)
        )
        needed = MIN_WEEKLY_EVIDENCE + log(steps * len(PARTS_OF_DAY) * comb(7, len(weekdays)))
        if steady and expected >= chance + MIN_ABOVE_OTHER_DAYS and evidence >= needed:
            record = _record(*theirs, starts[own])
            habit = Habit(step, ON_THE_CLOCK, opens[n], closes[n], weekdays, *record, chance)
            yield float(expected) - chance + WEEKLY_BONUS, habit


def _anchors(diary: Diary) -> list[Anchor]:
    """The frequent ones, less any that is the same moment as another on every day."""
    days = Counter(anchor for page in diary.pages for anchor in page.moments)
    frequent = (a for a in days if days[a] >= MIN_SHARE_CHECKED * len(diary.pages))
    different: dict[tuple[bool, bytes], Anchor] = {}
    for anchor in sorted(frequent, key=lambda a: (-days[a], not a.mealtime, a)):
        different.setdefault((anchor.before, diary.moment(anchor).tobytes()), anchor)
    return [anchor for anchor in different.values() if anchor != ON_THE_CLOCK][:MOST_ANCHORS]


def candidates(diary: Diary) -> Iterator[Ranked]:
    steps = Counter(step for page in diary.pages for step, own in page.starts.items() if own)
    anchors, chosen = _anchors(diary), sorted(steps, key=lambda s: (-steps[s], s))[:MOST_STEPS]
    for step in chosen:
        of_night = step in (RISING, BEDTIME)
        if not of_night:
            yield from _weekly(diary, step, len(chosen))
        if steps[step] < MIN_RATE * MIN_SHARE_CHECKED * len(diary.pages):
            continue
        waits = np.sort((diary.next_start(step, WAKING[None]) - WAKING).ravel())
        windows = BEDTIME_WINDOWS if step == BEDTIME else DAY_WINDOWS
        yield from _daily(diary, step, ON_THE_CLOCK, windows, waits)
        # That eating follows cooking says nothing of whether the person has meals.
        for anchor in [] if of_night else anchors:
            if kind_of(step) != kind_of(anchor.step):
                yield from _daily(diary, step, anchor, WINDOWS_FROM[anchor.before], waits)
