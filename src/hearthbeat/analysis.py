"""The main job: files or a table in, every home's verdicts out."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from hearthbeat.errors import InputError
from hearthbeat.fleet import Fleet, Member, read_fleet
from hearthbeat.judge import Judge
from hearthbeat.models import Models, given_models
from hearthbeat.monitor import Monitor
from hearthbeat.one_home import HomeAnalysis, analyze_counts, analyze_home
from hearthbeat.options import DateOrder, EpisodeSource, Method, Sensitivity, chosen
from hearthbeat.progress import Progress
from hearthbeat.results import Analysis
from hearthbeat.run import Run
from hearthbeat.sources.counts import CountedRecording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import listed
from hearthbeat.watch.outages import Break, Hearing, breaks_among
from hearthbeat.wording import say
from hearthbeat.workers import Result
from hearthbeat.writing import Brief, Output, write_results


@dataclass(frozen=True)
class Choices:
    method: Method
    sensitivity: Sensitivity
    episodes: EpisodeSource
    models: Models

    @classmethod
    def of(
        cls, method: str, sensitivity: str, episodes: str, models: Models | PathLike | None
    ) -> Self:
        named = (
            chosen(Method, method),
            chosen(Sensitivity, sensitivity),
            chosen(EpisodeSource, episodes),
        )
        choices = cls(*named, given_models(models))
        if choices.has_recognisers and choices.episodes is not EpisodeSource.MODEL:
            raise InputError(f"--episodes {episodes} uses no models; leave it out, or --models.")
        return choices

    @property
    def has_recognisers(self) -> bool:
        return bool(self.models.general or self.models.own)

    @property
    def notes(self) -> list[str]:
        return [
            say(f"note.given_{own}")
            for own in ("verdict", "stillness")
            if getattr(self.models, own)
        ]

    def check(self, member: Member) -> None:
        if member.is_counted and self.method not in (Method.DEFAULT, Method.GRU):
            raise InputError(
                f"{member.source} has hourly counts; --method {self.method} needs events."
            )
        if self.episodes is EpisodeSource.ANNOTATIONS and not member.has_labels:
            raise InputError(f"{member.source} has no activity labels to use as episodes.")


def _model_named(home: Home, models: Models) -> str:
    own = models.own_for(home)
    key = "own_model" if own else "given_model" if models.general else "shipped_model"
    return say(f"note.{key}", home=home.name, taught=own and own.home)


def _analyze_one(
    fetch: Callable[[], Recording],
    choices: Choices,
    names_model: bool,
    breaks: Sequence[Break],
    progress: bool,
) -> HomeAnalysis:
    recording, models = fetch(), choices.models
    home, method, sensitivity = recording.home, choices.method, choices.sensitivity
    if isinstance(recording, CountedRecording):
        judge = Judge(home, method=method, sensitivity=sensitivity, models=models)
        return analyze_counts(recording, judge)
    if names_model:
        recording = replace(recording, notes=(*recording.notes, _model_named(home, models)))
    monitor = Monitor(
        home, method=method, sensitivity=sensitivity, episodes=choices.episodes, models=models
    )
    outages = Hearing.of(home, recording.events).outages(breaks) if breaks else []
    with Progress(say("progress.analysing"), len(recording.events), shown=progress) as bar:
        return analyze_home(recording, monitor, bar, outages)


def _shared_breaks(members: Sequence[Member]) -> list[Break]:
    heard = {member.home.name: member for member in members if not member.is_counted}
    until_us = max((member.last_heard_us for member in heard.values()), default=0)
    return breaks_among(
        heard, lambda name: Hearing.of(heard[name].home, heard[name].recording().events), until_us
    )


def _then(finish: Callable[[HomeAnalysis], Result], task: Callable[[], HomeAnalysis]) -> Result:
    return finish(task())


def analyze_each(
    fleet: Fleet, choices: Choices, finish: Callable[[HomeAnalysis], Result]
) -> Iterator[Result]:
    """`finish` runs in the worker, so that only what is wanted of a home comes back."""
    for member in (members := fleet.members):
        choices.check(member)
    given = choices.models.for_each([member.home for member in members])
    is_shown = fleet.progress and len(members) == 1
    shared = choices.has_recognisers, _shared_breaks(members), is_shown
    tasks = {
        member.home.name: partial(
            _then,
            finish,
            partial(_analyze_one, member.recording, replace(choices, models=own), *shared),
        )
        for member, own in zip(members, given, strict=True)
    }
    return (result for _, result in fleet.each(say("progress.analysing"), tasks))


def analyze_into(
    folder: PathLike, fleet: Fleet, choices: Choices, *, report: bool
) -> tuple[Run, list[Brief]]:
    """As `analyze` and `write`, without ever holding all of the results."""
    homes = ((member.last_day, member.last_activity) for member in fleet.members)
    run = Run.of(homes, choices.method, (*fleet.notes, *choices.notes), fleet.broken)
    outputs = analyze_each(fleet, choices, partial(Output.of, run=run, report=report))

    def as_it_ended() -> Run:
        return replace(run, notes=(*fleet.notes, *choices.notes), broken=fleet.broken)

    briefs = write_results(
        folder, outputs, fleet.reading.set_aside, fleet.reading.repairs, as_it_ended
    )
    return as_it_ended(), briefs


def _whole(home: HomeAnalysis) -> HomeAnalysis:
    return home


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
    scheduler: str | None = None,
    scratch: PathLike | None = None,
    progress: bool = True,
) -> Analysis:
    """Judge every day of every home in files, folders, zips, or a pandas or Polars table.

    The options are those of `hearthbeat analyze`. Input that cannot be used raises `InputError`;
    if that leaves other homes whole, it is a warning instead, and is listed in `broken`.
    """
    choices = Choices.of(method, sensitivity, episodes, models)
    with read_fleet(
        source,
        timezone=timezone,
        home=home,
        date_order=date_order,
        encoding=encoding,
        scheduler=scheduler,
        scratch=scratch,
        progress=progress,
    ) as fleet:
        homes = tuple(analyze_each(fleet, choices, _whole))
    if fleet.broken:
        warnings.warn(f"Not analysed: {listed(list(fleet.broken))}; see `broken`.", stacklevel=2)
    reading, notes = fleet.reading, (*fleet.notes, *choices.notes)
    return Analysis(
        homes,
        reading.set_aside,
        notes,
        choices.method,
        repairs=reading.repairs,
        broken=fleet.broken,
    )
