"""A home's row in the report's list, with how much attention it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from hearthbeat import wording
from hearthbeat.verdict.decide import Status
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.views.days import DayView
from hearthbeat.views.summary import JUDGED, RECENT_DAYS, headline, last_week
from hearthbeat.wording import say

ATTENTION = {Status.UNUSUAL: 4.0, Status.NO_DATA: 1.0, Status.WATCH: 1.5, Status.AWAY: 0.5}
ALERT_ATTENTION, DRIFT_ATTENTION = 3.0, 2.0
SILENCE_ATTENTION = 30.0
FADING_A_DAY = 0.6


@dataclass(frozen=True)
class HomeRow:
    name: str
    page: str
    week: list[Status]
    note: str
    attention: float
    is_silent: bool

    @property
    def had_unusual_day(self) -> bool:
        return Status.UNUSUAL in self.week


def home_row(
    name: str, page: str, days: Sequence[DayView], last: date, silent_since: datetime | None
) -> HomeRow:
    """`last` is the last day of any home: one that stopped reporting before it cannot be seen."""
    recent = {day.date: day for day in last_week(days, last)}
    dates = [last - timedelta(days=ago) for ago in range(RECENT_DAYS)]
    statuses = [recent[d].status if d in recent else Status.NO_DATA for d in dates]
    alerted = [d in recent and bool(recent[d].alerts) for d in dates]
    attention = sum(
        max(ATTENTION.get(status, 0), ALERT_ATTENTION * alert) * FADING_A_DAY**ago
        for ago, (status, alert) in enumerate(zip(statuses, alerted, strict=True))
    )
    notable = [day for day in recent.values() if day.stands_out]
    drifts = days[-1].drifts if recent else ()
    attention += DRIFT_ATTENTION * bool(drifts)
    if silent_since:
        note = say("homes.silent", since=wording.moment(silent_since))
        attention += SILENCE_ATTENTION * FADING_A_DAY ** (last - silent_since.date()).days
    elif notable:
        day = max(notable, key=lambda d: (d.status is Status.UNUSUAL or bool(d.alerts), d.date))
        alerts = [say(f"homes.{alert.kind}", clock=alert.clock) for alert in day.alerts[-1:]]
        reason = " ".join([*day.reasons[: day.status in JUDGED], *alerts])
        note = say("homes.on_day", day=wording.day_name(day.date), reason=reason)
    else:
        note = "" if drifts else headline(days)
    note = " ".join([note, *map(describe_drift, drifts)]).strip()
    return HomeRow(name, page, statuses[::-1], note, attention, bool(silent_since))
