"""Who needs attention first, and what needs mending."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import IntEnum

import sqlalchemy as sa

from hearthbeat import wording
from hearthbeat.service.delivery.recipients import NOBODY_TO_TELL
from hearthbeat.service.delivery.routing import title_of
from hearthbeat.service.showing.days import A_DAY, last_day
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import local
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.timeline.frame import DAY_US
from hearthbeat.verdict.decide import Status
from hearthbeat.watch.alerts import AlertKind, Audience
from hearthbeat.watch.present import Present, State
from hearthbeat.wording import say

WEEK_DAYS = 7
# How long an alert that is over stays listed, if nobody reviews it.
NOTED_FOR_US, DRIFT_NOTED_FOR_US = WEEK_DAYS * DAY_US, 4 * WEEK_DAYS * DAY_US


class Need(IntEnum):
    """The most pressing first."""

    NOW = 0
    IN_HAND = 1
    UNSEEN = 2
    UNUSUAL = 3
    REVIEW = 4
    UNCONNECTED = 5
    NONE = 6

    @property
    def key(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Case:
    home: Row
    need: Need
    title: str
    reason: str
    owner: str
    since_us: int | None = None
    alert: Row | None = None
    more: int = 0  # alerts like it in the same home


def _carers(records: Records) -> dict[int, str]:
    query = sa.select(schema.grants.c.home, schema.users.c.name).join(schema.users)
    names = defaultdict(list)
    for home, name in records.connection.execute(
        query.filter_by(is_resident=False).order_by("name")
    ):
        names[home].append(name)
    return {home: ", ".join(own) for home, own in names.items()}


def _standing_alerts(records: Records, *where: sa.ColumnElement[bool]) -> Sequence[Row]:
    column = schema.alerts.c
    is_reviewed = sa.exists().where(schema.reviews.c.alert == column.id)
    is_drifting = (column.kind == AlertKind.DRIFT) & (
        column.time_us > records.now_us - DRIFT_NOTED_FOR_US
    )
    is_recent = ((column.time_us > records.now_us - NOTED_FOR_US) | is_drifting) & ~is_reviewed
    is_standing = (column.state == AlertState.OPEN) | (
        is_recent & (column.state == AlertState.OVER)
    )
    return records.all(schema.alerts, is_standing, *where)


def _need(alert: Row) -> Need | None:
    is_open = alert.state == AlertState.OPEN
    if alert.kind in (AlertKind.SENSOR, AlertKind.OUTAGE):
        return None if not is_open else Need.UNSEEN if alert.is_urgent else Need.UNUSUAL
    if is_open:
        return Need.IN_HAND if alert.acknowledged_us else Need.NOW
    return Need.REVIEW if alert.is_urgent or alert.kind == AlertKind.DRIFT else Need.UNUSUAL


def _cases_of(home: Row, alerts: Sequence[Row], present: Present, carers: str) -> Iterator[Case]:
    if not home.live_us:
        yield Case(home, Need.UNCONNECTED, say("list.unconnected"), present.sentence, carers)
        return
    by_kind: dict[tuple[Need, str], Case] = {}
    for alert in sorted(alerts, key=lambda own: own.time_us):
        if (need := _need(alert)) is not None:
            earlier, owner = by_kind.get((need, alert.kind)), alert.acknowledged_by or carers
            case = Case(home, need, title_of(alert), alert.message, owner, alert.time_us, alert)
            by_kind[need, alert.kind] = replace(case, more=earlier.more + 1) if earlier else case
    yield from by_kind.values()
    is_told = any(need is Need.UNSEEN for need, _ in by_kind)
    if present.state is State.CANNOT_SEE and not is_told:
        yield Case(
            home, Need.UNSEEN, say("status.no-data"), present.sentence, carers, home.last_event_us
        )
    elif not by_kind:
        yield Case(home, Need.NONE, "", present.sentence, carers)


def absences(records: Records, homes: Sequence[Row]) -> dict[int, str]:
    """For each home that is marked away today, a sentence that says so."""
    own, today = {home.id: home for home in homes}, local(None, records.now_us).date()
    periods = records.all(schema.periods, schema.periods.c.last >= today - A_DAY, kind="away")
    return {
        period.home: say("now.away", last=wording.day_name(period.last, "full"), who=period.author)
        for period in sorted(periods, key=lambda period: period.last)
        if period.home in own
        and period.first <= local(own[period.home], records.now_us).date() <= period.last
    }


def ranked_cases(records: Records, homes: Sequence[Row]) -> list[Case]:
    """Every home has at least one. Open alerts come oldest first, and others newest first."""
    alerts, carers = defaultdict(list), _carers(records)
    for alert in _standing_alerts(records, schema.alerts.c.audience != Audience.TECHNICIAN):
        alerts[alert.home].append(alert)
    cases = (
        c
        for h in homes
        for c in _cases_of(h, alerts[h.id], present_of(h, records.now_us), carers.get(h.id, ""))
    )

    def order(case: Case) -> tuple[int, int, str]:
        since_us = case.since_us or 0
        return (
            case.need,
            since_us if case.need <= Need.UNSEEN else -since_us,
            case.home.name.casefold(),
        )

    return sorted(cases, key=order)


def weeks_of(records: Records, homes: Sequence[Row]) -> dict[int, list[Status | None]]:
    """The last seven days that are over, oldest first."""
    weeks = {
        home.id: [last_day(records, home) - timedelta(days=n) for n in range(WEEK_DAYS, 0, -1)]
        for home in homes
    }
    column, dates = schema.verdicts.c, {day for week in weeks.values() for day in week}
    query = sa.select(column.home, column.date, column.status)
    query = query.where(column.home.in_(weeks), column.date.in_(dates))
    said = {(home, day): Status(status) for home, day, status in records.connection.execute(query)}
    return {home: [said.get((home, day)) for day in week] for home, week in weeks.items()}


@dataclass
class Fault:
    title: str
    message: str
    since_us: int
    homes: list[Row]


def faults(records: Records, homes: Sequence[Row], *, with_service: bool) -> list[Fault]:
    """Oldest first. What many homes share is one."""
    own, found = {home.id: home for home in homes}, dict[object, Fault]()
    is_technical = schema.alerts.c.kind.in_((AlertKind.SENSOR, AlertKind.OUTAGE))
    for alert in records.all(schema.alerts, is_technical, state=AlertState.OPEN):
        if alert.home in own and own[alert.home].live_us:
            is_shared = alert.kind == AlertKind.OUTAGE
            message = say("faults.outage") if is_shared else alert.message
            new = Fault(title_of(alert), message, alert.time_us, [])
            found.setdefault(is_shared or str(alert.id), new).homes.append(own[alert.home])
    told = set(records.connection.scalars(sa.select(schema.recipients.c.home)))
    if untold := [home for home in homes if home.live_us and not told & {None, home.id}]:
        since_us = min(home.live_us for home in untold)
        found["nobody"] = Fault(say("message.problem"), say("faults.nobody"), since_us, untold)
    for problem in records.all(
        schema.problems, schema.problems.c.subject != NOBODY_TO_TELL, ended_us=None
    ):
        if problem.home in own or (with_service and problem.home is None):
            new = Fault(say("message.problem"), problem.message, problem.since_us, [])
            found.setdefault(("problem", problem.message), new).homes += (
                [own[problem.home]] if problem.home else []
            )
    return sorted(found.values(), key=lambda fault: fault.since_us)
