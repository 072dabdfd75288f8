"""A short list of habits that can be relied on.

Source: the habit-mining paper's rules with a limit on the gap between their steps. Departures:
windows are fitted to the person, so rules of two steps are counted directly and not grown from
fixed slots; a habit may belong to some weekdays; it must beat chance and still hold of late; and of
those that one and the same act would keep, only the best is listed.
"""

from collections.abc import Sequence

import numpy as np

from hearthbeat.routine.habits.candidates import candidates
from hearthbeat.routine.habits.diary import BEDTIME, MEAL, MIDNIGHT, RISING, Diary, Page, kind_of
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.timeline.frame import DAY

REMEMBERED_DAYS = 84
MOST_HABITS, MOST_OF_A_STEP = 12, 3
SAME_ACT_SHARE = 0.5


def _says_the_same(one: Habit, other: Habit) -> bool:
    """One link told twice, perhaps from both ends, or one meal told twice."""
    alike = one.step in (other.step, kind_of(other.step)) or other.step == kind_of(one.step)
    if kind_of(one.step) == MEAL and alike and MEAL in (one.step, other.step):
        return one.mealtime == other.mealtime
    if alike and one.anchor.step == other.anchor.step != MIDNIGHT:
        return one.anchor.before == other.anchor.before and one.mealtime == other.mealtime
    links = [{kind_of(h.step), kind_of(h.anchor.step)} for h in (one, other)]
    return links[0] == links[1] and one.anchor.before != other.anchor.before


def find_habits(pages: Sequence[Page]) -> list[Habit]:
    """In the order of the day, then of the week. `pages` are days seen whole, in order."""
    if len(pages) < LEARNING_DAYS:
        return []
    diary, habits = Diary(pages[-REMEMBERED_DAYS:]), list[Habit]()
    midnights = np.array([page.date.toordinal() for page in diary.pages]) * DAY
    taken: set[tuple[bool, int]] = set()
    for _, habit in sorted(candidates(diary), key=lambda ranked: -ranked[0]):
        _, kept, starts = habit.outcomes(diary)
        # Rising shares its minute with whatever is done first, and is another act.
        acts = {(habit.step == RISING, int(minute)) for minute in (midnights + starts)[kept]}
        same_act = len(acts & taken) >= SAME_ACT_SHARE * len(acts)
        enough = sum(listed.step == habit.step for listed in habits) == MOST_OF_A_STEP
        if not (same_act or enough or any(_says_the_same(habit, listed) for listed in habits)):
            habits.append(habit)
            taken |= acts
            if len(habits) == MOST_HABITS:
                break

    def order(habit: Habit) -> tuple[tuple[int, ...], float]:
        at_night = BEDTIME in (habit.step, habit.anchor.step)
        return habit.weekdays, habit.usual_start + DAY * at_night

    return sorted(habits, key=order)
