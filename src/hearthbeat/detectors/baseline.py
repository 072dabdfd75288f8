"""Personal z-scores: how far each of a day's figures is from the same figure on earlier days."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS, HISTORY_DAYS, Usual

OUTLIERS_HELD_AT = 4.0  # spreads from the median, so that one wild day does not hide the next
OWN_SIDE_WEIGHT = 0.6  # counts are skewed: the spread that matters is on the side the day is on
MAX_DEGREES_OF_FREEDOM = 30
WORTH_TELLING = 2.0


@dataclass(frozen=True)
class Comparison:
    """One entry a figure. `surprise` is 0 where it is missing today or has too few earlier days."""

    surprise: Floats
    low: Floats
    high: Floats

    def notable(self) -> list[int]:
        return [int(n) for n in np.flatnonzero(np.abs(self.surprise) >= WORTH_TELLING)]


@dataclass
class Baseline:
    """`scale` maps figures to where their spread is about even, and never under `min_spread`."""

    scale: Callable[[Floats], Floats]
    min_spread: float
    days: deque[Floats] = field(default_factory=lambda: deque(maxlen=HISTORY_DAYS))

    def compare(self, figures: Floats) -> Comparison | None:
        if len(self.days) < FIRST_VERDICT_DAYS:
            return None
        usual = Usual(np.array(self.days))
        known, days = ~np.isnan(usual.ordered), np.maximum(usual.counts, 2)
        past, median, today = map(self.scale, (usual.ordered, usual.median, figures))

        offsets = np.where(known, past - median, 0)
        rough_spread = np.hypot(1.25 * np.abs(offsets).sum(axis=0) / days, self.min_spread)
        offsets = offsets.clip(-OUTLIERS_HELD_AT * rough_spread, OUTLIERS_HELD_AT * rough_spread)
        shift = offsets.sum(axis=0) / days
        errors, error = (offsets - shift) * known, today - median - shift
        weights = 1 - OWN_SIDE_WEIGHT + 2 * OWN_SIDE_WEIGHT * (errors * error > 0)
        variance = (weights * errors**2).sum(axis=0) / (days - 1) + self.min_spread**2
        t = error / np.sqrt(variance * (1 + 1 / days))

        # Student's t as a normal deviate (Wallace, 1959): a short history surprises less easily.
        freedom = np.minimum(days - 1, MAX_DEGREES_OF_FREEDOM)
        z = np.sign(t) * np.sqrt(freedom * np.log1p(t**2 / freedom))
        return Comparison(np.nan_to_num(z), usual.low, usual.high)
