"""How long a silence may last: what the model says, within what this home's own record allows."""

from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.options import Sensitivity
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, clock_apart, clock_within
from hearthbeat.watch.quiet_spells import QuietSpells
from hearthbeat.watch.signs import Proof
from hearthbeat.watch.survival import best_limit_minutes

# Set so that homes the model never saw get the false alarms that docs/validation.md states.
URGENCY = {Sensitivity.NORMAL: 1.35e-7, Sensitivity.HIGH: 7e-7}
SHORTEST_MINUTES = {Sensitivity.NORMAL: 90, Sensitivity.HIGH: 60}
DAYTIME, BY_DAY, IN_THE_BATHROOM, WHEN_OUT = (8 * HOUR, 20 * HOUR), 1.25, 2.0, 1.3
OUTING_MINUTES, NIGHT_ENDS = (3 * HOUR, 10 * HOUR), 5 * HOUR
FIRST_DAYS_US, FIRST_DAYS_MINUTES, FIRST_MORNINGS = 4 * DAY_US, 3 * HOUR, 9 * HOUR
KNOWN_AFTER_US, NEAR_MINUTES, PAST_LONGEST_MINUTES = 14 * DAY_US, 3 * HOUR, 150
NO_PLACE_TO_REST, NO_REST_MINUTES = (Room.BATHROOM, Room.KITCHEN), 3 * HOUR
PAST_USUAL_SHARE = 1.05


class Patience(NamedTuple):
    within: tuple[int, int]  # minutes
    urgency: float = 0  # 0 for a last resort, whose limit is fixed
    past_usual_minutes: int = HOUR
    first_evenings: int = 20 * HOUR


def patience_for(proof: Proof, sensitivity: Sensitivity, has_pet: bool) -> Patience:
    """All but the first wait longer, because what goes on firing is mostly the person."""
    urgency = URGENCY[sensitivity]
    if proof is Proof.FIRING:
        return Patience((SHORTEST_MINUTES[sensitivity], 14 * HOUR), urgency, past_usual_minutes=15)
    if proof is Proof.WALK:
        return Patience((4 * HOUR, 16 * HOUR), urgency / 5)
    if proof is Proof.BATHROOM:
        return Patience((DAY, DAY))
    if has_pet:
        return Patience((4 * HOUR, 18 * HOUR), urgency, first_evenings=17 * HOUR)
    return Patience((36 * HOUR, 36 * HOUR))


class Beginnings(NamedTuple):
    """Of some silences."""

    times_us: Ints
    clock: Floats
    rooms: Ints
    leaving: Flags


def floors(began: Beginnings, usual: Floats, patience: Patience, first_us: int) -> Floats:
    """Whatever other homes show, what keeps happening in this one is no cause for alarm."""
    least: Floats = np.ceil(usual * PAST_USUAL_SHARE + patience.past_usual_minutes)
    if not (is_first := began.times_us - first_us < FIRST_DAYS_US).any():
        return least
    # In many homes nothing fires all night, and the first nights cannot show that.
    in_bed = clock_within(began.clock, (patience.first_evenings, FIRST_MORNINGS))
    in_bed &= ~began.leaving & (began.rooms != Room.BATHROOM.row)
    until_morning = np.where(in_bed, np.ceil((FIRST_MORNINGS - began.clock) % DAY), 0)
    return np.where(is_first, np.maximum(least, until_morning.clip(FIRST_DAYS_MINUTES)), least)


def modelled(began: Beginnings, still_going: Floats, patience: Patience) -> Floats:
    place = np.where(began.rooms == Room.BATHROOM.row, IN_THE_BATHROOM, 1)
    weights = np.where(clock_within(began.clock, DAYTIME), BY_DAY, 1)
    weights *= np.where(began.leaving, WHEN_OUT, place)
    return best_limit_minutes(still_going, patience.urgency * weights, patience.within)


def bounded(began: Beginnings, limits: Floats, past: QuietSpells, first_us: int) -> Floats:
    """An outing may not run into the night, nor a rest far past this home's longest."""
    rests = np.where(past.known_at(began.times_us) & ~past.leaving, past.minutes, 0)
    near = clock_apart(began.clock[:, None] - past.clock) < NEAR_MINUTES
    at_home = np.ceil(rests.max(axis=1, where=near, initial=0)) + PAST_LONGEST_MINUTES
    for room in NO_PLACE_TO_REST:
        # Where leaving it always shows, a silence there is no unseen walk to bed.
        shows = rests.max(axis=1, where=past.rooms == room.row, initial=0) <= HOUR
        there = shows & (began.rooms == room.row)
        at_home[there] = at_home[there].clip(max=NO_REST_MINUTES)
    at_home[began.times_us - first_us < KNOWN_AFTER_US] = np.inf
    until_night = np.where(began.clock % DAY >= NIGHT_ENDS, DAY - began.clock % DAY, 0)
    out = np.minimum(limits, until_night).clip(*OUTING_MINUTES)
    return np.where(began.leaving, out, np.minimum(limits, at_home))
