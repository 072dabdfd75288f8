"""What the store says of homes, in the shapes that the API, the pages and `status` show."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from hearthbeat.service.delivery.outbox import IS_WAITING
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import described, local
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.watch.present import Present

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


def shown_home(records: Records, home: Row, present: Present | None) -> Shown:
    day = records.last(schema.verdicts, home=home.id)
    alerts = records.all(schema.alerts, home=home.id, state=AlertState.OPEN)
    problems = records.all(schema.problems, home=home.id, ended_us=None)
    private = "settings", "revision", "arrivals", "changed_from_us", "judged_us", "pruned_us"
    now = ("state", "sentence", "last_movement", "room", "alert_due")
    return shown(home, home, *private) | {
        "now": present and {name: getattr(present, name) for name in now},
        "last_day": day and shown(day, home, "home"),
        "open_alerts": [shown(alert, home, "home") for alert in alerts],
        "problems": [problem.message for problem in problems],
        "sources": [link.source for link in records.all(schema.links, home=home.id)],
    }


def shown_sensors(records: Records, home: Row) -> list[Shown]:
    sensors = described(records, home, records.all(schema.sensors, home=home.id)).sensors
    return [{"name": own.name, "kind": own.kind, "room": own.room} for own in sensors]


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
