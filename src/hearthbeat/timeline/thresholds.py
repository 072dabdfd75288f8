"""What counts as active, dark and normal for this person.

Source: the context-aware forest paper: K-Means with two groups for activity and three for light,
and the interquartile range for vitals. Departures: values are grouped on a log scale; light is
judged room by room; and where the groups are not really apart there is no threshold. The history
is a histogram, on which one-dimensional K-Means is solved exactly and at a fixed cost a day.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.sources.home import VITAL_KINDS, Kind, Room
from hearthbeat.timeline.minutes import Timeline

LOG_BINS = 64
LOG_BIN_WIDTH = 0.18  # up to 100,000 lux
VITAL_BINS = 500
VITAL_BIN_WIDTH = 0.5
ACTIVITY_WINDOW_MINUTES = 5
MIN_LOG_SEPARATION = 0.6
MIN_VITAL_MINUTES = 600
TUKEY = 1.5


@cache
def _partitions(groups: int) -> Ints:
    return np.array([(0, *cuts, LOG_BINS) for cuts in combinations(range(1, LOG_BINS), groups - 1)])


def kmeans_centres(histogram: Floats, groups: int) -> Floats:
    """The centres, in bins, that leave the least squared error. Empty groups are left out."""
    edges = _partitions(groups)
    weights = np.diff(np.append(0, histogram.cumsum())[edges])
    sums = np.diff(np.append(0, (histogram * np.arange(LOG_BINS)).cumsum())[edges])
    best = (sums**2 / np.maximum(weights, 1)).sum(axis=1).argmax()
    filled = weights[best] > 0
    centres: Floats = sums[best][filled] / weights[best][filled]
    return centres


def _log_histogram(values: Floats | Ints) -> Floats:
    bins = np.rint(np.log1p(np.maximum(values, 0)) / LOG_BIN_WIDTH).clip(max=LOG_BINS - 1)
    return np.bincount(bins.astype(int), minlength=LOG_BINS).astype(float)


def _boundaries(histogram: Floats, groups: int) -> list[float]:
    centres = kmeans_centres(histogram, groups) * LOG_BIN_WIDTH
    if len(centres) < 2 or centres[-1] - centres[0] < MIN_LOG_SEPARATION:
        return []
    return [float(value) for value in np.expm1((centres[1:] + centres[:-1]) / 2)]


def _fences(histogram: Floats) -> tuple[float, float]:
    quartiles = np.searchsorted(histogram.cumsum(), histogram.sum() * np.array([0.25, 0.75]))
    low, high = quartiles * VITAL_BIN_WIDTH
    reach = TUKEY * max(high - low, 1.0)  # radars round to whole breaths
    return float(low - reach), float(high + reach)


def activity_level(timeline: Timeline) -> Ints:
    """Activations in the five minutes around each, so that turning over in bed stays low."""
    return np.convolve(timeline.moves, np.ones(ACTIVITY_WINDOW_MINUTES, int), mode="same")


@dataclass(frozen=True)
class Thresholds:
    active_above: float
    light: dict[Room, list[float]]  # dark below the first, bright above the last
    vitals: dict[Kind, tuple[float, float]]


@dataclass
class Levels:
    """Histograms of every minute so far."""

    activity: Floats = field(default_factory=lambda: np.zeros(LOG_BINS))
    light: dict[Room, Floats] = field(default_factory=dict)
    vitals: dict[Kind, Floats] = field(default_factory=dict)

    def learn(self, timeline: Timeline) -> None:
        today = timeline.frame.today
        self.activity += _log_histogram(activity_level(timeline)[today][timeline.seen[today]])
        for (kind, room), values in timeline.states.items():
            known = values[today][~np.isnan(values[today])]
            if kind is Kind.LIGHT:
                self.light[room] = self.light.get(room, 0) + _log_histogram(known)
            elif kind in VITAL_KINDS:
                bins = np.rint(known / VITAL_BIN_WIDTH).clip(max=VITAL_BINS - 1).astype(int)
                counts = np.bincount(bins, minlength=VITAL_BINS).astype(float)
                self.vitals[kind] = self.vitals.get(kind, 0) + counts

    def thresholds(self) -> Thresholds:
        light = {room: _boundaries(histogram, 3) for room, histogram in self.light.items()}
        return Thresholds(
            active_above=next(iter(_boundaries(self.activity, 2)), 0.0),
            light={room: levels for room, levels in light.items() if levels},
            vitals={k: _fences(h) for k, h in self.vitals.items() if h.sum() >= MIN_VITAL_MINUTES},
        )
