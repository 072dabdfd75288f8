"""Telling carers that the watch is paused, so that they do not rely on it."""

from zoneinfo import ZoneInfo

from hearthbeat.service.delivery import outbox
from hearthbeat.service.delivery.outbox import Bundle, Purpose
from hearthbeat.service.delivery.recipients import chosen, preferences, recipients_of
from hearthbeat.service.store import gaps
from hearthbeat.service.store.records import Records, Row
from hearthbeat.timeline.frame import HOUR_US
from hearthbeat.watch.alerts import Audience, moment
from hearthbeat.wording import say

PAUSE_HOURS = (2, 4, 8, 24)


def paused_sentence(home: Row, end_us: int) -> str:
    return say("present.paused", until=moment(end_us, ZoneInfo(home.timezone)))


def _tell(records: Records, home: Row, what: str, body: str) -> None:
    title = say("message.title", home=home.name, what=say(f"message.{what}", who=records.who))
    for recipient in chosen(recipients_of(records, home.id), Audience.CARER, None, False):
        due_us = preferences(recipient).after_quiet_us(records.now_us, ZoneInfo(home.timezone))
        about = {"home": home.id, "due_us": due_us, "bundle": Bundle.ROUTINE}
        outbox.post(records, recipient.id, Purpose.FOLLOW_UP, title, body, **about)


def pause(records: Records, home: Row, hours: int) -> None:
    gaps.pause(records, home.id, hours)
    since, until = (
        moment(records.now_us + n * HOUR_US, ZoneInfo(home.timezone)) for n in (0, hours)
    )
    _tell(records, home, "paused", say("message.pause", since=since, until=until))


def resume(records: Records, home: Row) -> None:
    if gaps.pauses_from(records, home.id, records.now_us):
        gaps.resume(records, home.id)
        time = moment(records.now_us, ZoneInfo(home.timezone))
        _tell(records, home, "resumed", say("message.resume", time=time))
