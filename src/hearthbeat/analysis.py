"""The main job: files or a table in, every home's verdicts out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.folders import private_folder
from hearthbeat.judge import Judge, JudgedDay, routine_days
from hearthbeat.models import Models, load_models
from hearthbeat.monitor import Monitor
from hearthbeat.observer import EVENTS_AT_A_TIME
from hearthbeat.options import DateOrder, EpisodeSource, Method, Sensitivity, chosen
from hearthbeat.progress import Progress
from hearthbeat.routine.counted import counted_days, hourly_episodes
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.trends import Trend, find_trends
from hearthbeat.sources.counts import CountedRecording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.mixed import read_with_counts
from hearthbeat.sources.reading import PathLike, Reading
from hearthbeat.tables import TABLE_NAMES, Tables, tabulate, write_csv
from hearthbeat.timeline.frame import to_us
from hearthbeat.views.pages import remove_pages
from hearthbeat.watch.hourly import fell_silent
from hearthbeat.wording import say

DAYS_WORTH_WORKERS = 600  # starting them takes as long as judging some 200
FALLEN_SILENT_AFTER = timedelta(hours=14)


@dataclass(frozen=True)
class HomeAnalysis:
    home: Home
    judged: tuple[JudgedDay, ...]
    habits: tuple[Habit, ...]
    tables: Tables
    last_activity: datetime
    notes: tuple[str, ...]

    @property
    def trends(self) -> list[Trend]:
        return find_trends(routine_days(self.judged))


@dataclass(frozen=True, repr=False)
class Analysis:
    """The tables are Polars frames. Where homes differ in zone, their times are in UTC."""

    homes: tuple[HomeAnalysis, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]
    method: Method = Method.DEFAULT
    simulated: bool = False  # the report then says so

    @property
    def fallen_silent(self) -> list[HomeAnalysis]:
        """The homes whose last movement is long before another's, the most recent first.

        No home's tables depend on the others, so only this shows that one has stopped.
        """
        latest = max(home.last_activity for home in self.homes)
        silent = (home for home in self.homes if latest - home.last_activity > FALLEN_SILENT_AFTER)
        return sorted(silent, key=lambda home: home.last_activity, reverse=True)

    def _parts(self, name: str) -> list[pl.DataFrame]:
        return [getattr(home.tables, name) for home in self.homes]

    def _joined(self, name: str) -> pl.DataFrame:
        parts = self._parts(name)
        if len({home.home.timezone for home in self.homes}) > 1:
            in_utc = pl.selectors.datetime().dt.convert_time_zone("UTC")
            parts = [part.with_columns(in_utc) for part in parts]
        return pl.concat(parts)

    @property
    def days(self) -> pl.DataFrame:
        return self._joined("days")

    @property
    def alerts(self) -> pl.DataFrame:
        return self._joined("alerts")

    @property
    def episodes(self) -> pl.DataFrame:
        return self._joined("episodes")

    @property
    def markers(self) -> pl.DataFrame:
        return self._joined("markers")

    @property
    def habits(self) -> pl.DataFrame:
        return self._joined("habits")

    @property
    def hours(self) -> pl.DataFrame:
        return self._joined("hours")

    @property
    def sensors(self) -> pl.DataFrame:
        return self._joined("sensors")

    def write(self, folder: PathLike, *, report: bool = True, progress: bool = True) -> None:
        """Write each table as a CSV, and `report.html`."""
        folder = private_folder(folder)
        for name in TABLE_NAMES:
            write_csv(self._parts(name), folder / f"{name}.csv")
        write_csv([self.set_aside], folder / "set_aside.csv")
        remove_pages(folder)
        if report:
            from hearthbeat.views.report import write_report

            write_report(self, folder, progress)

    def __repr__(self) -> str:
        counts = self.days["status"].value_counts().sort("status").iter_rows()
        statuses = ", ".join(f"{count} {status}" for status, count in counts)
        return f"<Analysis of {len(self.homes)} home(s), days: {statuses}>"

    def _repr_html_(self) -> str:
        from hearthbeat.views.report import notebook_view

        return notebook_view(self)


def analyze_home(
    recording: Recording, monitor: Monitor | None = None, progress: Progress | None = None
) -> HomeAnalysis:
    monitor = monitor or Monitor(recording.home)
    judged = []
    for events in recording.events.iter_slices(EVENTS_AT_A_TIME):
        judged += monitor.feed(events)
        if progress:
            progress.advance(len(events))
    judged += monitor.preview()
    return _summed_up(recording, monitor.observer.doors.settle(recording.home), judged)


def _summed_up(recording: Recording, home: Home, judged: Sequence[JudgedDay]) -> HomeAnalysis:
    habits = tuple(find_habits([day.page for day in routine_days(judged)]))
    tables = tabulate(recording, home, judged, habits)
    return HomeAnalysis(
        home, tuple(judged), habits, tables, recording.last_activity, recording.notes
    )


def _analyze_one(
    recording: Recording,
    models: Models,
    *,
    method: Method,
    sensitivity: Sensitivity,
    episodes: EpisodeSource,
    progress: Progress | None = None,
) -> HomeAnalysis:
    home = recording.home
    if not isinstance(recording, CountedRecording):
        monitor = Monitor(
            home, method=method, sensitivity=sensitivity, episodes=episodes, models=models
        )
        return analyze_home(recording, monitor, progress)
    judge, zone = (
        Judge(home, method=method, sensitivity=sensitivity, models=models),
        ZoneInfo(home.timezone),
    )
    until_us = to_us(datetime.combine(recording.hours["date"][-1], time.max, zone))
    judged = [
        judge.take(day, hourly_episodes(day, zone), fell_silent(day, zone, until_us))
        for day in counted_days(recording.hours)
    ]
    return _summed_up(recording, home, judged)


def _with_its_model_named(recording: Recording, models: Models) -> Recording:
    if isinstance(recording, CountedRecording):
        return recording
    own, name = models.own_for(recording.home), recording.home.name
    key = "own_model" if own else "given_model" if models.general else "shipped_model"
    note = say(f"note.{key}", home=name, taught=own and own.home)
    return replace(recording, notes=(*recording.notes, note))


def analyze_reading(
    reading: Reading,
    *,
    method: Method = Method.DEFAULT,
    sensitivity: Sensitivity = Sensitivity.NORMAL,
    episodes: EpisodeSource = EpisodeSource.MODEL,
    models: Models | None = None,
    progress: bool = True,
) -> Analysis:
    if models and (models.general or models.own) and episodes is not EpisodeSource.MODEL:
        raise InputError(f"--episodes {episodes} uses no models; leave it out, or --models.")
    for recording in reading.recordings:
        if isinstance(recording, CountedRecording) and method not in (Method.DEFAULT, Method.GRU):
            raise InputError(
                f"{recording.source} has hourly counts; --method {method} needs events."
            )
        if episodes is EpisodeSource.ANNOTATIONS and not recording.events["label"].count():
            raise InputError(f"{recording.source} has no activity labels to use as episodes.")
    recordings = reading.recordings
    given = (models or Models()).for_each([recording.home for recording in recordings])
    if models and (models.general or models.own):
        recordings = tuple(map(_with_its_model_named, recordings, given))
    run = partial(_analyze_one, method=method, sensitivity=sensitivity, episodes=episodes)
    tasks = [partial(run, *pair) for pair in zip(recordings, given, strict=True)]
    days, title = sum(len(recording.dates) for recording in recordings), say("progress.analysing")
    if len(tasks) > 1 and days >= DAYS_WORTH_WORKERS:
        from hearthbeat.workers import run_all

        homes = run_all(title, tasks, progress)
    else:
        with Progress(title, sum(len(r.events) for r in recordings), shown=progress) as bar:
            homes = [task(progress=bar) for task in tasks]
    notes = [say("note.given_verdict")] if models and models.verdict else []
    return Analysis(tuple(homes), reading.set_aside, (*reading.notes, *notes), method)


def analyze(
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    method: Method | str = "default",
    sensitivity: Sensitivity | str = "normal",
    episodes: EpisodeSource | str = "model",
    models: Models | PathLike | None = None,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
    progress: bool = True,
) -> Analysis:
    """Judge every day of every home in a path, several paths, or a pandas or Polars table.

    The options are those of `hearthbeat analyze`. Input that cannot be used raises `InputError`.
    """
    order = chosen(DateOrder, date_order) if date_order else None
    return analyze_reading(
        read_with_counts(source, timezone=timezone, home=home, order=order, encoding=encoding),
        method=chosen(Method, method),
        sensitivity=chosen(Sensitivity, sensitivity),
        episodes=chosen(EpisodeSource, episodes),
        models=models if isinstance(models, Models | None) else load_models(models),
        progress=progress,
    )
