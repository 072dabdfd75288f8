"""The default source of episodes: the networks, joined with the rules."""

import numpy as np

from hearthbeat.activities.episodes import Activity, Doings
from hearthbeat.activities.general import GeneralRecogniser
from hearthbeat.activities.outings import find_outings
from hearthbeat.activities.own import OwnRecogniser
from hearthbeat.activities.own_minutes import OwnMinutes
from hearthbeat.activities.plausible import plausible
from hearthbeat.activities.rules import bathroom_visits
from hearthbeat.activities.sleep import find_sleep, label_sleep_rooms
from hearthbeat.activities.steady import steadied
from hearthbeat.arrays import Flags, minutes_since
from hearthbeat.networks.layers import Array, Weights
from hearthbeat.sources.home import Home, Room
from hearthbeat.sources.log import Log
from hearthbeat.timeline.minutes import Timeline
from hearthbeat.timeline.thresholds import Thresholds

SHORTEST_MINUTES = {Activity.SLEEP: 15, Activity.AWAY: 5, Activity.BATHROOM: 1, Activity.COOK: 2}
SHORTEST = np.array([SHORTEST_MINUTES.get(activity, 3) for activity in Activity])
NEIGHBOURS_SAY = 0.3
# The general recogniser keeps a say because it knows silences, which are few among a home's events.
OWN_SAY = 3.0


def _with_neighbours(chances: Array) -> Array:
    smooth = chances + 1e-9  # so that something is left when all that is likely is ruled out
    smooth[:, 1:] += NEIGHBOURS_SAY * chances[:, :-1]
    smooth[:, :-1] += NEIGHBOURS_SAY * chances[:, 1:]
    return smooth


def _with_measured_sleep(
    allowed: Flags, timeline: Timeline, away: Flags, thresholds: Thresholds
) -> Flags:
    """No network was taught light, vitals or presence. In a room that has any, the rules decide."""
    rows = [room.row for (_, room), values in timeline.states.items() if not np.isnan(values).all()]
    if not rows:
        return allowed
    asleep = np.zeros(len(away), bool)
    for start, end in find_sleep(timeline, away, thresholds):
        asleep[start:end] = True
    measured = np.isin(timeline.location, rows) | timeline.measured
    # Darkness does not make sleep of what the sensors rule out. Being found in bed does.
    in_bedroom = timeline.location == Room.BEDROOM.row
    asleep &= allowed[Activity.SLEEP] | timeline.measured | timeline.present & in_bedroom
    allowed = allowed & ~(measured & asleep)
    allowed[Activity.SLEEP, measured] = asleep[measured]
    return allowed


class Recogniser:
    """Takes one home's frames in order."""

    def __init__(self, home: Home, general: Weights, own: OwnRecogniser | None) -> None:
        self._home, self._own = home, own
        self._general = GeneralRecogniser(home, general)

    def doings(
        self, timeline: Timeline, events: Log, thresholds: Thresholds, began: Activity
    ) -> Doings:
        away = find_outings(timeline, began == Activity.AWAY)
        chances = self._general.chances(timeline, away).T
        own = self._own and OwnMinutes(self._own, self._home, events, timeline.frame)
        if own:
            chances = chances + OWN_SAY * own.activity_chances(chances)
        allowed = _with_measured_sleep(plausible(timeline, began), timeline, away, thresholds)
        activity = (_with_neighbours(chances) * allowed).argmax(axis=0)
        if not own:  # no home that the general recogniser was taught on has a dining room
            at_table = timeline.location == Room.DINING.row
            activity[at_table & allowed[Activity.EAT] & (activity == Activity.LEISURE)] = (
                Activity.EAT
            )
        activity[away] = Activity.AWAY
        activity = steadied(activity, SHORTEST, own.sure(activity) if own else None)
        activity[bathroom_visits(timeline) & (activity == Activity.SLEEP)] = Activity.BATHROOM
        activity[~timeline.seen & ~away] = Activity.UNKNOWN
        if own:
            return Doings(activity, own.labels(activity, minutes_since(timeline.moves > 0)))
        return Doings(activity, label_sleep_rooms(timeline, activity))
