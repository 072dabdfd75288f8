"""From the joined evidence to one scale for all homes, on which a score says how rare a day is."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hearthbeat.arrays import Floats

# A score, and the share of ordinary days that reach it.
LANDMARKS = {2.0: 0.5, 3.0: 0.12, 3.4: 0.06, 3.5: 0.05, 4.0: 0.016}
SCORE_BEYOND = 0.3  # for each further unit of log odds
LEVEL_QUANTILE = 0.9
OTHER_HOMES_DAYS = 100
REMEMBERED_DAYS = 365
MOST_ADJUSTED = 2.0  # so that an illness cannot deafen a home


@dataclass
class Calibration:
    """`level` and `landmarks` are log odds, from homes that the network never saw.

    Flagged days stay in a home's own record. Without them its level would sink, more days would be
    flagged, and so on.
    """

    level: float
    landmarks: Floats
    past: deque[float] = field(default_factory=lambda: deque(maxlen=REMEMBERED_DAYS))

    def adjusted(self, odds: float) -> float:
        if not (days := len(self.past)):
            return odds
        own = sorted(self.past)[round(LEVEL_QUANTILE * (days - 1))]
        return odds - min(own - self.level, MOST_ADJUSTED) * days / (days + OTHER_HOMES_DAYS)

    def score(self, odds: float) -> float:
        odds = self.adjusted(odds)
        beyond = odds - min(max(odds, self.landmarks[0]), self.landmarks[-1])
        within = np.interp(odds, self.landmarks, list(LANDMARKS))
        return max(float(within + SCORE_BEYOND * beyond), 0)

    @classmethod
    def fit(cls, homes: Sequence[Sequence[float]]) -> "Calibration":
        """From each home's log odds, in the order of its days."""
        level, adjusted = float(np.quantile(np.concatenate(homes), LEVEL_QUANTILE)), []
        for days in homes:
            home = cls(level, np.zeros(0))
            for odds in days:
                adjusted.append(home.adjusted(odds))
                home.past.append(odds)
        return cls(level, np.quantile(adjusted, [1 - share for share in LANDMARKS.values()]))
