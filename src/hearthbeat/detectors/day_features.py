"""A day as the forests see it: the outing, sleep and indoor contexts, and vital signs.

The context-aware forest paper does not list its features; these are ours.
"""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.day import Day
from hearthbeat.routine.folds import mean_of_known

MOVEMENT_HOURS = {"active_minutes": (0, 24), "night_active_minutes": (0, 5)}
CONTEXTS = {
    "outing": ("outings", "outing_minutes", "night_out_minutes"),
    "sleep": ("bedtime", "rising", "sleep_minutes", "night_bathroom_trips", "nap_minutes"),
    "indoor": ("kitchen_minutes", "hygiene_minutes", "longest_stillness_minutes", *MOVEMENT_HOURS),
    "vitals": ("night_breathing_rate", "night_heart_rate", "odd_vitals_minutes"),
}
FEATURES = tuple(name for names in CONTEXTS.values() for name in names)


def day_features(day: Day) -> Floats:
    movement = {name: day.active_minutes[-1, a:b].sum() for name, (a, b) in MOVEMENT_HOURS.items()}
    figures = day.markers | movement
    return np.array([figures[name] for name in FEATURES])


def standardised(training: Floats, days: Floats) -> Floats:
    """`days` in standard deviations of `training`. What is missing becomes average."""
    mean = mean_of_known(training, 0)
    spread = np.sqrt(mean_of_known((training - mean) ** 2, 0))
    return np.nan_to_num((days - mean) / np.where(spread > 0, spread, 1))
