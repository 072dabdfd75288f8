"""What one sensor has been doing, brought up to date at each round."""

from collections import deque
from dataclasses import dataclass, field
from math import isnan, nan

import numpy as np

from hearthbeat.arrays import Ints
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US
from hearthbeat.timeline.signals import Rows
from hearthbeat.watch.health.pulse import Pulse

ROUND_HOURS = 6
ROUNDS_A_DAY = 24 // ROUND_HOURS
BUSY_SLOT_US = 5 * MINUTE_US
SLOTS_A_ROUND = ROUND_HOURS * HOUR_US // BUSY_SLOT_US


def _last(count: int) -> deque[float]:
    return deque(maxlen=count)


@dataclass
class Record:
    first_us: int
    began_idle: bool  # its first row was a state, and no firing
    pulse: Pulse = field(default_factory=Pulse)
    state: float = nan
    state_us: int = 0  # since when
    reports_off: bool = False
    fired_us: int = 0
    rounds_fired: int = 0
    # Counted in hours in which somebody was about, so that nights and holidays are none.
    quiet_hours: int = 0
    quiet_before: deque[float] = field(default_factory=lambda: _last(60))
    # For each of the latest rounds:
    firings: deque[float] = field(default_factory=lambda: _last(14 * ROUNDS_A_DAY))
    busy_shares: deque[float] = field(default_factory=lambda: _last(2))
    dropouts: deque[float] = field(default_factory=lambda: _last(3 * ROUNDS_A_DAY))

    @property
    def is_unavailable(self) -> bool:
        return isnan(self.state)

    @property
    def is_on(self) -> bool:
        return self.reports_off and self.state > 0

    def _follow_state(self, rows: Rows) -> None:
        if not len(rows.times_us) or (
            self.state == 1 and rows.fired.all() and not self.reports_off
        ):
            self.dropouts.append(0)
            return
        states = np.append(self.state, rows.values)
        lost = np.isnan(states)
        self.dropouts.append(int((lost[1:] & ~lost[:-1]).sum()))
        changes = np.flatnonzero((states[1:] != states[:-1]) & ~(lost[1:] & lost[:-1]))
        self.state_us = (
            int(rows.times_us[changes[-1]]) if len(changes) else self.state_us or self.first_us
        )
        self.state = float(states[-1])
        self.reports_off |= bool((states == 0).any())

    def update(self, rows: Rows, lively_us: Ints, longest_quiet_hours: float) -> None:
        """`lively_us` has a moment in each hour of the round in which somebody was about."""
        self._follow_state(rows)
        fired_us = rows.times_us[rows.fired]
        self.firings.append(len(fired_us))
        slots = (
            len(set((fired_us // BUSY_SLOT_US).tolist()))
            if 2 * len(fired_us) > SLOTS_A_ROUND
            else 0
        )
        self.busy_shares.append(slots / SLOTS_A_ROUND)
        if len(fired_us):
            if self.quiet_hours > 2:  # a fault is no reason to wait as long again
                self.quiet_before.append(min(self.quiet_hours, longest_quiet_hours))
            self.fired_us, self.quiet_hours = int(fired_us[-1]), 0
            self.rounds_fired += 1
        self.quiet_hours += len(lively_us) - int(lively_us.searchsorted(self.fired_us))
