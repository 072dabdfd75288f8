"""One home's watch, carried on from the store as events come and time passes."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from hearthbeat.judge import JudgedDay
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery.pauses import paused_sentence
from hearthbeat.service.store import events, schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import Source, gaps_from
from hearthbeat.service.store.leases import leased
from hearthbeat.service.store.presents import as_stored, unseen
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.watching.backlog import Backlog
from hearthbeat.service.watching.checkpoints import KEPT
from hearthbeat.service.watching.findings import (
    EXCUSING,
    RESUMES_IN_US,
    Findings,
    has_said_more,
    settle,
)
from hearthbeat.service.watching.learning import (
    LAG_US,
    Learned,
    Learner,
    Stretch,
    Teaching,
    known_until_us,
)
from hearthbeat.service.watching.shared import NOTHING_HEARD
from hearthbeat.timeline.frame import DAY_US, MINUTE_US, NEVER_US, closings_us, to_us
from hearthbeat.watch.bathroom import LEAST_LIMIT_US
from hearthbeat.watch.present import Present, nothing_seen

STRIDE_US = 7 * DAY_US  # of a long history, between which other homes get their turn


class LiveHome:
    _learner: Learner

    def __init__(self, store: Store, number: int, server: int, teaching: Teaching) -> None:
        self._store, self._number, self._server, self._teaching = store, number, server, teaching
        self._revision, self._key = -1, ""
        self._found, self._is_settled = Findings(), False
        self._until_us: int | None = None
        self._archive, self._backlog = Archive(store, number), Backlog(store.clock)
        self._learned: Learned | None = None
        self.hearing = NOTHING_HEARD
        self.present: Present = nothing_seen()
        self.live_us: int | None = None
        self.is_behind = True
        self.due_us, self.alarm_us = 0, NEVER_US  # in elapsed time; the second cannot wait

    @property
    def is_caught_up(self) -> bool:
        return self._is_settled and not self.is_behind

    def is_pressing(self, elapsed_us: int) -> bool:
        """Whether an event now could well mean an alert or an all-clear."""
        stay_us = self.present.stay_began_us
        if stay_us and self._store.clock.now_us() - stay_us >= LEAST_LIMIT_US:
            return True
        return bool(self.present.open_alerts) or self.alarm_us <= elapsed_us + LAG_US + SECOND_US

    def _take_changes(self, records: Records, home: Row) -> Learned:
        """Goes back to before anything that has changed, or that the clock now puts ahead."""
        if home.revision != self._revision:
            self._learner = Learner(records, self._store.checkpoints, self._teaching, home)
            if self._learner.checkpoints.key != self._key:
                self._until_us = None
            self._revision, self._key = home.revision, self._learner.checkpoints.key
        changed_us = NEVER_US if home.changed_from_us is None else home.changed_from_us
        self._backlog.note(records.now_us - changed_us)
        reached_us = home.judged_us if self._until_us is None else self._until_us
        if reached_us > records.now_us + events.AHEAD_US + MINUTE_US:
            changed_us = min(changed_us, records.now_us)
        judged_us = min(home.judged_us, changed_us)
        if changed_us < NEVER_US:
            records.change(schema.homes, home.id, changed_from_us=None, judged_us=judged_us)
        if self._until_us is None or changed_us < self._until_us:
            self._learner.checkpoints.forget_after(judged_us)
            self._found, self._is_settled = Findings(), False
            self._learned = self._learner.last_saved()
            self._until_us = self._learned.until_us
        self._learned = self._learned or self._learner.last_saved()
        return self._learned

    def _keep(self, judged: Sequence[JudgedDay]) -> None:
        self._found.add_days(judged, self._learner.fittings.home.timezone)
        self._archive.keep(judged)

    def _learn(self, learned: Learned, stretch: Stretch, span: range, target_us: int) -> None:
        """With a checkpoint after each of the last few verdicts."""
        fittings = self._learner.fittings
        lately = range(max(span.start, target_us - KEPT * DAY_US), span.stop)
        closings = closings_us(lately, ZoneInfo(fittings.home.timezone))
        for until_us in sorted({*closings, span.stop}):
            self._keep(learned.take(fittings, stretch, until_us))
            self._found.add_notices(learned.monitor)
            if until_us in closings:
                self._learner.checkpoints.save(until_us, learned)
                self._is_settled = False  # so that the store says it is judged that far
        self._until_us, self.hearing = max(span.stop, self._until_us or 0), learned.hearing

    def _settle(self, learned: Learned, lately: Sequence[Row], tick_us: int) -> None:
        before, self.present = self.present.open_alerts, learned.monitor.present()
        self._backlog.caught_up()
        is_same = self._is_settled and not self._found and before == self.present.open_alerts
        is_excusing = any(gap.source in EXCUSING for gap in lately)
        paused_us = max((gap.end_us for gap in lately if gap.source == Source.PAUSE), default=0)
        if not self.live_us:
            self._keep(learned.monitor.preview())
        with self._store.writing() as records:
            home, shown = leased(records, self._number, self._server), self.present
            if paused_us > records.now_us:
                shown = unseen(paused_sentence(home, paused_us))
            changes: dict[str, object] = {"present": as_stored(shown, records.now_us, tick_us)}
            if is_excusing or not is_same:
                settle(records, home, self._found, self.present.open_alerts, self._teaching.version)
                changes |= {"judged_us": learned.until_us}
            records.change(schema.homes, home.id, **changes)
        self._found, self._is_settled = Findings(), True

    def _plan(
        self, home: Row, learned: Learned, gaps: Sequence[Row], now_us: int, tick_us: int
    ) -> None:
        """`now_us` is when the step began."""
        clock, zone = self._store.clock, ZoneInfo(home.timezone)
        elapsed_us = clock.elapsed_us() - min(max(clock.now_us() - now_us, 0), SECOND_US)

        def once_past_us(time_us: int) -> int:
            left_us = time_us + LAG_US + 1 - now_us
            return elapsed_us + (left_us if left_us > 0 else SECOND_US)  # it waits for a source

        wait_us = SECOND_US if (home.last_event_us or 0) > now_us else tick_us
        closings = closings_us(
            range(max(learned.until_us, now_us - DAY_US), now_us + tick_us), zone
        )
        self.due_us = min([elapsed_us + wait_us, *map(once_past_us, closings)])
        news = self.present.news_due
        # What was raised in a pause, or before going live, counts once it has lasted.
        ends_us = (gap.end_us for gap in gaps if gap.end_us and gap.source in EXCUSING)
        resuming_us = (
            us - LAG_US
            for end_us in ends_us
            for us in (end_us, end_us + RESUMES_IN_US)
            if us > now_us
        )
        alarms_us = [*resuming_us, *([to_us(news)] if news else [])]
        self.alarm_us = min(map(once_past_us, alarms_us), default=NEVER_US)
        if not (self.live_us or self.is_behind):
            self.rest()

    def forget(self) -> None:
        """To save memory. The next step goes on from the last checkpoint."""
        if self.is_caught_up:
            self._learned = None

    def rest(self) -> None:
        """A home with only history has nothing to wait for."""
        self._learned, self._until_us, self.is_behind = None, None, False
        self.due_us = self.alarm_us = NEVER_US

    def step(self, tick_us: int) -> None:
        """One stride. If it raises, this object must not be used again."""
        # In one transaction, so that an event is either read here or counts as a change.
        with self._store.writing() as records:
            home, now_us = leased(records, self._number, self._server), records.now_us
            learned, self.live_us = self._take_changes(records, home), home.live_us
            if self._backlog.is_pouring:
                self.due_us, self.alarm_us = self._store.clock.elapsed_us() + SECOND_US, NEVER_US
                self.is_behind = self._is_settled = False
                return
            start_us, reached_us = learned.until_us, max(learned.until_us, self._until_us or 0)
            gaps = gaps_from(records, home.id, start_us - 2 * RESUMES_IN_US)
            ahead = [gap for gap in gaps if (gap.end_us or NEVER_US) >= reached_us]
            target_us = max(known_until_us(home, ahead, now_us), reached_us)
            first_us = start_us or events.next_event_us(records, home.id, 0) or target_us
            span = range(start_us, min(first_us + STRIDE_US, target_us))
            stretch = Stretch.read(records, home.id, span, gaps)
            # Waiting for a source can leave it short of an alert, which is no cause to withdraw it.
            is_waiting = home.live_us and target_us < now_us - LAG_US and not self._is_settled
            is_short = is_waiting and has_said_more(records, home.id, span.stop)
        if span and (start_us or len(stretch.stored)):
            self._learn(learned, stretch, range(first_us, span.stop), target_us)
        self.is_behind = span.stop < target_us
        if not (self.is_behind or is_short):
            since_us = reached_us - 2 * RESUMES_IN_US
            self._settle(learned, [g for g in gaps if (g.end_us or NEVER_US) >= since_us], tick_us)
        self._plan(home, learned, gaps, now_us, tick_us)
