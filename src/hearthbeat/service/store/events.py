"""Storing events, each once however often it comes, and reading them back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
import sqlalchemy as sa

from hearthbeat.arrays import Flags, Floats, Ints, Timed
from hearthbeat.service.store import gaps, schema, sensors
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Event
from hearthbeat.service.store.homes import held, judge_again
from hearthbeat.service.store.records import Records, Row, unless_present
from hearthbeat.sources.home import Sensor
from hearthbeat.sources.naming import Values
from hearthbeat.timeline.frame import DAY_US, MINUTE_US

# A stamp outside these comes from a wrong clock.
AHEAD_US, BEHIND_US = 5 * MINUTE_US, 366 * DAY_US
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
    .order_by("time_us")
)


@dataclass
class Stored(Timed):
    """A number is NaN where its sensor was unavailable, and 0 for a word."""

    times_us: Ints
    sensors: Ints
    numbers: Floats
    is_word: Flags
    meanings: Ints
    arrivals: Ints


@cache
def _inserting(is_sqlite: bool) -> sa.Executable:
    column, names = schema.events.c, ["home", *STORED]
    insert = unless_present(schema.events, is_sqlite).returning(column.arrival)
    # Each column as JSON, because the driver is slow to write thousands of parameters, or arrays.
    given = (
        sa.func.json_array_elements_text(sa.bindparam(name, type_=sa.JSON)).cast(column[name].type)
        for name in names
    )
    return insert if is_sqlite else insert.from_select(names, sa.select(*given))


def _insert_new(
    records: Records, home: Row, batch: Sequence[Event], named: Mapping[str, Row]
) -> list[Event]:
    numbers = {folded: sensor.id for folded, sensor in named.items()}
    times_us, names, values, spellings, meanings, *_ = map(list, zip(*batch, strict=True))
    columns: dict[str, Sequence[object]] = {
        "home": [home.id] * len(batch),
        "time_us": times_us,
        "sensor": [numbers[name] for name in names],
        "value": values,
        "spelling": spellings,
        "meaning": meanings,
        "arrival": list(range(first := home.arrivals, first + len(batch))),
    }
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    given = list(rows) if records.is_sqlite else columns
    arrivals = records.connection.scalars(_inserting(records.is_sqlite), given).all()
    return [batch[arrival - first] for arrival in sorted(arrivals)]


def _to_be_kept(records: Records, home: Row, batch: Sequence[Event]) -> Sequence[Event]:
    kept_from_us = home.pruned_us or 0
    batch = [event for event in batch if event.time_us >= kept_from_us]
    for pause in gaps.pauses_from(records, home.id, min(batch).time_us) if batch else ():
        paused = range(pause.start_us, pause.end_us)
        batch = [event for event in batch if event.time_us not in paused]
    return batch


def add_events(
    records: Records,
    number: int,
    batch: Sequence[Event],
    source: Source,
    told: Mapping[str, Sensor] | None = None,
) -> int:
    """Returns how many were new. `told` describes sensors by name."""
    home = held(records, number)
    if not (batch := _to_be_kept(records, home, batch)):
        return 0
    named = sensors.register(records, number, batch, source, told or {})
    if not (added := _insert_new(records, home, batch, named)):
        return 0
    first_us, last_us = min(added).time_us, max(added).time_us
    records.change(
        schema.homes,
        number,
        arrivals=home.arrivals + len(batch),
        last_event_us=max(last_us, home.last_event_us or 0),
        live_us=home.live_us or (None if source is Source.IMPORT else records.now_us),
    )
    judge_again(records, number, first_us)
    gaps.heard_between(records, number, source, first_us, last_us)
    sensors.learn(records, home, named, added)
    return len(added)


def next_event_us(records: Records, home: int, from_us: int) -> int | None:
    events = schema.events.c
    query = sa.select(sa.func.min(events.time_us)).where(
        events.home == home, events.time_us >= from_us
    )
    found: int | None = records.connection.scalar(query)
    return found


def event_rows(records: Records, home: int, start_us: int, end_us: int) -> Sequence[Row]:
    """With the columns of `STORED`."""
    span = {"home": home, "first": start_us, "last": end_us - 1}
    return records.connection.execute(BETWEEN, span).all()


def stored_events(records: Records, home: int, start_us: int, end_us: int) -> Stored:
    rows, word = event_rows(records, home, start_us, end_us), Values.WORDS.value
    columns = list(zip(*rows, strict=True)) or [()] * len(STORED)
    times_us, numbered, values, spellings, meanings, arrivals = columns
    is_word = [spelling == word for spelling in spellings]
    numbers = [
        0 if own else float(value or "nan") for value, own in zip(values, is_word, strict=True)
    ]
    return Stored(
        times_us=np.array(times_us, np.int64),
        sensors=np.array(numbered, np.int64),
        numbers=np.array(numbers, float),
        is_word=np.array(is_word, bool),
        meanings=np.array(meanings, np.int64),
        arrivals=np.array(arrivals, np.int64),
    )


def latest_values(
    records: Records, home: int, since_us: int
) -> dict[str, tuple[int, float | None]]:
    """The time and number of each sensor's last event, by its folded name."""
    names = {sensor.id: sensor.folded for sensor in records.all(schema.sensors, home=home)}
    own = stored_events(records, home, since_us, records.now_us + AHEAD_US)
    own = own.only(np.lexsort((own.arrivals, own.times_us)))
    numbers = np.where(own.is_word | np.isnan(own.numbers), np.array(None), own.numbers)
    latest = zip(own.times_us.tolist(), numbers.tolist(), strict=True)
    return dict(zip(map(names.__getitem__, own.sensors.tolist()), latest, strict=True))
