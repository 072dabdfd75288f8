"""Noticing that we ourselves were stopped, cut off from the store, or given a wrong time."""

import logging
import secrets

import sqlalchemy as sa

from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import outbox, problems
from hearthbeat.service.delivery.courier import Courier
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.events import next_event_us
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.records import Records
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.watch.alerts import moment
from hearthbeat.wording import say

ALIVE_EVERY_US = 20 * SECOND_US
CLOCK_SLACK_US = 30 * SECOND_US
TOLD_AFTER_US, TOLD_EVERY_US = MINUTE_US, 6 * HOUR_US
TRIAL_BYTES = 2**18  # a full disk may still take a few
log = logging.getLogger(__name__)


def _deaf_since(records: Records, since_us: int) -> None:
    """A link says when it has caught up. Whoever posts to us may or may not try again."""
    for link in records.all(schema.links):
        gaps.lose(records, link.home, Source(link.source), min(since_us, records.now_us))
    posting = sa.select(schema.sensors.c.home).filter_by(source=Source.HTTP).distinct()
    for home in records.connection.scalars(posting).all():
        heard_us = next_event_us(records, home, since_us) or records.now_us
        if since_us + gaps.SHORTEST_US <= records.now_us < heard_us + gaps.SHORTEST_US:
            gaps.lose(records, home, Source.HTTP, since_us)
            gaps.regain(records, home, Source.HTTP, (since_us, records.now_us))


def _tell(records: Records, what: str, since_us: int, *, is_news: bool) -> None:
    since, until = (moment(t, problems.zone_of(records, None)) for t in (since_us, records.now_us))
    problems.happened(records, what, say(f"problem.{what}", since=since, until=until), tell=is_news)


def _clock_went_back(records: Records, by_us: int) -> None:
    """Nothing is left waiting for a time that has been put off."""
    now_us, gap = records.now_us, schema.gaps.c
    records.change_all(schema.outbox, outbox.IS_WAITING, due_us=schema.outbox.c.due_us - by_us)
    records.remove(schema.gaps, gap.start_us > now_us)
    records.change_all(schema.gaps, gap.end_us > now_us, end_us=now_us)


def is_alive(records: Records) -> bool:
    """Whether some process is serving this store."""
    is_recent = abs(records.now_us - (records.fact("alive_us") or 0)) < 3 * ALIVE_EVERY_US
    return is_recent and not records.fact("has_stopped")


class Upkeep:
    def __init__(self, store: Store, courier: Courier) -> None:
        self._store, self._clock, self._courier = store, store.clock, courier
        self._urls: list[str] = []  # for when they cannot be read
        self._trouble_us: int | None = None  # in elapsed time, like the next two
        self._tell_at_us = self._noted_us = 0
        self._offset_us = self._clock.now_us() - self._clock.elapsed_us()
        self.steady_since_us = self._clock.elapsed_us()
        self.interruptions = 0
        with store.writing() as records:
            if records.fact("first_served_us") is None:
                records.set_fact("first_served_us", records.now_us)
            records.set_fact("has_stopped", False)
            self._earliest_us: int = records.fact("first_served_us") - DAY_US
            self._stopped_us: int | None = records.fact("alive_us")
            self._urls = [recipient.url for recipient in records.all(schema.recipients)]

    def _note_alive(self, records: Records) -> None:
        records.set_fact("alive_us", records.now_us)
        self._urls = [recipient.url for recipient in records.all(schema.recipients)]
        self._noted_us = self._clock.elapsed_us()

    def note_stopping(self) -> None:
        if self._trouble_us is None and self._stopped_us is None:
            with self._store.writing() as records:
                self._note_alive(records)
                records.set_fact("has_stopped", True)

    def _interrupted(self, what: str, since_us: int) -> None:
        with self._store.writing() as records:
            length_us = records.now_us - since_us
            if length_us < 0:
                _clock_went_back(records, -length_us)
            _deaf_since(records, since_us)
            if abs(length_us) >= gaps.SHORTEST_US or what == "clock":
                is_news = abs(length_us) >= problems.LASTING_US or what == "store_over"
                _tell(records, what if length_us > 0 else "clock", since_us, is_news=is_news)
            self._note_alive(records)
        self.interruptions += 1
        self.steady_since_us = self._clock.elapsed_us()

    def in_trouble(self, what: str, why: object = "") -> None:
        """While no home can be watched, everyone is told so without the outbox."""
        elapsed_us, message = self._clock.elapsed_us(), say(f"problem.{what}")
        if self._trouble_us is None:
            log.error("%s %s", message, why)
            self._trouble_us, self._tell_at_us = elapsed_us, elapsed_us + TOLD_AFTER_US
        if elapsed_us >= self._tell_at_us:
            title = say(
                "message.title", home=say("message.service"), what=say("message.cannot_see")
            )
            self._courier.send_unstored(self._urls, title, message)
            self._tell_at_us = elapsed_us + TOLD_EVERY_US

    def may_watch(self) -> bool:
        """Raises `StoreError` for as long as the store fails."""
        now_us, elapsed_us = self._clock.now_us(), self._clock.elapsed_us()
        if now_us < self._earliest_us:  # as on a machine that starts in 1970
            self._stopped_us = self._stopped_us or self._offset_us + elapsed_us
            self._offset_us = now_us - elapsed_us
            self.in_trouble("clock_unset")
            return False
        if since_us := self._store.failing_since_us:
            with self._store.writing() as records:
                records.set_fact("trial", secrets.token_hex(TRIAL_BYTES))
                records.remove(schema.facts, name="trial")
            self._interrupted("store_over", since_us)
            self._store.failing_since_us = None
        if self._stopped_us:
            self._interrupted("stopped", self._stopped_us)
        elif abs(now_us - elapsed_us - self._offset_us) > CLOCK_SLACK_US:
            self._interrupted("clock", self._offset_us + elapsed_us)
        elif elapsed_us >= self._noted_us + ALIVE_EVERY_US or not self._noted_us:
            with self._store.writing() as records:
                self._note_alive(records)
        self._offset_us, self._stopped_us, self._trouble_us = now_us - elapsed_us, None, None
        return True
