"""One home's parsed rows, to its description and its events."""

from datetime import timedelta

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.events import Recording, mark_events
from hearthbeat.sources.home import ACTIVITY_KINDS, MEASURING_KINDS, Home, Kind, Sensor
from hearthbeat.sources.naming import Values, describe
from hearthbeat.sources.rows import SetAside, one_spelling
from hearthbeat.sources.settings import HomeSettings
from hearthbeat.sources.stamps import instants
from hearthbeat.sources.values import first_day_values
from hearthbeat.wording import say

MAX_SENSORS = 5000
MAX_YEARS = 20
# How far from the rest a few rows must lie, and how many times the rest must outnumber them.
STRAYS = ((timedelta(days=366), 1), (timedelta(days=21), 50))
STRAY_ROWS = 20
NAMES_LISTED = 8


def listed(names: list[str]) -> str:
    return ", ".join(names[:NAMES_LISTED]) + (", …" if len(names) > NAMES_LISTED else "")


def without_strays(rows: pl.DataFrame, aside: SetAside) -> pl.DataFrame:
    """One home's rows, sorted by `time`, less the few that a wrong clock or a slip put far off."""
    for distance, outnumbered in STRAYS:
        era = (pl.col("time").diff() > distance).fill_null(False).cum_sum()
        size = pl.len().over(era)
        rows = aside.drop(rows, (size <= STRAY_ROWS) & (size * outnumbered < size.max()), "stray")
    if rows["time"][-1] - rows["time"][0] > timedelta(days=366 * MAX_YEARS):
        source = rows["file"][0]
        raise InputError(f"{source} spans more than the limit of {MAX_YEARS} years in one home.")
    return rows


def _in_order(rows: pl.DataFrame, timezone: str, aside: SetAside) -> pl.DataFrame:
    """With `time`, sorted, under one spelling of each sensor, and without doubles and strays."""
    rows = rows.with_columns(one_spelling(rows["sensor"]), time=instants(timezone))
    rows = aside.drop(rows, pl.col("time").is_null(), "time")
    rows = rows.sort("time", "sensor", maintain_order=True)
    rows = aside.drop(rows, ~pl.struct("time", "sensor", "number").is_first_distinct(), "duplicate")
    return without_strays(rows, aside)


def _sensors(rows: pl.DataFrame, settings: HomeSettings) -> tuple[Sensor, ...]:
    found = rows.group_by("sensor").agg(
        values=first_day_values(), hint=pl.col("hint").drop_nulls().first()
    )
    return tuple(
        settings.correct(describe(name, Values(values), hint or ""))
        for name, values, hint in found.sort("sensor").iter_rows()
    )


def _notes(home: Home, settings: HomeSettings) -> tuple[str, ...]:
    known = {sensor.name.lower() for sensor in home.sensors}
    unplaced = [
        sensor.name
        for sensor in home.sensors
        if sensor.room is None and sensor.kind in ACTIVITY_KINDS - {Kind.ENTRANCE}
    ]
    named = dict.fromkeys([*settings.sensors, *(fault.sensor for fault in settings.faults)])
    names = {
        "unplaced": unplaced,
        "unused": home.names(frozenset({Kind.IGNORED})),
        "not_in_data": [name for name in named if name.lower() not in known],
    }
    notes = [
        say(f"note.{key}", count=len(own), names=listed(own)) for key, own in names.items() if own
    ]
    return (*notes, *[say("note.pet", home=home.name)] * (home.pet and not home.tells_pet_apart))


def build_recording(
    name: str, rows: pl.DataFrame, timezone: str, settings: HomeSettings, aside: SetAside
) -> Recording:
    source = rows["file"][0]
    if (count := rows["sensor"].n_unique()) > MAX_SENSORS:
        raise InputError(f"{source} has {count} sensors in one home; the limit is {MAX_SENSORS}.")
    rows = _in_order(rows, timezone, aside)
    home = settings.home(name, timezone, _sensors(rows, settings))
    if {s.sign_of_life for s in home.sensors if s.kind in ACTIVITY_KINDS} == {False}:
        raise InputError(
            f"home.toml leaves {name} no sensor that is a sign of life; keep at least one."
        )
    is_read = pl.col("sensor").is_in(home.names(ACTIVITY_KINDS | MEASURING_KINDS))
    is_word = pl.col("spelling") == Values.WORDS.value
    rows = aside.drop(rows, is_read & is_word, "value")
    # What an unused sensor says is not needed, but that it spoke shows that the hub was alive.
    rows = rows.with_columns(number=pl.when(is_word).then(0.0).otherwise("number"))
    return Recording(home, mark_events(rows, home), source, _notes(home, settings))
