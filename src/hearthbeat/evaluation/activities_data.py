"""A labelled home as a stream of words, and the two ways of splitting it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from hearthbeat.activities.intervals import UNNAMED
from hearthbeat.activities.words import WORD, by_frequency, numbered
from hearthbeat.arrays import Flags, Ints, run_edges
from hearthbeat.errors import InputError
from hearthbeat.evaluation.study import PAPER
from hearthbeat.sources.events import Recording
from hearthbeat.training.labelled import EARLIER_SHARE

FOLDS = 3
MIN_EVENTS = 200
GAP_EVENTS = 100  # the longest window, so that no test window holds a training event


class Split(NamedTuple):
    """Positions in the stream."""

    fitted: Ints
    watched: Ints  # for early stopping
    tested: Ints


@dataclass(frozen=True)
class Stream:
    words: Ints
    classes: Ints
    labels: list[str]
    named: Flags  # the label is not "other"
    earlier: int

    @classmethod
    def of(cls, recording: Recording, events: pl.DataFrame, earlier: int) -> "Stream":
        """`events` each have a label. Only the earlier days' words are numbered."""
        words, labels = events.select(WORD).to_series(), by_frequency(events["label"])
        named = ~events["label"].str.to_lowercase().str.contains(UNNAMED).to_numpy()
        if min(earlier // FOLDS, len(events) - earlier, named.sum()) < MIN_EVENTS:
            raise InputError(
                f"{recording.home.name} needs {FOLDS * MIN_EVENTS} events in the first 70% of "
                f"days, {MIN_EVENTS} in the rest, and {MIN_EVENTS} with a label other than Other."
            )
        classes = numbered(events["label"], labels) - 1
        return cls(numbered(words, by_frequency(words[:earlier])), classes, labels, named, earlier)

    def first_seen(self, protocol: str) -> Ints:
        """How far back each event's window may reach: for the paper, to its activity's start."""
        edges = run_edges(self.classes if protocol == PAPER else 0 * self.classes)
        return np.repeat(edges[:-1], np.diff(edges))

    def windows(self, ends: Ints, length: int, first_seen: Ints) -> Ints:
        positions = ends[:, None] + np.arange(1 - length, 1)
        return np.asarray(self.words[positions.clip(0)] * (positions >= first_seen[ends, None]))

    def split(self, protocol: str, fold: int, seed: int) -> Split:
        if protocol != PAPER:
            thirds = np.array_split(np.arange(self.earlier), FOLDS)
            watched = thirds.pop(FOLDS - 1 - fold)
            later = np.arange(self.earlier + GAP_EVENTS, len(self.words))
            return Split(np.concatenate(thirds), watched, later)
        # Shuffled, then dealt out in order of class, which keeps each class's share.
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(self.named))
        dealt = shuffled[np.argsort(self.classes[shuffled], kind="stable")]
        for_training = np.diff((np.arange(len(dealt) + 1) * EARLIER_SHARE).astype(int)) > 0
        training = dealt[for_training]
        watched = np.arange(len(training)) % FOLDS == fold
        return Split(training[~watched], training[watched], np.sort(dealt[~for_training]))
