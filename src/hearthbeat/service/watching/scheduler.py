"""Gives each leased home its turn: at once where an alert may be due, else for news or a tick."""

import logging
from collections.abc import Iterable
from threading import Event
from time import perf_counter

import sqlalchemy as sa

from hearthbeat.errors import NotFoundError, StoreError
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import problems
from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.erasure import drop_checkpoints
from hearthbeat.service.store.homes import local
from hearthbeat.service.store.leases import Leases
from hearthbeat.service.store.presents import alert_due_us
from hearthbeat.service.store.records import Row
from hearthbeat.service.watching.learning import LAG_US, Teaching
from hearthbeat.service.watching.live_home import LiveHome
from hearthbeat.service.watching.shared import find_breaks, found_breaks, revise_outages
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US, NEVER_US
from hearthbeat.watch.outages import MIN_HOMES, SLOT_US, witnesses
from hearthbeat.wording import say

# A round's time for each queue. News gets least, since what it leaves waiting is taken in together.
NEWS_SECONDS, TURN_SECONDS = 0.01, 0.08
# Alerts and verdicts have times of their own; a tick is for the present, and must come within
# the hour that the watch looks ahead.
TICK_US, TICK_US_A_HOME, LONGEST_TICK_US = 15 * SECOND_US, 120_000, 30 * MINUTE_US
HOMES_IN_MEMORY = 500
RETRY_US, FIRST_MOVEMENT_WITHIN_US = MINUTE_US, 12 * HOUR_US
HOME = schema.homes.c
log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, store: Store, leases: Leases, teaching: Teaching, mail: Event) -> None:
        """`mail` wakes the courier."""
        self._store, self._leases, self._teaching, self._mail = store, leases, teaching, mail
        self._server, self._leased = 0, frozenset[int]()
        self._homes: dict[int, LiveHome] = {}
        self._in_memory: dict[int, None] = {}  # the one with the oldest news first
        self._news: dict[int, None] = {}  # in the order in which it was seen
        self._broken: dict[int, int] = {}  # with the elapsed time at which to try again
        self._was_unwatched: dict[int, str | None] = {}
        self._slot_us = self._awaited = 0

    def _is_done_with(self, home: Row) -> bool:
        """A home with only history is judged once, and again if its charts are gone."""
        if home.live_us or home.last_event_us is None:
            return not home.live_us
        last_day = local(home, home.last_event_us).date()
        return home.judged_us > home.last_event_us and Archive(self._store, home.id).has(last_day)

    def _start(self, number: int) -> None:
        self._homes[number] = LiveHome(self._store, number, self._server, self._teaching)
        self._in_memory.pop(number, None)

    def _follow_leases(self) -> None:
        if (self._leases.number, self._leases.homes) == (self._server, self._leased):
            return
        kept = self._leased & self._leases.homes if self._server == self._leases.number else set()
        with self._store.reading() as records:
            columns = HOME["id", "live_us", "last_event_us", "judged_us", "timezone", "present"]
            homes = {home.id: home for home in records.connection.execute(sa.select(*columns))}
        for number in self._leased - kept:
            for own in (self._homes, self._in_memory, self._broken, self._was_unwatched):
                own.pop(number, None)
            if number not in homes:
                drop_checkpoints(self._store, number)
        self._server, self._leased = self._leases.number, self._leases.homes
        # Catching up with thousands takes minutes, so those nearest to an alert go first.
        for number in sorted(
            (self._leased - kept) & homes.keys(), key=lambda n: (alert_due_us(homes[n]), n)
        ):
            self._start(number)
            self._homes[number].live_us = homes[number].live_us
            if self._is_done_with(homes[number]):
                self._homes[number].rest()

    def _report_unwatched(self, number: int, why: str | None) -> None:
        if self._was_unwatched.get(number, "") == why:
            return
        with self._store.writing() as records:
            if not records.last(schema.homes, id=number):
                return
            if why == "broken":
                records.change(schema.homes, number, present=None)
            if why:
                problems.report(records, "watch", number, say(f"problem.{why}"), is_grave=True)
            else:
                problems.mended(records, "watch", number)
        self._was_unwatched[number] = why

    def _make_room(self, number: int) -> None:
        """Events come in bursts, so the homes that had news last are the ones to keep."""
        if number in self._news or len(self._in_memory) < HOMES_IN_MEMORY:
            self._in_memory.pop(number, None)
            self._in_memory[number] = None
        elif number not in self._in_memory:
            self._homes[number].forget()
        if len(self._in_memory) > HOMES_IN_MEMORY:
            del self._in_memory[oldest := next(iter(self._in_memory))]
            self._homes[oldest].forget()

    def _step(self, number: int) -> None:
        own, clock = self._homes[number], self._store.clock
        try:
            own.step(min(max(TICK_US, TICK_US_A_HOME * len(self._homes)), LONGEST_TICK_US))
        except Exception as error:
            self._start(number)
            self._news.pop(number, None)
            if isinstance(error, StoreError):
                raise
            self._broken[number] = clock.elapsed_us() + RETRY_US
            if not isinstance(error, NotFoundError):
                log.exception("Home %d could not be judged.", number)
                drop_checkpoints(self._store, number)
                self._report_unwatched(number, "broken")
            return
        self._make_room(number)
        self._news.pop(number, None)
        if own.is_caught_up:
            waited_us = clock.now_us() - (own.live_us or NEVER_US)
            is_unseen = waited_us > FIRST_MOVEMENT_WITHIN_US and not own.present.last_movement
            self._report_unwatched(number, "no_movement" if is_unseen else None)

    def _is_coming(self, number: int) -> bool:
        return (
            number in self._homes and self._homes[number].is_behind and number not in self._broken
        )

    def _look_for_outages(self) -> None:
        """Before any home's clock passes the slot, because one holds back alerts of stillness."""
        slot_us = (self._store.clock.now_us() - LAG_US) // SLOT_US * SLOT_US
        if slot_us == self._slot_us or not (
            len(self._homes) >= MIN_HOMES or self._leases.has_others
        ):
            return
        if self._is_coming(self._awaited):
            return
        live = {number: own for number, own in self._homes.items() if own.live_us}
        hearings = {number: own.hearing for number, own in live.items() if own.is_caught_up}
        with self._store.reading() as records:
            is_first, breaks = self._leases.is_first(records), found_breaks(records, slot_us)
        if is_first:
            # A few of the witnesses would take back what all of them had found.
            self._awaited = next(filter(self._is_coming, witnesses(live)), 0)
            breaks = None if self._awaited else find_breaks(self._store, hearings, slot_us)
        if breaks is not None:
            revise_outages(self._store, hearings, breaks, slot_us)
            self._slot_us = slot_us

    def _for_a_while(self, numbers: Iterable[int], seconds: float) -> bool:
        """Returns whether it stopped short."""
        began = perf_counter()
        for number in numbers:
            self._step(number)
            if perf_counter() - began > seconds:
                return True
        return False

    def _urgently(self, numbers: list[int]) -> bool:
        has_more = self._for_a_while(numbers, TURN_SECONDS)
        if numbers:
            self._mail.set()
        return has_more

    def round(self) -> bool:
        """Returns whether there is more to do at once."""
        self._follow_leases()
        with self._store.reading() as records:
            changed = sa.select(HOME.id).where(HOME.changed_from_us.is_not(None))
            news = self._homes.keys() & set(records.connection.scalars(changed))
        self._news = {n: None for n in (*self._news, *sorted(news)) if n in news}
        elapsed_us, homes = self._store.clock.elapsed_us(), self._homes
        self._broken = {n: due_us for n, due_us in self._broken.items() if due_us > elapsed_us}

        with_news = [n for n in self._news if not homes[n].is_behind]
        pressing = [n for n in with_news if homes[n].is_pressing(elapsed_us)]
        has_more = self._urgently(pressing)
        has_more |= self._for_a_while([n for n in with_news if n in self._news], NEWS_SECONDS)
        self._look_for_outages()
        alarms = [n for n, own in homes.items() if own.alarm_us <= elapsed_us and not own.is_behind]
        has_more |= self._urgently(alarms)
        ticks = [n for n, own in homes.items() if own.due_us <= elapsed_us and not own.is_behind]
        has_more |= self._for_a_while(sorted(ticks, key=lambda n: homes[n].due_us), TURN_SECONDS)
        behind = [n for n, own in homes.items() if own.is_behind and n not in self._broken]
        live_first = sorted(behind, key=lambda n: homes[n].live_us is None)
        return self._for_a_while(live_first, TURN_SECONDS) or has_more or bool(behind)
