"""One home's whole path, a day at a time. A history is the same steps, given many days at once."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat import wording
from hearthbeat.activities.annotations import Annotations, labels_in_force
from hearthbeat.activities.episodes import Activity, Episode
from hearthbeat.activities.models import Models
from hearthbeat.activities.recognition import Recogniser
from hearthbeat.activities.rules import recognise
from hearthbeat.detectors.methods import detector_for
from hearthbeat.errors import InputError
from hearthbeat.options import EpisodeSource, Method, Sensitivity
from hearthbeat.routine.day import Day, summarise
from hearthbeat.sources.events import SCHEMA
from hearthbeat.sources.home import Home
from hearthbeat.timeline.entrances import DoorTally
from hearthbeat.timeline.frame import OPENS, Frame, from_us, to_us
from hearthbeat.timeline.minutes import build_timeline
from hearthbeat.timeline.signals import Signals, still_needed
from hearthbeat.timeline.thresholds import Levels
from hearthbeat.verdict.decide import Status, Verdict, decide, limits_for
from hearthbeat.watch.alerts import Alert, AlertKind
from hearthbeat.watch.silence import SilenceWatch


@dataclass(frozen=True)
class JudgedDay:
    """`episodes` run from noon to noon, so that a night is never split between two frames."""

    day: Day
    verdict: Verdict
    episodes: list[Episode]
    alerts: list[Alert]


class Monitor:
    """All that has been learned of one home. Its size does not grow with the history."""

    def __init__(
        self,
        home: Home,
        *,
        method: Method = Method.DEFAULT,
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
        self._recogniser = Recogniser(home, models or Models()) if by_model else None
        self._limits = limits_for(method, sensitivity)
        self._detector = detector_for(method, home)
        self._watch = SilenceWatch(self._zone, sensitivity)
        self._events = pl.DataFrame(schema=SCHEMA)
        self._next_day: date | None = None
        self._until_us = 0
        self._as_frame_opens = Activity.UNKNOWN

    def feed(self, events: pl.DataFrame, until: datetime | None = None) -> list[JudgedDay]:
        """Take in the events since the last call; return the days that nothing later can change.

        `until` says that the source was listening up to then. It defaults to the last event.
        """
        if events.schema != SCHEMA:
            raise InputError("Feed the `events` of a recording that `read` made.")
        if len(events):
            if to_us(events["time"][0]) < self._until_us:
                raise InputError("Events must not be older than those already fed.")
            self._next_day = self._next_day or events["time"][0].astimezone(self._zone).date()
            self._events = pl.concat([self._events, events])
            self._until_us = to_us(events["time"][-1])
        self._until_us = max(self._until_us, to_us(until) if until else 0)
        judged = list(self._judge(provisionally=False))
        if judged and self._next_day:
            opens_us = Frame.of(self._next_day, self._zone).start_us
            keep = still_needed(from_us(opens_us, ZoneInfo("UTC")))
            keep |= labels_in_force(opens_us) if self._annotated else False
            self._events = self._events.filter(keep)
        return judged

    def preview(self) -> list[JudgedDay]:
        """The days begun but not yet settled, as they look so far. Changes nothing."""
        return list(deepcopy(self)._judge(provisionally=True))

    def _judge(self, provisionally: bool) -> Iterator[JudgedDay]:
        if self._next_day is None:
            return
        signals = Signals.of(self.home, self._events)
        annotations = Annotations.of(self._events) if self._annotated else None
        last_day = from_us(self._until_us, self._zone).date()
        while self._next_day <= last_day:
            frame = Frame.of(self._next_day, self._zone)
            if frame.end_us > self._until_us and not provisionally:
                return
            yield self._judge_day(signals, annotations, frame, is_last=frame.day == last_day)
            self._next_day += timedelta(days=1)

    def _judge_day(
        self, signals: Signals, annotations: Annotations | None, frame: Frame, is_last: bool
    ) -> JudgedDay:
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

        day = summarise(timeline, doings, thresholds)
        verdict = decide(day, self._detector.score(day), self._limits)
        if day.teaches:
            self._detector.learn(day)
        if verdict.status is Status.UNUSUAL:
            name, reasons = wording.day_name(day.date), " ".join(verdict.reasons)
            message = wording.say("alert.unusual-day", day=name, reasons=reasons)
            alerts.append(Alert(frame.end_us, AlertKind.UNUSUAL_DAY, message))
        episodes = doings.episodes(frame, frame.hours(-12, 24 if is_last else 12))
        return JudgedDay(day, verdict, episodes, alerts)
