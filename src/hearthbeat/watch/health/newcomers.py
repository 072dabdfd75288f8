"""Sensors that turn up later, perhaps in the place of another."""

from collections.abc import Mapping

from hearthbeat.sources.home import ACTIVITY_KINDS, MOVEMENT_KINDS, Home
from hearthbeat.timeline.frame import DAY_US, HOUR_US
from hearthbeat.watch.health.faults import ROUNDS_TO_KNOW
from hearthbeat.watch.health.record import Record

NEW_AFTER_US, OBSERVED_FOR_US = 3 * DAY_US, DAY_US
OVERLAP_US, REPLACED_WITHIN_US = 2 * HOUR_US, 30 * DAY_US


def is_in_use(record: Record) -> bool:
    """In a log of firings alone, a door that is seldom opened also turns up late."""
    return record.rounds_fired > 2 or record.began_idle


def predecessor(new: int, home: Home, records: Mapping[int, Record]) -> int | None:
    """The sensor of its sort and room that stopped last before it came."""
    sensor, came_us = home.sensors[new], records[new].first_us

    def could_be(old: int) -> bool:
        other, record = home.sensors[old], records[old]
        same_sort = (other.kind in MOVEMENT_KINDS) == (sensor.kind in MOVEMENT_KINDS)
        stopped = came_us - REPLACED_WITHIN_US < record.fired_us < came_us + OVERLAP_US
        # Without a room to go by, it must have stopped just as the other came.
        in_place = other.zone is sensor.zone or (
            not sensor.room and record.fired_us > came_us - DAY_US
        )
        known = other.kind in ACTIVITY_KINDS and record.rounds_fired >= ROUNDS_TO_KNOW
        missed = record.quiet_hours > max(record.quiet_before, default=0)
        return known and same_sort and stopped and in_place and missed

    return max(filter(could_be, records), key=lambda old: records[old].fired_us, default=None)
