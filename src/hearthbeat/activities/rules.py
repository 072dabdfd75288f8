"""Episodes from rules alone: outings, sleep, and for the rest the room that the person is in."""

import numpy as np

from hearthbeat.activities.episodes import SAME_VISIT_MINUTES, Activity, Doings
from hearthbeat.activities.outings import find_outings
from hearthbeat.activities.sleep import find_sleep, label_sleep_rooms
from hearthbeat.arrays import Flags, Ints, joined, minutes_since, run_edges, runs
from hearthbeat.sources.home import ROOMS, Room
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
    still_for = minutes_since(timeline.moves > 0)
    for busy, limit in LONGEST_STILL_MINUTES.items():
        activity[(activity == busy) & (still_for > limit)] = Activity.OTHER
    for start, end in runs(activity == Activity.COOK):
        if end - start >= MEAL_AFTER_COOKING_MINUTES:
            after = activity[end : end + EATING_MINUTES]
            after[np.logical_and.accumulate(after == Activity.LEISURE)] = Activity.EAT
    return activity


def bathroom_visits(timeline: Timeline) -> Flags:
    in_bathroom = np.zeros(len(timeline.frame), bool)
    for start, end in joined(runs(timeline.counts[Room.BATHROOM.row] > 0), SAME_VISIT_MINUTES):
        in_bathroom[start:end] = True
    return in_bathroom


def recognise(timeline: Timeline, thresholds: Thresholds, began_away: bool) -> Doings:
    activity = _indoors(timeline)
    away = find_outings(timeline, began_away)
    in_bathroom = bathroom_visits(timeline)
    for start, end in find_sleep(timeline, away, thresholds):
        activity[start:end] = np.where(in_bathroom[start:end], Activity.BATHROOM, Activity.SLEEP)
    activity[~timeline.seen] = Activity.UNKNOWN
    activity[away] = Activity.AWAY
    return Doings(activity, label_sleep_rooms(timeline, activity))
