"""Read files or a table into a recording for each home."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.options import DateOrder, chosen
from hearthbeat.sources.casas import read_sensor_map
from hearthbeat.sources.events import Recording, is_activity
from hearthbeat.sources.parsing import parse_rows, read_file, with_rooms
from hearthbeat.sources.recording import build_recording, listed
from hearthbeat.sources.rows import RawRows, SetAside, describe_set_aside, one_spelling
from hearthbeat.sources.settings import Settings, known_timezone, load_settings
from hearthbeat.sources.tables import read_frame
from hearthbeat.sources.text import home_names, read_text, stem
from hearthbeat.wording import say

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Reading:
    """`set_aside` has the `file`, `line` and `reason` of every row that was not used."""

    recordings: tuple[Recording, ...]
    set_aside: pl.DataFrame
    notes: tuple[str, ...]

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
        if not usable:
            raise InputError(lacking[0])
        return Reading(tuple(usable), self.set_aside, (*self.notes, *lacking))


def as_paths(source: Any) -> list[Path] | None:
    """None if `source` is not a path or a list of them."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(one, str | os.PathLike) for one in sources):
        return None
    return list(dict.fromkeys(map(Path, sources)))


def _raw_sources(source: Any, encoding: str) -> list[RawRows]:
    if (paths := as_paths(source)) is None:
        return [read_frame(table) for table in (source if isinstance(source, list) else [source])]
    maps = {
        stem(path): read_sensor_map(read_text(path, encoding))
        for path in paths
        if path.suffix == ".translate"
    }
    logs = [path for path in paths if path.suffix != ".translate"]
    if not logs:
        raise InputError("Give a file of sensor events; a .translate file only names their rooms.")
    # A map that is named after none of the files is for all of them.
    for_all = {
        s: room for name in maps.keys() - set(map(stem, logs)) for s, room in maps[name].items()
    }
    raws = [
        (read_file(path, home, encoding), maps.get(stem(path), for_all))
        for path, home in home_names(logs).items()
    ]
    return [with_rooms(raw, rooms) if rooms else raw for raw, rooms in raws]


def read(
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
) -> Reading:
    """Read a path, several paths, or a pandas or Polars table. `home` is a `home.toml`."""
    settings = load_settings(Path(home)) if home else Settings()
    timezone = known_timezone(timezone) if timezone else None
    order = chosen(DateOrder, date_order) if date_order else None
    aside = SetAside()
    raws = _raw_sources(source, encoding)
    own_zone = raws[0].timezone
    rows = pl.concat([parse_rows(raw, order, aside) for raw in raws])
    unused = list(dict.fromkeys(name for raw in raws for name in raw.unused_columns))
    del raws
    homes = rows.with_columns(one_spelling(rows["home"].fill_null(settings.name))).partition_by(
        "home"
    )
    recordings, zoneless = [], False
    for own in sorted(homes, key=lambda own: own["home"][0]):
        name = own["home"][0]
        zone = timezone or settings.of(name).timezone or own_zone
        if zone is None and own["offset_s"].count():
            file, line = own.drop_nulls("offset_s").select("file", "line").row(0)
            raise TimezoneNeededError(
                f"{file}, line {line}: the times are in UTC or carry an offset, so the home's "
                "time zone is needed; add --timezone, for example --timezone Europe/London."
            )
        zoneless |= zone is None
        recordings.append(build_recording(name, own, zone or "UTC", settings.of(name), aside))
    set_aside = aside.table()
    notes = describe_set_aside(set_aside)
    if strangers := sorted(settings.homes.keys() - {r.home.name for r in recordings}):
        notes.append(say("note.not_in_data", count=len(strangers), names=listed(strangers)))
    if unused:
        notes.append(say("note.unused_columns", count=len(unused), names=listed(unused)))
    if zoneless:
        notes.append(say("note.no_zone"))
    return Reading(tuple(recordings), set_aside, tuple(notes))
