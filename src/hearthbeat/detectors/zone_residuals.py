"""How far a day's count in the most predictable zones is from a GRU's forecast of it.

Source: the GRU routine-deviation paper, with its 21 days of development renewed every 7. Needs a
sensor in one of its four zones. A score of 1 is the paper's 95th-percentile threshold.
Departures: an hour without events is zero, not a copy of the one before; each fold is scaled by
its own past; and the threshold comes from held-out, square-root residuals.
"""

from collections import deque

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.routine import zone_forecast as zones
from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.usual import DEVELOPMENT_DAYS
from hearthbeat.routine.zones import zone_hours
from hearthbeat.wording import say


def _totals(day: Day) -> Floats:
    return zones.daily_totals(zone_hours(day.hourly_counts))


class ZoneResiduals:
    def __init__(self) -> None:
        self._days: deque[Floats] = deque(maxlen=DEVELOPMENT_DAYS)
        self._days_until_fit = DEVELOPMENT_DAYS
        self._combinations: list[zones.Combination] = []
        self._development: zones.Development | None = None

    def score(self, day: Day) -> Finding | None:
        if (fitted := self._development) is None:
            return None
        series = zones.combined(np.array([*self._days, _totals(day)]).T, self._combinations)
        actual, predicted = series[:, -1], fitted.forecaster.predict(series[:, :-1])[:, -1]
        scores = zones.root_residuals(actual, predicted) / fitted.thresholds
        # The next best combination stands in while a sensor of the best is unavailable.
        if (best := next((n for n in fitted.ranking if not np.isnan(scores[n])), None)) is None:
            return None
        names = ", ".join(say(f"zone.{zone}") for zone in self._combinations[best])
        figure = say("reason.zone_firings", zones=names), Unit.COUNT
        expected = predicted[best]
        evidence = Evidence(names, None, actual[best], expected, expected, scores[best], figure)
        return Finding(abs(float(scores[best])), (evidence,))

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        self._days.append(_totals(day))
        self._days_until_fit -= 1
        if self._days_until_fit > 0:
            return
        totals = np.array(self._days).T
        if combinations := zones.usable_combinations(totals):
            self._combinations, self._days_until_fit = combinations, zones.TEST_DAYS
            self._development = zones.develop(zones.combined(totals, combinations))
