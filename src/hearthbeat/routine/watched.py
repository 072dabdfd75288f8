"""The figures that are followed over the weeks."""

from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.day import Day
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.stretches import MIN_SEEN_SHARE
from hearthbeat.routine.trail import ROW
from hearthbeat.timeline.frame import DAY

NEVER = np.inf


class Watched(NamedTuple):
    """`power` evens out the spread. `spread` is that of other homes' days, on that scale."""

    name: str
    unit: Unit
    topic: str  # figures of one topic drift together, and give one alert
    power: float
    spread: float
    least_change: float  # in its unit or, under 1, as a share
    limits: tuple[float, float]  # for a fall and for a rise, in standard errors

    @property
    def worse(self) -> int:
        """The direction that carers look for: 1 for a rise, -1 for a fall."""
        return 1 if self.limits[1] <= self.limits[0] else -1

    def least(self, level: float) -> float:
        return self.least_change * (level if self.least_change < 1 else 1)


WATCHED = (
    Watched("movement", Unit.MINUTES, "movement", 0.5, 0.1, 0.15, (1.6, 3.2)),
    Watched("night_trips", Unit.COUNT, "night", 0.5, 0.25, 1, (NEVER, 1.8)),
    Watched("kitchen_minutes", Unit.MINUTES, "movement", 0.5, 0.17, 0.35, (2.8, NEVER)),
    Watched("outing_minutes", Unit.MINUTES, "outings", 0.5, 0.55, 0.6, (2.8, NEVER)),
    Watched("rising", Unit.CLOCK, "sleep", 1, 60, 60, (3, 2.8)),
    Watched("bedtime", Unit.CLOCK, "sleep", 1, 70, 60, (3, 3)),
    Watched("sleep_minutes", Unit.MINUTES, "sleep", 1, 90, 75, (2.8, 3)),
    Watched("night_breathing_rate", Unit.PER_MINUTE, "breathing", 1, 0.7, 2, (2.6, 2.6)),
    Watched("night_heart_rate", Unit.PER_MINUTE, "heart", 1, 2.5, 5, (2.6, 2.6)),
)
NIGHT_HOURS = slice(0, 6)
MOST_LOST_SHARE = 0.6


def watched_figures(day: Day) -> Floats:
    """Movement adds up over rooms, and is scaled to a day seen whole, in every room."""
    moved = np.delete(day.indoor_movement, day.lost_rooms).sum()
    moved /= 1 - day.lost_share if day.lost_share <= MOST_LOST_SHARE else np.nan
    night = np.s_[ROW["bathroom_hours" if day.is_counted else "bathroom_visits"], NIGHT_HOURS]
    trips = day.measures[night].sum() if day.measured[night].mean() >= MIN_SEEN_SHARE else np.nan
    figures = day.markers | {
        "movement": DAY * moved / day.seen_minutes[-1].sum(),
        "night_trips": trips,
    }
    return np.array([figures[watched.name] for watched in WATCHED], float)
