"""The times in which a source could not be heard. Its sensors are unavailable in them.

They are kept apart from events, so that one can be taken back when the source fills it in.
"""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum

import sqlalchemy as sa

from hearthbeat.service.clock import MILLISECOND_US
from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import home_numbered, judge_again
from hearthbeat.service.store.records import Records, Row
from hearthbeat.sources.coverage import EXPORTS_JOIN_WITHIN
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US

SHORTEST_US = MINUTE_US
JOIN_WITHIN_US = EXPORTS_JOIN_WITHIN // timedelta(microseconds=1)
_END = schema.gaps.c.end_us
GAPS_FROM = (
    schema.gaps.select()
    .filter_by(home=sa.bindparam("home"))
    .where(_END.is_(None) | (sa.bindparam("start_us") <= _END))
    .order_by("id")
)


class Source(StrEnum):
    HOME_ASSISTANT = "home-assistant"
    MQTT = "mqtt"
    BRIDGE = "bridge"  # Zigbee2MQTT, behind the broker
    HTTP = "http"
    IMPORT = "import"  # its gap is the time from the end of a file to whatever comes next
    PAUSE = "pause"  # at the resident's wish


def covers(gap: Row, source: str) -> bool:
    is_behind = gap.source == Source.BRIDGE and source == Source.MQTT
    return is_behind or gap.source in (Source.IMPORT, Source.PAUSE, source)


def gaps_from(records: Records, home: int, start_us: int) -> Sequence[Row]:
    return records.connection.execute(GAPS_FROM, {"home": home, "start_us": start_us}).all()


def _add(records: Records, home: int, source: Source, start_us: int, **more: int | None) -> None:
    records.add(schema.gaps, home=home, source=source, start_us=start_us, **more)
    judge_again(records, home, start_us)


def _take_back(records: Records, gap: Row) -> None:
    records.remove(schema.gaps, id=gap.id)
    judge_again(records, gap.home, gap.start_us)


def _end(records: Records, gap: Row, end_us: int) -> None:
    records.change(schema.gaps, gap.id, end_us=end_us)
    judge_again(records, gap.home, end_us)


def open_gap(records: Records, home: int, source: Source) -> Row | None:
    return records.last(schema.gaps, home=home, source=source, end_us=None)


def lose(records: Records, home: int, source: Source, since_us: int) -> None:
    if not open_gap(records, home, source):
        _add(records, home, source, since_us, noticed_us=records.now_us)


def regain(
    records: Records,
    home: int,
    source: Source,
    missed: tuple[int, int] | None,
    *,
    however_short: bool = False,
) -> None:
    """`missed` is the time that the source has not filled in, if any."""
    if not (gap := open_gap(records, home, source)):
        return
    start_us, end_us = (max(missed[0], gap.start_us), missed[1]) if missed else (0, 0)
    if end_us - start_us < (1 if however_short else SHORTEST_US):
        _take_back(records, gap)
        return
    if start_us > gap.start_us:
        records.change(schema.gaps, gap.id, start_us=start_us)
        judge_again(records, home, gap.start_us)
    _end(records, gap, end_us)


def heard_between(records: Records, home: int, source: Source, first_us: int, last_us: int) -> None:
    """Events from `first_us` to `last_us` have come."""
    for gap in gaps_from(records, home, first_us):
        if gap.start_us > last_us:
            continue
        if gap.source == Source.IMPORT and gap.start_us + JOIN_WITHIN_US < first_us:
            _end(records, gap, first_us)
        elif gap.source == Source.IMPORT or gap.source == source == Source.HTTP:
            _take_back(records, gap)  # a client that sends some of what we missed sends it all


def around_history(records: Records, home: int, first_us: int, last_us: int) -> None:
    """Nothing is known of the time between a file and the events before or after it."""
    time = schema.events.c.time_us

    def nearest(bound: sa.ColumnElement[int], where: sa.ColumnElement[bool]) -> int | None:
        return records.connection.scalar(
            sa.select(bound).where(schema.events.c.home == home, where)
        )

    before_us = nearest(sa.func.max(time), time < first_us)
    after_us = nearest(sa.func.min(time), time > last_us)
    live_us = home_numbered(records, home).live_us
    for start_us, end_us in ((before_us, first_us), (last_us, after_us)):
        end_us = min(end_us or live_us, live_us) if live_us else end_us  # a silence since is real
        if start_us is None or (end_us and end_us - start_us <= JOIN_WITHIN_US):
            continue
        start_us += MILLISECOND_US
        if not records.last(schema.gaps, home=home, source=Source.IMPORT, start_us=start_us):
            _add(records, home, Source.IMPORT, start_us, end_us=end_us, noticed_us=0)


def pauses_from(records: Records, home: int, start_us: int) -> Sequence[Row]:
    gaps = gaps_from(records, home, start_us + 1)
    return [gap for gap in gaps if gap.source == Source.PAUSE]


def resume(records: Records, home: int) -> None:
    for gap in pauses_from(records, home, records.now_us):
        _end(records, gap, max(records.now_us, gap.start_us + 1))
        records.audit("pause ended", home)


def pause(records: Records, home: int, hours: int) -> None:
    """Nothing is stored or raised until it ends, which it does by itself."""
    end_us = records.now_us + hours * HOUR_US
    if running := pauses_from(records, home, records.now_us):
        records.change(schema.gaps, running[0].id, end_us=end_us)
    else:
        _add(records, home, Source.PAUSE, records.now_us, end_us=end_us, noticed_us=0)
    records.audit("paused", home, f"{hours} h")
