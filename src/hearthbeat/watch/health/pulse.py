"""Rows that come whether or not anybody moves, so that their absence shows a fault."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from hearthbeat.arrays import Flags, Ints
from hearthbeat.timeline.frame import HOUR_US, NEVER_US

ROUNDS_TO_TRUST, ROUNDS_REMEMBERED = 8, 28
SLOWEST_US, LEAST_PATIENCE_US, PATIENCE = 3 * HOUR_US, HOUR_US // 2, 2.5


@dataclass
class Pulse:
    heard_us: int = 0
    patience_us: int = NEVER_US  # until it has shown a heartbeat
    # The two longest of each round.
    _gaps_us: deque[int] = field(default_factory=lambda: deque(maxlen=2 * ROUNDS_REMEMBERED))

    def learn(self, heard_us: Ints, is_idle: bool) -> None:
        """One round's rows. `is_idle` says that some of them owed nothing to movement."""
        if not len(heard_us):
            return
        if is_idle:
            gaps_us = np.diff(heard_us, prepend=[self.heard_us or heard_us[0]] * 2)
            self._gaps_us.extend(np.partition(gaps_us, -2)[-2:].tolist())
        else:
            self._gaps_us.clear()
        self.heard_us, self.patience_us = int(heard_us[-1]), NEVER_US
        if len(self._gaps_us) >= 2 * ROUNDS_TO_TRUST:
            # One long gap was a fault. After a second, that is how it beats now.
            usual_us = sorted(self._gaps_us)[-2]
            if usual_us <= SLOWEST_US:
                self.patience_us = max(int(PATIENCE * usual_us), LEAST_PATIENCE_US)

    @property
    def beats(self) -> bool:
        return self.patience_us < NEVER_US

    def lapsed(self, times_us: Ints, heard_us: Ints) -> Flags:
        """`heard_us` are the rows since the last round."""
        heard_us = np.append(self.heard_us, heard_us)
        latest = (heard_us.searchsorted(times_us, "right") - 1).clip(0)
        lapsed: Flags = times_us - heard_us[latest] > self.patience_us
        return lapsed
