"""A day's markers against their forecasts, as in the markers paper's Figure 3."""

import numpy as np

from hearthbeat.detectors.deviation_cost import Deviations
from hearthbeat.routine.activity_markers import ACTIVITY_MARKERS, NAMES
from hearthbeat.routine.markers import Unit
from hearthbeat.verdict.reasons import amount
from hearthbeat.views.figures import TimetableRow
from hearthbeat.wording import say

UNITS = tuple(ACTIVITY_MARKERS.values())


def marker_title(marker: str) -> str:
    return say(f"activity_marker.{marker}")


def timetable(day: Deviations) -> list[TimetableRow]:
    reach, z = day.thresholds * day.mae, day.z
    low, high = day.predicted - reach, day.predicted + reach
    return [
        TimetableRow(marker_title(NAMES[m]), low[m], high[m], day.actual[m])
        for m in np.argsort(day.predicted)
        if UNITS[m] is Unit.CLOCK and not np.isnan(z[m])
    ]


def deviations(day: Deviations) -> list[str]:
    def told(m: int) -> str:
        predicted = day.predicted[m] if UNITS[m] is Unit.CLOCK else max(day.predicted[m], 0)
        seen, expected = (amount(value, UNITS[m]) for value in (day.actual[m], predicted))
        name = marker_title(NAMES[m])
        return say("report.deviation", name=name, seen=seen, expected=expected, z=day.z[m])

    return [told(int(m)) for m in np.flatnonzero(day.flagged)]
