"""Bringing the stored verdicts and alerts into line with what the watch has found.

Days may be judged twice, after a late event or a restart. An alert that is found again is
recognised, so that nobody is told twice; one that is no longer found is withdrawn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from hearthbeat.judge import JudgedDay
from hearthbeat.monitor import Monitor
from hearthbeat.service.delivery import outbox, routing
from hearthbeat.service.store import schema
from hearthbeat.service.store.gaps import Source, gaps_from
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US, Frame
from hearthbeat.watch.alerts import MORNING_KINDS, Alert, AlertKind, AllClear
from hearthbeat.watch.sight import BLIND_FOR_US
from hearthbeat.wording import say

MOVES_AT_MOST_US = 2 * DAY_US
# Late events move an alert a little. An urgent one that moves far may be a new emergency.
SAME_WITHIN_US = {
    **dict.fromkeys(AlertKind, 30 * MINUTE_US),
    **dict.fromkeys(MORNING_KINDS, MOVES_AT_MOST_US),
    **dict.fromkeys((AlertKind.SENSOR, AlertKind.OUTAGE), 12 * HOUR_US),
}
SENSOR_ALERTS_ALIKE = 0.8
# What was said of the first weeks that are still kept rested on events that no longer are.
LEARNED_FROM_US = 35 * DAY_US
RESUMES_IN_US, EXCUSING = 3 * MINUTE_US, (Source.PAUSE, Source.IMPORT)
NEED_A_PERSON = set(AlertKind) - {*MORNING_KINDS, AlertKind.SENSOR}


@dataclass
class Findings:
    """Those that are not yet stored."""

    days: list[dict[str, Any]] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    clears: list[AllClear] = field(default_factory=list)
    blind: set[Alert] = field(default_factory=set)  # the `sensor` alerts that cannot wait

    def __bool__(self) -> bool:
        return bool(self.days or self.alerts or self.clears)

    def add_days(self, judged: Sequence[JudgedDay], timezone: str) -> None:
        self.days += [
            {
                "date": item.day.date,
                "due_us": Frame.of(item.day.date, ZoneInfo(timezone)).end_us,
                "status": item.verdict.status.value,
                "score": None if item.verdict.score is None else float(item.verdict.score),
                "reasons": list(item.verdict.reasons),
                "provisional": bool(item.verdict.provisional),
                "case_began": item.case,
            }
            for item in judged
        ]

    def add_notices(self, monitor: Monitor) -> None:
        self.alerts += monitor.alerts
        self.clears += monitor.all_clears
        if watch := monitor.observer.watch:
            self.blind |= {spell.alert for spell in watch.sight.spells}


def _likeness(alert: Alert, row: Row, is_open: bool) -> float:
    """Above 0 if they are one alert."""
    apart_us: int = abs(alert.time_us - row.time_us)
    if (alert.kind, alert.audience) != (row.kind, row.audience):
        return 0
    if alert.message == row.message and apart_us <= MOVES_AT_MOST_US:
        return 2 - apart_us / MOVES_AT_MOST_US
    if apart_us > SAME_WITHIN_US[alert.kind] and not is_open:
        return 0
    alike = SequenceMatcher(None, alert.message, row.message, autojunk=False).ratio()
    return (1 + alike) / 2 * (alert.kind is not AlertKind.SENSOR or alike >= SENSOR_ALERTS_ALIKE)


def _matched(
    alerts: Sequence[Alert], stored: Sequence[Row], since_us: int
) -> Iterator[tuple[Alert | None, Row | None]]:
    """The stored ones that match none; then each alert, with its stored self if it has one."""
    left = {(row.time_us, row.kind, row.message): row for row in stored}
    exact = {alert: left.pop(alert[:3], None) for alert in alerts}
    # What was said before `since_us` stands, but a new version may word an open alert anew.
    loose = [r for r in left.values() if r.time_us > since_us or r.state == AlertState.OPEN]
    for alert, row in exact.items():
        if row is None:
            was_open = alert.time_us < since_us
            scored = [
                (_likeness(alert, own, was_open and own.state == AlertState.OPEN), own)
                for own in loose
                if own.time_us > since_us or alert.time_us <= since_us
            ]
            best, nearest = max(scored, key=lambda pair: pair[0], default=(0, None))
            if best and nearest:
                loose.remove(nearest)
                exact[alert] = nearest
    yield from ((None, row) for row in loose)
    yield from exact.items()


def _no_longer_found(records: Records, home: Row, row: Row, since_us: int) -> None:
    if row.time_us <= since_us:
        records.change(schema.alerts, row.id, state=AlertState.OVER)
        message = schema.outbox.c
        outbox.cancel(records, message.alert == row.id, message.purpose == outbox.Purpose.REMINDER)
    elif row.state != AlertState.WITHDRAWN:
        ending = say("message.withdrawn")
        records.change(schema.alerts, row.id, state=AlertState.WITHDRAWN, ending=ending)
        records.audit("alert withdrawn", home.id, row.id)
        routing.call_off(records, home, row, ending, tell=row.state == AlertState.OPEN)


def _found_again(records: Records, home: Row, row: Row, found: dict[str, Any]) -> None:
    del found["model"]
    if all(getattr(row, name) == value for name, value in found.items()):
        return
    was_open, is_open = row.state == AlertState.OPEN, found["state"] == AlertState.OPEN
    if is_open and row.ending:  # people were told that it was over
        found |= {"acknowledged_us": None, "acknowledged_by": None}
    records.change(schema.alerts, row.id, **found)
    if is_open and row.ending:
        routing.announce(records, home, records.all(schema.alerts, id=row.id)[0])
    elif was_open and found["ending"]:
        routing.call_off(records, home, row, found["ending"], tell=True)


def _is_excused(records: Records, home: Row, alert: Alert, is_open: bool) -> bool:
    """What is raised in a pause, or between a file and going live, counts only if it lasts."""
    for gap in gaps_from(records, home.id, alert.time_us - RESUMES_IN_US):
        if gap.source not in EXCUSING or alert.time_us < gap.start_us:
            continue
        counts_us = gap.end_us + RESUMES_IN_US if gap.end_us else (home.live_us or 0) + BLIND_FOR_US
        if alert.kind not in MORNING_KINDS and (not is_open or records.now_us < counts_us):
            return True
    return False


def has_said_more(records: Records, home: int, after_us: int) -> bool:
    column = schema.alerts.c
    is_later = sa.or_(column.time_us >= after_us, column.ended_us >= after_us)
    return bool(
        records.last(schema.alerts, is_later, column.state != AlertState.WITHDRAWN, home=home)
    )


def settle(
    records: Records, home: Row, found: Findings, still_open: Sequence[Alert], model: str
) -> None:
    """`found` reaches back at least to the time up to which the home was last judged."""
    since_us = max(home.judged_us, home.pruned_us + LEARNED_FROM_US if home.pruned_us else 0)
    records.remove(schema.verdicts, schema.verdicts.c.due_us > since_us, home=home.id)
    days = (day for day in found.days if day["due_us"] > since_us)
    records.add_all(schema.verdicts, [day | {"home": home.id, "model": model} for day in days])

    clears = {clear.alert: clear for clear in found.clears if clear.time_us >= since_us}
    alerts = sorted({*(a for a in found.alerts if a.time_us >= since_us), *clears, *still_open})
    column = schema.alerts.c
    concerned = sa.or_(
        column.time_us >= since_us, column.ended_us >= since_us, column.state == AlertState.OPEN
    )
    named = column.time_us.in_([int(a.time_us) for a in alerts if a.time_us < since_us])
    for alert, row in _matched(
        alerts, records.all(schema.alerts, concerned | named, home=home.id), since_us
    ):
        if alert is None:
            assert row
            _no_longer_found(records, home, row, since_us)
            continue
        is_open = alert in still_open
        clear = None if is_open else clears.get(alert)
        values = {
            "time_us": int(alert.time_us),
            "message": alert.message,
            "state": AlertState.OPEN if is_open else AlertState.OVER,
            "ended_us": clear and int(clear.time_us),
            "ending": clear and clear.message,
            "model": model,
        }
        if row:
            _found_again(records, home, row, values)
        elif (is_open or alert.time_us >= since_us) and not _is_excused(
            records, home, alert, is_open
        ):
            is_urgent = alert.kind in NEED_A_PERSON or alert in found.blind
            told = {"kind": alert.kind, "audience": alert.audience, "is_urgent": is_urgent}
            routing.announce(
                records, home, records.add(schema.alerts, home=home.id, **told, **values)
            )
