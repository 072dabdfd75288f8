"""What every detector offers."""

from dataclasses import dataclass
from typing import Protocol

from hearthbeat.routine.day import Day
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.markers import Unit


@dataclass(frozen=True)
class Evidence:
    """One thing that differed. `low` to `high` is what eight earlier days in ten showed."""

    what: str  # a marker's name, a room, or `home`
    hours: tuple[int, int] | None  # for movement in a room; None for a marker
    seen: float
    low: float
    high: float
    surprise: float  # like a z-score: positive for more or later
    # A forecast figure brings its own name and unit, and `low` to `high` is what was expected.
    forecast: tuple[str, Unit] | None = None
    habit: Habit | None = None  # that was not kept; `what` is then its step


@dataclass(frozen=True)
class Finding:
    score: float
    evidence: tuple[Evidence, ...]


class Detector(Protocol):
    def score(self, day: Day) -> Finding | None:
        """Changes nothing. None while there is too little history to say."""

    def learn(self, day: Day) -> None:
        """Called after `score`, and only with days that were seen whole."""
