"""The default detector: movement by room and time of day, markers and habits, in one score."""

from hearthbeat.detectors.base import Evidence, Finding
from hearthbeat.detectors.broken_habits import BrokenHabits
from hearthbeat.detectors.marker_shifts import MarkerShifts
from hearthbeat.detectors.room_windows import RoomWindows
from hearthbeat.routine.day import Day

MARKERS_WEIGHT = 0.25
HABITS_WEIGHT, MOST_FROM_HABITS = 0.02, 12.0
# A racing heart leaves no trace in the rooms, so a marker far enough out counts by itself: the
# more so in the directions that carers look for, given here by the weight's sign.
LONE_MARKER_WEIGHT = 0.7
CONCERNS = {
    "night_bathroom_trips": 1.4,
    "night_out_minutes": 0.9,
    "rising": 1.1,
    "meals": -1.1,
    "kitchen_minutes": -1.1,
    "bathroom_visits": -1.1,
    "night_breathing_rate": 1.0,
    "night_heart_rate": 1.0,
}


def _alone(marker: Evidence) -> float:
    concern = CONCERNS.get(marker.what, 0) * marker.surprise
    return max(concern, LONE_MARKER_WEIGHT * abs(marker.surprise))


class PersonalRoutine:
    def __init__(self) -> None:
        self._rooms, self._markers = RoomWindows(), MarkerShifts()
        self._habits = BrokenHabits()

    def score(self, day: Day) -> Finding | None:
        rooms, markers = self._rooms.score(day), self._markers.score(day)
        habits = self._habits.score(day) or Finding(0, ())
        if rooms is None or markers is None:
            return None
        joint = (1 - MARKERS_WEIGHT) * rooms.score + MARKERS_WEIGHT * markers.score
        score = max([joint, *map(_alone, markers.evidence)])
        score += HABITS_WEIGHT * min(habits.score, MOST_FROM_HABITS)
        return Finding(float(score), rooms.evidence + markers.evidence + habits.evidence)

    def learn(self, day: Day) -> None:
        self._rooms.learn(day)
        self._markers.learn(day)
        self._habits.learn(day)
