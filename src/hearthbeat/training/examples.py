"""A home's ordinary days, each beside changed copies of itself, for the verdict to learn from.

There are few real days and many ways to fit out a home, so each home also comes in variants: with
other hours, slower sensors, a room missing or misplaced, or as hourly counts alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.detectors.expected import Moments, rooted
from hearthbeat.routine.counted import KNOWN_FROM_COUNTS, counted_measures, hours_out
from hearthbeat.routine.day import Day
from hearthbeat.routine.stretches import figures_of, seen_shares
from hearthbeat.routine.trail import Source, Trail, hourly_measures
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS, HISTORY_DAYS
from hearthbeat.simulation.draft import Draft
from hearthbeat.simulation.random_changes import KINDS
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import DAY, HOUR

VARIANTS, CHANGES_A_DAY = 7, 8
MOST_SHIFT_MINUTES, SHIFT_FADES_OVER_MINUTES = 75, 4 * HOUR
LEAST_CHANGE_MINUTES = 4
GONE = UNCHANGED = -1


class Examples(NamedTuple):
    """A row a day. `measures` has the day itself and then its copies, which `kinds` describes."""

    moments: Floats  # of the days that it is compared with
    seen: Floats
    measures: Floats
    kinds: Ints  # places in `KINDS`, or UNCHANGED where a change came to nothing


@dataclass(frozen=True)
class Variant:
    shift_minutes: float
    kept: float  # the share of firings
    becomes: Ints  # for each room, the room that its sensors are taken for, or GONE
    firings_a_minute: float  # if only hourly counts are known, or else 0

    @classmethod
    def drawn(cls, number: int, rng: np.random.Generator) -> "Variant":
        becomes = np.arange(len(ROOMS))
        if number in (3, 4, 5) and rng.random() < 0.6:
            becomes[rng.integers(len(ROOMS))] = rng.choice([GONE, Room.OTHER.row])
        elif number >= 3 and rng.random() < 0.5:
            becomes[Room.HALL.row] = rng.choice([Room.DINING.row, Room.LIVING.row])
        return cls(
            shift_minutes=rng.uniform(-1, 1) * MOST_SHIFT_MINUTES * (number >= 1),
            kept=rng.uniform(0.5, 1.2) if number >= 2 else 1,
            becomes=becomes,
            firings_a_minute=np.exp(rng.uniform(0, 2)) * (number == 6),
        )

    def trail(self, trail: Trail, rng: np.random.Generator) -> Trail:
        fired = (rng.random(len(trail.rooms)) < self.kept) | (trail.sources == Source.ENTRANCE)
        minutes, rooms, sources = trail.only(fired & (self.becomes[trail.rooms] != GONE))
        shifted = (np.minimum(minutes, DAY - minutes) / SHIFT_FADES_OVER_MINUTES).clip(0, 1)
        rooms = self.becomes[rooms]
        misplaced = (sources == Source.ENTRANCE) & (rooms != Room.ENTRANCE.row)
        sources = np.where(misplaced, Source.CONTACT, sources)
        return Trail(minutes + self.shift_minutes * shifted, rooms, sources)

    def seen(self, day: Day) -> Floats:
        minutes = np.vstack([np.zeros((len(ROOMS), 24)), day.seen_minutes[-1]])
        placed = np.flatnonzero(self.becomes != GONE)
        np.maximum.at(minutes, self.becomes[placed], day.seen_minutes[placed])
        shares = seen_shares(minutes)
        return shares * KNOWN_FROM_COUNTS[:, None] if self.firings_a_minute else shares

    def measures(self, trail: Trail) -> Floats:
        measures = hourly_measures(trail)
        if not self.firings_a_minute:
            return measures
        counts = measures[: len(ROOMS)] * self.firings_a_minute
        return counted_measures(counts, hours_out(counts))


def _history(day: int, days: int, rng: np.random.Generator) -> Ints:
    """The nearest days before it or, to make more of few days, after it."""
    apart = np.arange(days) - day
    order = np.argsort(np.abs(apart) + days * ((apart > 0) == (rng.random() < 0.5)) * (apart != 0))
    return order[1 : 1 + rng.integers(FIRST_VERDICT_DAYS, HISTORY_DAYS + 1)][::-1]


def examples_of(
    days: Sequence[Day], trails: Sequence[Trail], most_days: int, seed: int
) -> Examples:
    rng, kinds, rows = np.random.default_rng(seed), list(KINDS), []
    chances = np.array(list(KINDS.values())) / sum(KINDS.values())
    for number in range(VARIANTS):
        variant = Variant.drawn(number, rng)
        varied, seen = [variant.trail(trail, rng) for trail in trails], [*map(variant.seen, days)]
        plain = np.array([variant.measures(trail) for trail in varied])
        roots = rooted(figures_of(plain, np.array(seen)))
        for day in rng.permutation(len(days))[:most_days]:
            if not (fitted := np.flatnonzero(seen[day][: len(ROOMS)].any(axis=1)).tolist()):
                continue
            drawn, copies = rng.choice(len(kinds), CHANGES_A_DAY, p=chances), [plain[day]]
            for kind in drawn:
                kinds[kind](draft := Draft(varied[day], fitted, rng))
                copies.append(variant.measures(draft.trail))
            differ = np.abs(np.array(copies[1:]) - plain[day])[:, : len(ROOMS)].sum(axis=(1, 2))
            drawn[differ < LEAST_CHANGE_MINUTES] = UNCHANGED
            moments = Moments.of(roots[_history(day, len(days), rng)])
            rows.append((*(np.array(a, np.float16) for a in (moments, seen[day], copies)), drawn))
    return Examples(*map(np.array, zip(*rows, strict=True)))
