"""What the store says of homes, in the shapes that the API, the pages and `status` show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from hearthbeat.service.delivery.outbox import IS_WAITING
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import described, local
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.records import Condition, Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.sources.home import Home
from hearthbeat.sources.recording import unknown_sensors, unplaced_sensors
from hearthbeat.sources.rows import listed
from hearthbeat.sources.settings import HomeSettings
from hearthbeat.wording import say

Shown = dict[str, Any]
PRIVATE = (
    *("settings", "former_names", "revision", "arrivals", "server", "present"),
    *("changed_from_us", "judged_us", "pruned_us"),
)
NOW = ("state", "sentence", "last_movement", "room", "alert_due")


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


def _among(column: sa.ColumnElement[int], homes: Sequence[Row]) -> Condition:
    """As literals, since there may be more homes than a statement can have parameters."""
    return column.in_(sa.bindparam("homes", [home.id for home in homes], literal_execute=True))


def _by_home(
    records: Records, table: sa.Table, homes: Sequence[Row], **equal: Any
) -> dict[int, list[Row]]:
    found = defaultdict(list)
    for row in records.all(table, _among(table.c.home, homes), **equal):
        found[row.home].append(row)
    return found


def _last_days(records: Records, homes: Sequence[Row]) -> dict[int, Row]:
    day, home, own = schema.verdicts.c, schema.homes.c, schema.verdicts.alias().c
    last = sa.select(sa.func.max(own.date)).where(own.home == home.id).correlate(schema.homes)
    is_last = (day.home == home.id) & (day.date == last.scalar_subquery())
    query = sa.select(schema.verdicts).join_from(schema.homes, schema.verdicts, is_last)
    return {
        row.home: row for row in records.connection.execute(query.where(_among(home.id, homes)))
    }


def shown_homes(records: Records, homes: Sequence[Row]) -> Iterator[Shown]:
    days, links = _last_days(records, homes), _by_home(records, schema.links, homes)
    alerts = _by_home(records, schema.alerts, homes, state=AlertState.OPEN)
    problems = _by_home(records, schema.problems, homes, ended_us=None)
    for home in homes:
        day, present = days.get(home.id), present_of(home, records.now_us)
        yield shown(home, home, *PRIVATE) | {
            "now": {name: _plain(getattr(present, name)) for name in NOW},
            "last_day": day and shown(day, home, "home"),
            "open_alerts": [shown(alert, home, "home") for alert in alerts[home.id]],
            "problems": [problem.message for problem in problems[home.id]],
            "sources": [link.source for link in links[home.id]],
        }


def shown_home(records: Records, home: Row) -> Shown:
    return next(shown_homes(records, [home]))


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
