"""A home's sensors, as their events and their sources reveal them."""

from collections.abc import Mapping

import polars as pl
import sqlalchemy as sa

from hearthbeat.errors import InputError
from hearthbeat.service.store import schema
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.homes import day_start_us, judge_again, local
from hearthbeat.service.store.records import Records, Row
from hearthbeat.sources.events import CLEARING_SHARE
from hearthbeat.sources.home import Sensor
from hearthbeat.sources.naming import Values, describe
from hearthbeat.sources.values import first_day_values
from hearthbeat.timeline.frame import DAY_US

MAX_SENSORS = 1000


def _described(sensor: Sensor) -> dict[str, object]:
    return {"kind": sensor.kind, "room": sensor.room}


def _from_its_name(name: str, spelling: int | None, hint: str) -> dict[str, object]:
    return _described(describe(name, Values(spelling) if spelling else Values.ON_OFF, hint))


def _revise(records: Records, sensor: Row, **values: object) -> None:
    if changed := {name: value for name, value in values.items() if getattr(sensor, name) != value}:
        records.change(schema.sensors, sensor.id, **changed)
        from_us = sensor.first_us if changed.keys() & {"kind", "room", "name"} else records.now_us
        judge_again(records, sensor.home, from_us, revised=True)


def within_limit(records: Records, home: int, rows: pl.DataFrame) -> pl.DataFrame:
    """Less the rows of any sensors that the home has no room for."""
    known = sa.select(schema.sensors.c.folded).filter_by(home=home)
    names = dict.fromkeys([*records.connection.scalars(known), *rows["folded"]])
    return rows.filter(pl.col("folded").is_in(list(names)[:MAX_SENSORS]))


def register(
    records: Records, home: int, rows: pl.DataFrame, source: Source, told: Mapping[str, Sensor]
) -> dict[str, Row]:
    """The sensors of these rows, by their folded names. `told` is what the source says of them."""
    known = {sensor.folded: sensor for sensor in records.all(schema.sensors, home=home)}
    heard = rows.group_by("folded", maintain_order=True).agg(
        pl.first("sensor"), pl.col("hint").last(ignore_nulls=True), pl.min("time_us")
    )
    if len(known.keys() | set(heard["folded"])) > MAX_SENSORS:
        raise InputError(f"That goes past the limit of {MAX_SENSORS:,} sensors in one home.")
    for folded, name, hint, first_us in heard.iter_rows():
        given, sensor = told.get(name), known.get(folded)
        if sensor is None:
            known[folded] = records.add(
                schema.sensors,
                home=home,
                name=name,
                folded=folded,
                source=source,
                hint=hint or "",
                is_described=bool(given),
                first_us=first_us,
                **(_described(given) if given else _from_its_name(name, None, hint or "")),
            )
            judge_again(records, home, first_us, revised=True)
            continue
        news: dict[str, object] = {"first_us": min(first_us, sensor.first_us)}
        if source is not Source.IMPORT:
            news["source"] = source
            if given:
                news |= _described(given) | {"is_described": True}
            elif hint and hint != sensor.hint:
                news |= _from_its_name(sensor.name, sensor.spelling, hint) | {"hint": hint}
        if any(getattr(sensor, name) != value for name, value in news.items()):
            _revise(records, sensor, **news)
            known[folded] = records.all(schema.sensors, id=sensor.id)[0]
    return {folded: known[folded] for folded in heard["folded"]}


def rename(records: Records, home: int, old: str, new: str) -> None:
    sensor = records.last(schema.sensors, home=home, folded=old.lower())
    if sensor and not records.last(schema.sensors, home=home, folded=new.lower()):
        _revise(records, sensor, name=new, folded=new.lower())


def _first_day_spelling(records: Records, sensor: Row) -> int | None:
    events = schema.events.c
    valued = events.home == sensor.home, events.sensor == sensor.id, events.spelling.is_not(None)
    since = sa.select(events.time_us, events.spelling).where(
        *valued, events.time_us >= sensor.first_us
    )
    first_us = records.connection.execute(since.order_by(events.time_us).limit(1)).one().time_us
    found = records.connection.execute(since.where(events.time_us < first_us + DAY_US)).all()
    rows = pl.DataFrame(found, {"time": pl.Datetime("us"), "spelling": pl.Int8}, orient="row")
    return first_day_values(rows.with_columns(sensor=pl.lit("")))[""].value


def learn(records: Records, home: Row, sensors: Mapping[int, Row], added: pl.DataFrame) -> None:
    """From newly stored rows: what each sensor's values are, and whether it ever says `off`."""
    is_off, time = pl.col("is_undecided") & (pl.col("value") == "0.0"), pl.col("time_us")
    tallies = added.group_by("sensor").agg(
        spellings=pl.col("spelling").drop_nulls().unique(),
        first_us=time.min(),
        reports=pl.sum("is_undecided"),
        offs=is_off.sum(),
        first_off_us=time.filter(is_off).min(),
    )
    for number, spellings, first_us, reports, offs, first_off_us in tallies.iter_rows():
        sensor = sensors[number]
        is_open = sensor.spelling is None or first_us < sensor.first_us + DAY_US
        if is_open and set(spellings) - {sensor.spelling}:
            spelling = _first_day_spelling(records, sensor)
            named = (
                {} if sensor.is_described else _from_its_name(sensor.name, spelling, sensor.hint)
            )
            _revise(records, sensor, spelling=spelling, **named)
        if not reports or sensor.states_from_us is not None:
            continue
        reports, offs = reports + sensor.reports, offs + sensor.offs
        records.change(schema.sensors, number, reports=reports, offs=offs)
        if first_off_us is not None and offs >= CLEARING_SHARE * reports:
            from_us = day_start_us(home, local(home, first_off_us).date())
            records.change(schema.sensors, number, states_from_us=from_us)
            judge_again(records, home.id, from_us, revised=True)
