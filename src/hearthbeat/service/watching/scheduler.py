"""Gives each home its turn: at once when it has news, and otherwise by the clock."""

import logging
from collections.abc import Sequence
from time import perf_counter

from hearthbeat.errors import NotFoundError, StoreError
from hearthbeat.judge import JudgedDay
from hearthbeat.models import Models
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery import problems
from hearthbeat.service.delivery.pauses import paused_sentence
from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.erasure import drop_checkpoints
from hearthbeat.service.store.homes import local
from hearthbeat.service.store.records import Row
from hearthbeat.service.watching.live_home import LAG_US, LiveHome
from hearthbeat.service.watching.shared import REVISED_FOR_US, find_outages, keep_outages
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US
from hearthbeat.watch.outages import MIN_HOMES, SLOT_US
from hearthbeat.watch.present import Present, State
from hearthbeat.wording import say

TURN_SECONDS = 0.1  # for ticks, and for replays, so that neither holds up a home with news
TICK_US, TICK_US_A_HOME = 15 * SECOND_US, 60_000  # so that ticks take a tenth of one core
RETRY_US, STALE_AFTER_US = MINUTE_US, 3 * MINUTE_US
FIRST_MOVEMENT_WITHIN_US = 12 * HOUR_US
log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, store: Store, models: Models, model: str) -> None:
        self._store, self._models, self._model = store, models, model
        self._homes: dict[int, LiveHome] = {}
        self._broken: dict[int, int] = {}  # with the elapsed time at which to try again
        self._was_unwatched: dict[int, str | None] = {}
        self._archived: set[int] = set()
        self._slot_us = 0

    def settled(self, home: Row) -> Present | None:
        """None while it is being caught up with."""
        own = self._homes.get(home.id)
        return self.present(home) if own and own.is_settled and not own.is_behind else None

    def present(self, home: Row) -> Present:
        own, elapsed_us = self._homes.get(home.id), self._store.clock.elapsed_us()
        if own and own.paused_until_us > self._store.clock.now_us():
            paused = paused_sentence(home, own.paused_until_us)
            return Present(State.CANNOT_SEE, paused, None, None, None, ())
        if (
            own
            and home.live_us
            and own.seen_us
            and elapsed_us - own.seen_us < STALE_AFTER_US + self._tick_us
        ):
            return own.present
        words = "unwatched" if home.live_us else "not_live"
        return Present(State.CANNOT_SEE, say(f"present.{words}"), None, None, None, ())

    def unsettled_days(self, home: Row) -> list[JudgedDay]:
        own = self._homes.get(home.id)
        return own.unsettled_days() if own and home.live_us else []

    def _is_done_with(self, home: Row) -> bool:
        """A home with only history is judged once, and again if its charts are gone."""
        if home.live_us or home.changed_from_us is not None:
            return False
        if home.id in self._homes or home.last_event_us is None:
            return home.id not in self._homes or not self._homes[home.id].learned
        if home.id not in self._archived and home.judged_us > home.last_event_us:
            is_there = Archive(self._store, home.id).has(local(home, home.last_event_us).date())
            self._archived |= {home.id} if is_there else set()
        return home.id in self._archived

    def _report_unwatched(self, home: Row, why: str | None) -> None:
        if self._was_unwatched.get(home.id, "") == why:
            return
        with self._store.writing() as records:
            if why:
                problems.report(records, "watch", home.id, say(f"problem.{why}"), is_grave=True)
            else:
                problems.mended(records, "watch", home.id)
        self._was_unwatched[home.id] = why

    def _step(self, home: Row) -> None:
        own = self._homes.get(home.id) or LiveHome(self._store, home.id, self._models, self._model)
        try:
            own.step(self._tick_us)
        except Exception as error:
            self._homes.pop(home.id, None)
            if isinstance(error, StoreError):
                raise
            if not isinstance(error, NotFoundError):
                log.exception("Home %d could not be judged.", home.id)
                drop_checkpoints(self._store, home.id)
                self._broken[home.id] = self._store.clock.elapsed_us() + RETRY_US
                self._report_unwatched(home, "broken")
            return
        self._homes[home.id] = own
        if own.is_settled and not own.is_behind:
            waited_us = self._store.clock.now_us() - home.live_us if home.live_us else 0
            is_unseen = waited_us > FIRST_MOVEMENT_WITHIN_US and not own.present.last_movement
            self._report_unwatched(home, "no_movement" if is_unseen else None)

    def _look_for_outages(self, homes: Sequence[Row]) -> None:
        """Before any home's clock passes the slot, because one holds back alerts of stillness."""
        slot_us = (self._store.clock.now_us() - LAG_US) // SLOT_US * SLOT_US
        live = ((home.id, self._homes.get(home.id)) for home in homes if home.live_us)
        hearings = {
            number: own.learned.hearing
            for number, own in (live if slot_us != self._slot_us else ())
            if own and own.learned and own.is_settled and not own.is_behind
        }
        if len(hearings) < MIN_HOMES:
            return
        found = find_outages(hearings, slot_us)
        with self._store.writing() as records:
            for home in records.all(schema.homes):
                if home.id in found:
                    span = range(max(slot_us - REVISED_FOR_US, home.live_us), slot_us)
                    keep_outages(records, home.id, found[home.id], span)
        self._slot_us = slot_us

    def _for_a_while(self, homes: Sequence[Row]) -> bool:
        """Returns whether it stopped short."""
        began = perf_counter()
        for home in homes:
            self._step(home)
            if perf_counter() - began > TURN_SECONDS:
                return True
        return False

    @property
    def _tick_us(self) -> int:
        return max(TICK_US, TICK_US_A_HOME * len(self._homes))

    def round(self) -> bool:
        """Returns whether there is more to do at once."""
        with self._store.reading() as records:
            homes = records.all(schema.homes)
        for erased in self._homes.keys() - {home.id for home in homes}:
            del self._homes[erased]
            drop_checkpoints(self._store, erased)
        elapsed_us, ticking, replaying = self._store.clock.elapsed_us(), [], []
        for home in homes:
            own, has_news = self._homes.get(home.id), home.changed_from_us is not None
            if self._is_done_with(home) or self._broken.get(home.id, 0) > elapsed_us:
                continue
            if own is None or own.is_behind:
                replaying.append(home)
            elif has_news:
                self._step(home)
            elif own.due_us <= elapsed_us:
                ticking.append(home)
        self._look_for_outages(homes)
        ticking.sort(key=lambda home: self._homes[home.id].due_us)
        has_more = self._for_a_while(ticking)
        has_more |= self._for_a_while(sorted(replaying, key=lambda home: home.live_us is None))
        return has_more or any(own.is_behind for own in self._homes.values())
