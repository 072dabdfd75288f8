"""One home's days for habit mining: from labels, raw sensors, or a U-Net's reading of them."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from hearthbeat.activities import intervals
from hearthbeat.errors import InputError
from hearthbeat.evaluation.study import CORRECTED
from hearthbeat.one_home import analyze_home
from hearthbeat.options import Grid
from hearthbeat.routine.activity_markers import NAMES, measure_activities, was_away_overnight
from hearthbeat.routine.habits.diary import Page, page
from hearthbeat.sources.events import Recording, is_activity, wall_clock
from hearthbeat.sources.layouts.summaries import ActivityLog
from hearthbeat.training.labelled import EARLIER_SHARE, labelled_events

LABELS, EPISODES, SENSORS = "labels", "inferred episodes", "raw sensors"
RECOGNISED = {"U-Net": False, "U-Net + embedding": True}
NIGHT = [NAMES.index("sleep_time"), NAMES.index("wake_time")]


@dataclass(frozen=True)
class HabitDays:
    """`streams` are tables of `start`, `end` and `label` on the clock. The first is the truest."""

    home: str
    pages: list[Page]
    streams: dict[str, pl.DataFrame]

    @property
    def earlier(self) -> int:
        """How many of the days habits are found on."""
        return round(len(self.pages) * EARLIER_SHARE)

    @property
    def dates(self) -> list[date]:
        return [own.date for own in self.pages]


def _from_labels(log: ActivityLog) -> HabitDays:
    prepared = intervals.prepared(log.intervals)
    pages = [
        page(day, own, *measure_activities(own)[NIGHT])
        for day, own in intervals.whole_days(prepared)
        if not was_away_overnight(own)
    ]
    return HabitDays(log.home, pages, {LABELS: prepared})


def habit_days(source: Recording | ActivityLog) -> HabitDays:
    if isinstance(source, ActivityLog):
        return _from_labels(source)
    name, on_the_clock = source.home.name, wall_clock(source.home, "start", "end")
    if source.events["label"].count():
        days = _from_labels(ActivityLog(name, intervals.from_labelled_events(source)))
    else:
        analysis = analyze_home(source)
        named = analysis.tables.episodes.filter(~pl.col("activity").is_in(["other", "unknown"]))
        pages = [judged.day.page for judged in analysis.judged if judged.day.teaches]
        days = HabitDays(name, pages, {EPISODES: named.select(on_the_clock, label="activity")})
    fired = source.events.filter(is_activity(source.home))
    raw = fired.select(start="time", end="time", label="sensor").with_columns(on_the_clock)
    return replace(days, streams=days.streams | {SENSORS: raw})


def recognised(recording: Recording, embedded: bool, later: date, seed: int) -> pl.DataFrame | None:
    """Intervals by a U-Net that learned from the days before `later`. None if it cannot learn."""
    # JAX is slow to load, and files of intervals do not need it.
    from hearthbeat.evaluation.activities_data import Stream
    from hearthbeat.evaluation.activities_trial import WHOLE_WINDOW, Fitted, Trial
    from hearthbeat.networks.classifiers import WHOLE

    try:
        events = labelled_events(recording)
        walls = events.select(wall_clock(recording.home, "time"))["time"]
        stream = Stream.of(recording, events, int((walls.dt.date() < later).sum()))
    except InputError:
        return None
    fitted = Fitted(stream, Trial(CORRECTED, WHOLE, embedded, WHOLE_WINDOW, 0))
    fitted.fit(Grid.QUICK, seed)
    labels = pl.Series("label", stream.labels).gather(fitted.classes(np.arange(len(events))))
    relabelled = replace(recording, events=events.with_columns(labels))
    return intervals.prepared(intervals.from_labelled_events(relabelled))
