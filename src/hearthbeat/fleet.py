"""Many homes, each worked on by itself, so that memory holds a few and one stops no other.

The files are read once, and their rows sorted onto a shelf by home. A worker fetches only its own.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hearthbeat.cluster import cluster
from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.folders import private_folder
from hearthbeat.options import DateOrder, chosen
from hearthbeat.sources.counts import CountedRecording, counted_recording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import Home
from hearthbeat.sources.layouts.summaries import ActivityLog, HourlyCounts
from hearthbeat.sources.loading import Loaded, load
from hearthbeat.sources.mixed import refuse_namesakes
from hearthbeat.sources.parts import span_of
from hearthbeat.sources.reading import (
    PathLike,
    Reading,
    account,
    homes_in,
    lacking_notes,
    no_activity,
    refuse_summaries,
)
from hearthbeat.sources.rows import SetAside
from hearthbeat.sources.settings import HomeSettings, Settings, known_timezone, load_settings
from hearthbeat.sources.shelf import ROWS_IN_MEMORY, Shelf
from hearthbeat.timeline.frame import to_us
from hearthbeat.wording import say
from hearthbeat.workers import Cores, Lost, Result, Workers

DAYS_WORTH_WORKERS = 300  # starting them takes as long as judging some 100
Maker = Callable[[SetAside], Recording]


@dataclass(frozen=True)
class Member:
    """What is known of a home without its events."""

    home: Home
    recording: Callable[[], Recording]
    source: str
    notes: tuple[str, ...]
    last_day: date
    last_heard_us: int
    last_activity: datetime
    is_counted: bool
    has_labels: bool


def _surveyed(make: Maker, shelf: Shelf, is_alone: bool) -> tuple[Member | str, SetAside]:
    """A sentence for a home without activity."""
    recording = make(aside := SetAside())
    if why := no_activity(recording, is_alone):
        return why, aside
    events = recording.events
    member = Member(
        home=recording.home,
        recording=shelf.put([recording])[0],
        source=recording.source,
        notes=recording.notes,
        last_day=recording.dates[-1],
        last_heard_us=to_us(events["time"].filter(events["value"].is_not_null())[-1]),
        last_activity=recording.last_activity,
        is_counted=isinstance(recording, CountedRecording),
        has_labels=events["label"].count() > 0,
    )
    return member, aside


def _tried(task: Callable[[], Result]) -> Result | Lost:
    try:
        return task()
    except TimezoneNeededError:
        raise
    except InputError as error:
        return Lost(error)
    except Exception as error:
        logging.getLogger(__name__).debug("A home failed.", exc_info=True)
        return Lost(f"{type(error).__name__}: {error}".partition("\n")[0])


@dataclass
class Fleet:
    """`reading` has no recordings. `broken` says why, for each home or file that was given up."""

    workers: Workers
    progress: bool
    members: list[Member] = field(default_factory=list)
    reading: Reading = field(init=False)
    broken: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> tuple[str, ...]:
        broken = (say("note.broken", home=home, why=why) for home, why in self.broken.items())
        return (*broken, *self.reading.notes)

    def each(
        self, title: str, tasks: Mapping[str, Callable[[], Result]]
    ) -> Iterator[tuple[str, Result]]:
        """By home, in order, less those that fail. It is an error if all do."""
        is_alone, failures = len(tasks) == 1 and not self.broken, []
        tried = [task if is_alone else partial(_tried, task) for task in tasks.values()]
        for name, result in zip(
            tasks, self.workers.shown(title, tried, self.progress), strict=True
        ):
            if isinstance(result, Lost):
                self.broken[name] = str(result)
                failures.append(result)
            else:
                yield name, result
        if failures and len(failures) == len(tasks):
            raise InputError(failures[0])


def _counted(
    loaded: Loaded, settings: Settings, timezone: str | None
) -> Iterator[tuple[str, Maker]]:
    for _, own in loaded.summaries:
        if isinstance(own, ActivityLog):
            raise InputError(
                f"{own.home} has activity intervals, not sensor events; "
                "only `reproduce markers` and `reproduce habits` take those."
            )
        yield own.home, partial(_from_counts, own, settings.of(own.home), timezone)


def _from_counts(
    counts: HourlyCounts, settings: HomeSettings, timezone: str | None, _: SetAside
) -> Recording:
    return counted_recording(counts, settings, timezone)


def _survey(fleet: Fleet, loaded: Loaded, makers: Sequence[tuple[str, Maker]]) -> dict[str, str]:
    """Returns the homes without activity."""
    refuse_namesakes(name for name, _ in makers)
    lacking, survey = {}, partial(_surveyed, shelf=loaded.shelf, is_alone=len(makers) == 1)
    tasks = {name: partial(survey, make) for name, make in sorted(makers)}
    for name, (found, aside) in fleet.each(say("progress.reading"), tasks):
        loaded.aside.parts += aside.parts
        if isinstance(found, str):
            lacking[name] = found
        else:
            fleet.members.append(found)
    return lacking


@contextmanager
def read_fleet(
    source: Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
    scheduler: str | None = None,
    scratch: PathLike | None = None,
    progress: bool = True,
    takes_counts: bool = True,
    effort: int = 1,
) -> Iterator[Fleet]:
    """`effort` is the work to come on each day, as a multiple of judging it."""
    settings = load_settings(Path(home)) if home else Settings()
    timezone = known_timezone(timezone) if timezone else None
    order = chosen(DateOrder, date_order) if date_order else None
    with ExitStack() as stack:
        parent = private_folder(scratch) if scratch else None
        folder = Path(
            stack.enter_context(TemporaryDirectory(prefix=".hearthbeat-", dir=parent))
        ).resolve()
        remote = stack.enter_context(cluster(scheduler, folder)) if scheduler else None
        loaded = load(
            source, settings, order, encoding, Shelf(folder, 0 if remote else ROWS_IN_MEMORY)
        )
        if not takes_counts:
            refuse_summaries(loaded)
        homes = homes_in(loaded, settings, timezone)
        makers = [
            *_counted(loaded, settings, timezone),
            *((own.name, own.recording) for own in homes),
        ]
        days = sum((last - first).days for first, last in (span_of(own.parts) for own in homes))
        days += sum(
            len(own.hours) // 24 for _, own in loaded.summaries if isinstance(own, HourlyCounts)
        )
        is_long = len(makers) > 1 and days * effort >= DAYS_WORTH_WORKERS
        fleet = Fleet(remote or (Cores() if is_long else Workers()), progress)
        fleet.broken = {file.group or file.name: str(error) for file, error in loaded.unread}
        fleet.broken |= loaded.eventless
        lacking = _survey(fleet, loaded, makers)
        reading = account(loaded, settings, homes)
        fleet.reading = replace(
            reading, notes=(*reading.notes, *lacking_notes(lacking, bool(fleet.members)))
        )
        del homes, makers, loaded  # and with them any rows that were sent to workers
        yield fleet
