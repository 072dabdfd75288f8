"""The main job: files or a table in, every home's verdicts out."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from hearthbeat.errors import InputError
from hearthbeat.judge import Judge, JudgedDay, routine_days
from hearthbeat.models import Models, load_models
from hearthbeat.monitor import Monitor
from hearthbeat.observer import EVENTS_AT_A_TIME
from hearthbeat.options import DateOrder, EpisodeSource, Method, Sensitivity, chosen
from hearthbeat.progress import Progress
from hearthbeat.results import Analysis, HomeAnalysis
from hearthbeat.routine.counted import counted_days, hourly_episodes
from hearthbeat.routine.habits.finding import find_habits
from hearthbeat.sources.counts import CountedRecording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.mixed import read_with_counts
from hearthbeat.sources.reading import PathLike, Reading
from hearthbeat.tables import tabulate
from hearthbeat.timeline.frame import from_us, to_us
from hearthbeat.watch.hourly import fell_silent
from hearthbeat.watch.outages import Outage, shared_outages
from hearthbeat.wording import say

DAYS_WORTH_WORKERS = 600  # starting them takes as long as judging some 200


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


def _analyze_one(
    recording: Recording,
    models: Models,
    outages: Sequence[Outage],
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
        return analyze_home(recording, monitor, progress, outages)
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
    outages = shared_outages([r for r in recordings if not isinstance(r, CountedRecording)])
    tasks = [
        partial(run, recording, own, outages.get(recording.home.name, ()))
        for recording, own in zip(recordings, given, strict=True)
    ]
    days, title = sum(len(recording.dates) for recording in recordings), say("progress.analysing")
    if len(tasks) > 1 and days >= DAYS_WORTH_WORKERS:
        from hearthbeat.workers import run_all

        homes = run_all(title, tasks, progress)
    else:
        with Progress(title, sum(len(r.events) for r in recordings), shown=progress) as bar:
            homes = [task(progress=bar) for task in tasks]
    notes = [
        say(f"note.given_{kind}")
        for kind in ("verdict", "stillness")
        if getattr(models, kind, None)
    ]
    return Analysis(
        tuple(homes), reading.set_aside, (*reading.notes, *notes), method, repairs=reading.repairs
    )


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
    """Judge every day of every home in files, folders, zips, or a pandas or Polars table.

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
