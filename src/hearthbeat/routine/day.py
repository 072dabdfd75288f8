"""One day as the detectors see it."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from hearthbeat.activities.episodes import Activity, Doings, Intervals
from hearthbeat.arrays import Flags, Floats, Ints, run_edges, runs
from hearthbeat.routine.habits.diary import BEDTIME, RISING, Page, page
from hearthbeat.routine.markers import measure
from hearthbeat.routine.stretches import seen_shares
from hearthbeat.routine.trail import SLOT_MINUTES, Trail, hourly_measures
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.timeline.frame import DAY, HOUR, Frame
from hearthbeat.timeline.minutes import Timeline
from hearthbeat.timeline.thresholds import Thresholds

MIN_TRIP_MINUTES = 16 * HOUR
MIN_KNOWN_SHARE = 0.75
DAY_BEGINS_HOUR = 6
LIFELESS_FOR_MINUTES = 12 * HOUR
STRAY_MINUTES, MOST_STRAY_MINUTES, STRAY_SHARE = 3, 20, 0.12
BLIND_MINUTES_AN_HOUR = 2
LIVED_IN = np.isin(ROOMS, [Room.BEDROOM, Room.BATHROOM, Room.KITCHEN, Room.LIVING])
INDOORS = np.array([room is not Room.ENTRANCE for room in ROOMS])

Spans = tuple[tuple[int, int], ...]  # clock minutes, from and to


class SilentRoom(NamedTuple):
    """Its motion sensors have stopped while the others go on, and nobody knows why."""

    room: Room
    since: date
    wholly: bool  # nor is a fridge or cupboard there being used


@dataclass(frozen=True)
class Day:
    """Arrays are room × clock hour, with a last row for the whole home.

    The hour that autumn repeats holds 120 minutes and the one that spring skips holds none.
    """

    date: date
    counts: Floats  # activations
    active_minutes: Floats  # minutes with any, which compares between quick and slow sensors
    seen_minutes: Floats
    away_minutes: Floats  # by clock hour alone
    movement: Floats  # the whole home's active minutes in each ten minutes of the clock
    measures: Floats  # `trail.MEASURES` × clock hour
    measured: Floats  # the share of each of those that was seen
    markers: dict[str, float]
    intervals: Intervals  # from noon the day before
    page: Page
    length_minutes: int
    trips: Spans  # away for the night or longer
    unseen: Spans  # trips excepted
    visits: Spans = ()  # with signs of company
    planned_visits: Spans = ()
    silent_rooms: tuple[SilentRoom, ...] = ()
    lost_rooms: tuple[int, ...] = ()  # the rows of those whose sensor was down for much of it
    lost_share: float = 0  # of the movement of earlier days that those rooms had
    usual_movement: float = 0  # the median `daytime_movement` of earlier days
    is_counted: bool = False  # known only by hourly counts, from which minutes are estimated

    @property
    def hourly_counts(self) -> Floats:
        """`counts`, with NaN for the hours of which less than half was seen and nothing moved."""
        return np.where((self.seen_minutes >= HOUR / 2) | (self.counts > 0), self.counts, np.nan)

    @property
    def sees_entrance(self) -> bool:
        return bool(self.seen_minutes[Room.ENTRANCE.row].any())

    @property
    def daytime_movement(self) -> float:
        return float(self.active_minutes[-1, DAY_BEGINS_HOUR:].sum())

    @property
    def indoor_movement(self) -> Floats:
        """By room, with 0 for the entrance."""
        moved: Floats = (self.counts if self.is_counted else self.active_minutes)[:-1].sum(axis=1)
        return np.where(INDOORS, moved, 0)

    @property
    def is_lifeless(self) -> bool:
        """Seen at home through most of the waking day, with no more than stray firings."""
        at_home = (self.seen_minutes[-1] - self.away_minutes)[DAY_BEGINS_HOUR:].sum()
        strays = max(STRAY_MINUTES, min(STRAY_SHARE * self.usual_movement, MOST_STRAY_MINUTES))
        return bool(at_home >= LIFELESS_FOR_MINUTES and self.daytime_movement <= strays)

    @property
    def teaches(self) -> bool:
        """Whether it belongs in the routine."""
        return self.is_whole and not self.is_lifeless

    @property
    def is_whole(self) -> bool:
        """Whether enough of it was seen, at home, to call it usual."""
        return bool(self.seen_minutes[-1].sum() >= MIN_KNOWN_SHARE * self.length_minutes)


def _by_hour(frame: Frame, values: Ints | Flags) -> Floats:
    hours = (frame.clock[frame.today] // HOUR).clip(0, 23)
    starts = run_edges(hours)[:-1]
    sums = np.zeros((*values.shape[:-1], 24))
    sums[..., hours[starts]] = np.add.reduceat(values[..., frame.today], starts, -1, np.int32)
    return sums


def _watched(timeline: Timeline, seen: Flags) -> Flags:
    frame = timeline.frame
    edges = np.maximum.accumulate(frame.clock).searchsorted(np.arange(-12, 25) * HOUR)
    blind = np.cumulative_sum(~seen, axis=1, dtype=np.int16, include_initial=True)
    watched: Flags = np.diff(blind[:, edges]) <= BLIND_MINUTES_AN_HOUR
    # A sensor that only sends firings dies without a word.
    watched[:-1][timeline.silent] = False
    watched[-1] &= watched[:-1][timeline.fitted & LIVED_IN].all(axis=0)
    return watched


def _trips(frame: Frame, doings: Doings) -> Flags:
    trips = np.zeros(len(frame), bool)
    for start, end in runs(doings.during(Activity.AWAY)):
        if end - start >= MIN_TRIP_MINUTES or start == 0 or end == len(frame):
            trips[start:end] = True
    return trips


def summarise(
    timeline: Timeline, doings: Doings, thresholds: Thresholds, trail: Trail, visits: Spans
) -> Day:
    frame, today = timeline.frame, timeline.frame.today
    trips = _trips(frame, doings)
    known = timeline.seen & ~trips
    seen = np.vstack([timeline.reporting & known, known])
    counts = np.vstack([timeline.counts, timeline.moves]) * seen
    clock, seen_minutes = frame.clock[today], _by_hour(frame, seen)
    lost = seen_minutes[:-1].sum(axis=1) < MIN_KNOWN_SHARE * seen_minutes[-1].sum()
    markers = measure(timeline, doings, known, thresholds)
    intervals = doings.intervals(frame, frame.hours(-12, 24))

    def spans(flags: Flags) -> Spans:
        return tuple((int(clock[a]), int(clock[b - 1]) + 1) for a, b in runs(flags[today]))

    return Day(
        date=frame.day,
        counts=_by_hour(frame, counts),
        active_minutes=_by_hour(frame, counts > 0),
        seen_minutes=seen_minutes,
        away_minutes=_by_hour(frame, doings.during(Activity.AWAY) & known),
        movement=np.bincount(
            clock.clip(0, DAY - 1) // SLOT_MINUTES, timeline.moves[today] > 0, DAY // SLOT_MINUTES
        ).astype(float),
        measures=hourly_measures(trail),
        measured=seen_shares(seen_minutes),
        markers=markers,
        intervals=intervals,
        page=page(
            frame.day, intervals, markers[BEDTIME], markers[RISING], _watched(timeline, seen)
        ),
        length_minutes=len(clock),
        trips=spans(trips),
        unseen=spans(~(known | trips)),
        visits=visits,
        lost_rooms=tuple(np.flatnonzero(lost & timeline.fitted & INDOORS).tolist()),
    )
