"""A short list of habits that can be relied on.

Source: the habit-mining paper's rules with a limit on the gap between their steps. Departures:
windows are fitted to the person, so rules of two steps are counted directly and not grown from
fixed slots; a habit may be one weekday's; it must beat chance and still hold of late; and of those
that one and the same act would keep, only the best is listed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from hearthbeat.routine.habits.diary import (
    BEDTIME,
    LABEL,
    MIDNIGHT,
    RISING,
    Anchor,
    Diary,
    Page,
    kind_of,
)
from hearthbeat.routine.habits.habit import Habit, outcomes
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.timeline.arrays import Flags, Floats
from hearthbeat.timeline.frame import DAY, HOUR

REMEMBERED_DAYS = 84
MOST_HABITS = 12
CLOCK_WIDTHS = np.array([60, 90, 120, 150, 180, 240, 300])
AFTER_WIDTHS = np.array([10, 20, 30, 40, 60, 90, 120, 180])
PARTS_OF_DAY = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 24)}
WAKING = np.arange(7 * HOUR, 21 * HOUR, 30.0)
MIN_RATE, MIN_RECENT_RATE, RECENT_SHARE = 0.85, 0.8, 0.3
MIN_SHARE_CHECKED = 0.5
MIN_WEEKS = 5
MIN_ABOVE_CHANCE = 0.15
# Odds against luck, as a logarithm: high, because thousands of windows are tried.
MIN_EVIDENCE = 6.5
CHANCE_COST, WIDTH_COST = 0.1, 0.015 / HOUR
LABEL_BONUS, WEEKLY_BONUS = 0.01, 1.0
SAME_ACT_SHARE = 0.5

ON_THE_CLOCK = Anchor(MIDNIGHT)

Ranked = tuple[float, Habit]


def _clock_windows(first: int, last: int) -> tuple[Floats, Floats]:
    opens, widths = np.meshgrid(np.arange(first, last, 30.0), CLOCK_WIDTHS)
    fits = opens + widths <= last
    return opens[fits], (opens + widths)[fits]


DAY_WINDOWS, BEDTIME_WINDOWS = _clock_windows(0, DAY), _clock_windows(-6 * HOUR, 6 * HOUR)


def _evidence(rate: Floats, chance: Floats, days: Floats) -> Floats:
    """Chernoff's bound: luck does this well with a probability under e to the minus this."""
    rate, chance = rate.clip(1e-9, 1 - 1e-9), chance.clip(0.02, 0.98)
    apart = rate * np.log(rate / chance) + (1 - rate) * np.log((1 - rate) / (1 - chance))
    return np.asarray(days * apart)


def _reliable(checked: Flags, kept: Flags, chance: Floats, min_days: float) -> tuple[Flags, Floats]:
    """For each window: whether it is a habit, and the rate to expect on later days."""
    days, recent = checked.sum(axis=0), slice(-max(round(len(checked) * RECENT_SHARE), 1), None)
    rate, expected = kept.sum(axis=0) / np.maximum(days, 1), (kept.sum(axis=0) + 0.7) / (days + 1.4)
    lately = kept[recent].sum(axis=0) >= MIN_RECENT_RATE * checked[recent].sum(axis=0)
    beats_chance = (rate >= chance + MIN_ABOVE_CHANCE) & (
        _evidence(rate, chance, days) >= MIN_EVIDENCE
    )
    return (days >= min_days) & (expected >= MIN_RATE) & lately & beats_chance, expected


def _record(checked: Flags, kept: Flags, starts: Floats) -> tuple[float, int, int]:
    in_order = np.sort(starts[kept])
    return in_order[len(in_order) // 2], len(in_order), int(checked.sum())


def _daily(
    diary: Diary, step: str, anchor: Anchor, windows: tuple[Floats, Floats], waits: Floats
) -> Iterator[Ranked]:
    """The best window at each time of day. `waits` are for the step, from any waking time."""
    (opens, closes), widths = windows, windows[1] - windows[0]
    checked, kept, starts = outcomes(diary, step, anchor, opens, closes)
    if not (kept.sum(axis=0) >= MIN_RATE * np.maximum(checked.sum(axis=0), LEARNING_DAYS)).any():
        return
    chance = waits.searchsorted(widths, "right") / len(waits)
    if step in (RISING, BEDTIME):
        chance = widths / (12 * HOUR)
    min_days = max(LEARNING_DAYS, MIN_SHARE_CHECKED * len(checked))
    open_to_choose, expected = _reliable(checked, kept, chance, min_days)
    merit = expected - CHANCE_COST * chance - WIDTH_COST * widths + LABEL_BONUS * (LABEL in step)
    while open_to_choose.any():
        n = np.where(open_to_choose, merit, -np.inf).argmax()
        record = _record(checked[:, n], kept[:, n], starts[:, n])
        yield merit[n], Habit(step, anchor, opens[n], closes[n], None, *record, chance[n])
        open_to_choose &= (closes <= opens[n]) | (opens >= closes[n])


def _weekly(diary: Diary, step: str) -> Iterator[Ranked]:
    opens, closes = np.array(list(PARTS_OF_DAY.values()), float).T * HOUR
    checked, kept, starts = outcomes(diary, step, ON_THE_CLOCK, opens, closes)
    for weekday in np.flatnonzero(np.bincount(diary.weekdays) >= MIN_WEEKS).tolist():
        own = diary.weekdays == weekday
        if kept[own].sum(axis=0).max() < MIN_WEEKS:
            continue
        chance = kept[~own].sum(axis=0) / np.maximum(checked[~own].sum(axis=0), 1)
        found, expected = _reliable(checked[own], kept[own], chance, MIN_WEEKS)
        for n in np.flatnonzero(found):
            record = _record(checked[own, n], kept[own, n], starts[own, n])
            habit = Habit(step, ON_THE_CLOCK, opens[n], closes[n], weekday, *record, chance[n])
            yield expected[n] - chance[n] + WEEKLY_BONUS, habit


def _goes_without_saying(step: str, other: str) -> bool:
    """A meal always lies beside the labelled steps that it is made of."""
    return step in (other, kind_of(other)) or other == kind_of(step)


def _candidates(diary: Diary) -> Iterator[Ranked]:
    steps = Counter(step for page in diary.pages for step, own in page.starts.items() if own)
    moments = Counter(name for page in diary.pages for name in page.moments)
    often, widths = MIN_SHARE_CHECKED * len(diary.pages), AFTER_WIDTHS.astype(float)
    anchors = sorted(
        name for name, days in moments.items() if days >= often and name != ON_THE_CLOCK
    )
    for step in sorted(steps):
        of_night = step in (RISING, BEDTIME)
        if not of_night:
            yield from _weekly(diary, step)
        if steps[step] < MIN_RATE * often:
            continue
        waits = np.sort((diary.next_start(step, WAKING[None]) - WAKING).ravel())
        windows = BEDTIME_WINDOWS if step == BEDTIME else DAY_WINDOWS
        yield from _daily(diary, step, ON_THE_CLOCK, windows, waits)
        for anchor in [] if of_night else anchors:
            if not _goes_without_saying(step, anchor.step):
                windows = (-widths, 0 * widths) if anchor.before else (0 * widths, widths)
                yield from _daily(diary, step, anchor, windows, waits)


def find_habits(pages: Sequence[Page]) -> list[Habit]:
    """In the order of the day, then of the week. `pages` are days seen whole, in order."""
    if len(pages) < LEARNING_DAYS:
        return []
    diary, habits = Diary(pages[-REMEMBERED_DAYS:]), list[Habit]()
    midnights = np.array([page.date.toordinal() for page in diary.pages]) * DAY
    taken: set[tuple[bool, int]] = set()
    for _, habit in sorted(_candidates(diary), key=lambda ranked: -ranked[0]):
        _, kept, starts = habit.outcomes(diary)
        # Rising shares its minute with whatever is done first, and is another act.
        acts = {(habit.step == RISING, int(minute)) for minute in (midnights + starts)[kept]}
        link = {kind_of(habit.step), kind_of(habit.anchor.step)}
        told_from_other_end = any(
            link == {kind_of(h.step), kind_of(h.anchor.step)}
            and h.anchor.before != habit.anchor.before
            for h in habits
        )
        if len(acts & taken) < SAME_ACT_SHARE * len(acts) and not told_from_other_end:
            habits.append(habit)
            taken |= acts
            if len(habits) == MOST_HABITS:
                break

    def order(habit: Habit) -> tuple[int, float]:
        weekday = -1 if habit.weekday is None else habit.weekday
        return weekday, habit.usual_start + DAY * (BEDTIME in (habit.step, habit.anchor.step))

    return sorted(habits, key=order)
