"""Read files that may each be events, hourly counts or activity intervals."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hearthbeat.errors import InputError
from hearthbeat.options import DateOrder
from hearthbeat.sources.counts import counted_recording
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
    homes = dict(named)
    if twice := next((name for name, own in named if homes[name] is not own), None):
        raise InputError(f"Two of the files are for a home named {twice}; give one, or rename one.")
    return Sources(homes, settings, reading)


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
    return replace(given.reading, recordings=tuple(recordings))
