"""The stretch of time that a day is judged from.

Each day is worked out from its own frame and from what earlier days taught. That is what makes
verdicts past-only, and a new day cost a day.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints

HOUR = 60
DAY = 24 * HOUR
MINUTE_US = 60_000_000
HOUR_US = HOUR * MINUTE_US
DAY_US = DAY * MINUTE_US
NEVER_US = 2**62
OPENS = time(10)  # on the day before
CLOSES = time(6)  # on the day after, when the following night is over
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_us(moment: datetime) -> int:
    return (moment - EPOCH) // timedelta(microseconds=1)


def from_us(time_us: int, zone: tzinfo) -> datetime:
    return (EPOCH + timedelta(microseconds=int(time_us))).astimezone(zone)


def offset_us(time_us: int, zone: ZoneInfo) -> int:
    return (from_us(time_us, zone).utcoffset() or timedelta()) // timedelta(microseconds=1)


def clock_apart(minutes: Floats) -> Floats:
    """How far apart two times of day are, given their difference."""
    apart: Floats = np.abs((minutes + DAY / 2) % DAY - DAY / 2)
    return apart


def clock_within(minutes: Floats, span: tuple[int, int]) -> Flags:
    """The span may pass midnight."""
    within: Flags = (minutes - span[0]) % DAY < (span[1] - span[0]) % DAY
    return within


def minute_marks(start_us: int, end_us: int) -> Ints:
    """The whole minutes from `start_us` up to `end_us`."""
    return np.arange(-(-start_us // MINUTE_US) * MINUTE_US, end_us, MINUTE_US)


def closings_us(span: range, zone: ZoneInfo) -> list[int]:
    """The ends of frames, after the span's start and up to its end."""
    first, last = (from_us(us, zone).date().toordinal() for us in (span.start, span.stop))
    ends_us = (
        to_us(datetime.combine(date.fromordinal(n), CLOSES, zone)) for n in range(first, last + 1)
    )
    return [end_us for end_us in ends_us if span.start < end_us <= span.stop]


@dataclass(frozen=True)
class Frame:
    """`clock` is what the wall clock shows in each minute, counted from the day's midnight.

    So 23:50 the evening before is -10 and 00:10 is 10, and clock times can be averaged. It skips
    or repeats an hour when the clocks change; positions in the frame never do.
    """

    day: date
    zone: ZoneInfo
    start_us: int
    clock: Ints

    @classmethod
    def of(cls, day: date, zone: ZoneInfo) -> "Frame":
        opens = datetime.combine(day - timedelta(days=1), OPENS, zone)
        closes = datetime.combine(day + timedelta(days=1), CLOSES, zone)
        start_us, end_us = to_us(opens), to_us(closes)
        clock = np.arange((end_us - start_us) // MINUTE_US) + OPENS.hour * HOUR - DAY
        if opens.utcoffset() != closes.utcoffset():
            midnight = datetime.combine(day, time(), zone)
            walls = (from_us(us, zone) - midnight for us in range(start_us, end_us, MINUTE_US))
            clock = np.array([wall // timedelta(minutes=1) for wall in walls])
        return cls(day, zone, start_us, clock)

    def __len__(self) -> int:
        return len(self.clock)

    @property
    def end_us(self) -> int:
        return self.us(len(self))

    @cached_property
    def today(self) -> slice:
        return self.hours(0, 24)

    def position(self, hour: float) -> int:
        """The first minute at or after a clock hour, which is negative on the day before."""
        reached = self.clock >= hour * HOUR
        return int(reached.argmax()) if reached[-1] else len(self)

    def hours(self, first: float, last: float) -> slice:
        return slice(self.position(first), self.position(last))

    def us(self, position: int) -> int:
        return self.start_us + position * MINUTE_US

    def moment(self, position: int) -> datetime:
        return from_us(self.us(position), self.zone)
