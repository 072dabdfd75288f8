"""A habit in a carer's words."""

from hearthbeat import wording
from hearthbeat.routine.habits.diary import BEDTIME, LABEL, MEAL, MIDNIGHT, OUTING, RISING
from hearthbeat.routine.habits.finding import PARTS_OF_DAY
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.markers import MEAL_HOURS
from hearthbeat.timeline.frame import HOUR
from hearthbeat.wording import say


def _label(step: str) -> str:
    return say("habit.label", label=step.removeprefix(LABEL).replace("_", " ").capitalize())


def _step(habit: Habit) -> str:
    if habit.step.startswith(LABEL):
        return _label(habit.step)
    meals = (meal for meal, (a, b) in MEAL_HOURS.items() if a <= habit.usual_start / HOUR < b)
    return say(f"step.{next(meals, MEAL) if habit.step == MEAL else habit.step}")


def _when(habit: Habit) -> str:
    length = wording.duration(habit.closes - habit.opens)
    if habit.weekday is not None:
        part = next(part for part, hours in PARTS_OF_DAY.items() if hours[0] * HOUR == habit.opens)
        return say(f"habit.{part}", weekday=wording.weekday(habit.weekday, "long_weekdays"))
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
        moment = say(f"moment.at_{mealtime or 'any'}", step=name)
    return say("habit.before" if before else "habit.after", length=length, moment=moment)


def what(habit: Habit) -> str:
    return say("habit.what", step=_step(habit), when=_when(habit))


def how_often(habit: Habit) -> str:
    if habit.weekday is not None:
        return say("habit.weeks", kept=habit.kept, weeks=habit.days)
    unit = "days" if habit.anchor.step in (MIDNIGHT, RISING, BEDTIME) else "times"
    if habit.kept == habit.days:
        return say(f"habit.all_{unit}", count=habit.days)
    tenths = round(10 * habit.rate)
    return say(f"habit.most_{unit}") if tenths == 10 else say(f"habit.{unit}", tenths=tenths)


def sentence(habit: Habit) -> str:
    return say("habit.sentence", what=what(habit), often=how_often(habit))
