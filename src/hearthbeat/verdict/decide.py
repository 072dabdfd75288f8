"""The one place where a day's status is decided."""

from dataclasses import dataclass
from enum import StrEnum

from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.day import Day
from hearthbeat.sources.plans import Plans
from hearthbeat.verdict.reasons import (
    MAX_REASONS,
    explain_declared_absence,
    explain_gap,
    explain_visits,
    most_telling,
    sentence,
)
from hearthbeat.wording import say


class Status(StrEnum):
    LEARNING = "learning"
    USUAL = "usual"
    WATCH = "watch"
    UNUSUAL = "unusual"
    AWAY = "away"
    NO_DATA = "no-data"


@dataclass(frozen=True)
class Limits:
    watch: float
    unusual: float

    @property
    def highest_watch(self) -> float:
        return self.unusual - 0.001


# For `normal` and `high`. Each method has a scale of its own; docs/verdict.md says how these
# limits were set.
_LIMITS = {
    Method.DEFAULT: (Limits(3.4, 4.0), Limits(3.0, 3.5)),
    Method.GRU: (Limits(0.8, 1.0), Limits(0.65, 0.8)),
    Method.MARKERS: (Limits(1.3, 1.7), Limits(1.05, 1.3)),
    Method.FOREST: (Limits(0.54, 0.57), Limits(0.52, 0.54)),
    Method.CONTEXT_FOREST: (Limits(0.55, 0.58), Limits(0.53, 0.55)),
    Method.HABITS: (Limits(5.3, 6.7), Limits(3.3, 5.3)),
}


def limits_for(method: Method, sensitivity: Sensitivity = Sensitivity.NORMAL) -> Limits:
    return _LIMITS[method][sensitivity == Sensitivity.HIGH]


@dataclass(frozen=True)
class Verdict:
    status: Status
    score: float | None
    reasons: tuple[str, ...]
    provisional: bool = False
    told: tuple[Evidence, ...] = ()  # what the reasons rest on


def _flagged(status: Status, finding: Finding, score: float, *context: str) -> Verdict:
    told = most_telling(finding.evidence)[: MAX_REASONS - len(context)]
    reasons = (*map(sentence, told), *context) or (say("reason.altogether"),)
    return Verdict(status, score, reasons, finding.provisional, told)


def _through_a_visit(day: Day, finding: Finding, limits: Limits) -> Verdict | None:
    """At most `watch`, if it would have had a lower status without the hours of company."""
    limit = limits.unusual if finding.score >= limits.unusual else limits.watch
    if not (alone := finding.without_visits) or not alone.score < limit <= finding.score:
        return None
    score = min(finding.score, limits.highest_watch)
    rest = alone if alone.score >= limits.watch else finding
    return _flagged(Status.WATCH, rest, score, explain_visits(day))


def decide(day: Day, finding: Finding | None, limits: Limits, plans: Plans) -> Verdict:
    """What was seen can make a day unusual, but only a day seen whole can be called usual."""
    if plans.is_away(day.date):
        return Verdict(Status.AWAY, None, (explain_declared_absence(day),))
    if day.is_lifeless:  # whatever the history, and however often it has happened
        score = max(finding.score if finding else 0, limits.unusual)
        return Verdict(Status.UNUSUAL, score, (say("reason.lifeless"),))
    excused = finding and _through_a_visit(day, finding, limits)
    if finding and finding.score >= limits.unusual and not excused:
        if not plans.is_expected(day.date):
            return _flagged(Status.UNUSUAL, finding, finding.score)
        excused = _flagged(Status.WATCH, finding, limits.highest_watch, say("reason.expected"))
    if not day.is_whole:
        on_trip, unseen = (sum(end - start for start, end in s) for s in (day.trips, day.unseen))
        away = on_trip >= unseen
        return Verdict(Status.AWAY if away else Status.NO_DATA, None, (explain_gap(day, away),))
    if finding is None:
        return Verdict(Status.LEARNING, None, (say("reason.learning"),))
    if finding.score >= limits.watch:
        return excused or _flagged(Status.WATCH, finding, finding.score)
    return Verdict(Status.USUAL, finding.score, (), finding.provisional)
