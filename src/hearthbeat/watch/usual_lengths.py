"""How long something has lasted in the last four weeks."""

from collections import deque
from dataclasses import dataclass, field
from heapq import nlargest

from hearthbeat.timeline.frame import DAY_US, MINUTE_US
from hearthbeat.watch.alerts import lasting
from hearthbeat.watch.quiet_spells import HISTORY_DAYS, LEARNING_US, SELDOM
from hearthbeat.wording import say

NOTED_FROM_US = 5 * MINUTE_US
TIMES_USUAL, PLUS_US = 1.5, 15 * MINUTE_US


@dataclass
class UsualLengths:
    _first_us: int = 0
    _past: deque[tuple[int, int]] = field(default_factory=deque)  # start and length

    def learn(self, start_us: int, end_us: int) -> None:
        self._first_us = self._first_us or start_us
        if end_us - start_us >= NOTED_FROM_US:
            self._past.append((start_us, end_us - start_us))
        while self._past and self._past[0][0] < start_us - HISTORY_DAYS * DAY_US:
            self._past.popleft()

    def _is_learning(self, start_us: int) -> bool:
        return not self._first_us or start_us - self._first_us < LEARNING_US

    def _usual_us(self) -> int:
        return nlargest(SELDOM + 1, [*(n for _, n in self._past), *[NOTED_FROM_US] * (SELDOM + 1)])[
            -1
        ]

    def due_us(self, start_us: int, least_us: float) -> int:
        least_us *= 1.5 if self._is_learning(start_us) else 1
        limit_us = max(least_us, TIMES_USUAL * self._usual_us() + PLUS_US)
        return start_us + int(limit_us // MINUTE_US) * MINUTE_US

    def described(self, what: str, start_us: int) -> str:
        if self._is_learning(start_us):
            return say("usual.learning")
        return say(f"usual.{what}", usual=lasting(self._usual_us()))
