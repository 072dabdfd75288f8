"""The one place where a day's status is decided."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.methods import Limits
from hearthbeat.routine.day import Day
from hearthbeat.sources.home import Room
from hearthbeat.verdict.ranking import MAX_REASONS, most_telling
from hearthbeat.verdict.reasons import (
    explain_declared_absence,
    explain_gap,
    explain_lifeless,
    explain_silent_room,
    explain_visits,
    sentences_for,
)
from hearthbeat.wording import say


class Status(StrEnum):
    LEARNING = "learning"
    USUAL = "usual"
    WATCH = "watch"
    UNUSUAL = "unusual"
    AWAY = "away"
    NO_DATA = "no-data"


class Declared(Enum):
    """What a carer has said of a day."""

    AWAY = auto()
    EXPECTED = auto()


@dataclass(frozen=True)
class Verdict:
    status: Status
    score: float | None
    reasons: tuple[str, ...]
    provisional: bool = False
    told: tuple[Evidence, ...] = ()  # what the reasons rest on


def _flagged(status: Status, finding: Finding, score: float, *context: str) -> Verdict:
    told = most_telling(finding.evidence)[: MAX_REASONS - len(context)]
    reasons = (*(sentences_for(told) or [say("reason.altogether")]), *context)
    return Verdict(status, score, reasons, finding.provisional, told)


def decide(day: Day, finding: Finding | None, limits: Limits, declared: Declared | None) -> Verdict:
    """While a room is silent for no known reason, no day is called usual."""
    verdict = _by_evidence(day, finding, limits, declared)
    if not day.silent_rooms or verdict.status in (Status.AWAY, Status.NO_DATA):
        return verdict
    standing = tuple(map(explain_silent_room, day.silent_rooms))
    own = () if verdict.status is Status.LEARNING else verdict.reasons
    # Nobody goes for days without the bathroom, but one can without eating.
    unfed = any(silent.room is Room.KITCHEN and silent.wholly for silent in day.silent_rooms)
    if unfed and declared is not Declared.EXPECTED:
        score, reasons = max(verdict.score or 0, limits.unusual), (*standing, *own)[:MAX_REASONS]
        return replace(verdict, status=Status.UNUSUAL, score=score, reasons=reasons)
    status = Status.UNUSUAL if verdict.status is Status.UNUSUAL else Status.WATCH
    reasons = (*own[: MAX_REASONS - 1], *standing)[:MAX_REASONS]
    return replace(verdict, status=status, score=verdict.score or 0, reasons=reasons)


def _by_evidence(
    day: Day, finding: Finding | None, limits: Limits, declared: Declared | None
) -> Verdict:
    """What was seen can make a day unusual, but only a day seen whole can be called usual."""
    # Without an entrance sensor, an empty home looks lifeless.
    if day.is_lifeless and (declared is not Declared.AWAY or day.sees_entrance):
        score = max(finding.score if finding else 0, limits.unusual)
        reasons = explain_lifeless(day), *[say("away.but_declared")] * (declared is Declared.AWAY)
        return Verdict(Status.UNUSUAL, score, reasons)
    if declared is Declared.AWAY:
        return Verdict(Status.AWAY, None, (explain_declared_absence(day),))
    excuses = []
    if finding and finding.without_visits and finding.without_visits.score < limits.watch:
        excuses = [explain_visits(day)]
    elif declared is Declared.EXPECTED:
        excuses = [say("reason.expected")]
    if finding and finding.score >= limits.unusual and not excuses:
        return _flagged(Status.UNUSUAL, finding, finding.score)
    if not day.is_whole:
        on_trip, unseen = (sum(end - start for start, end in s) for s in (day.trips, day.unseen))
        away = on_trip >= unseen
        return Verdict(Status.AWAY if away else Status.NO_DATA, None, (explain_gap(day, away),))
    if finding is None:
        return Verdict(Status.LEARNING, None, (say("reason.learning"),))
    if finding.score >= limits.watch:
        return _flagged(Status.WATCH, finding, min(finding.score, limits.highest_watch), *excuses)
    return Verdict(Status.USUAL, finding.score, (), finding.provisional)
