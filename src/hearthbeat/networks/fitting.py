"""Adam, for a set number of steps or until held-out loss stops falling."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from hearthbeat.networks.layers import Array, Weights

Network = Callable[..., Array]  # weights and inputs, to a score for each class
ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())
WARM_UP_SHARE = 0.04


class Batch(NamedTuple):
    inputs: tuple[Array, ...]
    classes: Array
    importance: Array  # of each example in the loss


Loss = Callable[[Array, Batch], Array]


def cross_entropy(scores: Array, batch: Batch) -> Array:
    losses = optax.softmax_cross_entropy_with_integer_labels(scores, batch.classes)
    return (losses * batch.importance).mean()


@partial(jax.jit, static_argnums=(0, 1))
def _loss(network: Network, loss: Loss, weights: Weights, batch: Batch) -> Array:
    return loss(network(weights, *batch.inputs), batch)


@partial(jax.jit, static_argnums=(0, 1), donate_argnums=2)
def _step(
    network: Network,
    loss: Loss,
    state: tuple[Weights, Any],
    batch: Batch,
    rate: float,
    decay: float,
) -> tuple[Weights, Any]:
    weights, moments = state
    moves, moments = ADAM.update(jax.grad(_loss, 2)(network, loss, weights, batch), moments)
    return jax.tree.map(lambda w, move: w - rate * (move + decay * w), weights, moves), moments


def _copied(weights: Weights) -> Weights:
    return {name: np.array(values) for name, values in weights.items()}


def fit(
    network: Network,
    weights: Weights,
    batches: Iterator[Batch],
    *,
    steps: int,
    rate: float,
    decay: float,
    loss: Loss = cross_entropy,
) -> Weights:
    """The rate warms up and then falls to nothing along a cosine."""
    state, done = (weights, ADAM.init(weights)), np.arange(1, steps + 1) / steps
    rates = rate * np.minimum(done / WARM_UP_SHARE, (1 + np.cos(np.pi * done)) / 2)
    for own_rate, batch in zip(rates.tolist(), batches, strict=False):
        state = _step(network, loss, state, batch, own_rate, decay)
    return _copied(state[0])


def fit_while_improving(
    network: Network,
    weights: Weights,
    batches: Iterator[Batch],
    held_out: list[Batch],
    *,
    steps_a_round: int,
    rounds: int,
    patience: int,
    rate: float,
) -> tuple[Weights, int]:
    """The weights of the round with the least held-out loss, and how many rounds were run."""
    state, best, losses = (weights, ADAM.init(weights)), weights, list[float]()
    while len(losses) < rounds:
        for batch in islice(batches, steps_a_round):
            state = _step(network, cross_entropy, state, batch, rate, 0.0)
        losses.append(
            sum(float(_loss(network, cross_entropy, state[0], batch)) for batch in held_out)
        )
        waited = len(losses) - 1 - int(np.argmin(losses))
        if waited == 0:
            best = _copied(state[0])
        elif waited >= patience:
            break
    return best, len(losses)
