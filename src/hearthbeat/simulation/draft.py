"""The few edits that random changes are made of. They work on one day's `Trail`."""

from collections.abc import Sequence

import numpy as np

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.routine.trail import Source, Trail
from hearthbeat.sources.home import Room
from hearthbeat.timeline.frame import DAY, HOUR

BEDROOM, BATHROOM, KITCHEN, DINING, LIVING, HALL, ENTRANCE, OTHER = (room.row for room in Room)


class Draft:
    """One day being changed. `fitted` lists the rooms that have a sensor."""

    def __init__(self, trail: Trail, fitted: Sequence[int], rng: np.random.Generator) -> None:
        self.trail, self.fitted, self.rng = trail, fitted, rng

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def number(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def between(self, low: float, high: float) -> float:
        """As likely to be doubled as halved."""
        return float(low * (high / low) ** self.rng.random())

    def pick(self, *options: int) -> int:
        """One of these rooms that is fitted, or else any that is. Repeats are likelier."""
        rooms = [room for room in options if room in self.fitted] or self.fitted
        return rooms[self.number(0, len(rooms) - 1)]

    def span(self, hours: float, *parts: tuple[int, int]) -> tuple[float, float]:
        """Clock minutes, inside one of these parts of the day."""
        first, last = parts[self.rng.integers(len(parts))]
        hours = min(hours, last - first)
        start = self.rng.uniform(first, last - hours)
        return start * HOUR, (start + hours) * HOUR

    def during(self, start: float, end: float) -> Flags:
        return (self.trail.minutes >= start) & (self.trail.minutes < end)

    def inside(self, *rooms: int) -> Flags:
        chosen: Flags = np.bincount(rooms, minlength=len(Room)) > 0
        return chosen[self.trail.rooms]

    def spells(self, share: float) -> Flags:
        """Whole spells, so that what is left still looks like a person."""
        spell = (self.trail.minutes.clip(0) // self.between(8, 40)).astype(np.int64)
        chosen: Flags = (self.rng.random(spell.max(initial=0) + 1) < share)[spell]
        return chosen

    def room_at(self, minute: float) -> int:
        indoors = self.trail.rooms[(self.trail.minutes < minute) & ~self.inside(HALL, ENTRANCE)]
        return int(indoors[-1]) if len(indoors) else BEDROOM

    def waking_hours(self) -> tuple[float, float]:
        about = self.trail.minutes[
            self.during(5 * HOUR, DAY) & ~self.inside(BEDROOM, BATHROOM, HALL)
        ]
        return (about[0], about[-1]) if len(about) else (7 * HOUR, 22 * HOUR)

    def keep(self, kept: Flags | Ints) -> None:
        self.trail = self.trail.only(kept)

    def add(self, *added: Trail) -> None:
        self.trail = Trail._make(map(np.concatenate, zip(self.trail, *added, strict=True)))
        self.keep(np.argsort(self.trail.minutes, kind="stable"))

    def walk(self, minutes: Floats, rooms: Ints | int) -> None:
        """Rooms without a sensor are passed unseen."""
        rooms = np.broadcast_to(rooms, minutes.shape)
        seen = np.isin(rooms, self.fitted, kind="table") & (minutes >= 0)
        sources = np.where(rooms == ENTRANCE, Source.ENTRANCE, Source.MOTION)
        self.add(Trail(minutes, rooms, sources).only(seen))

    def scatter(self, start: float, end: float, a_minute: float, rooms: Sequence[int]) -> None:
        count = self.rng.poisson((end - start) * a_minute)
        self.walk(self.rng.uniform(start, end, count), self.rng.choice(rooms, count))

    def move(self, moved: Flags, minutes: Floats) -> None:
        taken = self.trail.only(moved)._replace(minutes=minutes)
        self.keep(~moved)
        self.add(taken)
