"""What every detector offers."""

from dataclasses import dataclass, field
from typing import Protocol

from hearthbeat.routine.day import Day
from hearthbeat.routine.habits.habit import Habit
from hearthbeat.routine.markers import Unit


@dataclass(frozen=True)
class Evidence:
    """One thing that differed. `low` to `high` is what eight earlier days in ten showed."""

    what: str  # a marker's name, or one of `trail.MEASURES`
    hours: tuple[int, int] | None  # for a measure; None for a marker
    seen: float
    low: float
    high: float
    surprise: float  # like a z-score: positive for more or later
    # A forecast figure brings its own name and unit, and `low` to `high` is what was expected.
    forecast: tuple[str, Unit] | None = None
    habit: Habit | None = None  # that was not kept; `what` is then its step
    unit: Unit = Unit.MINUTES  # of a measure
    support: float = 0  # under 0 where the score rests on other hours or rooms


@dataclass(frozen=True)
class Finding:
    score: float
    evidence: tuple[Evidence, ...]
    provisional: bool = False  # the history is still short
    parts: dict[str, float] = field(default_factory=dict)  # log odds that the day was changed
    without_visits: "Finding | None" = None  # where there were signs of company

    @property
    def odds(self) -> float:
        return max(self.parts.values())


class Detector(Protocol):
    def score(self, day: Day) -> Finding | None:
        """Changes nothing. None while there is too little history to say."""

    def learn(self, day: Day, finding: Finding | None = None) -> None:
        """Called with what `score` found, and only with days that were seen whole."""
