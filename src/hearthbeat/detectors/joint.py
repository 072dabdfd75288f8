"""The default detector: the shipped network, novelty and markers, in one calibrated score."""

from collections import deque
from dataclasses import replace

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.calibration import Calibration
from hearthbeat.detectors.expected import Expected, Moments, rooted, unrooted
from hearthbeat.detectors.marker_shifts import MarkerShifts
from hearthbeat.detectors.telling import Support, movement_evidence, told_hours
from hearthbeat.detectors.weighing import VerdictModel, Weighing, weigh
from hearthbeat.routine.day import Day, Spans
from hearthbeat.routine.stretches import BY_HOUR, WHOLE_DAY, figures_of
from hearthbeat.routine.trail import DURATIONS, MEASURES, ROW
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS, HISTORY_DAYS, SETTLED_DAYS
from hearthbeat.timeline.frame import HOUR

# A marker far enough out counts by itself, with these weights for a fall and a rise. A racing heart
# leaves no trace in the rooms, and the network has never seen a home as regular as a clock.
CONCERNS = {
    "night_breathing_rate": (1, 1),
    "night_heart_rate": (1, 1),
    "odd_vitals_minutes": (0, 0.7),
    "rising": (0, 0.8),
    "night_bathroom_trips": (0, 0.9),
    "night_out_minutes": (0, 0.9),
    "bathroom_visits": (0.9, 0),
    "meals": (0.8, 0),
    "kitchen_minutes": (0.8, 0),
    "longest_stillness_minutes": (0, 0.75),
}
# A visitor adds to these. Hours spent in one room, or still, are not excused by one.
MOVING = [ROW[name] for name in MEASURES if name not in DURATIONS]
FIRST = 10.0  # support that puts a reason before all others
ORDINARY_BELOW, FLAGGED_FROM = 3.0, 3.9
BUSTLE, BUSTLE_SAY = [ROW["room_changes"], ROW["restless"]], 0.8
# Flagged days enter the history held in, so that the fifth day in bed is as unusual as the first.
# Past a few it is a lasting change, which is learned and left to the watch for drift.
HELD_AT_SPREADS, MOST_DAYS_HELD, HELD_WITHIN_DAYS = 2.0, 4, 21
OUT_ALL_NIGHT_MINUTES = 5 * HOUR


def _concern(marker: Evidence) -> float:
    if marker.what == "night_out_minutes" and marker.seen >= OUT_ALL_NIGHT_MINUTES:
        return 0  # a night spent elsewhere, which is for `not-back`
    return abs(marker.surprise) * CONCERNS.get(marker.what, (0, 0))[int(marker.surprise > 0)]


class JointEvidence:
    def __init__(self, model: VerdictModel) -> None:
        self._model, self._markers = model, MarkerShifts()
        self._calibration = Calibration(model.level, model.landmarks)
        self._roots: deque[Floats] = deque(maxlen=HISTORY_DAYS)
        self._told: deque[Floats] = deque(maxlen=HISTORY_DAYS)
        self._expected: Expected | None = None
        self._flagged: deque[bool] = deque(maxlen=HELD_WITHIN_DAYS)

    def _weighed(self, day: Day, expected: Expected, without: Spans = ()) -> Weighing:
        """In the hours of `without`, whatever movement is more than usual is taken out."""
        measures = day.measures.copy()
        for start, end in without:
            hours = np.s_[MOVING, start // HOUR : -(-end // HOUR)]
            measures[hours] = np.fmin(measures[hours], unrooted(expected.centre[BY_HOUR][hours]))
        return weigh(rooted(figures_of(measures, day.measured)), expected, self._model)

    def _finding(self, day: Day, weighing: Weighing, expected: Expected) -> Finding:
        score = self._calibration.score(weighing.odds)
        if score < ORDINARY_BELOW:
            # Small differences are mostly noise, and restlessness is the one that carers ask about.
            bustle = (1 + np.tanh(weighing.surprises[BUSTLE, WHOLE_DAY].mean() / 1.5)) / 2
            score += BUSTLE_SAY * (ORDINARY_BELOW * float(bustle) - score)
        markers = (self._markers.score(day) or Finding(0, ())).evidence
        worst = max(markers, key=_concern, default=None)
        decides = worst if worst and _concern(worst) >= max(score, ORDINARY_BELOW) else None
        score, evidence = _concern(decides) if decides else score, list[Evidence]()
        if score >= ORDINARY_BELOW:
            support = Support.of(weighing, expected, self._model)
            evidence += movement_evidence(day, self._told, weighing.surprises, support)
            evidence += (
                replace(e, support=FIRST) if e is decides else support.for_marker(e)
                for e in markers
            )
        provisional = len(self._roots) < SETTLED_DAYS
        return Finding(float(score), tuple(evidence), provisional=provisional, parts=weighing.parts)

    def score(self, day: Day) -> Finding | None:
        if (expected := self._expected) is None:
            return None
        weighing = self._weighed(day, expected)
        if day.planned_visits:
            planned = self._weighed(day, expected, day.planned_visits)
            weighing = min(weighing, planned, key=lambda own: own.odds)
        finding = self._finding(day, weighing, expected)
        if not day.visits or finding.score < ORDINARY_BELOW:
            return finding
        alone = self._weighed(day, expected, day.planned_visits + day.visits)
        return replace(finding, without_visits=self._finding(day, alone, expected))

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        roots = rooted(figures_of(day.measures, day.measured))
        self._flagged.append(bool(finding and finding.score >= FLAGGED_FROM))
        held = self._flagged[-1] and sum(self._flagged) <= MOST_DAYS_HELD
        if finding:
            self._calibration.past.append(finding.odds)
        if held and self._expected:
            roots = self._expected.held(roots, HELD_AT_SPREADS)
        else:
            self._told.append(told_hours(day))
        self._roots.append(roots)
        self._markers.learn(day, held)
        if len(self._roots) >= FIRST_VERDICT_DAYS:
            self._expected = Expected.of(Moments.of(np.array(self._roots)), self._model.spreads)
