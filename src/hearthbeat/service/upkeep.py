"""Noticing that we ourselves were stopped, cut off from the store, or given a wrong time."""

import logging
import secrets
from collections.abc import Collection
from concurrent.futures import Future

import sqlalchemy as sa
from filelock import FileLock, Timeout

from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import outbox, problems
from hearthbeat.service.delivery.courier import Courier
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.deafness import ALIVE_EVERY_US, lose_links, miss_posts
from hearthbeat.service.store.heard import Meaning
from hearthbeat.service.store.leases import Leases
from hearthbeat.service.store.records import Records
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.watch.alerts import moment
from hearthbeat.wording import say

CLOCK_SLACK_US = 30 * SECOND_US
TOLD_AFTER_US, TOLD_EVERY_US = MINUTE_US, 6 * HOUR_US
TRIAL_BYTES = 2**18  # a full disk may still take a few
log = logging.getLogger(__name__)


def _tell(records: Records, what: str, since_us: int, *, is_news: bool) -> None:
    since, until = (moment(t, problems.zone_of(records, None)) for t in (since_us, records.now_us))
    problems.happened(records, what, say(f"problem.{what}", since=since, until=until), tell=is_news)


def _clock_went_back(records: Records, by_us: int, wrong_from_us: int) -> None:
    """Nothing is left waiting for a time that has been put off."""
    now_us, gap = records.now_us, schema.gaps.c
    records.change_all(schema.outbox, outbox.IS_WAITING, due_us=schema.outbox.c.due_us - by_us)
    records.remove(schema.gaps, gap.start_us > now_us)
    records.change_all(schema.gaps, gap.end_us > now_us, end_us=now_us)
    # What came while the clock was ahead must not pass for movement when that time really comes.
    is_ahead = schema.events.c.time_us >= wrong_from_us
    for home in records.all(schema.homes) if wrong_from_us > now_us else ():
        records.change_all(
            schema.events, schema.events.c.home == home.id, is_ahead, meaning=Meaning.OLD
        )


def is_alive(records: Records) -> bool:
    """Whether some process is serving this store."""
    is_recent = abs(records.now_us - (records.fact("alive_us") or 0)) < 3 * ALIVE_EVERY_US
    return is_recent and not records.fact("has_stopped")


class Upkeep:
    def __init__(self, store: Store, courier: Courier, leases: Leases) -> None:
        self._store, self._clock, self._courier, self._leases = store, store.clock, courier, leases
        self._urls: list[str] = []  # for when they cannot be read
        self._trouble_us: int | None = None  # in elapsed time, like the next two
        self._tell_at_us = self._noted_us = 0
        self._offset_us = self._clock.now_us() - self._clock.elapsed_us()
        self.steady_since_us = self._clock.elapsed_us()
        self.interruptions = 0
        self._failed_us: int | None = None
        self._told: dict[str, tuple[int, Future[bool]]] = {}
        self._telling = FileLock(
            store.folder / "telling.lock", blocking=False, mode=0o600, thread_local=False
        )
        with store.writing() as records:
            if records.fact("first_served_us") is None:
                records.set_fact("first_served_us", records.now_us)
            records.set_fact("has_stopped", False)
            alive_us = records.fact("alive_us")
            self._earliest_us: int = records.fact("first_served_us") - DAY_US
            # The connections of a machine that lost its power linger, so they prove nothing.
            joins = leases.has_others and records.now_us - (alive_us or 0) < gaps.SHORTEST_US
            self._stopped_us: int | None = None if joins else alive_us
            self._urls = [recipient.url for recipient in records.all(schema.recipients)]

    def _note_alive(self, records: Records) -> None:
        records.set_fact("alive_us", records.now_us)
        self._urls = [recipient.url for recipient in records.all(schema.recipients)]
        self._noted_us = self._clock.elapsed_us()

    def note_stopping(self) -> None:
        self._telling.release(force=True)
        if self._trouble_us is None and self._stopped_us is None:
            with self._store.writing() as records:
                self._note_alive(records)
                self._leases.note_stopping(records)
                records.set_fact("has_stopped", not self._leases.has_others)

    def _interrupted(self, what: str, since_us: int) -> None:
        with self._store.writing() as records:
            length_us = records.now_us - since_us
            steady_for_us = self._clock.elapsed_us() - self.steady_since_us
            is_first, server = (
                what == "stopped" or self._leases.is_first(records),
                schema.homes.c.server,
            )
            if length_us < 0 and is_first:
                _clock_went_back(records, -length_us, since_us - steady_for_us)
            own = (server == self._leases.number) | server.is_(None)
            lose_links(records, own, since_us)
            miss_posts(records, sa.true() if what == "stopped" else own, since_us)
            is_long = what == "stopped" and abs(length_us) >= gaps.SHORTEST_US
            if is_first and (what == "clock" or is_long):
                is_news = abs(length_us) >= problems.LASTING_US
                _tell(records, what if length_us > 0 else "clock", since_us, is_news=is_news)
            self._note_alive(records)
        self.interruptions += 1
        self.steady_since_us = self._clock.elapsed_us()

    def _is_another_telling(self) -> bool:
        """Without the store, the data folder is all that processes share."""
        try:
            self._telling.acquire()
        except OSError as error:
            return isinstance(error, Timeout)
        return False

    def in_trouble(self, what: str, why: object = "") -> None:
        """While no home can be watched, everyone is told so without the outbox."""
        elapsed_us, message = self._clock.elapsed_us(), say(f"problem.{what}")
        if self._trouble_us is None:
            log.error("%s %s", message, why)
            self._trouble_us, self._tell_at_us = elapsed_us, elapsed_us + TOLD_AFTER_US
        if elapsed_us < self._tell_at_us or self._is_another_telling():
            return
        title = say("message.title", home=say("message.service"), what=say("message.cannot_see"))
        for url in self._urls:
            told_us, sending = self._told.get(url, (-TOLD_EVERY_US, None))
            has_failed = (
                sending and sending.done() and (sending.exception() or not sending.result())
            )
            if elapsed_us >= told_us + (TOLD_AFTER_US if has_failed else TOLD_EVERY_US):
                self._told[url] = elapsed_us, self._courier.send_unstored(url, title, message)

    def may_watch(self, linked: Collection[int]) -> bool:
        """Renews the leases. Raises `StoreError` for as long as the store fails."""
        now_us, elapsed_us = self._clock.now_us(), self._clock.elapsed_us()
        if now_us < self._earliest_us:  # as on a machine that starts in 1970
            self._stopped_us = self._stopped_us or self._offset_us + elapsed_us
            self._offset_us = now_us - elapsed_us
            self.in_trouble("clock_unset")
            return False
        self._leases.renew(linked)
        if since_us := self._store.failing_since_us:
            with self._store.writing() as records:
                records.set_fact("trial", secrets.token_hex(TRIAL_BYTES))
                records.remove(schema.facts, name="trial")
            self._interrupted("store", since_us)
            self._failed_us = self._failed_us or since_us
            self._store.failing_since_us = None
        if self._stopped_us:
            self._interrupted("stopped", self._stopped_us)
        elif abs(now_us - elapsed_us - self._offset_us) > CLOCK_SLACK_US:
            self._interrupted("clock", self._offset_us + elapsed_us)
        elif elapsed_us >= self._noted_us + ALIVE_EVERY_US or not self._noted_us:
            with self._store.writing() as records:
                self._note_alive(records)
        self._offset_us, self._stopped_us = now_us - elapsed_us, None
        return True

    def round_done(self) -> None:
        """Only this shows that a trouble is over."""
        if self._failed_us:
            with self._store.writing() as records:
                if records.now_us - self._failed_us >= TOLD_AFTER_US:
                    _tell(records, "store_over", self._failed_us, is_news=True)
        self._telling.release(force=True)
        self._trouble_us, self._failed_us, self._told = None, None, {}
