"""Read files that may each be events, hourly counts or activity intervals."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from hearthbeat.errors import InputError, NotEventsError
from hearthbeat.options import DateOrder
from hearthbeat.sources.cells import FRAME_NAME, as_polars, cells_below, find_header, frame_cells
from hearthbeat.sources.counts import counted_recording
from hearthbeat.sources.events import Recording
from hearthbeat.sources.reading import PathLike, Reading, as_paths, read
from hearthbeat.sources.rows import SetAside, describe_set_aside
from hearthbeat.sources.settings import Settings, known_timezone, load_settings
from hearthbeat.sources.summaries import ActivityLog, HourlyCounts, is_summary, read_summaries
from hearthbeat.sources.tables import is_events_header
from hearthbeat.sources.text import home_names, read_text


@dataclass(frozen=True)
class Sources:
    """`homes` is by name."""

    homes: dict[str, Recording | HourlyCounts | ActivityLog]
    settings: Settings
    set_aside: pl.DataFrame
    file_notes: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        own = (n for home in self.homes.values() if isinstance(home, Recording) for n in home.notes)
        return list(dict.fromkeys((*self.file_notes, *own)))


def _split_off_summaries(
    source: Any, name: str, order: DateOrder | None, encoding: str, aside: SetAside
) -> tuple[list[HourlyCounts | ActivityLog], Any]:
    """The tables of counts or intervals, and whatever else there is: events, or None."""
    if (paths := as_paths(source)) is None:
        frame = None if isinstance(source, list) else as_polars(source)
        if frame is None or is_events_header(frame.columns) or not is_summary(frame.columns):
            return [], source
        cells = frame_cells(frame, range(frame.width))
        return read_summaries(FRAME_NAME, frame.columns, cells, name, order, aside), None
    summaries, others = [], []
    for path, home in home_names(paths).items():
        text = read_text(path, encoding)
        header = find_header(text, lambda names: is_events_header(names) or is_summary(names))
        if header and not is_events_header(header.names):
            cells = cells_below(str(path), text, header)
            summaries += read_summaries(str(path), header.names, cells, home, order, aside)
        else:
            others.append(path)
    return summaries, others if others or not summaries else None


def read_mixed(
    source: Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> Sources:
    settings, aside = load_settings(Path(home)) if home else Settings(), SetAside()
    read_events = partial(read, timezone=timezone, home=home, date_order=order, encoding=encoding)
    summaries: list[HourlyCounts | ActivityLog] = []
    try:
        reading = read_events(source).watchable()
    except NotEventsError:
        summaries, rest = _split_off_summaries(source, settings.name, order, encoding, aside)
        reading = (
            Reading((), aside.table()[:0], ()) if rest is None else read_events(rest).watchable()
        )
    named: list[tuple[str, Recording | HourlyCounts | ActivityLog]] = [
        (s.home, s) for s in summaries
    ]
    named += [(recording.home.name, recording) for recording in reading.recordings]
    homes = dict(named)
    if twice := next((name for name, own in named if homes[name] is not own), None):
        raise InputError(f"Two of the files are for a home named {twice}; give one, or rename one.")
    notes = (*describe_set_aside(aside.table()), *reading.notes)
    return Sources(homes, settings, pl.concat([aside.table(), reading.set_aside]), notes)


def read_with_counts(
    source: Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> Reading:
    """What `analyze` takes: events and hourly counts."""
    timezone, recordings = timezone and known_timezone(timezone), list[Recording]()
    given = read_mixed(source, timezone=timezone, home=home, order=order, encoding=encoding)
    for name, own in sorted(given.homes.items()):
        if isinstance(own, ActivityLog):
            raise InputError(
                f"{name} has activity intervals, not sensor events; "
                "only `reproduce markers` and `reproduce habits` take those."
            )
        recordings.append(
            counted_recording(own, given.settings.of(name), timezone)
            if isinstance(own, HourlyCounts)
            else own
        )
    return Reading(tuple(recordings), given.set_aside, given.file_notes)
