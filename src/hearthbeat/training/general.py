"""Fit the general recogniser across labelled homes, and on copies of them with other kits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hearthbeat.activities.annotations import Annotations
from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.general import general_scores, new_general
from hearthbeat.activities.minute_inputs import INPUTS, MinuteInputs
from hearthbeat.activities.outings import find_outings
from hearthbeat.networks.fitting import Batch, fit
from hearthbeat.networks.layers import Weights, softmax
from hearthbeat.sources.events import Recording
from hearthbeat.timeline.entrances import with_entrances
from hearthbeat.timeline.frame import MINUTE_US, OPENS
from hearthbeat.timeline.minutes import timelines
from hearthbeat.training.kits import another_kit

DAYS_OF_COPIES, FEWEST_COPIES, MOST_COPIES = 500, 4, 24
MOST_DAYS = 120
CLOCK_SHIFT_MINUTES = 45
STEPS, RATE, DECAY = 1200, 8e-3, 0.3
STRETCHES, STRETCH_MINUTES = 32, 256
INPUTS_DROPPED = 0.1
RAREST_SHARE = 0.003
# "Other" is whatever the labeller could not name, which is often one of the named activities.
OTHER_IMPORTANCE = 0.15


class Minutes(NamedTuple):
    inputs: NDArray[np.float16]
    activity: NDArray[np.int8]


def _minutes(recording: Recording, annotations: Annotations) -> Minutes:
    reader, inputs, activities, was_away = MinuteInputs(recording.home), [], [], False
    for timeline in timelines(recording):
        away, span = find_outings(timeline, was_away), timeline.frame.hours(-12, 12)
        was_away = away[timeline.frame.position(OPENS.hour)]
        activity = annotations.doings(timeline, into_minute_us=1).activity
        # Many an outing is labelled "other" because its very last firing was.
        activity[~timeline.seen | away & (activity == Activity.OTHER)] = Activity.UNKNOWN
        inputs.append(reader.of(timeline, away)[span].astype(np.float16))
        activities.append(activity[span].astype(np.int8))
    return Minutes(np.concatenate(inputs), np.concatenate(activities))


def home_copies(recording: Recording, seed: int) -> list[Minutes]:
    """The home's last months as they are, then their copies."""
    recent = pl.col("time") > pl.max("time") - pl.duration(days=MOST_DAYS)
    recording = replace(recording, events=recording.events.filter(recent))
    rng, annotations = np.random.default_rng(seed), Annotations.of(recording.events)
    copies = [_minutes(recording, annotations)]
    settled = replace(recording, home=with_entrances(recording))
    for number in range(
        np.clip(DAYS_OF_COPIES // len(recording.dates), FEWEST_COPIES, MOST_COPIES)
    ):
        copy = another_kit(settled, rng, sparse=number % 2 == 0)
        shift_us = int(rng.normal() * CLOCK_SHIFT_MINUTES * MINUTE_US)
        events = copy.events.with_columns(pl.col("time") + pl.duration(microseconds=shift_us))
        if len(events):
            shifted = replace(annotations, times_us=annotations.times_us + shift_us)
            copies.append(_minutes(replace(copy, events=events), shifted))
    return copies


def _importance(activity: NDArray[np.int8]) -> NDArray[np.float32]:
    """Every activity counts alike in every home, however little time it takes."""
    shares = np.bincount(activity, minlength=len(Activity)) / (np.count_nonzero(activity) + 1)
    importance = 1 / (len(Activity) - 1) / (shares + RAREST_SHARE)
    importance[Activity.UNKNOWN] = 0
    importance[Activity.OTHER] *= OTHER_IMPORTANCE
    return np.asarray(importance, np.float32)


def _batches(homes: Sequence[list[Minutes]], rng: np.random.Generator) -> Iterator[Batch]:
    importances = [_importance(copies[0].activity) for copies in homes]

    def stretch() -> tuple[NDArray[np.float16], NDArray[np.int8], NDArray[np.float32]]:
        """Those that matter little, such as mid-sleep, are drawn less often and count for more."""
        while True:
            home = int(rng.integers(len(homes)))
            inputs, activity = homes[home][rng.integers(len(homes[home]))]
            start = rng.integers(len(activity) - STRETCH_MINUTES)
            span = slice(start, start + STRETCH_MINUTES)
            importance = importances[home][activity[span]] / 2
            if rng.random() < (chance := min(importance.mean() + 0.05, 1)):
                return inputs[span], activity[span], importance / chance

    while True:
        inputs, activity, importance = zip(*(stretch() for _ in range(STRETCHES)), strict=True)
        kept = (rng.random((STRETCHES, 1, INPUTS)) > INPUTS_DROPPED) / (1 - INPUTS_DROPPED)
        given = np.array(inputs), kept.astype(np.float32)
        yield Batch(given, np.array(activity), np.array(importance))


def fit_general(homes: Sequence[list[Minutes]], seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    weights = fit(
        lambda weights, inputs, kept: general_scores(weights, inputs * kept),
        new_general(rng),
        _batches(homes, rng),
        steps=STEPS,
        rate=RATE,
        decay=DECAY,
    )

    def shares(minutes: Minutes) -> NDArray[np.float32]:
        chances = softmax(general_scores(weights, minutes.inputs.astype(np.float32)))
        return np.asarray(chances[minutes.activity != Activity.UNKNOWN].mean(axis=0))

    return weights | {"shares": np.mean([shares(copies[0]) for copies in homes], axis=0)}
