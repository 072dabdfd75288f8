"""The main job: files or a table in, every home's verdicts out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import polars as pl

from hearthbeat.activities.models import Models, load_models
from hearthbeat.errors import InputError
from hearthbeat.folders import private_folder
from hearthbeat.monitor import JudgedDay, Monitor
from hearthbeat.options import DateOrder, EpisodeSource, Method, Sensitivity, chosen
from hearthbeat.progress import Progress
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike, Reading, read
from hearthbeat.tables import TABLE_NAMES, Tables, tabulate, write_csv
from hearthbeat.views.pages import remove_pages
from hearthbeat.wording import say

EVENTS_AT_A_TIME = 200_000
FALLEN_SILENT_AFTER = timedelta(hours=14)


@dataclass(frozen=True)
class HomeAnalysis:
    home: Home
    judged: tuple[JudgedDay, ...]
    habits: tuple[Habit, ...]
    tables: Tables
    last_activity: datetime
    notes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Analysis:
    """The tables are Polars frames. Where homes differ in zone, their times are in UTC."""

    homes: tuple[HomeAnalysis, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]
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
    home = monitor.doors.settle(recording.home)
    habits = tuple(find_habits([item.day.page for item in judged if item.day.teaches]))
    tables = tabulate(recording, home, judged, habits)
    return HomeAnalysis(
        home, tuple(judged), habits, tables, recording.last_activity, recording.notes
    )


def _used(models: Models, home: Home) -> str:
    if own := models.own_for(home):
        return say("note.own_model", home=home.name, taught=own.home)
    return say("note.given_model" if models.general else "note.shipped_model", home=home.name)


def analyze_reading(
    reading: Reading,
    *,
    method: Method = Method.DEFAULT,
    sensitivity: Sensitivity = Sensitivity.NORMAL,
    episodes: EpisodeSource = EpisodeSource.MODEL,
    models: Models | None = None,
    progress: bool = True,
) -> Analysis:
    reading = reading.watchable()
    if models and episodes is not EpisodeSource.MODEL:
        raise InputError(f"--episodes {episodes} uses no models; leave it out, or --models.")
    for recording in reading.recordings:
        if episodes is EpisodeSource.ANNOTATIONS and not recording.events["label"].count():
            raise InputError(f"{recording.source} has no activity labels to use as episodes.")
    recordings = reading.recordings
    given = (models or Models()).for_each([recording.home for recording in recordings])
    total, homes = sum(len(recording.events) for recording in recordings), []
    with Progress(say("progress.analysing"), total, shown=progress) as bar:
        monitor = partial(Monitor, method=method, sensitivity=sensitivity, episodes=episodes)
        for recording, own in zip(recordings, given, strict=True):
            if models:
                recording = replace(recording, notes=(*recording.notes, _used(own, recording.home)))
            homes.append(analyze_home(recording, monitor(recording.home, models=own), bar))
    return Analysis(tuple(homes), reading.set_aside, reading.notes)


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
    return analyze_reading(
        read(source, timezone=timezone, home=home, date_order=date_order, encoding=encoding),
        method=chosen(Method, method),
        sensitivity=chosen(Sensitivity, sensitivity),
        episodes=chosen(EpisodeSource, episodes),
        models=models if isinstance(models, Models | None) else load_models(models),
        progress=progress,
    )
