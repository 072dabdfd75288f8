"""What the store says of homes, in the shapes that the API, the pages and `status` show."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from hearthbeat.service.delivery.outbox import IS_WAITING
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import described, local
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.sources.home import Home
from hearthbeat.sources.recording import unknown_sensors, unplaced_sensors
from hearthbeat.sources.rows import listed
from hearthbeat.sources.settings import HomeSettings
from hearthbeat.wording import say

Shown = dict[str, Any]


def shown(row: Row, home: Row | None, *hidden: str) -> Shown:
    """With its times on the home's clock, or else in UTC."""
    return {
        name.removesuffix("_us"): local(home, value).isoformat(timespec="seconds")
        if value and name.endswith("_us")
        else value
        for name, value in row._asdict().items()
        if name not in hidden
    }


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value


def shown_home(records: Records, home: Row) -> Shown:
    day = records.last(schema.verdicts, home=home.id)
    alerts = records.all(schema.alerts, home=home.id, state=AlertState.OPEN)
    problems = records.all(schema.problems, home=home.id, ended_us=None)
    private = (
        "settings",
        "former_names",
        "revision",
        "arrivals",
        "changed_from_us",
        "judged_us",
        "pruned_us",
        "server",
        "present",
    )
    present = present_of(home, records.now_us)
    now = ("state", "sentence", "last_movement", "room", "alert_due")
    return shown(home, home, *private) | {
        "now": {name: _plain(getattr(present, name)) for name in now},
        "last_day": day and shown(day, home, "home"),
        "open_alerts": [shown(alert, home, "home") for alert in alerts],
        "problems": [problem.message for problem in problems],
        "sources": [link.source for link in records.all(schema.links, home=home.id)],
    }


def has_urgent_alert(records: Records, home: Row) -> bool:
    return bool(records.last(schema.alerts, home=home.id, state=AlertState.OPEN, is_urgent=True))


def shown_sensors(records: Records, home: Row) -> list[Shown]:
    sensors = described(records, home, records.all(schema.sensors, home=home.id)).sensors
    return [{"name": own.name, "kind": own.kind, "room": own.room} for own in sensors]


def sensor_notes(home: Home, settings: HomeSettings) -> list[str]:
    unplaced, unknown = unplaced_sensors(home), unknown_sensors(home, settings)
    notes = [say("setup.unplaced", names=listed(unplaced))] if unplaced else []
    notes += [say("setup.unknown_sensors", names=listed(unknown))] if unknown else []
    return notes + [say("note.pet", home=home.name)] * (home.pet and not home.tells_pet_apart)


def shown_recipients(records: Records) -> list[Shown]:
    """Never with their URLs."""
    waiting = sa.select(schema.outbox.c.recipient).where(IS_WAITING, schema.outbox.c.attempts > 0)
    undelivered = list(records.connection.scalars(waiting))
    failing = {problem.subject for problem in records.all(schema.problems, ended_us=None)}
    return [
        shown(own, None, "url", "preferences")
        | own.preferences
        | {"is_failing": f"recipient {own.id}" in failing, "undelivered": undelivered.count(own.id)}
        for own in records.all(schema.recipients)
    ]


def newest(
    records: Records, table: sa.Table, count: int, *where: Any, **equal: Any
) -> Sequence[Row]:
    query = table.select().where(*where).filter_by(**equal).order_by(table.c.id.desc())
    return records.connection.execute(query.limit(count)).all()
