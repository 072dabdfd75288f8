"""All that was given, read once: parsed events, and any hourly counts and activity intervals."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from hearthbeat.errors import DateOrderNeededError, InputError, NoEventsError, NothingToReadError
from hearthbeat.options import DateOrder
from hearthbeat.sources.files.file import File
from hearthbeat.sources.files.finding import Finder, home_names
from hearthbeat.sources.files.frames import frame_table
from hearthbeat.sources.files.text import read_text
from hearthbeat.sources.households import are_several_homes, each_group_is_a_home
from hearthbeat.sources.layouts.casas import read_sensor_map
from hearthbeat.sources.layouts.choice import Content, Opener
from hearthbeat.sources.layouts.summaries import ActivityLog, HourlyCounts
from hearthbeat.sources.limits import Allowance
from hearthbeat.sources.parsing import parse_rows
from hearthbeat.sources.parts import Part, parts_of
from hearthbeat.sources.rows import RawRows, SetAside, listed, naming, spellings
from hearthbeat.sources.settings import Settings
from hearthbeat.sources.shelf import Shelf


@dataclass
class Loaded:
    """`parts` has the parsed rows by group, and `summaries` each with its file."""

    shelf: Shelf
    aside: SetAside = field(default_factory=SetAside)
    parts: dict[str, list[Part]] = field(default_factory=lambda: defaultdict(list))
    summaries: list[tuple[str, HourlyCounts | ActivityLog]] = field(default_factory=list)
    timezone: str | None = None
    notes: list[str] = field(default_factory=list)
    date_orders: set[DateOrder] = field(default_factory=set)  # those that files have shown
    may_split: bool = True
    unread: list[tuple[File, InputError]] = field(default_factory=list)
    eventless: dict[str, str] = field(default_factory=dict)  # why, by group; see `by_home`

    def _named(self) -> Iterator[tuple[str | None, str, Part]]:
        """Each part after its home and its group."""
        homeless = [name for name, own in self.parts.items() if not any(p.home for p in own)]
        if are_several := are_several_homes([self.parts[name] for name in homeless]):
            self.notes += naming("several_homes" if self.may_split else "one_home", homeless)
        split = set(homeless) if are_several and self.may_split else set()
        for group, parts in self.parts.items():
            yield from ((group if group in split else part.home, group, part) for part in parts)

    def by_home(self, default: str) -> dict[str, list[Part]]:
        """By name. Hands the rows over, so that they are not held twice.

        A file that could not be read is refused here, unless each group is a home of its own. Then
        its group is left out, since what remains of it would show silences that never were.
        Only then is a group without events taken for a home too.
        """
        named, self.parts = list(self._named()), {}
        written = pl.Series(
            list(dict.fromkeys(home or default for home, _, _ in named)), dtype=pl.String
        )
        spelled = dict(zip(written, spellings(written), strict=True))
        lost, homes = {file.group or file.name for file, _ in self.unread}, defaultdict(list)
        for home, group, part in named:
            if group not in lost:
                homes[spelled[home or default]].append(part)
        owners = {(home and spelled[home], group) for home, group, _ in named}
        if self.unread and not ((homes or self.summaries) and each_group_is_a_home(owners)):
            raise self.unread[0][1]
        groups = {group for _, group in owners}
        are_homes = len(groups) > 1 and each_group_is_a_home(owners)
        self.eventless = {
            g: why for g, why in self.eventless.items() if are_homes and g not in groups
        }
        return dict(sorted(homes.items()))


def as_paths(source: Any) -> list[Path] | None:
    """None if `source` is not a path or a list of them."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(one, str | os.PathLike) for one in sources):
        return None
    return list(dict.fromkeys(map(Path, sources)))


def _with_rooms(raw: RawRows, rooms: dict[str, str]) -> RawRows:
    def placed(rows: pl.DataFrame) -> pl.DataFrame:
        own = pl.col("hint") if "hint" in rows.columns else None
        return rows.with_columns(
            hint=pl.col("sensor").str.to_lowercase().replace_strict(rooms, default=own)
        )

    return replace(raw, batches=map(placed, raw.batches)) if rooms else raw


def _take(
    loaded: Loaded,
    opener: Opener,
    contents: Iterable[Content],
    name: str,
    group: str | None,
    rooms: dict[str, str],
) -> None:
    for content in contents:
        if not isinstance(content, RawRows):
            loaded.summaries.append((name, content))
            continue
        chunks = parse_rows(
            _with_rooms(content, rooms),
            opener.order,
            opener.aside,
            opener.allowance,
            loaded.date_orders,
        )
        parts = [part for rows in chunks for part in parts_of(rows, content.source, loaded.shelf)]
        sheet = content.source.removeprefix(name)[1:-1]
        loaded.may_split &= bool(group or sheet or parts[0].home)
        loaded.parts[group or sheet or content.source] += parts
        loaded.timezone = loaded.timezone or content.timezone
        loaded.notes += content.notes


def _take_files(loaded: Loaded, opener: Opener, finder: Finder, files: Sequence[File]) -> None:
    is_map = {file: file.unpacked_name.suffix == ".translate" for file in files}
    maps = {f.stem: read_sensor_map(read_text(f, opener.encoding)) for f in files if is_map[f]}
    logs = [file for file in files if not is_map[file]]
    if maps and not logs:
        raise InputError("Give a file of sensor events; a .translate file only names their rooms.")
    # A map that is named after none of the files is for all of them.
    unmatched = sorted(maps.keys() - {file.stem for file in logs})
    for_all = {sensor: room for name in unmatched for sensor, room in maps[name].items()}
    refusals, doubtful = list[InputError](), []

    def take(file: File, home: str, opener: Opener) -> None:
        contents = opener.contents(file, home)
        _take(loaded, opener, contents, file.name, file.group, maps.get(file.stem, for_all))

    for file, home in home_names(logs).items():
        with finder.trying(file):
            try:
                take(file, home, opener)
            except DateOrderNeededError:
                doubtful.append((file, home))
            except NothingToReadError as refusal:
                if file.group is None:
                    raise
                opener.passed_over.append(file.name)
                refusals.append(refusal)
                if isinstance(refusal, NoEventsError):
                    loaded.eventless[file.group] = str(refusal)
    # The 13th's file settles the order of day and month for the 12th's.
    order = next(iter(loaded.date_orders)) if len(loaded.date_orders) == 1 else None
    for file, home in doubtful:
        with finder.trying(file):
            take(file, home, replace(opener, order=order))
    refusals[:0] = [error for _, error in finder.unread]
    if refusals and not (loaded.parts or loaded.summaries):
        raise refusals[0]


def load(
    source: Any,
    settings: Settings,
    order: DateOrder | None,
    encoding: str,
    shelf: Shelf | None = None,
) -> Loaded:
    """`source` is a path, several paths, or one or more pandas or Polars tables."""
    loaded = Loaded(shelf or Shelf())
    asked_for = {
        name.lower() for own in (settings, *settings.homes.values()) for name in own.sensors
    }
    opener = Opener(order, encoding, asked_for, loaded.aside, Allowance(), [])
    if (paths := as_paths(source)) is None:
        for table in map(frame_table, source if isinstance(source, list) else [source]):
            _take(
                loaded, opener, opener.table_contents(table, settings.name), table.source, None, {}
            )
        return loaded
    with ExitStack() as stack:
        finder = Finder(stack, opener.allowance, opener.passed_over, loaded.unread)
        _take_files(loaded, opener, finder, finder.find(paths))
    if not (loaded.parts or loaded.summaries):
        where = listed([str(path) for path in paths]) or "an empty list"
        raise InputError(f"There is no file of sensor events in {where}.")
    loaded.notes += naming("passed_over", opener.passed_over)
    return loaded
