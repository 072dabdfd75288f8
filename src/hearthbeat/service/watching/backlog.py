"""While old events pour in, the silence after the last of them is not yet a fact."""

from hearthbeat.service.clock import SECOND_US, Clock
from hearthbeat.timeline.frame import MINUTE_US

OLD_US, PAUSE_US, PATIENCE_US = 10 * MINUTE_US, 5 * SECOND_US, MINUTE_US


class Backlog:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._until_us = clock, 0
        self._latest_us: int | None = None  # so that one without end cannot stop the watch

    def note(self, age_us: int) -> None:
        """Something of that age has changed."""
        if age_us > OLD_US:
            elapsed_us = self._clock.elapsed_us()
            self._latest_us = self._latest_us or elapsed_us + PATIENCE_US
            self._until_us = min(elapsed_us + PAUSE_US, self._latest_us)

    @property
    def is_pouring(self) -> bool:
        return self._clock.elapsed_us() < self._until_us

    def caught_up(self) -> None:
        self._latest_us = None
