"""Activities minute by minute, and as episodes."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearthbeat.arrays import Flags, Floats, Ints, run_edges
from hearthbeat.timeline.frame import MINUTE_US, Frame

SAME_VISIT_MINUTES = 6


class Activity(IntEnum):
    UNKNOWN = 0
    SLEEP = 1
    AWAY = 2
    BATHROOM = 3
    COOK = 4
    EAT = 5
    LEISURE = 6
    OTHER = 7


NAMES = np.array([activity.name.lower() for activity in Activity], object)


class Episode(NamedTuple):
    start_us: int
    end_us: int
    activity: str
    label: str | None


class Intervals(NamedTuple):
    """Activities around one day, in order, in clock minutes from that day's midnight."""

    start: Floats
    end: Floats
    activity: Ints
    label: NDArray[np.object_]


@dataclass(frozen=True)
class Doings:
    """An `Activity` for each minute of a frame, and a finer label or None."""

    activity: Ints
    label: NDArray[np.object_]

    def during(self, activity: Activity) -> Flags:
        flags: Flags = self.activity == activity.value
        return flags

    def intervals(self, frame: Frame, span: slice) -> Intervals:
        edges = self._edges(span) + span.start
        first, last = edges[:-1], edges[1:] - 1
        start, end = frame.clock[first], frame.clock[last] + 1
        return Intervals(
            start.astype(float), end.astype(float), self.activity[first], self.label[first]
        )

    def _edges(self, span: slice) -> Ints:
        return np.union1d(run_edges(self.activity[span]), run_edges(self.label[span]))

    def episodes(self, frame: Frame, span: slice) -> list[Episode]:
        activity, label = self.activity[span], self.label[span]
        edges = self._edges(span)
        times_us = (frame.us(span.start) + edges * MINUTE_US).tolist()
        starts = edges[:-1]
        return list(map(Episode, times_us, times_us[1:], NAMES[activity[starts]], label[starts]))
