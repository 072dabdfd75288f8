"""Each behaviour marker against its own earlier values. Needs whatever each marker needs."""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.baseline import Baseline
from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import MARKERS, Unit

# A step on the common scale: an hour of clock time, or 4 breaths or beats a minute. Durations (in
# tens of minutes) and counts spread more as they grow, so they take a square root as well.
STEPS = {Unit.CLOCK: 60, Unit.PER_MINUTE: 4, Unit.MINUTES: 10, Unit.COUNT: 1}
# Naps are the least certain of the inferred episodes, and a first one is no cause for alarm.
COARSER_STEPS = {"nap_minutes": 60, "naps": 2}
STEP = np.array([COARSER_STEPS.get(marker.name, STEPS[marker.unit]) for marker in MARKERS])
ROOTED = np.array([marker.unit in (Unit.MINUTES, Unit.COUNT) for marker in MARKERS])
ANSCOMBE = 3 / 8
MIN_SPREAD = 0.2


def _scale(values: Floats) -> Floats:
    steps = values / STEP
    scaled: Floats = np.where(ROOTED, np.sqrt(np.abs(steps) + ANSCOMBE), steps)
    return scaled


def _figures(day: Day) -> Floats:
    return np.array([day.markers[marker.name] for marker in MARKERS])


class MarkerShifts:
    def __init__(self) -> None:
        self._baseline = Baseline(_scale, MIN_SPREAD)

    def score(self, day: Day) -> Finding | None:
        figures = _figures(day)
        if (compared := self._baseline.compare(figures)) is None:
            return None
        low, high, surprise = compared.low, compared.high, compared.surprise
        evidence = tuple(
            Evidence(MARKERS[n].name, None, figures[n], low[n], high[n], surprise[n])
            for n in compared.notable()
        )
        return Finding(float(np.abs(surprise).max()), evidence)

    def learn(self, day: Day, held: bool) -> None:
        """A day that is `held` enters near the usual range, and so widens it only a little."""
        figures = _figures(day)
        if held and (usual := self._baseline.compare(figures)):
            reach = np.maximum(usual.high - usual.low, STEP) / 2
            nearer = figures.clip(usual.low - reach, usual.high + reach)
            figures = np.where(np.isnan(reach), figures, nearer)
        self._baseline.days.append(figures)
