"""The gaps that we cause ourselves, by being stopped or cut off."""

import sqlalchemy as sa

from hearthbeat.service.clock import MILLISECOND_US, SECOND_US
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.events import next_event_us, stored_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.records import Condition, Records
from hearthbeat.timeline.frame import NEVER_US

ALIVE_EVERY_US = 20 * SECOND_US


def _unheard_from_us(records: Records, home: int, since_us: int) -> int:
    """A crash comes some time after we last noted being alive."""
    heard = stored_events(records, home, since_us, since_us + 2 * ALIVE_EVERY_US).times_us
    return min(max([since_us, *(heard + MILLISECOND_US).tolist()]), records.now_us)


def _among(column: sa.ColumnElement[int], homes: Condition) -> Condition:
    return column.in_(sa.select(schema.homes.c.id).where(homes))


def lose_links(records: Records, homes: Condition, since_us: int) -> None:
    """A link says when it has caught up."""
    for link in records.all(schema.links, _among(schema.links.c.home, homes)):
        gaps.lose(
            records, link.home, Source(link.source), _unheard_from_us(records, link.home, since_us)
        )
        records.change(schema.links, link.id, is_connected=False)


def miss_posts(records: Records, homes: Condition, since_us: int) -> None:
    """Whoever posts to us may or may not try again."""
    if records.now_us - since_us < gaps.SHORTEST_US:
        return
    sensor = schema.sensors.c
    posting = sa.select(sensor.home).where(sensor.source == Source.HTTP, _among(sensor.home, homes))
    for home in records.connection.scalars(posting.distinct()).all():
        start_us = _unheard_from_us(records, home, since_us)
        if records.now_us < (next_event_us(records, home, start_us) or NEVER_US) + gaps.SHORTEST_US:
            gaps.lose(records, home, Source.HTTP, start_us)
            gaps.regain(records, home, Source.HTTP, (start_us, records.now_us))
