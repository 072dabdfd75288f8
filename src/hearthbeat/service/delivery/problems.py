"""What is wrong with the service itself, or with a home's connection, and who hears of it."""

import logging
from zoneinfo import ZoneInfo

from hearthbeat.service.delivery import outbox
from hearthbeat.service.delivery.outbox import Bundle, Progress, Purpose
from hearthbeat.service.delivery.recipients import chosen, preferences, recipients_of
from hearthbeat.service.store import schema
from hearthbeat.service.store.records import Records
from hearthbeat.timeline.frame import MINUTE_US
from hearthbeat.watch.alerts import Audience
from hearthbeat.wording import say

LASTING_US = 10 * MINUTE_US  # a restart or an update takes less
log = logging.getLogger(__name__)


def zone_of(records: Records, home: int | None) -> ZoneInfo:
    """For the service as a whole, that of its newest home."""
    row = records.last(schema.homes, **({"id": home} if home else {}))
    return ZoneInfo(row.timezone if row else "UTC")


def _tell(records: Records, problem: int, after_us: int, is_grave: bool) -> None:
    (row,) = records.all(schema.problems, id=problem)
    everyone = recipients_of(records, row.home) if row.home else records.all(schema.recipients)
    everyone = [own for own in everyone if row.subject != f"recipient {own.id}"]
    if not row.home:  # one family need not hear of another's recipient
        everyone = [own for own in everyone if not own.home] or everyone
    name = records.all(schema.homes, id=row.home)[0].name if row.home else say("message.service")
    title = say("message.title", home=name, what=say("message.problem"))
    for recipient in chosen(
        everyone, Audience.BOTH if is_grave else Audience.TECHNICIAN, None, is_grave
    ):
        due_us = records.now_us + after_us
        if not is_grave:
            zone = zone_of(records, row.home or recipient.home)
            due_us = preferences(recipient).after_quiet_us(due_us, zone)
        about = {"home": row.home, "problem": problem, "due_us": due_us, "bundle": Bundle.ROUTINE}
        outbox.post(records, recipient.id, Purpose.PROBLEM, title, row.message, **about)


def report(
    records: Records,
    subject: str,
    home: int | None,
    message: str,
    *,
    after_us: int = 0,
    is_grave: bool = False,
) -> None:
    """Once, until it is `mended`. A grave one goes to carers too, whatever the hour."""
    if known := records.last(schema.problems, subject=subject, home=home, ended_us=None):
        if known.message != message:
            records.change(schema.problems, known.id, message=message)
            records.change_all(
                schema.outbox, outbox.IS_WAITING, schema.outbox.c.problem == known.id, body=message
            )
        return
    log.warning("%s%s", f"Home {home}: " if home else "", message)
    about = {"subject": subject, "home": home, "message": message, "since_us": records.now_us}
    _tell(records, records.add(schema.problems, **about).id, after_us, is_grave)


def happened(records: Records, subject: str, message: str, *, tell: bool) -> None:
    """One that is over by the time it is known."""
    log.warning("%s", message)
    about = {"subject": subject, "message": message, "since_us": records.now_us}
    problem = records.add(schema.problems, ended_us=records.now_us, **about)
    if tell:
        _tell(records, problem.id, 0, False)


def mended(records: Records, subject: str, home: int | None) -> None:
    if not (problem := records.last(schema.problems, subject=subject, home=home, ended_us=None)):
        return
    log.info("%sMended: %s", f"Home {home}: " if home else "", problem.message)
    records.change(schema.problems, problem.id, ended_us=records.now_us)
    outbox.cancel(records, schema.outbox.c.problem == problem.id)
    body = say("message.mended", message=problem.message)
    for told in records.all(schema.outbox, problem=problem.id, state=Progress.SENT):
        (recipient,) = records.all(schema.recipients, id=told.recipient)
        zone = zone_of(records, home or recipient.home)
        due_us = preferences(recipient).after_quiet_us(records.now_us, zone)
        title = say("message.over", title=told.title)
        about = {"home": home, "due_us": due_us, "bundle": Bundle.ROUTINE}
        outbox.post(records, told.recipient, Purpose.FOLLOW_UP, title, body, **about)
