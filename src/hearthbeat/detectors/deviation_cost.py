"""The behaviour markers paper's deviation cost: each marker's forecast error over its MAE, summed.

Needs episodes; medicine and bathing need labels. Departures: the fast forecaster stands in for
Prophet; a day is forecast from earlier days only; errors are not trimmed, and have a floor; clock
times do not wrap at midnight; and the whole day's cost is judged, because at the paper's threshold
about four markers in ten deviate on any day.
"""

from collections import deque
from dataclasses import dataclass
from datetime import date

import numpy as np

from hearthbeat.arrays import Flags, Floats
from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.errors import InputError
from hearthbeat.routine.activity_markers import ACTIVITY_MARKERS, NAMES, measure_activities
from hearthbeat.routine.day import Day
from hearthbeat.routine.folds import expanding_folds, fold_errors
from hearthbeat.routine.forecast import fit_forecast, held_out_errors
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.usual import HISTORY_DAYS, LEARNING_DAYS, MIN_DAYS_OF_A_FIGURE
from hearthbeat.sources.home import MarkerRules
from hearthbeat.wording import say

FOLDS = 3
PUBLISHED_WEIGHTS = {"sleep_duration": 2.0, "bathe_duration": 2.0, "outing_duration": 2.0}
FLOORS = {Unit.CLOCK: 15.0, Unit.MINUTES: 10.0, Unit.COUNT: 0.5, Unit.YES_NO: 0.25}
MIN_MAE = np.array([FLOORS[unit] for unit in ACTIVITY_MARKERS.values()])


def threshold_of(marker: str, rules: MarkerRules) -> float:
    return rules.get(marker, {}).get("threshold", 1.0)


@dataclass(frozen=True)
class Deviations:
    """The last axis is the markers, in the order of `NAMES`. NaN is not judged."""

    actual: Floats
    predicted: Floats
    mae: Floats
    rules: MarkerRules

    @property
    def thresholds(self) -> Floats:
        return np.array([threshold_of(name, self.rules) for name in NAMES])

    @property
    def weights(self) -> Floats:
        published = (PUBLISHED_WEIGHTS.get(name, 1.0) for name in NAMES)
        own = (self.rules.get(name, {}) for name in NAMES)
        return np.array([rule.get("weight", w) for rule, w in zip(own, published, strict=True)])

    @property
    def z(self) -> Floats:
        """As in the paper, negative where the actual value is above the forecast."""
        return (self.predicted - self.actual) / self.mae

    @property
    def flagged(self) -> Flags:
        return np.abs(self.z) > self.thresholds

    def cost(self, weighted: bool) -> Floats:
        costs = np.where(self.flagged, np.abs(self.z), 0) * (self.weights if weighted else 1)
        total: Floats = costs.sum(axis=-1)
        return total

    @property
    def score(self) -> Floats:
        """The weighted cost for each unit of weight judged, which compares between homes."""
        judged = (~np.isnan(self.z) * self.weights).sum(axis=-1)
        score: Floats = self.cost(weighted=True) / np.maximum(judged, 1e-9)
        return score


def check_rules(rules: MarkerRules) -> None:
    if unknown := sorted(rules.keys() - set(NAMES)):
        raise InputError(
            f"home.toml: {unknown[0]!r} is not one of the markers: {', '.join(NAMES)}."
        )


class DeviationCost:
    def __init__(self, rules: MarkerRules) -> None:
        check_rules(rules)
        self._rules = rules
        self._days: deque[tuple[int, Floats]] = deque(maxlen=HISTORY_DAYS)

    def compare(self, day: date, markers: Floats) -> Deviations | None:
        if len(self._days) < LEARNING_DAYS:
            return None
        days, values = map(np.array, zip(*self._days, strict=True))
        folds = expanding_folds(len(days), FOLDS)
        mae, _ = fold_errors(held_out_errors(days, values, folds), folds)
        predicted = fit_forecast(days, values).predict(np.array([day.toordinal()]))[0]
        # A marker that has only ever been zero is one that this home cannot show.
        usable = ((~np.isnan(values)).sum(axis=0) >= MIN_DAYS_OF_A_FIGURE) & (
            np.nan_to_num(values) != 0
        ).any(axis=0)
        return Deviations(
            markers, np.where(usable, predicted, np.nan), np.maximum(mae, MIN_MAE), self._rules
        )

    def remember(self, day: date, markers: Floats) -> None:
        self._days.append((day.toordinal(), markers))

    def score(self, day: Day) -> Finding | None:
        if not day.is_whole:  # its totals would be short, not low
            return None
        if (found := self.compare(day.date, measure_activities(day.intervals))) is None:
            return None
        reach, surprise, evidence = found.thresholds * found.mae, -found.z * found.weights, []
        for n in np.flatnonzero(found.flagged & (found.weights > 0)):
            name, unit = NAMES[n], ACTIVITY_MARKERS[NAMES[n]]
            low, high = found.predicted[n] + np.array([-1, 1]) * reach[n] * (
                unit is not Unit.YES_NO
            )
            low = low if unit is Unit.CLOCK else max(low, 0)
            figure = say(f"activity_marker.{name}"), unit
            evidence.append(Evidence(name, None, found.actual[n], low, high, surprise[n], figure))
        return Finding(float(found.score), tuple(evidence))

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        self.remember(day.date, measure_activities(day.intervals))
