"""A home's sensors, as their events and their sources reveal them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl
import sqlalchemy as sa

from hearthbeat.errors import InputError
from hearthbeat.service.store import schema
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Event, Meaning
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


def _by_sensor(batch: Sequence[Event]) -> dict[str, list[Event]]:
    grouped = defaultdict(list)
    for event in batch:
        grouped[event.folded].append(event)
    return grouped


def within_limit(records: Records, home: int, batch: Sequence[Event]) -> list[Event]:
    """Less the events of any sensors that the home has no room for."""
    known = sa.select(schema.sensors.c.folded).filter_by(home=home)
    names = dict.fromkeys([*records.connection.scalars(known), *_by_sensor(batch)])
    allowed = set(list(names)[:MAX_SENSORS])
    return [event for event in batch if event.folded in allowed]


def register(
    records: Records, home: int, batch: Sequence[Event], source: Source, told: Mapping[str, Sensor]
) -> dict[str, Row]:
    """Their sensors, by folded name. `told` is what the source says of them."""
    known = {sensor.folded: sensor for sensor in records.all(schema.sensors, home=home)}
    heard = _by_sensor(batch)
    if len(known.keys() | heard.keys()) > MAX_SENSORS:
        raise InputError(f"That goes past the limit of {MAX_SENSORS:,} sensors in one home.")
    for folded, own in heard.items():
        name, first_us = own[0].sensor, min(own).time_us
        hint = next((event.hint for event in reversed(own) if event.hint is not None), None)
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
    return {folded: known[folded] for folded in heard}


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


def _learn_spelling(records: Records, sensor: Row, added: Sequence[Event]) -> None:
    is_open = sensor.spelling is None or min(added).time_us < sensor.first_us + DAY_US
    if is_open and {event.spelling for event in added} - {None, sensor.spelling}:
        spelling = _first_day_spelling(records, sensor)
        named = {} if sensor.is_described else _from_its_name(sensor.name, spelling, sensor.hint)
        _revise(records, sensor, spelling=spelling, **named)


def _learn_whether_it_clears(
    records: Records, home: Row, sensor: Row, added: Sequence[Event]
) -> None:
    undecided = [event for event in added if event.meaning == Meaning.EITHER]
    if not undecided or sensor.states_from_us is not None:
        return
    offs_us = [event.time_us for event in undecided if event.value == "0.0"]
    reports, offs = sensor.reports + len(undecided), sensor.offs + len(offs_us)
    records.change(schema.sensors, sensor.id, reports=reports, offs=offs)
    if offs_us and offs >= CLEARING_SHARE * reports:
        from_us = day_start_us(home, local(home, min(offs_us)).date())
        records.change(schema.sensors, sensor.id, states_from_us=from_us)
        judge_again(records, home.id, from_us, revised=True)


def learn(records: Records, home: Row, named: Mapping[str, Row], added: Sequence[Event]) -> None:
    """From newly stored events: what each sensor's values are, and whether it ever says `off`."""
    for folded, own in _by_sensor(added).items():
        _learn_spelling(records, named[folded], own)
        _learn_whether_it_clears(records, home, named[folded], own)
