"""Layers that work on NumPy and JAX arrays alike, so that running a model needs no JAX.

Sequences are … × step × channel.
"""

from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

Array = Any  # NumPy's or JAX's
Weights = dict[str, Array]
# JAX's convolution is the quicker on long sequences, and trains 30 times as slowly on short ones.
SHORT_STEPS = 8


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread() -> Any:
    """A context for NumPy's small products, for which a second thread only spins."""
    return _thread_pools().limit(limits=1, user_api="blas")


def new_layer(
    rng: np.random.Generator, name: str, inputs: int, outputs: int, kernel: int = 1
) -> Weights:
    """He's first weights, which keep the signal's size through ReLUs."""
    drawn = rng.standard_normal((kernel, inputs, outputs), np.float32)
    return {name: drawn * (2 / (kernel * inputs)) ** 0.5, f"{name}.bias": np.zeros(outputs, "f")}


def new_output(rng: np.random.Generator, inputs: int, classes: int) -> Weights:
    """Small, so that a new network favours no class."""
    return {name: w / 10 for name, w in new_layer(rng, "output", inputs, classes).items()}


def padded(steps: Array, before: int, after: int) -> Array:
    xp, (*batch, _, channels) = steps.__array_namespace__(), steps.shape
    head, tail = (xp.zeros((*batch, n, channels), steps.dtype) for n in (before, after))
    return xp.concat([head, steps, tail], axis=-2)


def convolve(weights: Weights, name: str, steps: Array) -> Array:
    """Stride 1, with zeros at the ends so that the length stays. A kernel of 1 is a dense layer."""
    taps, bias, length = weights[name], weights[f"{name}.bias"], steps.shape[-2]
    if len(taps) == 1:
        return steps @ taps[0] + bias
    if not isinstance(steps, np.ndarray) and length > SHORT_STEPS:
        import jax

        layout = ("NWC", "WIO", "NWC")
        return jax.lax.conv_general_dilated(steps, taps, [1], "SAME", None, None, layout) + bias
    steps = padded(steps, (len(taps) - 1) // 2, len(taps) // 2)
    spans = (steps[..., n : n + length, :].reshape(-1, taps.shape[1]) for n in range(len(taps)))
    total = next(spans) @ taps[0]
    for number, span in enumerate(spans, start=1):
        total += span @ taps[number]
    total += bias
    return total.reshape(*steps.shape[:-2], length, -1)


def relu(values: Array) -> Array:
    xp = values.__array_namespace__()
    return xp.maximum(values, xp.zeros_like(values))  # NumPy is slower against a scalar


def softmax(scores: Array) -> Array:
    """Of step × class. Transposed inside, because NumPy is slow along short rows."""
    by_class = np.ascontiguousarray(scores.T)
    raised = np.exp(by_class - by_class.max(axis=0))
    return (raised / raised.sum(axis=0)).T
