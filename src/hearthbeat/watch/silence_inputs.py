"""What is known of a silence as it begins. Stored stillness models rely on these columns."""

from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import DAY, DAY_US, HOUR, MINUTE_US, clock_apart
from hearthbeat.watch.quiet_spells import (
    HISTORY_DAYS,
    LONGEST_MINUTES,
    SHORTEST_MINUTES,
    QuietSpells,
)
from hearthbeat.watch.signs import Signs

# A silence is followed in steps, between these minutes.
EDGES = np.r_[0, 3, 10, 20, 30 : 12 * HOUR : 15, 12 * HOUR : LONGEST_MINUTES + 1 : 30]
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
STEPS = len(MIDDLES)
AT_START, BY_STEP = 32, 34  # how many inputs there are

LOOKS_BACK_US = 12 * HOUR * MINUTE_US
FOLLOWED = (Room.BEDROOM, Room.BATHROOM, Room.KITCHEN, Room.LIVING, Room.HALL)
DAYS_AGO = np.arange(1, HISTORY_DAYS + 1)
SHIFTS = np.array([0, -90, -45, 45, 90])
HALF_LIFE_DAYS, LATELY_HALF_LIFE_DAYS = 14, 3
SLOT_MINUTES = 15
SLOTS = np.arange(SLOT_MINUTES / 2, DAY, SLOT_MINUTES)
NEIGHBOURS = (  # of each step: the next edge, a much later one, and a much earlier one
    np.arange(1, STEPS + 1),
    EDGES.searchsorted(EDGES[:-1] * 1.1 + 45).clip(max=STEPS),
    EDGES.searchsorted(EDGES[:-1] * 0.8 - 30),
)


class SilenceInputs(NamedTuple):
    at_start: Floats  # silence × 1 × input
    by_step: Floats  # silence × step × input


def _waves(clock: Floats, harmonics: int) -> list[Floats]:
    angle = (clock % DAY * (2 * np.pi / DAY)).astype(np.float32)
    return [wave(n * angle) for n in range(1, harmonics + 1) for wave in (np.sin, np.cos)]


def _just_before(signs: Signs, asked: Ints) -> list[Floats]:
    """Where the person has been, how busy, and how much at rest."""
    times_us, rooms, now_us = signs.times_us, signs.rooms, signs.times_us[asked]
    moved_on = np.concatenate(([False], rooms[1:] != rooms[:-1]))
    kinds = np.vstack([*(rooms == r.row for r in FOLLOWED), signs.at_door, signs.by_hand, moved_on])
    latest_us = np.maximum.accumulate(kinds * times_us, axis=1)[:, asked]
    inputs = list(np.log1p(np.minimum(now_us - latest_us, LOOKS_BACK_US) / MINUTE_US) / 3 - 1)

    gaps_us = np.diff(times_us, prepend=0)

    def minutes_within(counted_us: Ints, windows: list[int]) -> Floats:
        total = np.cumulative_sum(counted_us, include_initial=True)
        first = times_us.searchsorted(now_us - np.array(windows)[:, None] * MINUTE_US)
        minutes: Floats = (total[asked + 1] - total[first]) / MINUTE_US
        return minutes

    rests_us = gaps_us.clip(max=10 * HOUR * MINUTE_US)
    return [
        *inputs,
        *(np.log1p(minutes_within(gaps_us.clip(max=2 * MINUTE_US), [10, 45, 180])) / 2 - 1),
        *np.sqrt(minutes_within(rests_us * (gaps_us > 30 * MINUTE_US), [10, 60, 240, 600]) / 300),
        np.log1p(rests_us[asked] / MINUTE_US) / 3,
    ]


def _described(reached: Floats) -> list[Floats]:
    """From how many earlier silences reached each edge: that, and how steeply it falls."""
    logs = np.log(reached.astype(np.float32) + 0.1) / 2
    return [logs[:, :-1], *(logs[:, others] - logs[:, :-1] for others in NEIGHBOURS)]


def _same_hours(clock: Floats, out: Flags, known: Flags, past: QuietSpells, days: Floats) -> Floats:
    """Shift × silence × edge: on how many earlier days nothing moved from this time until then."""
    then = clock[:, None] + SHIFTS[:, None, None] - DAYS_AGO * DAY
    weights = 0.5 ** (DAYS_AGO / HALF_LIFE_DAYS) * (days[:, None] > DAYS_AGO) * np.ones_like(then)
    left = np.zeros_like(then)
    if len(past.clock):
        # Bedtime on another night may have come a little after this one's.
        spell = np.maximum.accumulate(past.clock).searchsorted(then + SHORTEST_MINUTES) - 1
        left = ((past.clock + past.minutes)[spell] - then) * (spell >= 0)
        alike = known[np.arange(len(clock))[:, None], spell] & (out[:, None] | ~past.leaving[spell])
        weights *= alike | (left <= SHORTEST_MINUTES)
    last_edge = EDGES.searchsorted(left.clip(SHORTEST_MINUTES), "right") - 1
    rows = np.arange(len(SHIFTS) * len(clock)).reshape(len(SHIFTS), -1, 1)
    ended = np.bincount(
        (rows * len(EDGES) + last_edge).ravel(), weights.ravel(), rows.size * len(EDGES)
    )
    return ended.reshape(len(SHIFTS), -1, len(EDGES))[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _wakings(passing: Floats, weights: Floats, past: QuietSpells) -> list[Floats]:
    """At each step's time of day: how many long silences were under way, and what share ended."""
    long = past.minutes >= 90
    began, minutes = past.clock[long, None], past.minutes[long, None]
    under_way = weights[:, long] @ ((SLOTS - began - HOUR) % DAY < minutes - HOUR)
    ended = weights[:, long] @ np.exp(-((clock_apart(SLOTS - began - minutes) / 30) ** 2) / 2)
    at = np.arange(len(passing))[:, None], (passing % DAY // SLOT_MINUTES).astype(int)
    return [np.log(under_way + 0.1)[at] / 2, np.log((ended + 0.3) / (under_way + 0.5))[at]]


def silence_inputs(signs: Signs, asked: Ints, past: QuietSpells, first_us: int) -> SilenceInputs:
    """For the silences after the signs numbered `asked`, each from what came before it alone.

    `first_us` is when the home was first seen.
    """
    now_us, clock, rooms = signs.times_us[asked], signs.clock[asked], signs.rooms[asked]
    start = int(signs.times_us.searchsorted(now_us[0] - LOOKS_BACK_US))
    before = max(start - 1, 0)
    signs, asked = signs.only(slice(before, asked[-1] + 1)), asked - before
    oldest = past.began_us.searchsorted(now_us[0] - (HISTORY_DAYS + 1) * DAY_US)
    past = past.only(slice(max(oldest - 1, 0), past.began_us.searchsorted(now_us[-1])))
    out, known = signs.leaving[asked], past.known_at(now_us)
    days = np.minimum((now_us - first_us) / DAY_US, HISTORY_DAYS)
    at_start = [
        *np.eye(len(ROOMS))[rooms].T,
        signs.by_hand[asked],
        out,
        *_just_before(signs, asked),
        *_waves(clock, 2),
        np.log1p(days) / 2 - 1,
        3 * (known @ past.minutes / DAY + 0.7) / (days + 1) - 2,  # the share of time in silence
    ]

    same_hours = _same_hours(clock, out, known, past, days)
    counted = past.minutes >= 20
    past, known = past.only(counted), known[:, counted]
    age_days = (now_us[:, None] - past.began_us).clip(0) / DAY_US
    weights = known * (past.leaving == out[:, None]) * 0.5 ** (age_days / HALF_LIFE_DAYS)
    apart, here = clock_apart(clock[:, None] - past.clock), past.rooms == rooms[:, None]
    near, wide = (weights * np.exp(-((apart / reach) ** 2) / 2) for reach in (75, 200))
    here |= out[:, None]
    alike = near, near * here, wide * here, wide * 0.5 ** (age_days / LATELY_HALF_LIFE_DAYS)
    reached = (
        same_hours[0],
        same_hours.mean(axis=0),
        *np.array(alike) @ (past.minutes[:, None] >= EDGES),
    )
    passing = clock[:, None] + MIDDLES
    by_step = [
        *_waves(passing, 3),
        *(
            np.broadcast_to(age, passing.shape)
            for age in (np.log(MIDDLES) / 2 - 2, MIDDLES / 400 - 1)
        ),
        *(column for counts in reached for column in _described(counts)),
        *_wakings(passing, weights, past),
    ]
    return SilenceInputs(
        np.stack(at_start, axis=1, dtype=np.float32)[:, None],
        np.stack(by_step, axis=2, dtype=np.float32),
    )
