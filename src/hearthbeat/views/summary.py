"""What the report says in words before any chart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from hearthbeat import wording
from hearthbeat.routine.usual import SETTLED_DAYS
from hearthbeat.sources.home import ACTIVITY_KINDS, Room
from hearthbeat.verdict.decide import Status
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.views.days import DayView
from hearthbeat.wording import say

RECENT_DAYS = 7
JUDGED = (Status.USUAL, Status.WATCH, Status.UNUSUAL)
ROUTINE_MARKERS = ("rising", "bedtime", "night_bathroom_trips", "outings")


def last_week(days: Sequence[DayView], last: date) -> list[DayView]:
    return [day for day in days if day.date > last - timedelta(days=RECENT_DAYS)]


@dataclass(frozen=True)
class Summary:
    headline: str
    sentences: list[str]
    recent: list[DayView]  # those of the last week that stand out, newest first
    drifts: list[str]
    routine: list[tuple[str, str]]
    lacks: list[str]


def headline(days: Sequence[DayView]) -> str:
    recent = last_week(days, days[-1].date)
    counts = Counter(day.status for day in recent)
    if counts[Status.UNUSUAL]:
        return say("summary.unusual", count=counts[Status.UNUSUAL])
    if alerts := sum(len(day.alerts) for day in recent):
        return say("summary.alerted", count=alerts)
    if not any(day.status in JUDGED for day in days):
        return say("summary.too_soon")
    if counts[Status.AWAY] + counts[Status.NO_DATA] > RECENT_DAYS / 2:
        mostly_away = counts[Status.AWAY] > counts[Status.NO_DATA]
        return say("summary.mostly_away" if mostly_away else "summary.mostly_unseen")
    if days[-1].drifts:
        return say("summary.drifting")
    if counts[Status.WATCH]:
        return say("summary.watch", count=counts[Status.WATCH])
    return say("summary.usual")


def _worth_telling(week: Sequence[DayView]) -> list[DayView]:
    """Days that only say the same as a later one, such as that a room is still silent, are not."""
    told = {
        (day.status, day.reasons, bool(day.alerts) and day.date): day
        for day in week
        if day.stands_out
    }
    return sorted(told.values(), key=lambda day: day.date, reverse=True)


def _lacks(sensors: pl.DataFrame) -> list[str]:
    sensors = sensors.filter(pl.col("kind").is_in(list(ACTIVITY_KINDS)))
    needed = (Room.ENTRANCE, Room.BEDROOM, Room.BATHROOM, Room.KITCHEN)
    down = sensors.filter(~pl.col("available")).select("sensor", pl.coalesce("last", "first"))
    return [
        *(
            say("lacks.unavailable", sensor=name, since=wording.moment(t))
            for name, t in down.rows()
        ),
        *(say(f"lacks.{room}") for room in needed if room not in sensors["room"]),
    ]


def summarise_home(days: Sequence[DayView], sensors: pl.DataFrame, needed: int) -> Summary:
    counts = Counter(day.status for day in days)
    if judged := sum(counts[status] for status in JUDGED):
        unusual, watch = counts[Status.UNUSUAL], counts[Status.WATCH]
        key = "summary.judged" if unusual or watch else "summary.all_usual"
        sentences = [say(key, count=judged, unusual=unusual, watch=watch)]
    else:
        sentences = [say("summary.learning", count=counts[Status.LEARNING], needed=needed)]
    if next((day.provisional for day in reversed(days) if day.status in JUDGED), False):
        sentences.append(say("summary.provisional", settled=SETTLED_DAYS))
    for status in (Status.AWAY, Status.NO_DATA):
        if counts[status]:
            sentences.append(say(f"summary.{status}", count=counts[status]))
    if days[-1].status in (Status.NO_DATA, Status.AWAY):
        last = wording.day_name(days[-1].date)
        sentences.append(say("summary.last_day", day=last, reason=days[-1].reasons[0]))
    usual = {row.name: row.usual for day in days for row in day.markers if row.usual}
    return Summary(
        headline=headline(days),
        sentences=sentences,
        recent=_worth_telling(last_week(days, days[-1].date)),
        drifts=[describe_drift(drift) for drift in days[-1].drifts],
        routine=[(name, usual[name]) for name in ROUTINE_MARKERS if name in usual],
        lacks=_lacks(sensors),
    )
