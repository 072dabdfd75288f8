"""Read files that may each be events, hourly counts or activity intervals."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.cells import FRAME_NAME, as_polars, cells_below, find_header, frame_cells
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import MarkerRules
from hearthbeat.sources.reading import PathLike, as_paths, read
from hearthbeat.sources.rows import SetAside, describe_set_aside
from hearthbeat.sources.settings import Settings, load_settings
from hearthbeat.sources.summaries import ActivityLog, HourlyCounts, is_summary, read_summaries
from hearthbeat.sources.tables import is_events_header
from hearthbeat.sources.text import home_names, read_text


@dataclass(frozen=True)
class Sources:
    """`homes` and `rules` are by the home's name."""

    homes: dict[str, Recording | HourlyCounts | ActivityLog]
    rules: dict[str, MarkerRules]
    notes: list[str]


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
    summaries, events = _split_off_summaries(source, settings.name, order, encoding, aside)
    named: list[tuple[str, Recording | HourlyCounts | ActivityLog]] = [
        (s.home, s) for s in summaries
    ]
    notes = describe_set_aside(aside.table())
    if events is not None:
        reading = read(
            events, timezone=timezone, home=home, date_order=order, encoding=encoding
        ).watchable()
        named += [(recording.home.name, recording) for recording in reading.recordings]
        notes += reading.all_notes
    homes = dict(named)
    if twice := next((name for name, own in named if homes[name] is not own), None):
        raise InputError(f"Two of the files are for a home named {twice}; give one, or rename one.")
    rules = {name: settings.of(name).marker_rules for name in homes}
    return Sources(homes, rules, list(dict.fromkeys(notes)))
