"""A period in a few figures, beside the period before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import BY_NAME
from hearthbeat.routine.usual import Usual
from hearthbeat.verdict.reasons import amount, usual_range

TOLD = (
    *("rising", "bedtime", "sleep_minutes", "night_bathroom_trips", "nap_minutes", "meals"),
    *("outings", "outing_minutes", "night_breathing_rate", "night_heart_rate"),
)
LEAST_DAYS = 3


class Figure(NamedTuple):
    marker: str
    middle: str
    spread: str
    before: str


def _middle(days: Sequence[Day], marker: str) -> str:
    known = [value for day in days if not np.isnan(value := day.markers[marker])]
    return amount(float(np.median(known)), BY_NAME[marker].unit) if len(known) >= LEAST_DAYS else ""


def figures(days: Sequence[Day], before: Sequence[Day]) -> list[Figure]:
    """Of whole days, leaving out what the home's sensors cannot show."""
    found = []
    for marker in TOLD:
        if middle := _middle(days, marker):
            usual = Usual(np.array([[day.markers[marker]] for day in days]))
            low, high, unit = usual.low[0], usual.high[0], BY_NAME[marker].unit
            spread = "" if np.isnan(low) else usual_range(low, high, unit)
            found.append(Figure(marker, middle, spread, _middle(before, marker)))
    return found
