"""One home's parsed rows, to its description and its events."""

from collections.abc import Iterator, Mapping

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources import coverage, limits
from hearthbeat.sources.events import Column, Recording, mark_events
from hearthbeat.sources.home import ACTIVITY_KINDS, MEASURING_KINDS, VITAL_KINDS, Home, Kind, Sensor
from hearthbeat.sources.layouts import zigbee
from hearthbeat.sources.naming import Values, describe
from hearthbeat.sources.ordering import in_order, without_doubles, without_strays
from hearthbeat.sources.rows import Reports, SetAside, naming, one_spelling
from hearthbeat.sources.settings import HomeSettings
from hearthbeat.sources.stamps import instants
from hearthbeat.sources.values import first_day_values
from hearthbeat.wording import say

FLAPS_WORTH_A_NOTE, FLAPS_A_DAY = 50, 5
MOST_FIRINGS_A_ROW = 10
IS_WORD = pl.col("spelling").eq_missing(Values.WORDS.value)


def _with(rows: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    return in_order(pl.concat([rows, added], how="diagonal_relaxed")) if len(added) else rows


def _as_heard(rows: pl.DataFrame, timezone: str, aside: SetAside) -> pl.DataFrame:
    """With `time`, in order, and with an `unavailable` wherever a source could not hear."""
    source = rows["file"][0]
    rows = rows.with_columns(time=instants(rows, timezone)).drop("wall", "offset_s")
    rows = coverage.with_carried_states(aside.drop(rows, pl.col("time").is_null(), "time"))
    sources = set(rows["reports"].unique())
    if Reports.MESSAGES in sources:
        is_message = pl.col("reports") == Reports.MESSAGES
        settled = zigbee.settle(rows.filter(is_message))
        rows = pl.concat([rows.filter(~is_message), settled], how="diagonal_relaxed").drop("seen")
    if rows.is_empty():
        raise InputError(f"{source} has no row with both a time and a state.")
    rows = without_strays(in_order(rows), aside)
    if rows["file"].n_unique() > 1:
        rows = _with(rows, coverage.export_ends(rows))
    rows = without_doubles(rows, aside)
    for hub in sorted(sources & coverage.STATES_FOLLOW_WITHIN.keys()):
        rows = _with(rows, coverage.hub_gaps(rows, hub))
    return rows


def _sensors(
    rows: pl.DataFrame, values: dict[str, Values], settings: HomeSettings
) -> tuple[Sensor, ...]:
    told = rows.group_by("sensor").agg(pl.col("hint", "declared").first(ignore_nulls=True))
    return tuple(
        settings.correct(
            describe(name, values.get(name, Values.ON_OFF), hint or "", kind and Kind(kind))
        )
        for name, hint, kind in told.sort("sensor").iter_rows()
    )


def _without_vital_means(rows: pl.DataFrame, home: Home) -> pl.DataFrame:
    """An export begins with hourly means, and those of a radar take in its zeros."""
    if not (vitals := home.names(frozenset(VITAL_KINDS))):
        return rows
    is_own = pl.col("sensor").is_in(vitals) & (pl.col("reports") == Reports.STATES)
    on_the_hour = pl.col("time") == pl.col("time").dt.truncate("1h")
    is_mean = is_own & on_the_hour.cum_min().over("sensor", "file")
    return rows.with_columns(number=pl.when(~is_mean).then("number"))


def _flapping(home: Home, events: pl.DataFrame) -> Iterator[str]:
    lost = events.filter(pl.col("value").is_null())["sensor"].value_counts()
    days = (events["time"][-1] - events["time"][0]).days
    # A radar's vital signs are rightly unavailable whenever the bed is empty.
    told = set(home.names(ACTIVITY_KINDS | {Kind.LIGHT, Kind.SWITCH}))
    for name, count in lost.sort("sensor").iter_rows():
        if name in told and count >= max(FLAPS_WORTH_A_NOTE, FLAPS_A_DAY * days):
            yield say("note.flapping", sensor=name, times=count)


def unplaced_sensors(home: Home) -> list[str]:
    placeable = ACTIVITY_KINDS - {Kind.ENTRANCE}
    return [s.name for s in home.sensors if s.room is None and s.kind in placeable]


def unknown_sensors(home: Home, settings: HomeSettings) -> list[str]:
    known = {sensor.name.lower() for sensor in home.sensors}
    named = dict.fromkeys([*settings.sensors, *(fault.sensor for fault in settings.faults)])
    return [name for name in named if name.lower() not in known]


def _notes(home: Home, settings: HomeSettings) -> tuple[str, ...]:
    return (
        *naming("unplaced", unplaced_sensors(home)),
        *naming("unused", home.names(frozenset({Kind.IGNORED}))),
        *naming("not_in_data", unknown_sensors(home, settings)),
        *[say("note.pet", home=home.name)] * (home.pet and not home.tells_pet_apart),
    )


def read_and_switching(home: Home, values: Mapping[str, Values]) -> tuple[list[str], list[str]]:
    """The sensors whose values are used, and those of them that are only on or off."""
    return (
        home.names(ACTIVITY_KINDS | MEASURING_KINDS | {Kind.SPOT_READING}),
        [name for name in home.names(ACTIVITY_KINDS) if values.get(name) is not Values.NUMBERS],
    )


def is_misfit(numbers: Column, is_word: Column, is_read: Column, is_switching: Column) -> Column:
    """A value that cannot be its sensor's, such as a battery level under a motion sensor's name."""
    return is_read & is_word | is_switching & ((numbers > MOST_FIRINGS_A_ROW) | (numbers % 1 > 0))


def _without_misfits(
    rows: pl.DataFrame, home: Home, values: Mapping[str, Values], aside: SetAside
) -> pl.DataFrame:
    among = (pl.col("sensor").is_in(names) for names in read_and_switching(home, values))
    rows = aside.drop(rows, is_misfit(pl.col("number"), IS_WORD, *among).fill_null(False), "value")
    # What an unused sensor says is not needed, but that it spoke shows that the hub was alive.
    return rows.with_columns(number=pl.when(IS_WORD).then(0.0).otherwise("number"))


def build_recording(
    name: str, rows: pl.DataFrame, timezone: str, settings: HomeSettings, aside: SetAside
) -> Recording:
    source = rows["file"][0]
    limits.check(source, rows["sensor"].n_unique(), limits.MAX_SENSORS, "sensors in one home")
    rows = _as_heard(rows.with_columns(one_spelling(rows["sensor"])), timezone, aside)
    values = first_day_values(rows)
    home = settings.home(name, timezone, _sensors(rows, values, settings))
    if {s.sign_of_life for s in home.sensors if s.kind in ACTIVITY_KINDS} == {False}:
        raise InputError(
            f"home.toml leaves {name} no sensor that is a sign of life; keep at least one."
        )
    spot = home.names(frozenset({Kind.SPOT_READING}))
    rows = _without_misfits(rows, home, values, aside)
    if rows.is_empty():
        raise InputError(f"{source} has no value that is a state or a number.")
    events = mark_events(_without_vital_means(rows, home), home)
    is_spot = pl.col("sensor").is_in(spot)
    notes = (*_notes(home, settings), *_flapping(home, events))
    if spot and len(spot) < len(home.sensors):
        return Recording(home, events.filter(~is_spot), source, notes, events.filter(is_spot))
    return Recording(home, events, source, notes)
