"""Sleep, from stillness and, where a home has them, light and vital signs.

Source: the context-aware forest paper: dark and inactive, gaps under 20 minutes merged, with
vital signs telling the bedroom from the living room. Departures: dawn does not end a sleep, only
moving does; bedside vitals stand in for darkness, as naps are taken in daylight; and where light
is not measured, the room and the hour stand in for it.
"""

import numpy as np
from numpy.typing import NDArray

from hearthbeat.activities.episodes import Activity
from hearthbeat.arrays import Flags, Ints, joined, runs
from hearthbeat.sources.home import ROOMS, VITAL_KINDS, Kind, Room
from hearthbeat.timeline.frame import DAY, HOUR
from hearthbeat.timeline.minutes import NOWHERE, Timeline
from hearthbeat.timeline.thresholds import Thresholds, activity_level

MIN_STILL_MINUTES = 15
MERGE_GAPS_UNDER_MINUTES = 20
MIN_SLEEP_MINUTES = 30
NIGHT_HOURS = (23, 6)
EVENING_HOUR = 19
NOBODY_SLEEPS_IN = (Room.BATHROOM, Room.KITCHEN)
# Away from the bedroom a still hour may be television, unless there is no sensor to see the bed.
NIGHT_STILL_MINUTES = {True: 90, False: 30}


def _vitals_by_room(timeline: Timeline) -> dict[Room, Flags]:
    vitals: dict[Room, Flags] = {}
    for (kind, room), values in timeline.states.items():
        if kind in VITAL_KINDS:
            vitals[room] = vitals.get(room, False) | ~np.isnan(values)
    return vitals


def _still_spells(timeline: Timeline, away: Flags, active_above: float) -> list[tuple[int, int]]:
    active = (activity_level(timeline) > active_above) & (timeline.moves > 0)
    changed_room = np.diff(timeline.location, prepend=NOWHERE) != 0
    elsewhere = np.count_nonzero(timeline.counts, axis=0) > 1
    still = timeline.seen & ~(away | active | changed_room | elsewhere | timeline.door_used)
    return [(start, end) for start, end in runs(still) if end - start >= MIN_STILL_MINUTES]


def find_sleep(timeline: Timeline, away: Flags, thresholds: Thresholds) -> list[tuple[int, int]]:
    """The start and end of each sleep."""
    hour = timeline.frame.clock % DAY // HOUR
    night = (hour >= NIGHT_HOURS[0]) | (hour < NIGHT_HOURS[1])
    light, vitals = timeline.of_kind(Kind.LIGHT), _vitals_by_room(timeline)
    sees_bed = timeline.reporting[Room.BEDROOM.row]

    def falls_asleep(start: int, end: int) -> int | None:
        room = None if timeline.location[start] == NOWHERE else ROOMS[timeline.location[start]]
        if Room.BEDROOM in vitals and vitals[Room.BEDROOM][start:end].mean() > 0.5:
            return start
        if room in NOBODY_SLEEPS_IN and sees_bed[start]:
            return None
        in_bedroom = room is Room.BEDROOM
        # Someone still since the afternoon must not be reported as asleep.
        at_night = night[start:end].any() and not NIGHT_HOURS[1] <= hour[start] < EVENING_HOUR
        if room in thresholds.light and room in light:
            lux = light[room][start:end]
            dark = lux < thresholds.light[room][0]
            if dark.any() and (in_bedroom or at_night):
                return start + int(dark.argmax())
            in_bedroom &= bool(np.isnan(lux).all())  # lit, so awake, unless it lasts the night
        if in_bedroom or (at_night and end - start >= NIGHT_STILL_MINUTES[bool(sees_bed[start])]):
            return start
        return None

    fragments = [
        (onset, end)
        for start, end in _still_spells(timeline, away, thresholds.active_above)
        if (onset := falls_asleep(start, end)) is not None
    ]
    sleeps = joined(fragments, MERGE_GAPS_UNDER_MINUTES)
    return [(start, end) for start, end in sleeps if end - start >= MIN_SLEEP_MINUTES]


def label_sleep_rooms(timeline: Timeline, activity: Ints) -> NDArray[np.object_]:
    """For each minute of sleep, its room where that is known. Otherwise None."""
    asleep, vitals = activity == Activity.SLEEP, _vitals_by_room(timeline)

    def room_of(start: int, end: int) -> Room | None:
        for room, measured in vitals.items():
            if measured[start:end].mean() > 0.5:
                return room
        row = np.bincount(timeline.location[start:end] + 1).argmax() - 1
        last_moved_in = None if row == NOWHERE else ROOMS[row]
        return last_moved_in if last_moved_in in (Room.BEDROOM, Room.LIVING) else None

    label = np.full(len(activity), None)
    for start, end in joined(runs(asleep), MERGE_GAPS_UNDER_MINUTES):
        label[start:end] = (room := room_of(start, end)) and room.value
    label[~asleep] = None
    return label
