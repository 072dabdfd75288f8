"""From an own recogniser's chances for each event to labels for each minute."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hearthbeat.activities.annotations import activity_of
from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.own import OwnRecogniser
from hearthbeat.activities.steady import steadied
from hearthbeat.arrays import Flags, Ints, run_edges
from hearthbeat.networks.layers import Array
from hearthbeat.sources.home import Home
from hearthbeat.sources.log import Log
from hearthbeat.timeline.frame import MINUTE_US, Frame

MOMENTS_A_MINUTE = 6
SHORTEST_LABEL_MINUTES = 3
LIKELY, SURE = 0.2, 0.6
STILL_MINUTES = 30


class OwnMinutes:
    """What a home's own recogniser makes of each minute of a frame."""

    def __init__(self, own: OwnRecogniser, home: Home, events: Log, frame: Frame) -> None:
        step = MINUTE_US // MOMENTS_A_MINUTE
        moments = np.arange(frame.start_us, frame.end_us, step) - MINUTE_US // 2 + step
        chances = own.chances(
            home, events.between(frame.start_us, frame.end_us).table(home), moments
        )
        self._chances = chances.reshape(len(frame), MOMENTS_A_MINUTE, -1).mean(axis=1).T
        self._names = np.array(own.labels, object)
        self._activity = np.array([activity_of(label) for label in own.labels])
        self._unnamed = ~np.isin(np.arange(len(Activity)), self._activity)
        self._unnamed[Activity.OTHER] = True

    def activity_chances(self, general: Array) -> Array:
        """Activity × minute.

        A label that names no activity may stand for any that no label names: `Schlafen`, say.
        The general recogniser shares its chance out among those.
        """
        chances = (np.arange(len(Activity))[:, None] == self._activity) @ self._chances
        shares = general[self._unnamed] + 1e-9
        chances[self._unnamed] = chances[Activity.OTHER] * shares / shares.sum(axis=0)
        return chances

    def sure(self, activity: Ints) -> Flags:
        """Taking medicine is over in a minute, and is no flicker."""
        likeliest = self._activity[self._chances.argmax(axis=0)]
        sure: Flags = (self._chances.max(axis=0) > SURE) & (likeliest == activity)
        sure &= activity == Activity.OTHER
        return sure

    def labels(self, activity: Ints, still_for: Ints) -> NDArray[np.object_]:
        """Each episode's labels, from those that may stand for its activity."""
        label, edges = np.full(len(activity), None), run_edges(activity)
        kind = np.where(self._unnamed[activity], Activity.OTHER, activity)
        for start, end in pairwise(edges):
            if (fitting := self._activity == kind[start]).any():
                chances = self._chances[fitting, start:end]
                shortest = np.full(len(chances), SHORTEST_LABEL_MINUTES)
                standing = chances.max(axis=0) > SURE if kind[start] == Activity.OTHER else None
                chosen = steadied(chances.argmax(axis=0), shortest, standing)
                label[start:end] = self._names[fitting][chosen]
        doubtful = self._chances[self._activity == Activity.OTHER].sum(axis=0) < LIKELY
        # "Other" is also what is left when all else is ruled out, and then has no name.
        left_over = (activity == Activity.OTHER) & (still_for > STILL_MINUTES)
        label[(kind == Activity.OTHER) & doubtful | left_over | (activity == Activity.UNKNOWN)] = (
            None
        )
        return label
