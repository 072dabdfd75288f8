"""The only place where the service learns the time."""

import time

SECOND_US = 1_000_000
MILLISECOND_US = 1000


class Clock:
    def now_us(self) -> int:
        """On the machine's clock, which can be set."""
        return time.time_ns() // 1000

    def elapsed_us(self) -> int:
        """From some moment, on a clock that nobody sets."""
        return time.monotonic_ns() // 1000
