"""Behaviour markers: a day's episodes as a few numbers that a carer would recognise.

Source: the behaviour markers paper. Departures: episodes are inferred unless the user asks for a
file's labels; whether a meal happened is kept apart from when; and a marker that could not be
seen is NaN, never zero.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from hearthbeat.activities.episodes import SAME_VISIT_MINUTES, Activity, Doings
from hearthbeat.arrays import Flags, joined, runs
from hearthbeat.routine.night import find_night
from hearthbeat.sources.home import VITAL_KINDS, Kind, Room
from hearthbeat.timeline.minutes import Timeline
from hearthbeat.timeline.thresholds import Thresholds


class Unit(Enum):
    CLOCK = auto()  # minutes from the day's midnight, negative on the evening before
    MINUTES = auto()
    COUNT = auto()
    PER_MINUTE = auto()
    YES_NO = auto()


@dataclass(frozen=True)
class Marker:
    name: str
    unit: Unit
    topic: str  # markers and rooms of one topic tell one story, and give one reason


MARKERS = (
    Marker("bedtime", Unit.CLOCK, "night"),
    Marker("rising", Unit.CLOCK, "morning"),
    Marker("sleep_minutes", Unit.MINUTES, "night"),
    Marker("night_bathroom_trips", Unit.COUNT, "bathroom"),
    Marker("night_out_minutes", Unit.MINUTES, "entrance"),
    Marker("naps", Unit.COUNT, "naps"),
    Marker("nap_minutes", Unit.MINUTES, "naps"),
    Marker("meals", Unit.COUNT, "kitchen"),
    Marker("breakfast", Unit.CLOCK, "morning"),
    Marker("lunch", Unit.CLOCK, "kitchen"),
    Marker("dinner", Unit.CLOCK, "kitchen"),
    Marker("kitchen_minutes", Unit.MINUTES, "kitchen"),
    Marker("bathroom_visits", Unit.COUNT, "bathroom"),
    Marker("hygiene_minutes", Unit.MINUTES, "bathroom"),
    Marker("outings", Unit.COUNT, "entrance"),
    Marker("outing_minutes", Unit.MINUTES, "entrance"),
    Marker("longest_stillness_minutes", Unit.MINUTES, "stillness"),
    Marker("night_breathing_rate", Unit.PER_MINUTE, "vitals"),
    Marker("night_heart_rate", Unit.PER_MINUTE, "vitals"),
    Marker("odd_vitals_minutes", Unit.MINUTES, "vitals"),
)
BY_NAME = {marker.name: marker for marker in MARKERS}
MEAL_HOURS = {"breakfast": (5, 11), "lunch": (11, 16), "dinner": (16, 22)}
MIN_MEAL_MINUTES, LINGERING_MINUTES = 3, 60
SMALL_HOURS = (0, 5)
AWAKE_MINUTES = 180  # seen on the waking side of a night, to tell its edge from a bathroom trip
NAPS_END_HOUR = 19
WAKING_HOURS = (8, 22)
MIN_SEEN_SHARE = 0.85
MIN_VITAL_MINUTES = 60
NIGHT_RATES = {Kind.RESPIRATION: "night_breathing_rate", Kind.HEART_RATE: "night_heart_rate"}


def _mostly(flags: Flags) -> bool:
    return bool(np.count_nonzero(flags) >= MIN_SEEN_SHARE * len(flags) > 0)


def _visits(flags: Flags) -> int:
    return len(joined(runs(flags), SAME_VISIT_MINUTES))


@dataclass(frozen=True)
class _Day:
    timeline: Timeline
    doings: Doings
    known: Flags
    night: slice | None

    def sees(self, room: Room, span: slice) -> bool:
        return _mostly(self.known[span] & self.timeline.reporting[room.row, span])

    def sleep(self) -> dict[str, float]:
        if (night := self.night) is None:
            return {}
        frame, asleep = self.timeline.frame, self.doings.during(Activity.SLEEP)
        found: dict[str, float] = {}
        # A sleep that borders on missing data began or ended at a time that nobody knows.
        if _mostly(self.known[max(night.start - AWAKE_MINUTES, 0) : night.start]):
            found["bedtime"] = frame.clock[night.start]
        got_up = _mostly(self.known[night.stop : night.stop + AWAKE_MINUTES])
        if got_up and night.stop < frame.today.stop:
            found["rising"] = frame.clock[night.stop]
            daytime = slice(night.stop, frame.position(NAPS_END_HOUR))
            if _mostly(self.known[daytime]):
                found |= {"naps": _visits(asleep[daytime]), "nap_minutes": asleep[daytime].sum()}
        whole = got_up or night.stop >= frame.today.stop
        if "bedtime" in found and whole and _mostly(self.known[night]):
            found["sleep_minutes"] = asleep[night].sum()
            if self.sees(Room.BATHROOM, night):
                trips = _visits(self.doings.during(Activity.BATHROOM)[night])
                found["night_bathroom_trips"] = trips
        return found

    def meals(self) -> dict[str, float]:
        frame = self.timeline.frame
        eating, seated = self.doings.during(Activity.EAT), self.doings.during(Activity.LEISURE)
        there = self.timeline.location == Room.KITCHEN.row
        in_kitchen = self.doings.during(Activity.COOK) | there & (eating | seated)
        at_meal = in_kitchen | eating
        found: dict[str, float] = {}
        for meal, hours in MEAL_HOURS.items():
            span = frame.hours(*hours)
            # The end of a meal that began in the hours before is not the next one.
            carried_over = at_meal[span.start - 1] and bool(found)
            starts = [
                a
                for a, b in runs(at_meal[span])
                if b - a >= (LINGERING_MINUTES if a == 0 and carried_over else MIN_MEAL_MINUTES)
            ]
            if starts and self.sees(Room.KITCHEN, span):
                found[meal] = frame.clock[span.start + starts[0]]
        if self.sees(Room.KITCHEN, frame.hours(MEAL_HOURS["breakfast"][0], WAKING_HOURS[1])):
            found |= {"meals": len(found), "kitchen_minutes": in_kitchen[frame.today].sum()}
        return found

    def hygiene(self) -> dict[str, float]:
        today = self.timeline.frame.today
        if not self.sees(Room.BATHROOM, today):
            return {}
        washing = self.doings.during(Activity.BATHROOM)[today]
        return {"bathroom_visits": _visits(washing), "hygiene_minutes": washing.sum()}

    def outings(self) -> dict[str, float]:
        frame, away = self.timeline.frame, self.doings.during(Activity.AWAY)
        found: dict[str, float] = {}
        if not (self.timeline.has_entrance or away.any()):
            return found
        if _mostly(self.known[frame.today]):
            today = away[frame.today]
            found |= {"outings": _visits(today), "outing_minutes": today.sum()}
        small_hours = frame.hours(*SMALL_HOURS)
        if _mostly(self.known[small_hours]):
            found["night_out_minutes"] = away[small_hours].sum()
        return found

    def stillness(self) -> dict[str, float]:
        frame = self.timeline.frame
        awake = frame.hours(*WAKING_HOURS)
        if self.night:
            awake = slice(max(awake.start, self.night.stop), awake.stop)
        if not _mostly(self.known[awake]):
            return {}
        still = self.known & (self.timeline.moves == 0) & ~self.doings.during(Activity.AWAY)
        lengths = (end - start for start, end in runs(still[awake]))
        return {"longest_stillness_minutes": max(lengths, default=0)}

    def vitals(self, thresholds: Thresholds) -> dict[str, float]:
        found: dict[str, float] = {}
        odd = []
        for (kind, _), values in self.timeline.states.items():
            if kind not in VITAL_KINDS or self.night is None:
                continue
            measured = ~np.isnan(values[self.night])
            if measured.sum() >= MIN_VITAL_MINUTES:
                found[NIGHT_RATES[kind]] = float(np.mean(values[self.night][measured]))
                if fences := thresholds.vitals.get(kind):
                    odd.append((values[self.night] < fences[0]) | (values[self.night] > fences[1]))
        if odd:
            found["odd_vitals_minutes"] = np.any(odd, axis=0).sum()
        return found


def measure(
    timeline: Timeline, doings: Doings, known: Flags, thresholds: Thresholds
) -> dict[str, float]:
    """Every marker by name. `known` marks the minutes that may be judged."""
    day = _Day(timeline, doings, known, find_night(timeline.frame, doings))
    found = day.sleep() | day.meals() | day.hygiene() | day.outings() | day.stillness()
    found |= day.vitals(thresholds)
    return {marker.name: float(found.get(marker.name, np.nan)) for marker in MARKERS}
