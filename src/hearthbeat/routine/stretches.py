"""A day's figures: each measure, and each room's share of all movement, in each stretch of it."""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.trail import MEASURES, PLACE_ROWS
from hearthbeat.sources.home import ROOMS
from hearthbeat.timeline.frame import HOUR

# From and to, in clock hours. Stored verdict models rely on these.
STRETCHES = (
    *(
        (start, start + length)
        for length, step in ((2, 2), (3, 1), (4, 2), (6, 2), (9, 3))
        for start in range(0, 25 - length, step)
    ),
    *((0, 5), (1, 5), (6, 18), (12, 24), (7, 23), (0, 24)),
)
WHOLE_DAY = len(STRETCHES) - 1
COLUMNS = (*STRETCHES, *((hour, hour + 1) for hour in range(24)))
BY_STRETCH, BY_HOUR = np.s_[..., : len(STRETCHES)], np.s_[..., len(STRETCHES) :]
ROWS = (*MEASURES, *(room.value for room in ROOMS))  # then the shares, in per cent
HOURS_IN = np.array([[a <= hour < b for a, b in COLUMNS] for hour in range(24)], np.float32)
LENGTH_HOURS = HOURS_IN.sum(axis=0)
MIN_SEEN_SHARE = 0.85
SHARE_DAMPING_MINUTES = 10  # shares of a few minutes are noise


def seen_shares(seen_minutes: Floats) -> Floats:
    """Measure × hour, from a `Day`'s place × hour."""
    shares: Floats = (seen_minutes[PLACE_ROWS] / HOUR).clip(max=1).astype(np.float32)
    return shares


def figures_of(hourly: Floats, seen: Floats) -> Floats:
    """… × `ROWS` × `COLUMNS`, with NaN where too little was seen."""
    shares = seen @ HOURS_IN / LENGTH_HOURS
    sums = (hourly * (seen > 0)) @ HOURS_IN / np.where(shares >= MIN_SEEN_SHARE, shares, np.nan)
    rooms = sums[..., : len(ROOMS), :]
    percent = 100 * rooms / (np.nansum(rooms, axis=-2, keepdims=True) + SHARE_DAMPING_MINUTES)
    return np.concatenate([sums, percent], axis=-2)
