"""A habit in a carer's words."""

import re

from hearthbeat import wording
from hearthbeat.routine.habits.candidates import PARTS_OF_DAY
from hearthbeat.routine.habits.diary import BEDTIME, LABEL, MEAL, MIDNIGHT, OUTING, RISING
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.markers import MEAL_HOURS
from hearthbeat.timeline.frame import HOUR
from hearthbeat.wording import say

WORKING_WEEK = (0, 1, 2, 3, 4)


def _label(step: str) -> str:
    words = step.removeprefix(LABEL).replace("_", " ").capitalize()
    return say("habit.label", label=re.sub(r"(?i)\btv\b", "TV", words))


def _step(habit: Habit) -> str:
    if habit.step.startswith(LABEL):
        return _label(habit.step)
    return say(f"step.{(habit.step == MEAL and habit.mealtime) or habit.step}")


def _weekdays(weekdays: tuple[int, ...]) -> str:
    if weekdays == WORKING_WEEK:
        return say("habit.working_week")
    *first, last = (wording.weekday(day, "long_weekdays") for day in weekdays)
    return say("habit.and", first=", ".join(first), last=last) if first else last


def _when(habit: Habit) -> str:
    length = wording.duration(habit.closes - habit.opens)
    if habit.weekdays:
        part = next(part for part, hours in PARTS_OF_DAY.items() if hours[0] * HOUR == habit.opens)
        return say(f"habit.{part}", weekday=_weekdays(habit.weekdays))
    if habit.anchor.step == MIDNIGHT:
        return say(
            "reason.between", first=wording.clock(habit.opens), last=wording.clock(habit.closes)
        )
    step, mealtime, before = habit.anchor
    if step in (RISING, BEDTIME):
        return say(f"habit.{step}", length=length)
    if step == MEAL:
        moment = say(f"moment.{mealtime or 'first_meal'}")
    else:
        name = say("moment.outing") if step == OUTING else _label(step)
        hour = wording.clock(MEAL_HOURS.get(mealtime, (0,))[0] * HOUR)
        moment = say(f"moment.at_{mealtime or 'any'}", step=name, hour=hour)
    return say("habit.before" if before else "habit.after", length=length, moment=moment)


def what(habit: Habit) -> str:
    return say("habit.what", step=_step(habit), when=_when(habit))


def how_often(habit: Habit) -> str:
    if len(habit.weekdays) == 1:
        return say("habit.weeks", kept=habit.kept, weeks=habit.days)
    daily = habit.anchor.step in (MIDNIGHT, RISING, BEDTIME) and not habit.weekdays
    unit = "days" if daily else "times"
    if habit.kept == habit.days:
        return say(f"habit.all_{unit}", count=habit.days)
    tenths = round(10 * habit.rate)
    return say(f"habit.most_{unit}") if tenths == 10 else say(f"habit.{unit}", tenths=tenths)


def sentence(habit: Habit) -> str:
    return say("habit.sentence", what=what(habit), often=how_often(habit))
