"""Storing events, each once however often it comes, and reading them back."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import polars as pl
import sqlalchemy as sa

from hearthbeat.service.clock import MILLISECOND_US
from hearthbeat.service.store import gaps, schema, sensors
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.homes import held, judge_again
from hearthbeat.service.store.records import Records
from hearthbeat.sources.home import Sensor
from hearthbeat.sources.rows import spellings
from hearthbeat.sources.values import parse_values
from hearthbeat.timeline.frame import DAY_US, MINUTE_US

# A stamp outside these comes from a wrong clock.
AHEAD_US, BEHIND_US = 5 * MINUTE_US, 366 * DAY_US
WORD_CHARACTERS = 100
STORED = pl.Schema(
    {
        "time_us": pl.Int64(),
        "sensor": pl.Int64(),
        "value": pl.String(),
        "spelling": pl.Int8(),
        "meaning": pl.Int8(),
        "arrival": pl.Int64(),
    }
)
BETWEEN = (
    sa.select(*schema.events.c[tuple(STORED)])
    .filter_by(home=sa.bindparam("home"))
    .where(schema.events.c.time_us.between(sa.bindparam("first"), sa.bindparam("last")))
)


class Meaning(IntEnum):
    EITHER = 0  # a firing, until its sensor turns out to report `off` too
    STATE = 1  # activity only if it differs from the one before
    CHANGE = 2
    OLD = 3  # known to be no news


class Heard(NamedTuple):
    time_us: int
    sensor: str
    value: str | None  # as it was spelled; none for a firing
    meaning: Meaning
    hint: str | None = None


def batch_of(heard: Iterable[Heard]) -> pl.DataFrame:
    types = (pl.Int64, pl.String, pl.String, pl.Int8, pl.String)
    return prepared(
        pl.DataFrame(list(heard), list(zip(Heard._fields, types, strict=True)), orient="row")
    )


def prepared(heard: pl.DataFrame) -> pl.DataFrame:
    """From the columns of `Heard`, so that an event is the same whichever way it came."""
    names = heard["sensor"].unique(maintain_order=True)
    value = pl.col("value").str.replace_all("\x00", "").str.strip_chars().replace("", None)
    word = pl.when(pl.col("spelling").is_not_null()).then(pl.col("value").str.head(WORD_CHARACTERS))
    is_firing = pl.col("is_firing") & (pl.col("meaning") == Meaning.EITHER)
    return (
        parse_values(heard.with_columns(is_firing=value.is_null(), value=value.fill_null("on")))
        .select(
            # Home Assistant's exports have milliseconds, and its live events microseconds.
            pl.col("time_us") // MILLISECOND_US * MILLISECOND_US,
            pl.col("sensor").replace_strict(names, spellings(names), return_dtype=pl.String),
            pl.coalesce(pl.col("number").cast(pl.String), word, pl.lit("")).alias("value"),
            "spelling",
            pl.when(is_firing).then(Meaning.CHANGE.value).otherwise("meaning").alias("meaning"),
            pl.col("hint").str.replace_all("\x00", ""),
        )
        .with_columns(folded=pl.col("sensor").str.to_lowercase())
        # Closed, open and closed again within one stamp must not end as open.
        .unique(["time_us", "folded", "value"], keep="last", maintain_order=True)
    )


def _insert_new(records: Records, rows: pl.DataFrame) -> Sequence[int]:
    """Returns their arrivals."""
    column = schema.events.c
    insert = records.unless_present(schema.events).returning(column.arrival)
    if records.is_sqlite:
        return records.connection.scalars(insert, rows.to_dicts()).all()
    # As arrays, because the driver is slow to fill in thousands of parameters.
    arrays = (sa.literal(own.to_list(), sa.ARRAY(column[own.name].type)) for own in rows)
    unpacked = sa.select(*map(sa.func.unnest, arrays))
    return records.connection.scalars(insert.from_select(rows.columns, unpacked)).all()


def add_events(
    records: Records,
    number: int,
    batch: pl.DataFrame,
    source: Source,
    told: Mapping[str, Sensor] | None = None,
) -> int:
    """Returns how many of a `prepared` batch were new. `told` describes sensors by name."""
    home = held(records, number)
    time = pl.col("time_us")
    pauses = gaps.pauses_from(records, number, batch.select(time.min()).item() or 0)
    unpaused = (~time.is_between(own.start_us, own.end_us, "left") for own in pauses)
    if (batch := batch.filter(time >= (home.pruned_us or 0), *unpaused)).is_empty():
        return 0
    named = sensors.register(records, number, batch, source, told or {})
    rows = batch.select(
        "time_us",
        "value",
        "spelling",
        "meaning",
        home=pl.lit(number),
        sensor=pl.col("folded").replace_strict({name: s.id for name, s in named.items()}),
        arrival=pl.int_range(pl.len()) + home.arrivals,
    )
    if not (new := _insert_new(records, rows)):
        return 0
    added = rows.filter(pl.col("arrival").is_in(new))
    first_us, last_us = added.select(first=pl.min("time_us"), last=pl.max("time_us")).row(0)
    records.change(
        schema.homes,
        number,
        arrivals=home.arrivals + len(rows),
        last_event_us=max(last_us, home.last_event_us or 0),
        live_us=home.live_us or (None if source is Source.IMPORT else records.now_us),
    )
    judge_again(records, number, first_us)
    gaps.heard_between(records, number, source, first_us, last_us)
    added = added.with_columns(is_undecided=pl.col("meaning") == Meaning.EITHER)
    sensors.learn(records, home, {sensor.id: sensor for sensor in named.values()}, added)
    return len(new)


def next_event_us(records: Records, home: int, from_us: int) -> int | None:
    events = schema.events.c
    query = sa.select(sa.func.min(events.time_us)).where(
        events.home == home, events.time_us >= from_us
    )
    found: int | None = records.connection.scalar(query)
    return found


def stored_events(records: Records, home: int, start_us: int, end_us: int) -> pl.DataFrame:
    rows = records.connection.execute(
        BETWEEN, {"home": home, "first": start_us, "last": end_us - 1}
    )
    columns = list(zip(*rows.all(), strict=True))
    return pl.DataFrame(columns or None, STORED, orient="col")


def latest_values(
    records: Records, home: int, since_us: int
) -> dict[str, tuple[int, float | None]]:
    """The time and number of each sensor's last event, by its folded name."""
    names = {sensor.id: sensor.folded for sensor in records.all(schema.sensors, home=home)}
    rows = stored_events(records, home, since_us, records.now_us + AHEAD_US)
    last = rows.sort("time_us", "arrival").unique("sensor", keep="last")
    last = last.select("sensor", "time_us", pl.col("value").cast(pl.Float64, strict=False))
    return {names[sensor]: (time_us, number) for sensor, time_us, number in last.iter_rows()}
