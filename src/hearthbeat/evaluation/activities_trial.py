"""One network of the habit-mining paper's grid: fitted, scored, timed, and kept for a rerun."""

import hashlib
import json
import time
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from hearthbeat.arrays import Ints
from hearthbeat.evaluation.activities_data import Stream
from hearthbeat.evaluation.study import Row
from hearthbeat.folders import write_whole
from hearthbeat.networks.classifiers import FCN, LSTM, NARROW, UNET, WHOLE, Classifier
from hearthbeat.networks.fitting import Batch, fit_while_improving
from hearthbeat.networks.layers import Array, Weights
from hearthbeat.options import Grid
from hearthbeat.training.scores import scores

BATCH, WHOLE_BATCH, WHOLE_WINDOW = 64, 16, 128
RATES = {LSTM: 3e-3, NARROW: 2e-3, WHOLE: 2e-3, FCN: 2e-3, UNET: 5e-4}  # the paper names none
LABELLED_AT_ONCE, WHOLE_LABELLED_AT_ONCE = 256, 4096
MOST_EPOCHS, PATIENCE = 100, 10
# The quick grid checks held-out loss every few steps, gives each model a set number of such
# rounds, and scores a sample of the windows.
QUICK_STEPS = 40
QUICK_ROUNDS = {LSTM: 80, NARROW: 40, WHOLE: 40, FCN: 16, UNET: 8}
QUICK_WATCHED, QUICK_TESTED = 512, 4096
TIMED_SECONDS = 1.0


class Trial(NamedTuple):
    protocol: str
    model: str
    embedded: bool
    window: int
    fold: int


@partial(jax.jit, static_argnums=0)
def _likeliest(network: Classifier, weights: Weights, windows: Array) -> Array:
    return network(weights, windows).argmax(axis=-1)


def _sample(positions: Ints, most: int, seed: int) -> Ints:
    return np.sort(np.random.default_rng(seed).permutation(positions)[:most])


def _in_rows(positions: Ints, size: int) -> Ints:
    """The last row is filled from the start, so that every batch has one shape to compile."""
    return np.resize(positions, (-(-len(positions) // size), size))


class Fitted:
    def __init__(self, stream: Stream, trial: Trial) -> None:
        self._stream, self._trial = stream, trial
        self._first_seen = stream.first_seen(trial.protocol)
        words, classes = int(stream.words.max()), len(stream.labels)
        self.network = Classifier(trial.model, trial.embedded, words, classes)
        self.weights: Weights = {}

    def _batch(self, ends: Ints) -> Batch:
        stream, length = self._stream, self._trial.window
        windows = stream.windows(ends, length, self._first_seen)
        labelled = ends[:, None] + np.arange(1 - length, 1) if self._trial.model == WHOLE else ends
        return Batch((windows,), stream.classes[labelled.clip(0)], labelled >= 0)

    def fit(self, grid: Grid, seed: int) -> int:
        """Returns how many windows it learned from."""
        rng, whole = np.random.default_rng(seed), self._trial.model == WHOLE
        fitted, watched, _ = self._stream.split(self._trial.protocol, self._trial.fold, seed)
        size, quick = WHOLE_BATCH if whole else BATCH, grid is Grid.QUICK
        if whole:  # a window must not bring the labels of the other part with it
            fitted, watched = (
                part[np.isin((part - WHOLE_WINDOW).clip(0), part)] for part in (fitted, watched)
            )
        if quick or whole:
            watched = _sample(watched, QUICK_WATCHED, seed)

        def batches() -> Iterator[Batch]:
            while True:
                yield from map(self._batch, _in_rows(rng.permutation(fitted), size))

        held_out = _in_rows(watched, LABELLED_AT_ONCE)
        steps = QUICK_STEPS if quick or whole else -(-len(fitted) // size)
        self.weights, rounds = fit_while_improving(
            self.network,
            self.network.new(rng),
            batches(),
            [self._batch(ends) for ends in held_out],
            steps_a_round=steps,
            rounds=QUICK_ROUNDS[self._trial.model] if quick else MOST_EPOCHS,
            patience=PATIENCE,
            rate=RATES[self._trial.model],
        )
        return rounds * steps * size

    def classes(self, positions: Ints) -> Ints:
        """Of the events at some ascending positions."""
        weights, words = jax.device_put(self.weights), self._stream.words
        if self._trial.model == WHOLE:
            span, size = words[positions[0] : positions[-1] + 1], WHOLE_LABELLED_AT_ONCE
            parts = np.pad(span, (0, -len(span) % size)).reshape(-1, 1, size)
            said = np.concatenate([_likeliest(self.network, weights, part) for part in parts])
            return np.asarray(said.ravel()[positions - positions[0]])
        ends = _in_rows(positions, LABELLED_AT_ONCE)
        windows = (self._stream.windows(e, self._trial.window, self._first_seen) for e in ends)
        said = np.concatenate([_likeliest(self.network, weights, part) for part in windows])
        return said[: len(positions)]


def tested_positions(stream: Stream, protocol: str, grid: Grid, seed: int) -> Ints:
    tested = stream.split(protocol, 0, seed).tested
    return _sample(tested, QUICK_TESTED, seed) if grid is Grid.QUICK else tested


def run_trial(stream: Stream, trial: Trial, grid: Grid, seed: int, kept_in: Path | None) -> Row:
    """With `kept_in`, a trial that was finished before on the same data is not run again."""
    effort = RATES[trial.model], QUICK_ROUNDS[trial.model], MOST_EPOCHS, PATIENCE
    recipe = repr((version("hearthbeat"), trial, grid.value, effort, seed, stream.earlier)).encode()
    data = b"".join(part.tobytes() for part in (stream.words, stream.classes, stream.named))
    path = kept_in and kept_in / f"{hashlib.sha256(recipe + data).hexdigest()[:24]}.json"
    if path and path.exists():
        return dict(json.loads(path.read_text()))
    fitted, tested = Fitted(stream, trial), tested_positions(stream, trial.protocol, grid, seed)
    row: Row = {**trial._asdict(), "windows_learned": fitted.fit(grid, seed)}
    row["weights"] = sum(part.size for part in fitted.weights.values())
    row |= scores(stream.classes[tested], fitted.classes(tested))
    if path:
        write_whole(path, json.dumps(row).encode())
    return row


def events_a_second(stream: Stream, trial: Trial) -> float:
    """How fast it labels once compiled, which does not depend on what it has learned."""
    fitted = Fitted(stream, trial)
    fitted.weights = jax.device_put(fitted.network.new(np.random.default_rng(0)))
    positions = np.arange(len(stream.words))[: None if trial.model == WHOLE else LABELLED_AT_ONCE]
    fitted.classes(positions)
    began, labelled = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < TIMED_SECONDS:
        labelled += len(fitted.classes(positions))
    return labelled / spent
