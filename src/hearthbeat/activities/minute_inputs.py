"""What the general recogniser is told of each minute. No sensor's name is among it.

A row describes the moment at which its minute begins. Saved models depend on these columns, so a
change to them is a new `activities.models.FORMAT`.
"""

import numpy as np
from numpy.typing import NDArray

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.sources.home import CONTACT_KINDS, ROOMS, Home, Room
from hearthbeat.timeline.frame import DAY, HOUR, MINUTE_US
from hearthbeat.timeline.minutes import Timeline

Inputs = NDArray[np.float32]

# No labelled home has a dining room or a sensor at the entrance, so they go with their neighbours.
PLACES = (Room.BEDROOM, Room.BATHROOM, Room.KITCHEN, Room.LIVING, Room.HALL, Room.OTHER)
ALIKE = {Room.DINING: Room.LIVING, Room.ENTRANCE: Room.HALL}
PLACE_OF_ROOM = np.array([PLACES.index(ALIKE.get(room, room)) for room in ROOMS])
KITCHEN, DOOR = PLACES.index(Room.KITCHEN), len(PLACES)
CHANNELS = DOOR + 1
FAR_MINUTES = 12 * HOUR
LONGEST_STAY_MINUTES = 2 * HOUR
MEAL_MINUTES = 25
NIGHT_ENDS, DAY_HOURS = 5, (9, 20)
MEMORY_DAYS = 28
TALLIES = 7
INPUTS = 59


def _log_minutes(minutes: Inputs) -> Inputs:
    return np.asarray(np.log(np.minimum(minutes, FAR_MINUTES) + 0.1) / 3 - 0.7, np.float32)


def _recent(values: Floats, minutes: int) -> Floats:
    totals = np.cumsum(values)
    totals[minutes:] = totals[minutes:] - totals[:-minutes]
    return totals / minutes


class Spots:
    """What goes on at each sensor, learned without labels.

    The bed is where the nights are spent, and the table where the person goes after the kitchen.
    """

    def __init__(self, sensors: int) -> None:
        self._tallies = np.zeros((TALLIES, sensors + 1))  # the last is for "no sensor yet"

    def learn(self, timeline: Timeline, latest: Ints, waited: Inputs, in_kitchen: Floats) -> None:
        today, size = timeline.frame.today, self._tallies.shape[1]
        hour = timeline.frame.clock[today] // HOUR
        stayed = (waited[today] < LONGEST_STAY_MINUTES) & timeline.seen[today]
        cooked = _recent(in_kitchen, MEAL_MINUTES)[today]
        cooks = _recent(in_kitchen[::-1], MEAL_MINUTES)[::-1][today]
        night, day = hour < NIGHT_ENDS, (hour >= DAY_HOURS[0]) & (hour < DAY_HOURS[1])
        stillness = np.log1p(waited[today].clip(max=LONGEST_STAY_MINUTES))
        weights = (1, night, day, cooked**2, cooks**2, cooked * cooks, stillness)
        self._tallies *= 1 - 1 / MEMORY_DAYS
        self._tallies += [np.bincount(latest[today], stayed * w, size) for w in weights]

    def traits(self) -> Inputs:
        """Trait × sensor: its share of the home's tallies, and how far it stands out in each."""
        minutes = self._tallies[0] + 5
        means = self._tallies[1:] / minutes
        usual = self._tallies[1:].sum(axis=1, keepdims=True) / (self._tallies[0].sum() + 5)
        shares = self._tallies[:4] / (self._tallies[:4].sum(axis=1, keepdims=True) + 1)
        lifts = np.log((means + 0.2 * usual + 1e-4) / (1.2 * usual + 1e-4))
        return np.vstack([2 * np.sqrt(shares), lifts], dtype=np.float32)


class MinuteInputs:
    """Takes one home's frames in order."""

    def __init__(self, home: Home) -> None:
        self._is_contact = np.array([sensor.kind in CONTACT_KINDS for sensor in home.sensors])
        self._spots = Spots(len(home.sensors))

    def of(self, timeline: Timeline, away: Flags) -> Inputs:
        """Minute × input. `away` is what the rule for outings found."""
        frame, (times_us, sensors, rooms, at_door) = timeline.frame, timeline.firings
        size, channels = len(frame), np.where(at_door, DOOR, PLACE_OF_ROOM[rooms])
        times = ((times_us - frame.start_us) / MINUTE_US).astype(np.float32)
        # A firing is known to the first minute that begins at or after it.
        minutes = -((frame.start_us - times_us) // MINUTE_US)
        cells, shape = channels * (size + 1) + minutes, (CHANNELS, size + 1)
        counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(np.float32)
        last, first = np.full(shape, -np.inf, np.float32), np.full(shape, np.inf, np.float32)
        np.maximum.at(last.ravel(), cells, times)
        np.minimum.at(first.ravel(), cells, times)
        now = np.arange(size, dtype=np.float32)
        since = now - np.fmax.accumulate(last, axis=1)[:, :-1]
        until = np.fmin.accumulate(first[:, ::-1], axis=1)[:, -2::-1] - now
        waited, wait = since.min(axis=0), until.min(axis=0)
        reached = np.cumsum(counts.sum(axis=0)[:-1], dtype=int)
        latest = np.append(len(self._is_contact), sensors)[reached]

        self._spots.learn(timeline, latest, waited, (counts[KITCHEN, :-1] > 0).astype(float))
        contacts = np.bincount(minutes, self._is_contact[sensors] & ~at_door, size + 1)
        angle = frame.clock.astype(np.float32) * np.float32(2 * np.pi / DAY)
        density = np.log((len(times) + 1) / (np.count_nonzero(timeline.moves) + 1)) / 2
        rows = (
            np.log1p(counts[:, :-1]),
            _log_minutes(since),
            _log_minutes(until),
            (since == waited) & (waited < np.inf),
            (until == wait) & (wait < np.inf),
            _log_minutes(np.stack([waited, wait])),
            self._spots.traits().take(latest, axis=1),
            timeline.reporting[[room.row for room in PLACES[:4]]],
            [contacts[:-1] > 0, np.full(size, timeline.has_entrance)],
            [np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)],
            np.full(size, density),
            np.append(away[0], away[:-1]),
        )
        return np.vstack(rows, dtype=np.float32).T
