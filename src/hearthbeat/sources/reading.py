"""Read files or a table into a recording for each home."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.options import DateOrder, chosen
from hearthbeat.sources.events import Recording, is_activity
from hearthbeat.sources.loading import Loaded, load
from hearthbeat.sources.parts import Part, joined
from hearthbeat.sources.recording import build_recording
from hearthbeat.sources.rows import SetAside, describe_set_aside, listed, naming
from hearthbeat.sources.settings import HomeSettings, Settings, known_timezone, load_settings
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
        is_alone = len(self.recordings) == 1
        lacking = {r.home.name: why for r in self.recordings if (why := no_activity(r, is_alone))}
        usable = tuple(r for r in self.recordings if r.home.name not in lacking)
        notes = (*self.notes, *lacking_notes(lacking, bool(usable)))
        return replace(self, recordings=usable, notes=notes)


def no_activity(recording: Recording, is_alone: bool) -> str | None:
    """A sentence, if nothing in it shows any."""
    if recording.events.select(is_activity(recording.home).any()).item():
        return None
    sensors = [f"{s.name} ({say(f'kind.{s.kind}')})" for s in recording.home.sensors]
    where = recording.source if is_alone else recording.home.name
    return say("note.no_activity", where=where, names=listed(sensors))


def lacking_notes(lacking: dict[str, str], are_others: bool) -> Iterable[str]:
    if lacking and not are_others:
        raise InputError(next(iter(lacking.values())))
    return (
        naming("no_activity_in", list(lacking))
        if len(lacking) > HOMES_TOLD_APART
        else lacking.values()
    )


@dataclass(frozen=True)
class HomeRows:
    name: str
    parts: list[Part]
    timezone: str | None
    settings: HomeSettings

    def _taken(self) -> pl.DataFrame:
        """The parts are let go of, so that the rows are not held twice."""
        rows = joined(self.parts)
        self.parts.clear()
        if self.timezone is None and rows["offset_s"].count():
            file, line = rows.drop_nulls("offset_s").select("file", "line").row(0)
            raise TimezoneNeededError(
                f"{file}, line {line}: the times are in UTC or carry an offset, so the home's "
                "time zone is needed; add --timezone, for example --timezone Europe/London."
            )
        return rows

    def recording(self, aside: SetAside) -> Recording:
        """Only once."""
        return build_recording(
            self.name, self._taken(), self.timezone or "UTC", self.settings, aside
        )


def homes_in(loaded: Loaded, settings: Settings, timezone: str | None) -> list[HomeRows]:
    """Those that have events."""
    homes = (
        (name, parts, settings.of(name)) for name, parts in loaded.by_home(settings.name).items()
    )
    return [
        HomeRows(name, parts, timezone or own.timezone or loaded.timezone, own)
        for name, parts, own in homes
    ]


def account(loaded: Loaded, settings: Settings, homes: Sequence[HomeRows]) -> Reading:
    """All but the recordings, once those have been made."""
    set_aside, repairs = loaded.aside.table(), loaded.aside.table(repairs=True)
    known = {home.name for home in homes} | {own.home for _, own in loaded.summaries}
    notes = (
        *describe_set_aside(set_aside),
        *describe_set_aside(repairs),
        *naming("not_in_data", sorted(settings.homes.keys() - known)),
        *dict.fromkeys(loaded.notes),
        *[say("note.no_zone")] * any(home.timezone is None for home in homes),
    )
    return Reading((), set_aside, notes, repairs)


def recorded(loaded: Loaded, settings: Settings, timezone: str | None) -> Reading:
    """A recording for each home that has events."""
    for _, error in loaded.unread:
        raise error
    homes = homes_in(loaded, settings, timezone)
    recordings = tuple(home.recording(loaded.aside) for home in homes)
    return replace(account(loaded, settings, homes), recordings=recordings)


def refuse_summaries(loaded: Loaded) -> None:
    if loaded.summaries:
        raise InputError(
            f"{loaded.summaries[0][0]} holds hourly counts or activity intervals, not sensor "
            "events; only `analyze` (counts) and `reproduce` take those."
        )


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
    refuse_summaries(loaded := load(source, settings, order, encoding))
    return recorded(loaded, settings, timezone)
