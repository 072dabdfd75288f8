"""Rows that come whether or not anybody moves, so that their absence shows a fault."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from hearthbeat.timeline.arrays import Flags, Ints
from hearthbeat.timeline.frame import HOUR_US, NEVER_US

ROUNDS_TO_TRUST, ROUNDS_REMEMBERED = 8, 28
SLOWEST_US, LEAST_PATIENCE_US, PATIENCE = 3 * HOUR_US, HOUR_US // 2, 2.5


@dataclass
class Pulse:
    heard_us: int = 0
    patience_us: int = NEVER_US  # until it has shown a heartbeat
    _longest_gaps_us: deque[int] = field(default_factory=lambda: deque(maxlen=ROUNDS_REMEMBERED))

    def learn(self, heard_us: Ints, is_idle: bool, until_us: int) -> None:
        """One round's rows. `is_idle` says that some of them owed nothing to movement."""
        if not len(heard_us):
            return
        if is_idle:
            gap_us = int(np.diff(heard_us, prepend=self.heard_us or heard_us[0]).max())
            if max(gap_us, until_us - heard_us[-1]) <= self.patience_us:  # else it was a fault
                self._longest_gaps_us.append(gap_us)
        else:
            self._longest_gaps_us.clear()
        self.heard_us, gaps_us = int(heard_us[-1]), self._longest_gaps_us
        beats = len(gaps_us) >= ROUNDS_TO_TRUST and max(gaps_us) <= SLOWEST_US
        self.patience_us = (
            max(int(PATIENCE * max(gaps_us)), LEAST_PATIENCE_US) if beats else NEVER_US
        )

    @property
    def beats(self) -> bool:
        return self.patience_us < NEVER_US

    def lapsed(self, times_us: Ints, heard_us: Ints) -> Flags:
        """`heard_us` are the rows since the last round."""
        heard_us = np.append(self.heard_us, heard_us)
        latest = (heard_us.searchsorted(times_us, "right") - 1).clip(0)
        lapsed: Flags = times_us - heard_us[latest] > self.patience_us
        return lapsed
