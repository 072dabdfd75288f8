"""A network that tells ordinary days from changed ones, in any home.

Source: the context-aware forest paper's retraining on augmented days. Departures: it is taught
once, across homes, on each day's differences from that person's routine; and one small network
reads every stretch of the day in turn, so that it also says when.
"""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.expected import Expected
from hearthbeat.networks.layers import Array, Weights, convolve, new_layer, new_output, relu
from hearthbeat.routine.stretches import BY_HOUR, BY_STRETCH, LENGTH_HOURS, ROWS, STRETCHES
from hearthbeat.routine.trail import MEASURES, ROW, WHOLE_HOME

WIDTH = 64
PROFILED = [ROW[name] for name in ("bedroom", "bathroom", "kitchen", "living", "hall", WHOLE_HOME)]
HOURS_AT_LAG = (np.arange(24)[:, None] + np.arange(24)) % 24
LAGS = (np.r_[2:12], np.r_[12:23], np.r_[1, 23])  # later, earlier, and by only an hour
_ANGLE = np.mean(STRETCHES, axis=1) / 24 * 2 * np.pi
WHEN = np.column_stack(
    [
        *(f(n * _ANGLE) for n in (1, 2) for f in (np.sin, np.cos)),
        np.log(LENGTH_HOURS[BY_STRETCH] / 5),
    ]
).astype(np.float32)
INPUTS = len(ROWS) + 2 * len(MEASURES) + len(LAGS) + 1


def _shape_of_day(roots: Floats, expected: Expected) -> Floats:
    """How much better the day fits the routine when moved in time, and how badly as it is."""
    own, centre, spread = (a[..., PROFILED, :][BY_HOUR] for a in (roots, *expected[:2]))
    errors = (own[..., HOURS_AT_LAG] - centre[..., None, :]) / spread[..., None, :]
    misfit = np.fmax(np.log1p(errors * errors / 4), 0).sum(axis=(-1, -3)) + 5
    gains = [3 * np.log(misfit[..., 0] / misfit[..., lags].min(axis=-1)) for lags in LAGS]
    return np.stack([*gains, 2 * np.log(misfit[..., 0] / 30)], axis=-1)


def contrast_inputs(roots: Floats, expected: Expected) -> Floats:
    """… × stretch × `INPUTS`. What is unknown is 0."""
    measures = np.s_[..., : len(MEASURES), : len(STRETCHES)]
    seen, centre = roots[measures], expected.centre[measures]
    parts = (
        1.3 * np.arcsinh(expected.deviations(roots)[BY_STRETCH] / 3),
        2 * (seen - centre) / (seen + centre + 0.7),
        np.log1p(seen) / 1.5,
        _shape_of_day(roots, expected)[..., None].repeat(len(STRETCHES), axis=-1),
    )
    inputs = np.concatenate(parts, axis=-2)
    inputs[np.isnan(inputs)] = 0
    return inputs.swapaxes(-1, -2)


def new_contrast(rng: np.random.Generator, kinds: int) -> Weights:
    weights = new_layer(rng, "input", INPUTS, WIDTH) | new_output(rng, WIDTH, kinds)
    weights["when"] = new_layer(rng, "when", WHEN.shape[1], WIDTH)["when"][0] * 0.3
    weights["input"] *= 0.7
    weights["output"] *= 3
    weights["output.bias"] -= 5 + np.log(kinds)  # a day starts out ordinary
    return weights


def contrast_scores(weights: Weights, inputs: Array) -> Array:
    """… × stretch × kind of change: the log odds that there was one."""
    hidden = relu(convolve(weights, "input", inputs) + WHEN @ weights["when"])
    return convolve(weights, "output", hidden)


def pooled(scores: Array, axis: int | tuple[int, ...]) -> Array:
    """The log odds of any of these."""
    xp, top = scores.__array_namespace__(), scores.max(axis=axis, keepdims=True)
    return xp.log(xp.exp(scores - top).sum(axis=axis)) + top.squeeze(axis)
