"""Where a simulated person is, and what they are doing, from one minute to the next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hearthbeat.activities.episodes import Activity
from hearthbeat.simulation.personas import Persona
from hearthbeat.sources.home import Room

MEAL_HOURS_AFTER_RISING = (0.4, 5.2, 10.4)
SKIPPED_MEAL_CHANCE = 0.12
ROUGH_NIGHT_CHANCE = 0.06
DAY_OUT_CHANCE = 0.06
CHORE_ROOMS = {Room.KITCHEN: 0.4, Room.BEDROOM: 0.24, Room.HALL: 0.2, Room.LIVING: 0.16}
IN_ROOM = {Room.KITCHEN: Activity.COOK, Room.LIVING: Activity.LEISURE}


class Spell(NamedTuple):
    """Times are minutes since the epoch. `room` is None outside the home."""

    start: float
    end: float
    room: Room | None
    activity: Activity
    moves_per_minute: float


class Life:
    """Lives one day after another. `company` is what visitors do meanwhile."""

    def __init__(self, persona: Persona, rng: np.random.Generator, start: float) -> None:
        self.spells: list[Spell] = []
        self.company: list[Spell] = []
        self.visits: list[tuple[float, float]] = []
        self.door_uses: list[float] = []
        self._persona, self._rng, self._now = persona, rng, start
        self._bedtime = start
        self._vigour = 0.0  # good and bad days come in runs

    def _about(self, minutes: float, spread: float = 0.5) -> float:
        return minutes * self._rng.lognormal(0, spread)

    def _slip(self) -> float:
        """How far off the usual time something happens. Real routines have long tails."""
        slip = self._rng.standard_t(4) * self._persona.irregularity_minutes * 0.8
        return float(np.clip(slip, -170, 170))

    def _do(self, room: Room | None, activity: Activity, minutes: float, moves: float) -> None:
        if minutes > 0:
            pace = self._about(moves * self._persona.pace * np.exp(self._vigour))
            self.spells.append(Spell(self._now, self._now + minutes, room, activity, pace))
            self._now += minutes

    def _toilet(self, minutes: float = 4) -> None:
        self._do(Room.BATHROOM, Activity.BATHROOM, self._about(minutes), 0.8)

    def _sit(self, minutes: float) -> None:
        self._do(Room.LIVING, Activity.LEISURE, minutes, self._persona.fidgets_per_minute)

    def _sleep(self, minutes: float) -> None:
        self._do(Room.BEDROOM, Activity.SLEEP, minutes, 0.022)

    def _chore(self) -> None:
        room = list(CHORE_ROOMS)[self._rng.choice(4, p=list(CHORE_ROOMS.values()))]
        self._do(room, IN_ROOM.get(room, Activity.OTHER), self._about(4, 0.8), 0.9)
        if self._rng.random() < 0.2:  # the post, the bins, the garden
            self.door_uses += [self._now - 0.5 * n for n in range(1, self._rng.integers(2, 5))]

    def _meal(self) -> None:
        self._do(Room.KITCHEN, Activity.COOK, self._about(18), 1.2)
        self._do(Room.LIVING, Activity.EAT, self._about(18, 0.3), 0.3)
        self._do(Room.KITCHEN, Activity.COOK, self._about(7), 1.2)

    def _outing(self) -> None:
        minutes = (
            self._about(380, 0.25) if self._rng.random() < DAY_OUT_CHANCE else self._about(75, 0.7)
        )
        self._do(Room.HALL, Activity.OTHER, self._about(2), 1.5)
        self.door_uses.append(self._now)
        self._do(None, Activity.AWAY, min(minutes, self._bedtime - 60 - self._now), 0)
        self.door_uses.append(self._now)
        self._do(Room.HALL, Activity.OTHER, self._about(2), 1.5)

    def _visit(self) -> None:
        arrives = at = self._now
        leaves = arrives + min(self._about(70, 0.7), 240)
        while at < leaves:
            room = list(CHORE_ROOMS)[self._rng.choice(4, p=(0.35, 0.1, 0.15, 0.4))]
            until = at + self._about(8)
            self.company.append(Spell(at, until, room, Activity.OTHER, 0.8))
            at = until
        self.door_uses += [arrives, at]
        self.visits.append((arrives, at))
        self._sit(at - arrives + 5)

    def _nap(self) -> None:
        if self._rng.random() < 0.5:
            self._sleep(self._about(55, 0.4))
        else:
            self._do(Room.LIVING, Activity.SLEEP, self._about(50, 0.4), 0.01)

    def _night(self, rising: float) -> None:
        trips = self._rng.uniform(
            self._now, max(rising, self._now), self._rng.poisson(self._persona.night_trips)
        )
        for trip in np.sort(trips):
            if self._now + 30 < trip < rising - 40:
                self._sleep(trip - self._now)
                self._toilet()
                if self._rng.random() < ROUGH_NIGHT_CHANCE:
                    self._chore()
                    self._sit(self._about(15))
        self._sleep(rising - self._now)

    def _plans(self, midnight: float) -> list[tuple[float, Callable[[], None]]]:
        persona, rng = self._persona, self._rng
        morning = midnight + persona.rising_hour * 60
        plans: list[tuple[float, Callable[[], None]]] = [
            (max(morning + hours * 60 + self._slip(), self._now), self._meal)
            for hours in MEAL_HOURS_AFTER_RISING
            if rng.random() > SKIPPED_MEAL_CHANCE
        ]
        plans += [
            (morning + rng.uniform(100, 560), self._outing)
            for _ in range(rng.poisson(persona.outings))
        ]
        plans += [(morning + rng.uniform(60, 840), self._toilet) for _ in range(rng.poisson(8))]
        if rng.random() < persona.visit_chance:
            plans.append((morning + rng.uniform(100, 600), self._visit))
        if rng.random() < persona.nap_chance:
            plans.append((morning + rng.normal(400, 50), self._nap))
        return sorted(plans, key=lambda plan: plan[0])

    def _potter(self, until: float) -> None:
        while self._now < until:
            if self._rng.random() < 0.62 + self._vigour / 3:
                self._chore()
            else:
                self._sit(min(self._about(18, 1.0), until - self._now + 1))

    def live(self, midnights: Sequence[float]) -> None:
        persona = self._persona
        for midnight in midnights:
            self._vigour = 0.6 * self._vigour + self._rng.normal(0, 0.17)
            self._night(rising=midnight + persona.rising_hour * 60 + self._slip())
            self._do(Room.BEDROOM, Activity.OTHER, self._about(5), 1.0)
            self._toilet(minutes=12)
            bedtime = self._bedtime = midnight + persona.bedtime_hour * 60 + self._slip()
            for due, carry_out in self._plans(midnight):
                self._potter(min(due, bedtime))
                if self._now < bedtime - (150 if carry_out == self._outing else 20):
                    carry_out()
            self._potter(bedtime - 15)
            self._toilet(minutes=8)
            self._do(Room.BEDROOM, Activity.OTHER, self._about(7), 1.0)
        self._night(rising=midnights[-1] + (24 + persona.rising_hour) * 60)
