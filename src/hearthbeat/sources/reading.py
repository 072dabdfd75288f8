"""Read files or a table into a recording for each home."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.options import DateOrder, chosen
from hearthbeat.sources.events import Recording, is_activity
from hearthbeat.sources.loading import Loaded, load
from hearthbeat.sources.recording import build_recording
from hearthbeat.sources.rows import SetAside, describe_set_aside, listed, naming, one_spelling
from hearthbeat.sources.settings import Settings, known_timezone, load_settings
from hearthbeat.wording import say

PathLike = str | os.PathLike[str]
HOMES_TOLD_APART = 3


@dataclass(frozen=True)
class Reading:
    """`set_aside` has the `file`, `line` and `reason` of every row that was not used, and
    `repairs` of every row that was mended."""

    recordings: tuple[Recording, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]
    repairs: pl.DataFrame = field(default_factory=SetAside().table)

    @property
    def all_notes(self) -> list[str]:
        """Those on the files, then those on each home."""
        return [*self.notes, *(note for recording in self.recordings for note in recording.notes)]

    def watchable(self) -> "Reading":
        """Without the homes in which nothing shows activity, which become notes."""
        usable, lacking = [], []
        for recording in self.recordings:
            if recording.events.select(is_activity(recording.home).any()).item():
                usable.append(recording)
                continue
            sensors = [f"{s.name} ({say(f'kind.{s.kind}')})" for s in recording.home.sensors]
            where = recording.source if len(self.recordings) == 1 else recording.home.name
            lacking.append(say("note.no_activity", where=where, names=listed(sensors)))
        if lacking and not usable:
            raise InputError(lacking[0])
        if len(lacking) > HOMES_TOLD_APART:
            kept = {recording.home.name for recording in usable}
            names = [r.home.name for r in self.recordings if r.home.name not in kept]
            lacking = list(naming("no_activity_in", names))
        return replace(self, recordings=tuple(usable), notes=(*self.notes, *lacking))


def _by_home(loaded: Loaded, default: str) -> list[pl.DataFrame]:
    """Last by name first."""
    if (rows := loaded.events()) is None:
        return []
    names = one_spelling(rows["home"].fill_null(default))
    rows = rows.with_columns(names)
    homes = rows.partition_by("home") if names.n_unique() > 1 else [rows]
    return sorted(homes, key=lambda own: own["home"][0], reverse=True)


def _own_zone(rows: pl.DataFrame, *zones: str | None) -> str | None:
    zone = next(filter(None, zones), None)
    if zone is None and rows["offset_s"].count():
        file, line = rows.drop_nulls("offset_s").select("file", "line").row(0)
        raise TimezoneNeededError(
            f"{file}, line {line}: the times are in UTC or carry an offset, so the home's "
            "time zone is needed; add --timezone, for example --timezone Europe/London."
        )
    return zone


def recorded(loaded: Loaded, settings: Settings, timezone: str | None) -> Reading:
    """A recording for each home that has events."""
    homes, recordings, zoneless = _by_home(loaded, settings.name), [], False
    while homes:
        name = homes[-1]["home"][0]
        own = settings.of(name)
        zone = _own_zone(homes[-1], timezone, own.timezone, loaded.timezone)
        zoneless |= zone is None
        recordings.append(build_recording(name, homes.pop(), zone or "UTC", own, loaded.aside))
    set_aside, repairs = loaded.aside.table(), loaded.aside.table(repairs=True)
    known = {r.home.name for r in recordings} | {own.home for _, own in loaded.summaries}
    notes = (
        *describe_set_aside(set_aside),
        *describe_set_aside(repairs),
        *naming("not_in_data", sorted(settings.homes.keys() - known)),
        *dict.fromkeys(loaded.notes),
        *[say("note.no_zone")] * zoneless,
    )
    return Reading(tuple(recordings), set_aside, notes, repairs)


def read(
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
) -> Reading:
    """Read files, folders, zips, or a pandas or Polars table. `home` is a `home.toml`."""
    settings = load_settings(Path(home)) if home else Settings()
    return read_with(source, settings, timezone, date_order, encoding)


def read_with(
    source: Any,
    settings: Settings,
    timezone: str | None,
    date_order: DateOrder | str | None,
    encoding: str,
) -> Reading:
    timezone = known_timezone(timezone) if timezone else None
    order = chosen(DateOrder, date_order) if date_order else None
    loaded = load(source, settings, order, encoding)
    if loaded.summaries:
        raise InputError(
            f"{loaded.summaries[0][0]} holds hourly counts or activity intervals, not sensor "
            "events; only `analyze` (counts) and `reproduce` take those."
        )
    return recorded(loaded, settings, timezone)
