"""Hourly counts as a home with a sensor for each room, which reports once an hour."""

from dataclasses import dataclass

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.sources.events import SCHEMA, Recording
from hearthbeat.sources.home import ROOMS, Kind, Room, Sensor
from hearthbeat.sources.layouts.summaries import HourlyCounts
from hearthbeat.sources.settings import HomeSettings
from hearthbeat.wording import say


@dataclass(frozen=True, kw_only=True)
class CountedRecording(Recording):
    """Its `events` only say when each room was heard. Days are judged from `hours`."""

    hours: pl.DataFrame


def counted_recording(
    counts: HourlyCounts, settings: HomeSettings, timezone: str | None
) -> CountedRecording:
    rooms = [room for room in ROOMS if counts.hours[room].count()]
    if not any(counts.hours[room].sum() for room in rooms):
        raise InputError(f"Every hourly count of {counts.home} is zero or empty.")
    sensors = [
        Sensor(r.value, Kind.ENTRANCE if r is Room.ENTRANCE else Kind.MOTION, r) for r in rooms
    ]
    home = settings.home(counts.home, timezone or settings.timezone or "UTC", sensors)
    wall = pl.col("date").cast(pl.Datetime("us")) + pl.duration(hours="hour")
    value = pl.col("value")
    rows = counts.hours.unpivot(rooms, index=["date", "hour"], variable_name="sensor").select(
        time=wall.dt.replace_time_zone(home.timezone, ambiguous="earliest", non_existent="null"),
        sensor="sensor",
        value=value,
        event=pl.when(value.is_null())
        .then(pl.lit("unavailable"))
        .when(value > 0)
        .then(pl.lit("change"))
        .otherwise(pl.lit("restatement")),
        label=None,
    )
    rows = rows.drop_nulls("time").sort("time", maintain_order=True)
    heard = pl.col("time").filter(value.is_not_null())
    rows = rows.filter(pl.col("time").is_between(heard.min(), heard.max()))
    events = rows.with_columns(pl.col("time").dt.convert_time_zone("UTC")).cast(SCHEMA)
    notes = (say("note.counted", home=home.name),)
    return CountedRecording(home, events, counts.home, notes, hours=counts.hours)
