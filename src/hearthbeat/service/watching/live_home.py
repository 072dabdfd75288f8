"""One home's watch, carried on from the store as events come and time passes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat.judge import JudgedDay
from hearthbeat.models import Models
from hearthbeat.monitor import Monitor
from hearthbeat.options import Sensitivity
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.store import events, schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import Source, gaps_from
from hearthbeat.service.store.homes import described, held
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.watching.backlog import Backlog
from hearthbeat.service.watching.checkpoints import KEPT, Checkpoints
from hearthbeat.service.watching.findings import RESUMES_IN_US, Findings, has_said_more, settle
from hearthbeat.service.watching.marking import Fittings, Marker
from hearthbeat.service.watching.shared import NOTHING_HEARD, outages_of, with_heard
from hearthbeat.sources.home import ACTIVITY_KINDS, Kind
from hearthbeat.timeline.frame import DAY_US, MINUTE_US, NEVER_US, from_us, to_us
from hearthbeat.watch.outages import Hearing, Outage
from hearthbeat.watch.present import Present, nothing_seen

LAG_US = 10 * SECOND_US  # an event that is on its way is then seldom late
SOURCE_MAY_RETURN_US = 2 * MINUTE_US
STRIDE_US = 7 * DAY_US  # of a long history, between which other homes get their turn


@dataclass
class Learned:
    """From all that came before `until_us`."""

    monitor: Monitor
    until_us: int = 0
    marker: Marker = field(default_factory=Marker)
    hearing: Hearing = NOTHING_HEARD


class LiveHome:
    _fittings: Fittings
    _checkpoints: Checkpoints

    def __init__(self, store: Store, number: int, models: Models, model: str) -> None:
        self._store, self._number, self._models, self._model = store, number, models, model
        self._revision, self._key = -1, ""
        self._found, self.is_settled = Findings(), False
        self._archive, self._lock = Archive(store, number), Lock()
        self._preview: tuple[int, list[JudgedDay]] = (0, [])
        self._backlog = Backlog(store.clock)
        self.learned: Learned | None = None
        self.present: Present = nothing_seen()
        self.paused_until_us = 0
        self.is_behind, self._is_excusing = True, False
        self.due_us = self.seen_us = 0  # in elapsed time

    def _describe(self, records: Records, home: Row) -> None:
        sensors = records.all(schema.sensors, home=home.id)
        fittings = self._fittings = Fittings(described(records, home, sensors), sensors)
        self._checkpoints = Checkpoints(
            self._store.checkpoints / str(home.id),
            self._model,
            home.sensitivity,
            fittings.home,
            fittings.facts,
            fittings.values,
            fittings.sources,
        )
        if self._checkpoints.key != self._key:
            self.learned = None
        self._revision, self._key = home.revision, self._checkpoints.key

    def _take_changes(self, records: Records, home: Row) -> Learned:
        """Goes back to before anything that has changed, or that the clock now puts ahead."""
        if home.revision != self._revision:
            self._describe(records, home)
        changed_us = NEVER_US if home.changed_from_us is None else home.changed_from_us
        self._backlog.note(records.now_us - changed_us)
        reached_us = self.learned.until_us if self.learned else home.judged_us
        if reached_us > records.now_us + events.AHEAD_US + MINUTE_US:
            changed_us = min(changed_us, records.now_us)
        judged_us = min(home.judged_us, changed_us)
        if changed_us < NEVER_US:
            records.change(schema.homes, home.id, changed_from_us=None, judged_us=judged_us)
        if self.learned is None or changed_us < self.learned.until_us:
            self._checkpoints.forget_after(judged_us)
            saved = self._checkpoints.newest()
            self.learned = saved if isinstance(saved, Learned) else self._unlearned(home)
            self._found, self.is_settled = Findings(), False
            self._preview = 0, self._preview[1]
        return self.learned

    def _unlearned(self, home: Row) -> Learned:
        sensitivity = Sensitivity(home.sensitivity)
        return Learned(Monitor(self._fittings.home, sensitivity=sensitivity, models=self._models))

    def _target_us(self, home: Row, gaps: Sequence[Row], now_us: int) -> int:
        heard_us: int = (home.last_event_us or 0) + 1
        if home.live_us is None:
            return heard_us
        target_us = max(min(heard_us, now_us + 1), now_us - LAG_US)
        fresh = (g.start_us for g in gaps if 0 <= now_us - g.noticed_us < SOURCE_MAY_RETURN_US)
        return min(target_us, min(fresh, default=NEVER_US))

    def _stride_end_us(self, records: Records, start_us: int, target_us: int) -> int:
        """The last few strides end with a day, where there is a checkpoint."""
        start_us = start_us or events.next_event_us(records, self._number, 0) or target_us
        day_us = start_us // DAY_US * DAY_US
        last_long_us = (target_us // DAY_US - KEPT) * DAY_US
        return min(target_us, max(day_us + DAY_US, min(day_us + STRIDE_US, last_long_us)))

    def _keep(self, judged: Sequence[JudgedDay]) -> None:
        self._found.add_days(judged, self._fittings.home.timezone)
        self._archive.keep(judged)

    def _feed(self, learned: Learned, marked: pl.DataFrame, outages: Sequence[Outage]) -> None:
        home = self._fittings.home
        if spot := home.names(frozenset({Kind.SPOT_READING})):
            marked = marked.filter(~pl.col("sensor").is_in(spot))
        if not home.names(ACTIVITY_KINDS):
            return
        until = from_us(learned.until_us, ZoneInfo("UTC"))
        self._keep(learned.monitor.feed(marked, until, outages))
        self._found.add_notices(learned.monitor)
        learned.hearing = with_heard(learned.hearing, home, marked, learned.until_us)

    def _settle(self, learned: Learned, is_live: bool) -> None:
        before, self.present = self.present.open_alerts, learned.monitor.present()
        self.seen_us = self._store.clock.elapsed_us()
        self._backlog.caught_up()
        is_same = not self._found and before == self.present.open_alerts
        if self.is_settled and is_same and not self._is_excusing:
            return
        if not is_live:
            self._keep(learned.monitor.preview())
        with self._store.writing() as records:
            home = held(records, self._number)
            settle(records, home, self._found, self.present.open_alerts, self._model)
            records.change(schema.homes, home.id, judged_us=learned.until_us)
        self._found, self.is_settled = Findings(), True

    def unsettled_days(self) -> list[JudgedDay]:
        """Today, and yesterday until its night is over. For other threads."""
        with self._lock:
            if self.learned and self.is_settled:
                minute = self.learned.until_us // MINUTE_US
                if self._preview[0] != minute:
                    self._preview = minute, self.learned.monitor.preview()
            return self._preview[1]

    def step(self, tick_us: int) -> None:
        """One stride. If it raises, this object must not be used again."""
        with self._lock:
            self._step(tick_us)

    def _step(self, tick_us: int) -> None:
        # In one transaction, so that an event is either read here or counts as a change.
        with self._store.writing() as records:
            home, now_us = held(records, self._number), records.now_us
            learned = self._take_changes(records, home)
            start_us, gaps = learned.until_us, gaps_from(records, home.id, learned.until_us)
            if self._backlog.is_pouring:
                self.due_us, self.is_behind = self._store.clock.elapsed_us() + SECOND_US, False
                self.is_settled = False
                return
            target_us = self._target_us(home, gaps, now_us)
            span = range(start_us, max(start_us, self._stride_end_us(records, start_us, target_us)))
            stored = events.stored_events(records, home.id, span.start, span.stop)
            outages = outages_of(records, home.id, span)
            lately = gaps_from(records, home.id, start_us - 2 * RESUMES_IN_US)
            self._is_excusing = any(gap.source in (Source.PAUSE, Source.IMPORT) for gap in lately)
            ends_us = (gap.end_us for gap in lately if gap.source == Source.PAUSE)
            self.paused_until_us = max(ends_us, default=0)
            # Waiting for a source can leave it short of an alert, which is no cause to withdraw it.
            is_waiting = home.live_us and target_us < now_us - LAG_US and not self.is_settled
            is_short = is_waiting and has_said_more(records, home.id, span.stop)
        if span and (start_us or len(stored)):
            learned.until_us = span.stop
            self._feed(learned, learned.marker.mark(stored, self._fittings, gaps, span), outages)
            if span.stop % DAY_US == 0 and span.stop >= target_us - KEPT * DAY_US:
                self._checkpoints.save(span.stop, learned)
        self.is_behind = span.stop < target_us
        if not (self.is_behind or is_short):
            self._settle(learned, home.live_us is not None)
        wait_us = SECOND_US if (home.last_event_us or 0) > now_us else tick_us
        if self.present.alert_due:
            wait_us = min(
                wait_us, max(to_us(self.present.alert_due) + LAG_US - now_us, 0) + SECOND_US
            )
        self.due_us = self._store.clock.elapsed_us() + wait_us
        if home.live_us is None and not self.is_behind:
            self.learned, self.due_us = None, NEVER_US
