"""The one place where a day's status is decided."""

from dataclasses import dataclass
from enum import StrEnum

from hearthbeat.detectors.base import Finding
from hearthbeat.options import Sensitivity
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


LIMITS = {Sensitivity.NORMAL: Limits(3.3, 3.9), Sensitivity.HIGH: Limits(2.9, 3.4)}


@dataclass(frozen=True)
class Verdict:
    status: Status
    score: float | None
    reasons: tuple[str, ...]


def decide(day: Day, finding: Finding | None, limits: Limits) -> Verdict:
    """What was seen can make a day unusual, but only a day seen whole can be called usual."""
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
