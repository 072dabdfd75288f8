"""The morning's all-well message and the weekly digest, for those who have asked for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta

import sqlalchemy as sa

from hearthbeat import wording
from hearthbeat.service.delivery import outbox
from hearthbeat.service.delivery.outbox import Bundle, Purpose
from hearthbeat.service.delivery.recipients import preferences
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.homes import day_start_us, home_numbered, local
from hearthbeat.service.store.presents import fresh_present
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US, to_us
from hearthbeat.verdict.decide import Status
from hearthbeat.watch.present import Present, State
from hearthbeat.wording import say

EARLY_US, LATE_US = 2 * MINUTE_US, 4 * HOUR_US  # early, to go with the morning's alerts
WEEK = timedelta(days=7)
Writer = Callable[[Records, Row, date, Present], tuple[str, str]]


def _kinds(alerts: Sequence[Row]) -> str:
    counts = Counter(say(f"alert_kind.{alert.kind}") for alert in alerts)
    return ", ".join(say("alerts.of_kind", kind=kind, count=n) for kind, n in counts.items())


def _morning(records: Records, home: Row, today: date, present: Present) -> tuple[str, str]:
    """It says that all seems well only when all of it was seen."""
    verdict = records.last(schema.verdicts, home=home.id, date=today - timedelta(days=1))
    still_open = records.all(schema.alerts, home=home.id, state=AlertState.OPEN)
    is_recent = schema.alerts.c.time_us >= day_start_us(home, today - timedelta(days=1))
    was_urgent = records.last(schema.alerts, is_recent, home=home.id, is_urgent=True)
    status = Status(verdict.status) if verdict else Status.NO_DATA
    is_well = status is Status.USUAL and not (still_open or was_urgent)
    is_well &= present.state not in (State.CANNOT_SEE, State.STILL)
    parts = [say("message.yesterday", status=say(f"status.{status}"))]
    parts += [*(verdict.reasons if verdict else ()), say("message.now", sentence=present.sentence)]
    parts += [say("message.still_open", kinds=_kinds(still_open))] if still_open else []
    return say("message.all_well" if is_well else "message.morning"), " ".join(parts)


def _week(records: Records, home: Row, today: date, present: Present) -> tuple[str, str]:
    days = records.all(schema.verdicts, schema.verdicts.c.date >= today - WEEK, home=home.id)
    column = schema.alerts.c
    alerts = records.all(
        schema.alerts,
        column.time_us >= day_start_us(home, today - WEEK),
        column.state != AlertState.WITHDRAWN,
        home=home.id,
    )
    lines = [
        say("message.day", day=wording.day_name(day.date), status=say(f"status.{day.status}"))
        + "".join(f" {reason}" for reason in day.reasons[:1])
        for day in days
    ]
    lines.append(
        say("message.alerts", kinds=_kinds(alerts)) if alerts else say("message.no_alerts")
    )
    return say("message.week"), "\n".join(lines)


def _due(records: Records, server: int) -> Iterator[tuple[Row, Row, Writer, int, str]]:
    """Each with its home, recipient, time, and what it is known by."""
    homes = records.all(schema.homes, schema.homes.c.live_us.is_not(None), server=server)
    numbered, message = {home.id: [home] for home in homes}, schema.outbox.c
    is_recent = message.purpose == Purpose.SUMMARY, message.created_us > records.now_us - DAY_US
    posted = set(
        records.connection.execute(sa.select(message.recipient, message.once).where(*is_recent))
    )
    for recipient in records.all(schema.recipients):
        own = preferences(recipient)
        theirs = numbered.get(recipient.home, []) if recipient.home else homes
        for home in theirs if own.all_well or own.weekly else ():
            now = local(home, records.now_us + EARLY_US)
            due_us = to_us(datetime.combine(now.date(), own.morning, now.tzinfo))
            for write in [_morning] * own.all_well + [_week] * (own.weekly and now.weekday() == 0):
                once = f"{write.__name__} {home.id} {now.date()}"
                if (
                    -EARLY_US <= records.now_us - due_us < LATE_US
                    and (recipient.id, once) not in posted
                ):
                    yield home, recipient, write, due_us, once


def post_summaries(store: Store, server: int) -> None:
    """For that process's homes, but none that is still being caught up with."""
    with store.reading() as records:
        due = list(_due(records, server))
    for home, recipient, write, due_us, once in due:
        with store.reading() as records:
            if not (
                present := fresh_present(home := home_numbered(records, home.id), records.now_us)
            ):
                continue
            what, body = write(records, home, local(home, due_us).date(), present)
        title = say("message.title", home=home.name, what=what)
        about = {"home": home.id, "once": once, "bundle": Bundle.ROUTINE, "due_us": due_us}
        with store.writing() as records:
            outbox.post(records, recipient.id, Purpose.SUMMARY, title, body, **about)
