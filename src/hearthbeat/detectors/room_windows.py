"""Movement in each room in each stretch of the day, against the same stretch on earlier days.

Needs motion or door sensors. Movement is measured per hour at home, so that an outing does not
pass for stillness, nor stillness hide among the days with outings.
"""

import numpy as np

from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.baseline import Baseline
from hearthbeat.routine.day import Day
from hearthbeat.sources.home import ROOMS
from hearthbeat.timeline.arrays import Floats
from hearthbeat.timeline.frame import HOUR

WHOLE_HOME = "home"
PLACES = (*ROOMS, WHOLE_HOME)
# Short stretches only at night: by day they are mostly noise.
WINDOWS = (
    *((start, start + 2) for start in range(5)),
    *((start, start + 4) for start in range(0, 21, 2)),
    *((start, start + 6) for start in range(0, 19, 3)),
    *((0, 5), (1, 5), (1, 6), (6, 14), (10, 18), (14, 22), (7, 23), (0, 24)),
)
HOURS_IN_WINDOW = np.array([[a <= hour < b for a, b in WINDOWS] for hour in range(24)], float)
WINDOW_MINUTES = HOURS_IN_WINDOW.sum(axis=0) * HOUR
MIN_SEEN_SHARE = 0.85
MIN_SHARE_AT_HOME = 0.5
MIN_SPREAD = 0.4  # of the square root of active minutes
WINDOWS_IN_SCORE = 6
# A room's share of all movement shows an unused kitchen even among days that differ in bustle.
# Only over long stretches: shares of a few minutes are noise.
WITH_SHARES = np.flatnonzero(np.tile(WINDOW_MINUTES >= 8 * HOUR, len(ROOMS)))
SHARE_DAMPING_MINUTES = 10
CELL_OF_FIGURE = np.concatenate([np.arange(len(PLACES) * len(WINDOWS)), WITH_SHARES])


def _movement(day: Day) -> tuple[Floats, Floats]:
    """Place × window: active minutes, and the part of the window spent at home or NaN."""
    seen = day.seen_minutes @ HOURS_IN_WINDOW / WINDOW_MINUTES
    at_home = seen - day.away_minutes @ HOURS_IN_WINDOW / WINDOW_MINUTES
    usable = (seen >= MIN_SEEN_SHARE) & (at_home >= MIN_SHARE_AT_HOME)
    return day.active_minutes @ HOURS_IN_WINDOW, np.where(usable, at_home, np.nan)


def _figures(active: Floats, at_home: Floats) -> Floats:
    rates = active / at_home
    percent = 100 * rates / (np.nansum(rates[: len(ROOMS)], axis=0) + SHARE_DAMPING_MINUTES)
    return np.concatenate([rates.ravel(), percent.ravel()[WITH_SHARES]])


class RoomWindows:
    def __init__(self) -> None:
        self._baseline = Baseline(np.sqrt, MIN_SPREAD)

    def score(self, day: Day) -> Finding | None:
        active, at_home = _movement(day)
        if (compared := self._baseline.compare(_figures(active, at_home))) is None:
            return None
        evidence = []
        for figure in compared.notable():
            cell = CELL_OF_FIGURE[figure]
            place, window = divmod(cell, len(WINDOWS))
            low, high = (
                usual[cell] * at_home.flat[cell] for usual in (compared.low, compared.high)
            )
            seen, surprise = active.flat[cell], compared.surprise[figure]
            evidence.append(Evidence(PLACES[place], WINDOWS[window], seen, low, high, surprise))
        largest = np.sort(np.abs(compared.surprise))[-WINDOWS_IN_SCORE:]
        return Finding(float(largest.mean()), tuple(evidence))

    def learn(self, day: Day) -> None:
        self._baseline.days.append(_figures(*_movement(day)))
