"""Outages that the live homes share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import sqlalchemy as sa

from hearthbeat.service.store import schema
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.homes import judge_again
from hearthbeat.service.store.records import Records, Row
from hearthbeat.sources.home import Home
from hearthbeat.sources.log import Log
from hearthbeat.timeline.frame import DAY_US, HOUR_US
from hearthbeat.watch.outages import (
    MIN_HOMES,
    SLOT_US,
    Break,
    Hearing,
    Outage,
    breaks_among,
)
from hearthbeat.watch.quiet_spells import HISTORY_DAYS

REVISED_FOR_US = 7 * DAY_US
REMEMBERED_US = HISTORY_DAYS * DAY_US + REVISED_FOR_US
NOTHING_HEARD = Hearing(np.empty(0, np.int64), np.empty(0, np.int64))


def with_heard(hearing: Hearing, home: Home, events: Log, now_us: int) -> Hearing:
    """Only the first and last row of each slot can matter."""
    if not events:
        return hearing
    more = Hearing.of(home, events)
    heard_us, left_us = (
        times[times > now_us - REMEMBERED_US]
        for times in map(np.concatenate, zip(hearing, more, strict=True))
    )
    slots = heard_us // SLOT_US
    is_edge = (np.diff(slots, prepend=-1) != 0) | (np.diff(slots, append=-1) != 0)
    return Hearing(heard_us[is_edge], left_us)


def _outage(row: Row) -> Outage:
    return Outage(*(getattr(row, name) for name in Outage._fields))


def outages_of(records: Records, home: int, span: range) -> list[Outage]:
    column = schema.outages.c
    near = column.end_us >= span.start - DAY_US, column.found_us <= span.stop
    return [_outage(row) for row in records.all(schema.outages, *near, home=home)]


def keep_outages(records: Records, home: int, outages: Iterable[Outage], span: range) -> None:
    """In place of those that were found in that span of time."""
    within = schema.outages.c.found_us.between(span.start, span.stop)
    old = {_outage(row) for row in records.all(schema.outages, within, home=home)}
    new = {outage for outage in outages if span.start <= outage.found_us <= span.stop}
    if old == new:
        return
    records.remove(schema.outages, within, home=home)
    records.add_all(schema.outages, [outage._asdict() | {"home": home} for outage in new])
    # The watch takes fresh news of one in its stride. But an alert that was held back by one that
    # proves false is overdue, and is found only by going back.
    before, after = ({outage.found_us for outage in own} for own in (old, new))
    late = {found_us for found_us in after - before if found_us < records.now_us - HOUR_US}
    judge_again(records, home, min(late | (before - after), default=records.now_us + 1))


def find_breaks(store: Store, hearings: Mapping[int, Hearing], until_us: int) -> list[Break] | None:
    """Those of the last week, which are left for other processes. None with too few homes."""
    heard = [home for home, own in hearings.items() if len(own.heard_us)]
    if len(heard) < MIN_HOMES:
        return None
    breaks = [
        own
        for own in breaks_among(heard, hearings.__getitem__, until_us)
        if own.found_us >= until_us - REVISED_FOR_US
    ]
    with store.writing() as records:
        records.set_fact("breaks", [until_us, breaks])
    return breaks


def found_breaks(records: Records, until_us: int) -> list[Break] | None:
    """None until the first process has found them."""
    found_us, breaks = records.fact("breaks") or (0, [])
    return [Break(*own) for own in breaks] if found_us >= until_us else None


def revise_outages(
    store: Store, hearings: Mapping[int, Hearing], breaks: Sequence[Break], until_us: int
) -> None:
    found = {home: hearing.outages(breaks) for home, hearing in hearings.items()}
    stored, first_us = defaultdict(list), until_us - REVISED_FOR_US
    with store.reading() as records:
        for row in records.all(schema.outages, schema.outages.c.found_us >= first_us):
            stored[row.home].append(_outage(row))
    if not (differing := {home for home, own in found.items() if own != stored[home]}):
        return
    with store.writing() as records:
        live = sa.select(*schema.homes.c["id", "live_us"]).order_by("id")
        for home, live_us in records.connection.execute(live).all():
            if home in differing:
                keep_outages(records, home, found[home], range(max(first_us, live_us), until_us))
