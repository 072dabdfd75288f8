"""What "usually" means wherever a carer reads it: eight in ten of the last eight weeks' days."""

import numpy as np

from hearthbeat.arrays import Floats

HISTORY_DAYS = 56
LEARNING_DAYS = 12
MIN_DAYS_OF_A_FIGURE = 8
DEVELOPMENT_DAYS = 21  # the GRU paper's
# The default verdict also has other homes to go on. Until it is settled, it is provisional.
FIRST_VERDICT_DAYS, SETTLED_DAYS = 8, 21


class Usual:
    """Of a table with a row a day and a column a figure, in which NaN is missing."""

    def __init__(self, days: Floats) -> None:
        self.ordered = np.sort(days, axis=0)
        self.counts = (~np.isnan(self.ordered)).sum(axis=0)
        self.low, self.median, self.high = map(self._quantile, (0.1, 0.5, 0.9))

    def _quantile(self, share: float) -> Floats:
        # Sorting put the NaNs last. This is many times quicker than `nanquantile`.
        rank = np.rint(share * np.maximum(self.counts - 1, 0)).astype(int)
        values = self.ordered[rank, np.arange(self.ordered.shape[1])]
        return np.where(self.counts >= MIN_DAYS_OF_A_FIGURE, values, np.nan)
