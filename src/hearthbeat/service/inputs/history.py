"""History from files, in any layout that `analyze` reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.options import DateOrder
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.events import AHEAD_US, add_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Heard, Meaning, batch_of
from hearthbeat.service.store.homes import (
    HomeChanges,
    add_home,
    by_name,
    change_home,
    folded_name,
    home_settings,
)
from hearthbeat.service.store.records import Row
from hearthbeat.service.watching.shared import keep_outages
from hearthbeat.sources.events import Recording
from hearthbeat.sources.files.text import read_text
from hearthbeat.sources.reading import Reading, read_with
from hearthbeat.sources.settings import HomeSettings, Settings, known_timezone, parse_settings
from hearthbeat.timeline.frame import to_us
from hearthbeat.watch.outages import shared_outages

EVENTS_AT_A_TIME = 20_000  # so that a running service is never kept from its store for long
UNNAMED = "\N{OBJECT REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Imported:
    home: Row
    stored: int
    known: int
    is_new: bool  # it had no sensors before
    shares_sensors: bool


def _heard(recording: Recording) -> pl.DataFrame:
    is_change = pl.col("event") == "change"
    return pl.concat([recording.events, recording.spot_readings]).select(
        pl.col("time").dt.epoch("us").alias("time_us"),
        "sensor",
        pl.col("value").cast(pl.String).fill_null("unavailable"),
        meaning=pl.when(is_change).then(Meaning.CHANGE.value).otherwise(Meaning.OLD.value),
        hint=pl.lit(None, pl.String),
    )


def _span(recording: Recording) -> range:
    return range(to_us(recording.events["time"][0]), to_us(recording.events["time"][-1]))


def store_recording(store: Store, home: Row, recording: Recording, who: str) -> Imported:
    heard, stored = _heard(recording), 0
    told = {sensor.name: sensor for sensor in recording.home.sensors}
    with store.reading() as records:
        before = {sensor.folded for sensor in records.all(schema.sensors, home=home.id)}
    for part in heard.iter_slices(EVENTS_AT_A_TIME):
        batch = batch_of(map(Heard._make, part.iter_rows()))
        with store.writing() as records:
            stored += add_events(records, home.id, batch, Source.IMPORT, told)
    with store.writing(who) as records:
        if stored:
            gaps.around_history(records, home.id, _span(recording).start, _span(recording).stop)
        records.audit("history imported", home.id, f"{stored} events")
    return Imported(
        home, stored, len(heard) - stored, not before, any(name.lower() in before for name in told)
    )


class _WithStored(Settings):
    """A stored home's files are read by its own clock and, unless others are given, settings."""

    stored: dict[str, HomeSettings]

    def of(self, home: str) -> HomeSettings:
        return self.stored.get(folded_name(home)) or super().of(home)


def _settings(
    known: dict[str, Row], given: Settings | None, name: str, timezone: str | None
) -> Settings:
    stored = {
        key: (given.of(home.name) if given else home_settings(home)).model_copy(
            update={"timezone": home.timezone}
        )
        for key, home in known.items()
    }
    values = dict(given or Settings()) | {"name": name, "stored": stored}
    return _WithStored(stored={}).model_copy(
        update=values | ({"timezone": timezone} if timezone else {})
    )


def import_history(
    store: Store,
    files: Sequence[Path],
    who: str,
    *,
    name: str | None = None,
    timezone: str | None = None,
    home: Path | None = None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> tuple[list[Imported], Reading]:
    """Files that name no home are for `name`, or else for the store's only one."""
    text = read_text(home) if home else None
    given = None if text is None else parse_settings(text, home)
    with store.reading() as records:
        homes, now_us = records.all(schema.homes), records.now_us
    name = name or (given.name if given and "name" in given.model_fields_set else None)
    known, timezone = by_name(homes, formerly=True), timezone and known_timezone(timezone)
    meant = known.get(folded_name(name)) if name else homes[0] if len(homes) == 1 else None
    default = meant.name if meant else name or (UNNAMED if homes else Settings().name)
    settings = _settings(
        known, given, default, timezone or (meant.timezone if name and meant else None)
    )
    reading = read_with(list(files), settings, None, date_order, encoding).watchable()
    if name and len(reading.recordings) > 1:
        raise InputError(
            "These files hold several homes; give them to `hearthbeat import`, without a name."
        )
    for recording in reading.recordings:
        if recording.home.name == UNNAMED:
            raise InputError("Say which home these files are for, with --name.")
        if recording.home.timezone == "UTC" and not settings.of(recording.home.name).timezone:
            raise TimezoneNeededError("A new home needs its time zone; add --timezone.")
        home_there = meant if name else known.get(folded_name(recording.home.name))
        if home_there and timezone not in (None, home_there.timezone):
            raise InputError(
                f"{home_there.name} is in {home_there.timezone}, not {timezone}; leave "
                "--timezone out, or correct the home with `hearthbeat setup`."
            )
        if _span(recording).stop > now_us + AHEAD_US:
            raise InputError(f"{recording.source} runs into the future; check its time zone.")
    imported, outages = [], shared_outages(reading.recordings)
    for recording in reading.recordings:
        own = default if name else recording.home.name
        with store.writing(who) as records:
            if row := known.get(folded_name(own)):
                row = change_home(records, row.id, HomeChanges(settings=text))
            else:
                new = HomeChanges(name=own, timezone=recording.home.timezone, settings=text)
                row = add_home(records, new)
            if found := outages.get(recording.home.name):
                keep_outages(records, row.id, found, range(found[0].found_us, found[-1].found_us))
        imported.append(store_recording(store, row, recording, who))
    return imported, reading
