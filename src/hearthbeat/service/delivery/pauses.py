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


def pause(records: Records, home: Row, hours: int) -> None:
    gaps.pause(records, home.id, hours)
    end_us = records.now_us + hours * HOUR_US
    title = say("message.title", home=home.name, what=say("message.paused", who=records.who))
    for recipient in chosen(recipients_of(records, home.id), Audience.CARER, None, False):
        due_us = preferences(recipient).after_quiet_us(records.now_us, ZoneInfo(home.timezone))
        if due_us < end_us:
            about = {"home": home.id, "due_us": due_us, "bundle": Bundle.ROUTINE}
            body = paused_sentence(home, end_us)
            outbox.post(records, recipient.id, Purpose.SUMMARY, title, body, **about)
