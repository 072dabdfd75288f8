"""Many small GRU forecasters, trained side by side in one compiled JAX program.

Source: the GRU routine-deviation paper: a three-day lookback into GRU(32), Dense(16, ReLU) and a
linear output; Adam on squared error in batches of 4, for up to 100 epochs. It leaves early stopping
open: here it watches the last fifth of the training days, with a patience of 10. Layers, first
weights and Adam's constants are Keras's defaults. A seed gives every network the same start and
order of batches, so that no result depends on what it was trained beside.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from hearthbeat.arrays import Floats

LOOKBACK_DAYS = 3
UNITS, DENSE_UNITS = 32, 16
BATCH, MAX_EPOCHS, PATIENCE = 4, 100, 10
FITTED_SHARE = 0.8
LANES = 16  # networks in one call; every call has this shape, so it is compiled once
ADAM = optax.adam(1e-3, eps=1e-7)

Weights = dict[str, Any]


class Job(NamedTuple):
    """A network for each row of `series`, trained on the first `training_days` columns."""

    series: Floats
    training_days: int


@cache
def _first_weights(seed: int) -> Weights:
    rng = np.random.default_rng(seed)

    def glorot(inputs: int, outputs: int) -> Floats:
        limit = (6 / (inputs + outputs)) ** 0.5
        return rng.uniform(-limit, limit, (inputs, outputs))

    weights = {
        "input": glorot(1, 3 * UNITS)[0],
        "recurrent": np.linalg.qr(rng.normal(size=(3 * UNITS, UNITS)))[0].T,
        "input_bias": np.zeros(3 * UNITS),
        "recurrent_bias": np.zeros(3 * UNITS),
        "dense": glorot(UNITS, DENSE_UNITS),
        "dense_bias": np.zeros(DENSE_UNITS),
        "output": glorot(DENSE_UNITS, 1)[:, 0],
        "output_bias": np.zeros(1),
    }
    return {k: np.repeat(w[None], LANES, axis=0).astype(np.float32) for k, w in weights.items()}


def _network(weights: Weights, windows: jax.Array) -> jax.Array:
    state = jnp.zeros((len(windows), UNITS))
    for day in range(LOOKBACK_DAYS):
        new = windows[:, day, None] * weights["input"] + weights["input_bias"]
        old = weights["recurrent_bias"] + (state @ weights["recurrent"] if day else 0)
        update, reset = jnp.split(jax.nn.sigmoid((new + old)[:, : 2 * UNITS]), 2, axis=1)
        candidate = jnp.tanh(new[:, 2 * UNITS :] + reset * old[..., 2 * UNITS :])
        state = update * state + (1 - update) * candidate
    hidden = jax.nn.relu(state @ weights["dense"] + weights["dense_bias"])
    forecast: jax.Array = (hidden * weights["output"]).sum(axis=1) + weights["output_bias"]
    return forecast


_networks = jax.vmap(_network)


def _losses(weights: Weights, examples: jax.Array, chosen: jax.Array) -> jax.Array:
    """Each lane's mean squared error on the `chosen` examples; -1 pads a short batch."""
    batch, real = examples[:, chosen], chosen >= 0
    errors = _networks(weights, batch[..., :-1]) - batch[..., -1]
    return (errors**2 * real).sum(axis=1) / real.sum()


@jax.jit
def _train(
    weights: Weights, examples: jax.Array, batches: jax.Array, steps: int, watched: jax.Array
) -> Weights:
    def epoch(carry: tuple[Any, ...]) -> tuple[Any, ...]:
        number, training, best, best_loss, waited = carry

        def step(index: int, training: tuple[Any, Any]) -> tuple[Any, Any]:
            weights, moments = training
            slopes = jax.grad(lambda w: _losses(w, examples, batches[number, index]).sum())(weights)
            updates, moments = ADAM.update(slopes, moments)
            return optax.apply_updates(weights, updates), moments

        training = jax.lax.fori_loop(0, steps, step, training)
        loss = _losses(training[0], examples, watched)
        # A lane that has run out of patience trains on, but its best weights stay as they are.
        better = (loss < best_loss) & (waited < PATIENCE)
        best = jax.tree.map(
            lambda new, old: jax.vmap(jnp.where)(better, new, old), training[0], best
        )
        best_loss, waited = jnp.where(better, loss, best_loss), jnp.where(better, 0, waited + 1)
        return number + 1, training, best, best_loss, waited

    def goes_on(carry: tuple[Any, ...]) -> Any:
        return (carry[0] < MAX_EPOCHS) & (carry[-1] < PATIENCE).any()

    start = (
        0,
        (weights, ADAM.init(weights)),
        weights,
        jnp.full(LANES, jnp.inf),
        jnp.zeros(LANES, int),
    )
    best: Weights = jax.lax.while_loop(goes_on, epoch, start)[2]
    return best


_predict = jax.jit(_networks)


def _in_lanes(series: Floats, width: int) -> list[Any]:
    """Sliding windows of each series, LANES series at a time."""
    windows = np.lib.stride_tricks.sliding_window_view(series.astype(np.float32), width, axis=1)
    filled = np.pad(windows, ((0, -len(series) % LANES), (0, 0), (0, 0)), mode="edge")
    return np.split(filled, len(filled) // LANES)


@cache
def _schedule(examples: int, room_for: int, seed: int) -> tuple[Any, int, Any]:
    """The batches of every epoch, how many of them are real, and the examples to stop by."""
    fitted, rng = max(int(examples * FITTED_SHARE), 1), np.random.default_rng(seed)
    order = np.full((MAX_EPOCHS, -(-room_for // BATCH) * BATCH), -1, np.int32)
    order[:, :fitted] = rng.permuted(np.tile(np.arange(fitted), (MAX_EPOCHS, 1)), axis=1)
    watched = np.full(room_for - int(room_for * FITTED_SHARE), -1, np.int32)
    watched[: examples - fitted] = np.arange(fitted, examples)
    return order.reshape(MAX_EPOCHS, -1, BATCH), -(-fitted // BATCH), watched


class Forecasters(NamedTuple):
    lanes: list[Weights]

    def predict(self, series: Floats) -> Floats:
        """For each series, the day after each three consecutive days of it."""
        windows = _in_lanes(series, LOOKBACK_DAYS)
        forecasts = [_predict(*pair) for pair in zip(self.lanes, windows, strict=True)]
        return np.concatenate(forecasts, dtype=float)[: len(series)]


def train(jobs: Sequence[Job], seed: int = 0) -> list[Forecasters]:
    """All `series` must be scaled to about 0 to 1, and equally long."""

    def run(job: Job, examples: Any) -> Weights:
        schedule = _schedule(job.training_days - LOOKBACK_DAYS, examples.shape[1], seed)
        weights: Weights = _train(_first_weights(seed), examples, *schedule)
        weights["output"].block_until_ready()
        return weights

    # The networks are too small for XLA to spread one call over several cores.
    with ThreadPoolExecutor() as pool:
        running = [
            [pool.submit(run, job, lanes) for lanes in _in_lanes(job.series, LOOKBACK_DAYS + 1)]
            for job in jobs
        ]
    return [Forecasters([call.result() for call in calls]) for calls in running]
