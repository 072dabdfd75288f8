"""What the sensors rule out, whatever a network says.

A network has only ever seen people who were well. To it a person lying on the kitchen floor looks
asleep or out, and a day without meals looks as if it had them.
"""

import numpy as np

from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.rules import LONGEST_STILL_MINUTES
from hearthbeat.activities.sleep import EVENING_HOUR, NIGHT_HOURS, NOBODY_SLEEPS_IN
from hearthbeat.arrays import Flags, Ints, minutes_since, minutes_until
from hearthbeat.sources.home import ROOMS, Kind, Room
from hearthbeat.timeline.frame import DAY, HOUR
from hearthbeat.timeline.minutes import NOWHERE, Timeline

NEAR_DOOR_MINUTES = 3
LONGEST_UNPROVEN_OUTING_MINUTES = 3 * HOUR
LONGEST_NAP_MINUTES = 4 * HOUR
LONGEST_SLEEP_OUT_OF_BED_MINUTES = 6 * HOUR  # without one firing
ROOMS_TO_SEE_NAPS = 4
NEAR_ROOM_MINUTES = 5
MEAL_WITHIN_MINUTES = 90
STRAY_MINUTES = 2
NO_BED_IN = np.array([*(room in NOBODY_SLEEPS_IN for room in ROOMS), False])  # the last is NOWHERE


def _began_by_day(timeline: Timeline, still_for: Ints) -> Flags:
    began = (timeline.frame.clock - still_for) % DAY
    by_day: Flags = (began >= NIGHT_HOURS[1] * HOUR) & (began < EVENING_HOUR * HOUR)
    return by_day


def _may_be_out(timeline: Timeline, still_for: Ints, still_until: Ints, by_day: Flags) -> Flags:
    """A silence after the entrance was used. Only a short one by day may end without it."""
    left = minutes_since(timeline.door_used) <= still_for + NEAR_DOOR_MINUTES
    came_back = minutes_until(timeline.door_used) <= still_until + NEAR_DOOR_MINUTES
    short = still_for + still_until <= LONGEST_UNPROVEN_OUTING_MINUTES
    out: Flags = left & (came_back & (short | by_day) | short & by_day)
    return out & ~timeline.present


def _may_be_asleep(timeline: Timeline, still_for: Ints, still_until: Ints, by_day: Flags) -> Flags:
    in_bedroom = timeline.counts[Room.BEDROOM.row] > 0
    # A stray firing, or a slow sensor that was still blind when the person came back to bed.
    busy = np.cumsum(timeline.moves > 0)
    busy_elsewhere: Ints = busy - np.maximum.accumulate(busy * in_bedroom)
    back_in_bed = (busy_elsewhere <= STRAY_MINUTES) & (minutes_until(in_bedroom) == still_until)
    elsewhere, silence = timeline.location != Room.BEDROOM.row, still_for + still_until
    never_went_to_bed = timeline.reporting[Room.BEDROOM.row] & elsewhere & ~back_in_bed
    on_the_floor = NO_BED_IN[timeline.location] | (silence > LONGEST_SLEEP_OUT_OF_BED_MINUTES)
    # With few sensors, a quiet spell by day is as likely an outing, or a room without one.
    sees_naps = timeline.has_entrance and timeline.fitted.sum() >= ROOMS_TO_SEE_NAPS
    no_nap = elsewhere & ((silence > LONGEST_NAP_MINUTES) | (not sees_naps))
    if (in_bed := timeline.of_kind(Kind.PRESENCE).get(Room.BEDROOM)) is not None:
        no_nap |= ~elsewhere & (in_bed == 0)
    asleep: Flags = ~(never_went_to_bed & on_the_floor | by_day & no_nap)
    return asleep


def plausible(timeline: Timeline, began: Activity) -> Flags:
    """`Activity` × minute. `began` is what was going on when the frame opened."""
    moved = timeline.moves > 0
    still_for, still_until = minutes_since(moved), minutes_until(moved)
    by_day = _began_by_day(timeline, still_for)
    allowed = np.ones((len(Activity), len(moved)), bool)
    allowed[Activity.UNKNOWN] = False
    allowed[Activity.AWAY] = _may_be_out(timeline, still_for, still_until, by_day)
    allowed[Activity.SLEEP] = _may_be_asleep(timeline, still_for, still_until, by_day)
    # Before its first firing, the frame does not show where the person is or since when.
    allowed[Activity.SLEEP, timeline.location == NOWHERE] = began == Activity.SLEEP
    for activity, limit in LONGEST_STILL_MINUTES.items():
        allowed[activity] = still_for <= limit
    lingers = NO_BED_IN[timeline.location] & (still_for > LONGEST_STILL_MINUTES[Activity.BATHROOM])
    allowed[[Activity.EAT, Activity.LEISURE]] &= ~lingers
    for activity, rooms, minutes in (
        (Activity.BATHROOM, [Room.BATHROOM], LONGEST_STILL_MINUTES[Activity.BATHROOM]),
        (Activity.COOK, [Room.KITCHEN], NEAR_ROOM_MINUTES),
        (Activity.EAT, [Room.KITCHEN, Room.DINING], MEAL_WITHIN_MINUTES),
    ):
        rows = [room.row for room in rooms]
        there = timeline.counts[rows].any(axis=0) | (timeline.location == rows[0])
        allowed[activity] &= minutes_since(there) <= minutes
    return allowed
