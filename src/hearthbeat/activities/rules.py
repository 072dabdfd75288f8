"""Episodes from rules alone: outings, sleep, and for the rest the room that the person is in."""

import numpy as np

from hearthbeat.activities.episodes import SAME_VISIT_MINUTES, Activity, Doings
from hearthbeat.activities.outings import find_outings
from hearthbeat.activities.sleep import find_sleep
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.arrays import Ints, joined, run_edges, runs
from hearthbeat.timeline.minutes import Timeline
from hearthbeat.timeline.thresholds import Thresholds

IN_ROOM = {
    Room.BATHROOM: Activity.BATHROOM,
    Room.KITCHEN: Activity.COOK,
    Room.DINING: Activity.EAT,
    Room.LIVING: Activity.LEISURE,
}
# The last entry serves NOWHERE, which is -1.
BY_LOCATION = np.array([*(IN_ROOM.get(room, Activity.OTHER) for room in ROOMS), Activity.OTHER])
PASSING_MINUTES = 2
MEAL_AFTER_COOKING_MINUTES = 10
EATING_MINUTES = 15
# Nobody does these for longer without moving.
LONGEST_STILL_MINUTES = {
    Activity.COOK: 20,
    Activity.BATHROOM: 30,
    Activity.EAT: 60,
    Activity.LEISURE: 180,
}


def _without_passing_through(activity: Ints) -> Ints:
    """A moment in another room belongs to what came before. A bathroom trip stands on its own."""
    edges = run_edges(activity)
    kinds, lengths = activity[edges[:-1]], np.diff(edges)
    stands = (lengths >= PASSING_MINUTES) | (kinds == Activity.BATHROOM)
    stands[1:] |= kinds[:-1] == Activity.BATHROOM
    latest = np.maximum.accumulate(np.where(stands, np.arange(len(kinds)), 0))
    return np.repeat(kinds[latest], lengths)


def _indoors(timeline: Timeline) -> Ints:
    activity = _without_passing_through(BY_LOCATION[timeline.location])
    minute = np.arange(len(activity))
    still_for = minute - np.maximum.accumulate(np.where(timeline.moves > 0, minute, 0))
    for busy, limit in LONGEST_STILL_MINUTES.items():
        activity[(activity == busy) & (still_for > limit)] = Activity.OTHER
    for start, end in runs(activity == Activity.COOK):
        if end - start >= MEAL_AFTER_COOKING_MINUTES:
            after = activity[end : end + EATING_MINUTES]
            after[np.logical_and.accumulate(after == Activity.LEISURE)] = Activity.EAT
    return activity


def recognise(timeline: Timeline, thresholds: Thresholds, began_away: bool) -> Doings:
    activity = _indoors(timeline)
    label = np.full(len(activity), None)
    away = find_outings(timeline, began_away)
    in_bathroom = np.zeros(len(activity), bool)
    for start, end in joined(runs(timeline.counts[Room.BATHROOM.row] > 0), SAME_VISIT_MINUTES):
        in_bathroom[start:end] = True
    for start, end, room in find_sleep(timeline, away, thresholds):
        activity[start:end] = np.where(in_bathroom[start:end], Activity.BATHROOM, Activity.SLEEP)
        label[start:end] = room and room.value
    activity[~timeline.seen] = Activity.UNKNOWN
    activity[away] = Activity.AWAY
    label[activity != Activity.SLEEP] = None
    return Doings(activity, label)
