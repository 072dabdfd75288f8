"""What is posted when an alert is raised, is acknowledged, or ends."""

from zoneinfo import ZoneInfo

import sqlalchemy as sa

from hearthbeat.service.delivery import outbox, problems
from hearthbeat.service.delivery.outbox import Bundle, Progress, Purpose
from hearthbeat.service.delivery.recipients import (
    NOBODY_TO_TELL,
    chosen,
    preferences,
    recipients_of,
)
from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.homes import held, home_numbered, local
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.watch.alerts import MORNING_KINDS, AlertKind, Audience, moment
from hearthbeat.wording import say

NEWS_FOR_US = DAY_US
PRESSING = {"state": AlertState.OPEN, "is_urgent": True, "acknowledged_us": None}
REMINDERS_US = (HOUR_US, 2 * HOUR_US)  # after the last in line has been told
OVER_WHEN_MOVING = (
    AlertKind.STILLNESS,
    AlertKind.NOT_BACK,
    AlertKind.NIGHT_EXIT,
    AlertKind.BATHROOM,
)
UNSEEN_KINDS = (AlertKind.SENSOR, AlertKind.OUTAGE)


def title_of(alert: Row) -> str:
    is_blind = alert.kind == AlertKind.SENSOR and alert.is_urgent
    return say("message.cannot_see") if is_blind else say(f"alert_kind.{alert.kind}")


def heading(home: Row, alert: Row) -> str:
    return say("message.title", home=home.name, what=title_of(alert))


def _bundle(alert: Row, is_urgent: bool) -> Bundle | None:
    if not is_urgent:
        return Bundle.ROUTINE
    return Bundle.UNSEEN if alert.kind in UNSEEN_KINDS else None


def _since_ended(home: Row, alert: Row, ending: str) -> str:
    time = moment(alert.time_us, ZoneInfo(home.timezone))
    return say("message.since_ended", time=time, message=alert.message, ending=ending)


def _stop_reassurances(records: Records, alert: Row) -> None:
    """Good news that is still on its way must not arrive after this."""
    column, kinds = schema.outbox.c, (alert.kind, *OVER_WHEN_MOVING)
    earlier = (
        sa.select(schema.alerts.c.id)
        .filter_by(home=alert.home)
        .where(schema.alerts.c.kind.in_(kinds))
    )
    is_all_clear = sa.and_(column.purpose == Purpose.FOLLOW_UP, column.alert.in_(earlier))
    outbox.cancel(
        records, column.home == alert.home, is_all_clear | (column.purpose == Purpose.SUMMARY)
    )


def _escalate(records: Records, home: Row, alert: Row, recipients: list[Row]) -> None:
    """Everyone's turn is stored at once, and called off if it does not come to that."""
    _stop_reassurances(records, alert)
    now = local(home, records.now_us)
    ranks = sorted({preferences(recipient).turn(now) for recipient in recipients})
    step_us = options(records).escalate_minutes * MINUTE_US
    about = {"home": home.id, "alert": alert.id, "is_urgent": True, "bundle": _bundle(alert, True)}
    title, time = heading(home, alert), moment(alert.time_us, ZoneInfo(home.timezone))
    unanswered = say("message.unanswered", time=time, message=alert.message)
    for recipient in recipients:
        turn = ranks.index(preferences(recipient).turn(now))
        body, due_us = unanswered if turn else alert.message, records.now_us + turn * step_us
        outbox.post(records, recipient.id, Purpose.ALERT, title, body, due_us=due_us, **about)
        for later_us in REMINDERS_US:
            due_us = records.now_us + (len(ranks) - 1) * step_us + later_us
            outbox.post(
                records, recipient.id, Purpose.REMINDER, title, unanswered, due_us=due_us, **about
            )


def announce(records: Records, home: Row, alert: Row) -> None:
    """History that is imported or filled in wakes nobody, unless it is still the case."""
    is_open = alert.state == AlertState.OPEN
    if not home.live_us:
        return
    if not is_open and alert.time_us < max(home.live_us, records.now_us - NEWS_FOR_US):
        return
    is_urgent, zone = alert.is_urgent and not alert.ending, ZoneInfo(home.timezone)
    everyone = recipients_of(records, home.id)
    recipients = list(chosen(everyone, Audience(alert.audience), AlertKind(alert.kind), is_urgent))
    if not everyone:
        problems.report(records, NOBODY_TO_TELL, home.id, say("problem.nobody"))
    if is_urgent:
        _escalate(records, home, alert, recipients)
        return
    body = _since_ended(home, alert, alert.ending) if alert.ending else alert.message
    for recipient in recipients:
        own = preferences(recipient)
        due = own.morning_us if alert.kind in MORNING_KINDS else own.after_quiet_us
        about = {"home": home.id, "alert": alert.id, "due_us": due(records.now_us, zone)}
        title = heading(home, alert)
        outbox.post(
            records, recipient.id, Purpose.ALERT, title, body, bundle=Bundle.ROUTINE, **about
        )


def _unposted(records: Records, number: int) -> list[Row]:
    """The recipients who are yet to hear of an alert that is pressing."""
    if not (alert := records.last(schema.alerts, id=number, **PRESSING)):
        return []
    home, everyone = home_numbered(records, alert.home), recipients_of(records, alert.home)
    posted = {message.recipient for message in records.all(schema.outbox, alert=alert.id)}
    meant = chosen(everyone, Audience(alert.audience), AlertKind(alert.kind), True)
    is_news = home.live_us and alert.time_us > home.live_us - NEWS_FOR_US  # not an old file's
    return [own for own in meant if is_news and own.id not in posted]


def announce_unposted(store: Store) -> None:
    """Urgent alerts that are still open go to recipients who have been added since."""
    with store.reading() as records:
        alerts = [a for a in records.all(schema.alerts, **PRESSING) if _unposted(records, a.id)]
    for alert in alerts:
        with store.writing() as records:
            home = held(records, alert.home)
            if new := _unposted(records, alert.id):
                _escalate(records, home, alert, new)


def call_off(records: Records, home: Row, alert: Row, ending: str, *, tell: bool) -> None:
    """With `tell`, those who were told, or should have been by now, hear how it ended."""
    messages = records.all(schema.outbox, alert=alert.id, purpose=Purpose.ALERT)
    outbox.cancel(records, schema.outbox.c.alert == alert.id)
    title = say("message.over", title=heading(home, alert))
    for message in {message.recipient: message for message in messages}.values() if tell else ():
        was_told = message.state == Progress.SENT
        was_due = message.attempts or (message.is_urgent and message.due_us <= records.now_us)
        if not (was_told or (was_due and message.state == Progress.WAITING)):
            continue
        own = preferences(records.all(schema.recipients, id=message.recipient)[0])
        quiet_us = own.after_quiet_us(records.now_us, ZoneInfo(home.timezone))
        outbox.post(
            records,
            message.recipient,
            Purpose.FOLLOW_UP,
            title,
            ending if was_told else _since_ended(home, alert, ending),
            home=home.id,
            alert=alert.id,
            bundle=message.bundle,
            due_us=records.now_us if message.is_urgent else quiet_us,
        )


def acknowledge(records: Records, home: Row, alert: Row, recipient: int | None = None) -> None:
    """Stops the escalation, and tells the others who have been told."""
    if alert.acknowledged_us:
        return
    who, column = records.who, schema.outbox.c
    records.change(schema.alerts, alert.id, acknowledged_us=records.now_us, acknowledged_by=who)
    records.audit("alert acknowledged", home.id, alert.id)
    if not alert.is_urgent:
        return
    outbox.cancel(records, column.alert == alert.id, column.purpose != Purpose.FOLLOW_UP)
    sent = records.all(schema.outbox, alert=alert.id, state=Progress.SENT)
    others = {message.recipient for message in sent} - {recipient}
    title = say("message.in_hand", title=heading(home, alert))
    body = say("message.acknowledged", who=who)
    for other in sorted(others) if alert.state == AlertState.OPEN else ():
        about = {"home": home.id, "alert": alert.id, "bundle": _bundle(alert, True)}
        outbox.post(records, other, Purpose.FOLLOW_UP, title, body, **about)


def acknowledge_all(records: Records, home: Row, before_us: int) -> None:
    """For a button, which cannot say which alert it means."""
    column = schema.outbox.c
    posted = sa.select(column.alert).where(column.home == home.id, column.created_us <= before_us)
    is_pressing = sa.or_(
        schema.alerts.c.state == AlertState.OPEN,
        schema.alerts.c.id.in_(posted.where(outbox.IS_WAITING, column.is_urgent)),
    )
    is_earlier = schema.alerts.c.time_us <= before_us
    for alert in records.all(schema.alerts, is_pressing, is_earlier, home=home.id, is_urgent=True):
        acknowledge(records, home, alert)
