"""One home's events in; out come its days, their episodes, and the alerts that cannot wait."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat.activities.annotations import Annotations, labels_in_force
from hearthbeat.activities.episodes import Activity, Episode
from hearthbeat.activities.recognition import Recogniser
from hearthbeat.activities.rules import recognise
from hearthbeat.errors import InputError
from hearthbeat.models import Models, shipped_general
from hearthbeat.options import EpisodeSource, Sensitivity
from hearthbeat.routine.day import Day, summarise
from hearthbeat.routine.trail import Trail, trail_of
from hearthbeat.routine.visits import find_visits
from hearthbeat.sources.events import SCHEMA, Recording
from hearthbeat.sources.home import Home
from hearthbeat.timeline.entrances import DoorTally
from hearthbeat.timeline.frame import OPENS, Frame, from_us, to_us
from hearthbeat.timeline.minutes import build_timeline
from hearthbeat.timeline.signals import Signals, still_needed
from hearthbeat.timeline.thresholds import Levels
from hearthbeat.watch.alerts import Alert
from hearthbeat.watch.silence import SilenceWatch

EVENTS_AT_A_TIME = 200_000


@dataclass(frozen=True)
class SeenDay:
    day: Day
    trail: Trail
    episodes: list[Episode]
    alerts: list[Alert]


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
        self._annotated = episodes == EpisodeSource.ANNOTATIONS
        by_model = episodes == EpisodeSource.MODEL
        models = models or Models()
        general, own = models.general or shipped_general(), models.own_for(home)
        self._recogniser = Recogniser(home, general, own) if by_model else None
        self._watch = SilenceWatch(self._zone, sensitivity, home.plans)
        self._events = pl.DataFrame(schema=SCHEMA)
        self._next_day: date | None = None
        self._until_us = 0
        self._as_frame_opens = Activity.UNKNOWN

    def feed(self, events: pl.DataFrame, until: datetime | None = None) -> list[SeenDay]:
        """As `Monitor.feed`, without verdicts."""
        if events.schema != SCHEMA:
            raise InputError("Feed the `events` of a recording that `read` made.")
        if len(events):
            if to_us(events["time"][0]) < self._until_us:
                raise InputError("Events must not be older than those already fed.")
            self._next_day = self._next_day or events["time"][0].astimezone(self._zone).date()
            self._events = pl.concat([self._events, events])
            self._until_us = to_us(events["time"][-1])
        self._until_us = max(self._until_us, to_us(until) if until else 0)
        seen = list(self._observe(provisionally=False))
        if seen and self._next_day:
            opens_us = Frame.of(self._next_day, self._zone).start_us
            keep = still_needed(from_us(opens_us, ZoneInfo("UTC")))
            keep |= labels_in_force(opens_us) if self._annotated else False
            self._events = self._events.filter(keep)
        return seen

    def preview(self) -> list[SeenDay]:
        """The days begun but not yet settled, as they look so far. Changes nothing."""
        return list(deepcopy(self)._observe(provisionally=True))

    def _observe(self, provisionally: bool) -> Iterator[SeenDay]:
        if self._next_day is None:
            return
        signals = Signals.of(self.home, self._events)
        annotations = Annotations.of(self._events) if self._annotated else None
        last_day = from_us(self._until_us, self._zone).date()
        while self._next_day <= last_day:
            frame = Frame.of(self._next_day, self._zone)
            if frame.end_us > self._until_us and not provisionally:
                return
            yield self._observe_day(signals, annotations, frame, is_last=frame.day == last_day)
            self._next_day += timedelta(days=1)

    def _observe_day(
        self, signals: Signals, annotations: Annotations | None, frame: Frame, is_last: bool
    ) -> SeenDay:
        # The watch goes first: it may not know what the rest of this frame will teach.
        known_entrances = self.doors.entrances(signals, self._watch.checked_until_us)
        alerts = self._watch.advance(signals, known_entrances, min(frame.end_us, self._until_us))

        self.doors.learn(signals, frame)
        timeline = build_timeline(signals, frame, self.doors.entrances(signals, frame.end_us))
        self.levels.learn(timeline)
        thresholds = self.levels.thresholds()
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
        return SeenDay(day, trail, episodes, alerts)


def observed(recording: Recording, models: Models | None = None) -> list[SeenDay]:
    observer = Observer(recording.home, models=models)
    parts = recording.events.iter_slices(EVENTS_AT_A_TIME)
    return [seen for events in parts for seen in observer.feed(events)] + observer.preview()
