"""A home's past silences, and what they make usual."""

from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints, Timed
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, MINUTE_US, clock_apart
from hearthbeat.watch.signs import Signs

SHORTEST_MINUTES, LONGEST_MINUTES = 10, 18 * HOUR
HISTORY_DAYS, LEARNING_US = 28, 7 * DAY_US
ALIKE_MINUTES, ALIKE_OUTING_MINUTES = 45, 3 * HOUR
SELDOM = 2  # this many may have been mishaps, so they do not say what is usual


def _seldom_over(minutes: Floats) -> Floats:
    padded = np.hstack([minutes, np.zeros((len(minutes), SELDOM + 1))])
    return np.partition(padded, -SELDOM - 1)[:, -SELDOM - 1]


@dataclass
class QuietSpells(Timed):
    """Those that have ended, in order."""

    began_us: Ints
    clock: Floats  # as in `Signs`
    minutes: Floats
    rooms: Ints
    leaving: Flags
    credible: Flags  # no trip, and no time in which the home could not be seen

    @classmethod
    def among(cls, signs: Signs, first: int = 0) -> "QuietSpells":
        """Those that begin with the sign numbered `first`, or a later one."""
        minutes = np.diff(signs.times_us) / MINUTE_US
        at = first + np.flatnonzero(minutes[first:] >= SHORTEST_MINUTES)
        began = signs.times_us[at], signs.clock[at]
        credible = minutes[at] < LONGEST_MINUTES
        return cls(*began, minutes[at], signs.rooms[at], signs.leaving[at], credible)

    @property
    def ended_us(self) -> Floats:
        return self.began_us + self.minutes * MINUTE_US

    def known_at(self, times_us: Ints) -> Flags:
        """Time × spell: those that a silence beginning then may be compared with."""
        age_us = times_us[:, None] - self.began_us
        known: Flags = (age_us > 0) & (age_us < HISTORY_DAYS * DAY_US) & self.credible
        return known

    def usual_minutes(self, times_us: Ints, clock: Floats, rooms: Ints, leaving: Flags) -> Floats:
        """What silences that began like each of these have seldom outlasted."""
        out, rooms = leaving[:, None], rooms[:, None]
        alike = self.known_at(times_us) & (self.leaving == out)
        alike &= (self.rooms == rooms) | out
        reach = np.where(out, ALIKE_OUTING_MINUTES, ALIKE_MINUTES)
        alike &= clock_apart(clock[:, None] - self.clock) <= reach
        return _seldom_over(np.where(alike, self.minutes, 0))

    def usual_rest_minutes(self, time_us: int, clock: float) -> float:
        """How long a silence at home that is under way at this time of day seldom goes on for."""
        at_home = self.known_at(np.array([time_us])) & ~self.leaving
        return float(
            _seldom_over(np.where(at_home, self.minutes - (clock - self.clock) % DAY, 0))[0]
        )
