"""One home's events in; out come its days, their episodes, and the alerts that cannot wait."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat.activities.annotations import Annotations, labels_in_force
from hearthbeat.activities.episodes import Activity, Episode
from hearthbeat.activities.recognition import Recogniser
from hearthbeat.activities.rules import recognise
from hearthbeat.arrays import Flags
from hearthbeat.errors import InputError
from hearthbeat.models import Models, shipped_general, shipped_stillness
from hearthbeat.options import EpisodeSource, Sensitivity
from hearthbeat.routine.day import Day, summarise
from hearthbeat.routine.trail import Trail, trail_of
from hearthbeat.routine.visits import find_visits
from hearthbeat.sources.events import SCHEMA, Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.log import Log
from hearthbeat.timeline.entrances import DoorTally
from hearthbeat.timeline.frame import HOUR_US, OPENS, Frame, from_us, to_us
from hearthbeat.timeline.minutes import build_timeline
from hearthbeat.timeline.signals import Signals, still_needed
from hearthbeat.timeline.thresholds import Levels
from hearthbeat.watch.alerts import Notice, in_order
from hearthbeat.watch.home_watch import HomeWatch
from hearthbeat.watch.outages import Outage
from hearthbeat.watch.present import Present, nothing_seen, present
from hearthbeat.watch.vitals import Ranges

EVENTS_AT_A_TIME = 200_000
State = TypeVar("State")


def copied(state: State) -> State:
    """Several times as quick as `deepcopy`."""
    copy: State = pickle.loads(pickle.dumps(state, pickle.HIGHEST_PROTOCOL))
    return copy


@dataclass(frozen=True)
class SeenDay:
    day: Day
    trail: Trail
    episodes: list[Episode]
    notices: list[Notice]


class Observer:
    def __init__(
        self,
        home: Home,
        *,
        sensitivity: Sensitivity = Sensitivity.NORMAL,
        episodes: EpisodeSource = EpisodeSource.MODEL,
        models: Models | None = None,
    ) -> None:
        self.home = home
        self.doors = DoorTally()
        self.levels = Levels()
        self._zone = ZoneInfo(home.timezone)
        self._annotated = SCHEMA.to_frame() if episodes == EpisodeSource.ANNOTATIONS else None
        by_model = episodes == EpisodeSource.MODEL
        models = models or Models()
        general, own = models.general or shipped_general(), models.own_for(home)
        self._recogniser = Recogniser(home, general, own) if by_model else None
        self._watching = sensitivity, models.stillness or shipped_stillness()
        self.watch: HomeWatch | None = None  # from the first event on
        self.raised: list[Notice] = []  # by the latest feed
        self._unsettled: list[Notice] = []  # since the last day that was settled
        self._outages: Sequence[Outage] = ()
        # The watch may not know what the rest of a frame will teach.
        self._known: tuple[Flags, Ranges] | None = None
        self._events = Log.none()
        self._as_signals: Signals | None = None
        self._next_day: date | None = None
        self._until_us = 0
        self._as_frame_opens = Activity.UNKNOWN

    def feed(
        self,
        events: pl.DataFrame | Log,
        until: datetime | None = None,
        outages: Sequence[Outage] = (),
    ) -> list[SeenDay]:
        """As `Monitor.feed`, without verdicts."""
        if not isinstance(events, Log) and events.schema != SCHEMA:
            raise InputError("Feed the `events` of a recording that `read` made.")
        if until and not until.tzinfo:
            raise InputError("`until` needs a time zone, as in datetime.now(UTC).")
        if len(events):
            self._add(Log.of(self.home, events))
        if self._annotated is not None and isinstance(events, pl.DataFrame):
            self._annotated = pl.concat([self._annotated, events], rechunk=True)
        self._until_us = max(self._until_us, to_us(until) if until else 0)
        self.raised, self._outages = [], outages
        seen = list(self._observe(provisionally=False))
        if seen and self._next_day:
            opens_us = Frame.of(self._next_day, self._zone).start_us
            self._events, self._as_signals = still_needed(self.home, self._events, opens_us), None
            if self._annotated is not None:
                self._annotated = labels_in_force(self._annotated, opens_us)
        return seen

    def _add(self, events: Log) -> None:
        if (first_us := int(events.times_us[0])) < self._until_us:
            raise InputError("Events must not be older than those already fed.")
        self._next_day = self._next_day or from_us(first_us, self._zone).date()
        self.watch = self.watch or HomeWatch(self.home, first_us, *self._watching)
        self._events, self._as_signals = self._events.then(events), None
        self._until_us = int(events.times_us[-1])

    def preview(self) -> list[SeenDay]:
        """The days begun but not yet settled, as they look so far. Changes nothing."""
        return list(copied(self)._observe(provisionally=True))

    def present(self) -> Present:
        """Changes nothing."""
        if not self.watch:
            return nothing_seen()
        signals, watch = self._signals(), copied(self.watch)
        self._advance(watch, signals, self._until_us + 1)
        now, coming = present(watch, signals), self._advance(watch, signals, watch.now_us + HOUR_US)
        return replace(now, news_due=from_us(coming[0].time_us, self._zone) if coming else None)

    def _signals(self) -> Signals:
        if self._as_signals is None:
            self._as_signals = Signals.of(self.home, self._events)
        return self._as_signals

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_as_signals": None}

    def _advance(self, watch: HomeWatch, signals: Signals, until_us: int) -> list[Notice]:
        entrances, ranges = self._known or (self.doors.entrances(signals, 0), {})
        return watch.advance(signals, until_us, entrances, ranges, self._outages)

    def _observe(self, provisionally: bool) -> Iterator[SeenDay]:
        if not (self._next_day and self.watch):
            return
        signals = self._signals()
        annotations = None if self._annotated is None else Annotations.of(self._annotated)
        last_day = from_us(self._until_us, self._zone).date()
        while self._next_day <= last_day:
            frame = Frame.of(self._next_day, self._zone)
            # Until the record ends, more events may come with the time of the last.
            notices = self._advance(
                self.watch, signals, min(frame.end_us, self._until_us + provisionally)
            )
            self.raised += notices
            self._unsettled += notices
            if frame.end_us > self._until_us and not provisionally:
                return
            trusted = signals.without(self.watch.blanks, frame.start_us, frame.end_us)
            day, trail, episodes = self._observe_day(
                trusted, annotations, frame, frame.day == last_day
            )
            day = replace(day, silent_rooms=self.watch.health.silent_rooms())
            yield SeenDay(day, trail, episodes, in_order(self._unsettled))
            self._next_day, self._unsettled = self._next_day + timedelta(days=1), []

    def _observe_day(
        self, signals: Signals, annotations: Annotations | None, frame: Frame, is_last: bool
    ) -> tuple[Day, Trail, list[Episode]]:
        self.doors.learn(signals, frame)
        entrances = self.doors.entrances(signals, frame.end_us)
        timeline = build_timeline(signals, frame, entrances)
        self.levels.learn(timeline)
        thresholds = self.levels.thresholds()
        self._known = entrances, thresholds.vitals
        if annotations:
            doings = annotations.doings(timeline)
        elif self._recogniser:
            doings = self._recogniser.doings(
                timeline, self._events, thresholds, self._as_frame_opens
            )
        else:
            doings = recognise(timeline, thresholds, self._as_frame_opens == Activity.AWAY)
        self._as_frame_opens = Activity(doings.activity[frame.position(OPENS.hour)])

        trail = trail_of(timeline, self.home)
        day = summarise(timeline, doings, thresholds, trail, find_visits(trail))
        episodes = doings.episodes(frame, frame.hours(-12, 24 if is_last else 12))
        return day, trail, episodes


def observed(
    recording: Recording,
    models: Models | None = None,
    episodes: EpisodeSource = EpisodeSource.MODEL,
) -> list[SeenDay]:
    observer = Observer(recording.home, models=models, episodes=episodes)
    parts = recording.events.iter_slices(EVENTS_AT_A_TIME)
    return [seen for events in parts for seen in observer.feed(events)] + observer.preview()
