"""One home's whole recording, judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from hearthbeat.judge import Judge, JudgedDay, routine_days
from hearthbeat.monitor import Monitor
from hearthbeat.observer import EVENTS_AT_A_TIME
from hearthbeat.progress import Progress
from hearthbeat.routine.counted import counted_days, hourly_episodes
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.trends import Trend, find_trends
from hearthbeat.sources.counts import CountedRecording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.tables import Tables, tabulate
from hearthbeat.timeline.frame import from_us, to_us
from hearthbeat.watch.hourly import fell_silent
from hearthbeat.watch.outages import Outage
from hearthbeat.watch.present import Present
from hearthbeat.watch.stillness import StillnessWatch


@dataclass(frozen=True)
class HomeAnalysis:
    home: Home
    judged: tuple[JudgedDay, ...]
    habits: tuple[Habit, ...]
    tables: Tables
    last_activity: datetime
    notes: tuple[str, ...]
    present: Present | None = None  # as the record ends; like `stillness`, not from hourly counts
    stillness: StillnessWatch | None = None

    @property
    def trends(self) -> list[Trend]:
        return find_trends(routine_days(self.judged))


def analyze_home(
    recording: Recording,
    monitor: Monitor | None = None,
    progress: Progress | None = None,
    outages: Sequence[Outage] = (),
) -> HomeAnalysis:
    monitor, zone = monitor or Monitor(recording.home), ZoneInfo(recording.home.timezone)
    judged = []
    for events in recording.events.iter_slices(EVENTS_AT_A_TIME):
        judged += monitor.feed(events, outages=outages)
        if progress:
            progress.advance(len(events))
    if told := [outage.found_us for outage in outages if outage.is_told]:
        # The home may never have been heard again.
        judged += monitor.feed(recording.events.clear(), from_us(told[-1], zone), outages)
    judged += monitor.preview()
    analysis = _summed_up(recording, monitor.observer.doors.settle(recording.home), judged)
    watch = monitor.observer.watch
    return replace(
        analysis, present=monitor.present(), stillness=watch.stillness if watch else None
    )


def _summed_up(recording: Recording, home: Home, judged: Sequence[JudgedDay]) -> HomeAnalysis:
    habits = tuple(find_habits([day.page for day in routine_days(judged)]))
    tables = tabulate(recording, home, judged, habits)
    return HomeAnalysis(
        home, tuple(judged), habits, tables, recording.last_activity, recording.notes
    )


def analyze_counts(recording: CountedRecording, judge: Judge) -> HomeAnalysis:
    zone = ZoneInfo(recording.home.timezone)
    until_us = to_us(datetime.combine(recording.hours["date"][-1], time.max, zone))
    judged = [
        judge.take(day, hourly_episodes(day, zone), fell_silent(day, zone, until_us))
        for day in counted_days(recording.hours)
    ]
    return _summed_up(recording, recording.home, judged)
