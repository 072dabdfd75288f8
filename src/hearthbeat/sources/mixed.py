"""Read files that may each be events, hourly counts or activity intervals."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.events import Recording
from hearthbeat.sources.layouts.summaries import ActivityLog, HourlyCounts
from hearthbeat.sources.loading import load
from hearthbeat.sources.reading import PathLike, Reading, recorded
from hearthbeat.sources.settings import Settings, known_timezone, load_settings


@dataclass(frozen=True)
class Sources:
    """`homes` is by name. `reading` has those with events, and all that was set aside."""

    homes: dict[str, Recording | HourlyCounts | ActivityLog]
    settings: Settings
    reading: Reading

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self.reading.all_notes))


def refuse_namesakes(names: Iterable[str]) -> None:
    if twice := next((name for name, count in Counter(names).items() if count > 1), None):
        raise InputError(f"Two of the files are for a home named {twice}; give one, or rename one.")


def read_mixed(
    source: Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> Sources:
    settings = load_settings(Path(home)) if home else Settings()
    timezone = timezone and known_timezone(timezone)
    loaded = load(source, settings, order, encoding)
    reading = recorded(loaded, settings, timezone).watchable()
    named: list[tuple[str, Recording | HourlyCounts | ActivityLog]] = [
        (own.home, own) for _, own in loaded.summaries
    ]
    named += [(recording.home.name, recording) for recording in reading.recordings]
    refuse_namesakes(name for name, _ in named)
    return Sources(dict(named), settings, reading)
