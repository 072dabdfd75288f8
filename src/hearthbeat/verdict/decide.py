"""The one place where a day's status is decided."""

from dataclasses import dataclass
from enum import StrEnum

from hearthbeat.detectors.base import Finding
from hearthbeat.options import Method, Sensitivity
from hearthbeat.routine.day import Day
from hearthbeat.verdict.reasons import explain, explain_gap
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


# For `normal` and `high`. Each method has a scale of its own; docs/methods.md says how these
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


def decide(day: Day, finding: Finding | None, limits: Limits) -> Verdict:
    """What was seen can make a day unusual, but only a day seen whole can be called usual."""
    if day.is_lifeless:  # whatever the history, and however often it has happened
        score = max(finding.score if finding else 0, limits.unusual)
        return Verdict(Status.UNUSUAL, score, (say("reason.lifeless"),))
    if finding and finding.score >= limits.unusual:
        return Verdict(Status.UNUSUAL, finding.score, explain(finding.evidence))
    if not day.is_whole:
        on_trip, unseen = (sum(end - start for start, end in s) for s in (day.trips, day.unseen))
        away = on_trip >= unseen
        return Verdict(Status.AWAY if away else Status.NO_DATA, None, (explain_gap(day, away),))
    if finding is None:
        return Verdict(Status.LEARNING, None, (say("reason.learning"),))
    if finding.score >= limits.watch:
        return Verdict(Status.WATCH, finding.score, explain(finding.evidence))
    return Verdict(Status.USUAL, finding.score, ())
