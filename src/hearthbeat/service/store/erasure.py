"""Forgetting a home, and whatever is older than the retention setting."""

import shutil

import sqlalchemy as sa

from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.homes import held, local
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records
from hearthbeat.timeline.frame import DAY_US


def drop_checkpoints(store: Store, home: int) -> None:
    shutil.rmtree(store.checkpoints / str(home), ignore_errors=True)


def erase_home(store: Store, home: int, who: str) -> None:
    with store.writing(who) as records:
        records.remove(schema.homes, id=held(records, home).id)
        records.audit("home erased", detail=f"number {home}")
    drop_checkpoints(store, home)
    store.scrub()


def _prune_home(records: Records, number: int, before_us: int) -> int:
    home, alerts = held(records, number), schema.alerts.c
    day = local(home, before_us).date()
    old = {
        schema.events: schema.events.c.time_us < before_us,
        schema.gaps: schema.gaps.c.end_us < before_us,
        schema.outages: schema.outages.c.end_us < before_us,
        schema.verdicts: schema.verdicts.c.date < day,
        schema.alerts: sa.and_(alerts.time_us < before_us, alerts.state != schema.AlertState.OPEN),
        schema.reviews: schema.reviews.c.date < day,
        schema.notes: schema.notes.c.date < day,
        schema.periods: schema.periods.c.last < day,
    }
    if removed := sum(records.remove(table, where, home=number) for table, where in old.items()):
        records.change(schema.homes, number, pruned_us=max(before_us, home.pruned_us or 0))
    return removed


def prune(store: Store) -> None:
    with store.writing() as records:
        records.remove(schema.tokens, schema.tokens.c.expires_us < records.now_us)
        if not (days := options(records).retention_days):
            return
        before_us, homes = records.now_us - days * DAY_US, records.all(schema.homes)
        records.remove(schema.audit, schema.audit.c.time_us < before_us)
        records.remove(schema.problems, schema.problems.c.ended_us < before_us)
        records.remove(schema.outbox, schema.outbox.c.due_us < before_us)
    for home in homes:
        with store.writing() as records:
            if _prune_home(records, home.id, before_us) and not home.live_us:
                drop_checkpoints(store, home.id)  # a live home's are replaced day by day
        Archive(store, home.id).forget_before(local(home, before_us).date())
    store.scrub()
