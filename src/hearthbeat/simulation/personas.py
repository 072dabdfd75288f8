"""Kinds of people to simulate. Each seed varies them further."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Persona:
    rising_hour: float
    bedtime_hour: float  # past 24 for after midnight
    irregularity_minutes: float
    night_trips: float  # a night, on average
    nap_chance: float
    outings: float  # a day, on average
    visit_chance: float
    pace: float  # how much the person moves, around 1
    fidgets_per_minute: float = 0.11  # while sitting
    breathing_rate: float = 15
    heart_rate: float = 64

    def varied(self, rng: np.random.Generator) -> "Persona":
        return replace(
            self,
            rising_hour=self.rising_hour + rng.normal(0, 0.5),
            bedtime_hour=self.bedtime_hour + rng.normal(0, 0.4),
            irregularity_minutes=self.irregularity_minutes * rng.lognormal(0.25, 0.45),
            fidgets_per_minute=self.fidgets_per_minute * rng.lognormal(0, 0.7),
            night_trips=self.night_trips * rng.lognormal(0, 0.5),
            outings=self.outings * rng.lognormal(0, 0.3),
            pace=self.pace * rng.lognormal(0, 0.45),
            breathing_rate=self.breathing_rate + rng.normal(0, 1.5),
            heart_rate=self.heart_rate + rng.normal(0, 5),
        )


PERSONAS = {
    "steady": Persona(
        rising_hour=7.2, bedtime_hour=22.5, irregularity_minutes=28, night_trips=1.4,
        nap_chance=0.25, outings=1.1, visit_chance=0.2, pace=1.0,
    ),
    "sociable": Persona(
        rising_hour=7.6, bedtime_hour=23.1, irregularity_minutes=42, night_trips=1.0,
        nap_chance=0.1, outings=2.0, visit_chance=0.45, pace=1.15,
    ),
    "night-owl": Persona(
        rising_hour=9.4, bedtime_hour=24.7, irregularity_minutes=55, night_trips=1.2,
        nap_chance=0.3, outings=0.9, visit_chance=0.15, pace=0.95,
    ),
    "frail": Persona(
        rising_hour=8.2, bedtime_hour=21.6, irregularity_minutes=40, night_trips=2.8,
        nap_chance=0.65, outings=0.25, visit_chance=0.7, pace=0.75,
    ),
}  # fmt: skip
