"""Fit the verdict's model on homes without labels, and calibrate it on homes that it never saw."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import jax
import numpy as np
from joblib import Parallel, delayed

from hearthbeat.arrays import Floats, Ints
from hearthbeat.detectors.calibration import LANDMARKS, Calibration
from hearthbeat.detectors.contrast import (
    INPUTS,
    contrast_inputs,
    contrast_scores,
    new_contrast,
    pooled,
)
from hearthbeat.detectors.expected import Expected, Moments, fit_spreads, fit_tails, rooted
from hearthbeat.detectors.joint import JointEvidence
from hearthbeat.detectors.weighing import VerdictModel
from hearthbeat.errors import InputError
from hearthbeat.networks.fitting import Batch, fit
from hearthbeat.networks.layers import Array, Weights, on_one_thread
from hearthbeat.observer import observed
from hearthbeat.routine.day import Day
from hearthbeat.routine.stretches import STRETCHES, figures_of
from hearthbeat.simulation.random_changes import KINDS
from hearthbeat.sources.events import Recording
from hearthbeat.training.examples import UNCHANGED, Examples, examples_of
from hearthbeat.workers import run_all

NETWORKS = 6  # each leaves out a share of the homes, on which it is calibrated
MIN_HOMES, MIN_DAYS_A_HOME, MIN_DAYS = 8, 10, 400
MOST_DAYS = 1600  # taught, over all homes, which bounds time and memory
STEPS, DAYS_A_STEP, COPIES_A_STEP = 800, 64, 2
RATE, DECAY, DROPPED_INPUTS = 0.008, 0.05, 0.12
ORDINARY_WEIGHT, KIND_HEAD_START = 20.0, 3.5
FITTED_ON_EVERY, DAYS_AT_A_TIME = 5, 8


@dataclass(frozen=True)
class Lesson:
    """What one home has to teach. `days` are those seen whole, in order."""

    home: str
    days: list[Day]
    examples: Examples


def _lesson(recording: Recording, most_days: int, seed: int) -> Lesson | None:
    plans = recording.home.plans
    seen = [s for s in observed(recording) if s.day.teaches and not plans.sets_apart(s.day.date)]
    if len(seen) < MIN_DAYS_A_HOME:
        return None
    days = [s.day for s in seen]
    examples = examples_of(days, [s.trail for s in seen], most_days, seed)
    return Lesson(recording.home.name, days, examples)


def lessons_of(recordings: Sequence[Recording], seed: int, progress: bool) -> list[Lesson]:
    share = min(1, MOST_DAYS / sum(len(recording.dates) for recording in recordings))
    tasks = [
        partial(_lesson, recording, int(np.ceil(share * len(recording.dates))), seed + number)
        for number, recording in enumerate(recordings)
    ]
    return [lesson for lesson in run_all("Writing changes in", tasks, progress) if lesson]


def _moments(examples: Examples, days: slice) -> Moments:
    return Moments(*examples.moments[days].astype(np.float32).swapaxes(0, 1))


def _compared(examples: Examples, days: slice, spreads: Floats) -> tuple[Floats, Expected]:
    """Day × copy × row × column, and what was expected."""
    measures, seen = (part[days].astype("f") for part in (examples.measures, examples.seen))
    expected = Expected.of(_moments(examples, days), spreads)
    return rooted(figures_of(measures, seen[:, None])), Expected(*(e[:, None] for e in expected))


def _inputs(examples: Examples, spreads: Floats) -> Floats:
    inputs = np.empty((*examples.measures.shape[:2], len(STRETCHES), INPUTS), np.float16)

    def fill(days: slice) -> None:
        inputs[days] = contrast_inputs(*_compared(examples, days, spreads))

    with on_one_thread():
        parts = (slice(n, n + DAYS_AT_A_TIME) for n in range(0, len(inputs), DAYS_AT_A_TIME))
        Parallel(-1, "threading")(map(delayed(fill), parts))
    return inputs


def _batches(inputs: Floats, kinds: Ints, rows: Ints, rng: np.random.Generator) -> Iterator[Batch]:
    """Each day comes with changed copies of itself, so that only the change tells them apart."""
    while True:
        days = rng.choice(rows, DAYS_A_STEP)[:, None]
        unusable = kinds[days[:, 0]] == UNCHANGED
        copies = np.argsort(rng.random(unusable.shape) + unusable)[:, :COPIES_A_STEP]
        kept = rng.random((DAYS_A_STEP, 1, 1, INPUTS), np.float32) > DROPPED_INPUTS
        own = inputs[days, np.column_stack([0 * days, copies + 1])]
        drawn = kinds[days, copies]
        yield Batch((own, kept / np.float32(1 - DROPPED_INPUTS)), drawn.clip(0), drawn != UNCHANGED)


def _network(weights: Weights, inputs: Array, kept: Array) -> Array:
    return pooled(contrast_scores(weights, inputs * kept), -2)


def _loss(odds: Array, batch: Batch) -> Array:
    """Bounded, because some ordinary days hold real upsets and some changes leave no trace."""

    def missed(margins: Array) -> Array:
        return 2 * (1 - jax.numpy.exp(jax.nn.log_sigmoid(margins) / 2))

    of_its_kind = jax.numpy.take_along_axis(odds[:, 1:], batch.classes[..., None], -1)[..., 0]
    changed = missed(of_its_kind + KIND_HEAD_START) * batch.importance
    return ORDINARY_WEIGHT * missed(-pooled(odds[:, 0], -1)).mean() + changed.mean()


def _odds(lesson: Lesson, model: VerdictModel) -> list[float]:
    detector, odds = JointEvidence(model), []
    for day in lesson.days:
        if finding := detector.score(day):
            odds.append(finding.odds)
        detector.learn(day, finding)
    return odds


def fit_verdict(
    lessons: Sequence[Lesson], seed: int, without: Collection[str] = ()
) -> VerdictModel:
    """`without` names kinds of change to leave out, to measure how it fares on the unforeseen."""
    if len(lessons) < MIN_HOMES or sum(len(lesson.days) for lesson in lessons) < MIN_DAYS:
        raise InputError(
            f"A verdict needs {MIN_HOMES} homes to learn from, with {MIN_DAYS_A_HOME} whole days "
            f"each and {MIN_DAYS} in all; it would have {len(lessons)} with "
            f"{sum(len(lesson.days) for lesson in lessons)}."
        )
    examples = Examples(*map(np.concatenate, zip(*(own.examples for own in lessons), strict=True)))
    names, sample = [kind.__name__ for kind in KINDS], slice(None, None, FITTED_ON_EVERY)
    kinds = np.where(np.isin(names, list(without))[examples.kinds], UNCHANGED, examples.kinds)
    spreads = fit_spreads(_moments(examples, sample))
    roots, expected = _compared(
        examples._replace(measures=examples.measures[:, :1]), sample, spreads
    )
    inputs = _inputs(examples, spreads)
    fold = np.arange(len(lessons)).repeat([len(own.examples.kinds) for own in lessons]) % NETWORKS

    def network(number: int) -> Weights:
        rng = np.random.default_rng([seed, number])
        batches = _batches(inputs, kinds, np.flatnonzero(fold != number), rng)
        weights = new_contrast(rng, len(names))
        return fit(_network, weights, batches, steps=STEPS, rate=RATE, decay=DECAY, loss=_loss)

    model = VerdictModel(
        networks=Parallel(-1, "threading")(map(delayed(network), range(NETWORKS))),
        spreads=spreads,
        tails=fit_tails(expected.deviations(roots)[:, 0]),
        level=-4.0,  # until calibrated, about what it comes to
        landmarks=np.linspace(-7, -1.6, len(LANDMARKS)),
        homes=[lesson.home for lesson in lessons],
        kinds=names,
    )
    strangers = (
        replace(model, networks=[model.networks[n % NETWORKS]]) for n in range(len(lessons))
    )
    calibration = Calibration.fit(list(map(_odds, lessons, strangers)))
    return replace(model, level=calibration.level, landmarks=calibration.landmarks)


def fit_by_folds(
    lessons: Sequence[Lesson],
    folds: int,
    seed: int,
    without: Collection[str] = (),
    progress: bool = True,
) -> list[VerdictModel]:
    """Each leaves out a share of the homes, from its networks and its calibration alike."""
    tasks = [
        partial(
            fit_verdict, [own for n, own in enumerate(lessons) if n % folds != fold], seed, without
        )
        for fold in range(folds)
    ]
    return run_all("Fitting", tasks, progress, in_parallel=False)
