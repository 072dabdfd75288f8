"""The 26 markers of the behaviour markers paper, from a day's activity intervals.

The paper names 19. The other seven are ours: whether lunch and dinner were eaten, evening
medicine, toilet visits, outings, and time spent cooking and at leisure. An activity's time is its
first start. Sleep counts from the noon before to noon, so a night belongs to the day it ends on.
Where labels are coarse, as inferred episodes are, the clock tells one meal from another and a nap
from the night, and time in the bathroom stands for both washing and the toilet.
"""

import re
from functools import cache

import numpy as np

from hearthbeat.activities.episodes import Activity, Intervals
from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.markers import MEAL_HOURS, Unit
from hearthbeat.timeline.frame import DAY, HOUR

ACTIVITY_MARKERS = {
    **{f"{act}_{meal}_time": Unit.CLOCK for meal in MEAL_HOURS for act in ("cook", "eat")},
    **{f"ate_{meal}": Unit.YES_NO for meal in MEAL_HOURS},
    "sleep_time": Unit.CLOCK,
    "sleep_duration": Unit.MINUTES,
    "wake_time": Unit.CLOCK,
    "nap_duration": Unit.MINUTES,
    "last_nap_end": Unit.CLOCK,
    "hygiene_duration": Unit.MINUTES,
    "last_hygiene_time": Unit.CLOCK,
    "night_toilet_visits": Unit.COUNT,
    "toilet_visits": Unit.COUNT,
    "medicine_time": Unit.CLOCK,
    "morning_medicine_time": Unit.CLOCK,
    "evening_medicine_time": Unit.CLOCK,
    "bathe_duration": Unit.MINUTES,
    "outing_duration": Unit.MINUTES,
    "outings": Unit.COUNT,
    "cook_duration": Unit.MINUTES,
    "leisure_duration": Unit.MINUTES,
}
NAMES = tuple(ACTIVITY_MARKERS)
NEED_LABELS = ("medicine_time", "morning_medicine_time", "evening_medicine_time", "bathe_duration")
# The first pattern that a label matches is its finer kind.
FINER = {
    "night toilet": "bed.*toilet",
    "toilet": "toilet",
    "bathe": "bathe|shower",
    "hygiene": "hygiene|groom",
    "nap": "out.?of.?bed|^nap",
    "morning medicine": "morning.?med",
    "evening medicine": "eve(ning)?.?med",
    "medicine": "medic|meds",
    "dishes": "dishes",
    **{meal: meal for meal in MEAL_HOURS},
}
NAP_HOURS = (11, 19)
NAPS_OVER_BY = 21 * HOUR
NOON = DAY / 2


@cache
def _finer(label: str | None) -> str:
    return next(
        (k for k, pattern in FINER.items() if label and re.search(pattern, label, re.I)), ""
    )


def _first(times: Floats) -> float:
    return float(times.min()) if len(times) else np.nan


def _last(times: Floats) -> float:
    return float(times.max()) if len(times) else np.nan


def was_away_overnight(day: Intervals) -> bool:
    """The paper's rule: the last thing before the night was leaving, and there was no sleep."""
    before = day.activity[day.start < 0]
    slept = (day.activity == Activity.SLEEP) & (day.start < NOON) & (day.end > 0)
    return bool(len(before) and before[-1] == Activity.AWAY and not slept.any())


def measure_activities(day: Intervals) -> Floats:
    """The markers in the order of `NAMES`. A time is NaN if the activity did not happen."""
    start, end, finer = day.start, day.end, np.array([_finer(label) for label in day.label], str)
    today = start >= 0

    def doing(activity: Activity) -> Flags:
        flags: Flags = day.activity == activity.value
        return flags

    def minutes(chosen: Flags, first: float = 0, last: float = DAY) -> float:
        return float((end[chosen].clip(first, last) - start[chosen].clip(first, last)).sum())

    def begun_within(hours: tuple[int, int], times: Floats = start) -> Flags:
        return (hours[0] * HOUR <= times) & (times < hours[1] * HOUR)

    found: dict[str, float] = {}
    for meal, hours in MEAL_HOURS.items():
        for_meal = (finer == meal) & today | (finer == "") & begun_within(hours)
        found[f"cook_{meal}_time"] = _first(start[doing(Activity.COOK) & for_meal])
        found[f"eat_{meal}_time"] = _first(start[doing(Activity.EAT) & for_meal])
        found[f"ate_{meal}"] = float(not np.isnan(found[f"eat_{meal}_time"]))

    by_day = begun_within(NAP_HOURS, start % DAY) & (start % DAY + end - start < NAPS_OVER_BY)
    nap = doing(Activity.SLEEP) & ((finer == "nap") | by_day)
    night = doing(Activity.SLEEP) & ~nap & (start < NOON) & (end > -NOON)
    asleep, awake = _first(start[night].clip(-NOON)), _last(end[night])
    bathroom = doing(Activity.BATHROOM) & (finer == "")
    washing = (finer == "hygiene") | bathroom
    labelled_trips = (finer == "night toilet") & (np.abs(start) < NOON)
    night_trips = labelled_trips | bathroom & (asleep < start) & (start < awake)
    of_night = {
        "sleep_time": asleep,
        "sleep_duration": minutes(night, -NOON, NOON),
        "wake_time": awake,
        "night_toilet_visits": night_trips.sum(),
    }
    # If the record starts within the night, or has a hole in it, the night is not known.
    unseen = minutes(doing(Activity.UNKNOWN), -6 * HOUR, NOON) > HOUR
    known = not unseen and (start < -2 * HOUR).any()
    found |= of_night if known else dict.fromkeys(of_night, np.nan)
    found |= {
        "nap_duration": minutes(nap),
        "last_nap_end": _last(end[nap & (end > 0)].clip(max=DAY)),
        "hygiene_duration": minutes(washing),
        "last_hygiene_time": _last(start[washing & today]),
        "toilet_visits": (((finer == "toilet") | bathroom) & today).sum(),
        "medicine_time": _first(start[(finer == "medicine") & today]),
        "morning_medicine_time": _first(start[(finer == "morning medicine") & today]),
        "evening_medicine_time": _first(start[(finer == "evening medicine") & (start >= NOON)]),
        "bathe_duration": minutes(finer == "bathe"),
        "outing_duration": minutes(doing(Activity.AWAY)),
        "outings": (doing(Activity.AWAY) & today).sum(),
        "cook_duration": minutes(doing(Activity.COOK)),
        "leisure_duration": minutes(doing(Activity.LEISURE)),
    }
    return np.array([found[name] for name in NAMES], float)
