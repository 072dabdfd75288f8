"""The habit-mining paper's networks, each of which labels the last event of a window of words.

The FCN is three convolutions and an average over the window. The paper mentions no batch
normalisation, and there is none. Without an embedding a word's number is the input, scaled to 0–1.
"""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from hearthbeat.networks.layers import Array, Weights, convolve, new_layer, new_output, relu
from hearthbeat.networks.unet import PUBLISHED_WIDTHS, new_unet, unet

LSTM, FCN, UNET, NARROW = "LSTM", "FCN", "U-Net", "narrow U-Net"
WHOLE = "narrow U-Net, whole window"
WIDTHS = {UNET: PUBLISHED_WIDTHS, NARROW: (16, 24, 32, 48, 64), WHOLE: (16, 24, 32, 48, 64)}
EMBEDDING, LSTM_UNITS = 64, 64
FCN_LAYERS = ((128, 8), (256, 5), (128, 3))  # filters, kernel


def _lstm(weights: Weights, steps: Array) -> Array:
    def step(state: tuple[Array, Array], given: Array) -> tuple[tuple[Array, Array], None]:
        keep, take, show, new = jnp.split(given + state[1] @ weights["recurrent"], 4, axis=-1)
        cell = jax.nn.sigmoid(keep + 1) * state[0] + jax.nn.sigmoid(take) * jnp.tanh(new)
        return (cell, jax.nn.sigmoid(show) * jnp.tanh(cell)), None

    empty = jnp.zeros((len(steps), LSTM_UNITS))
    return jax.lax.scan(step, (empty, empty), convolve(weights, "gates", steps).swapaxes(0, 1))[0][
        1
    ]


@dataclass(frozen=True)
class Classifier:
    """Calling it scores each window or, for `WHOLE`, each event of each window."""

    model: str
    embedded: bool
    words: int
    classes: int

    def new(self, rng: np.random.Generator) -> Weights:
        inputs, weights = EMBEDDING if self.embedded else 1, {}
        if self.embedded:
            weights["embedding"] = rng.standard_normal((self.words + 1, EMBEDDING), np.float32) / 2
        if self.model in WIDTHS:
            return weights | new_unet(rng, inputs, WIDTHS[self.model], self.classes)
        if self.model == LSTM:
            orthogonal = np.linalg.qr(rng.normal(size=(4 * LSTM_UNITS, LSTM_UNITS)))[0].T
            weights |= new_layer(rng, "gates", inputs, 4 * LSTM_UNITS)
            weights["recurrent"] = orthogonal.astype(np.float32)
            return weights | new_output(rng, LSTM_UNITS, self.classes)
        for number, (filters, kernel) in enumerate(FCN_LAYERS):
            weights |= new_layer(rng, f"layer{number}", inputs, filters, kernel)
            inputs = filters
        return weights | new_output(rng, inputs, self.classes)

    def __call__(self, weights: Weights, windows: Array) -> Array:
        steps = weights["embedding"][windows] if self.embedded else windows[..., None] / self.words
        if self.model in WIDTHS:
            return unet(weights, steps) if self.model == WHOLE else unet(weights, steps)[:, -1]
        if self.model == LSTM:
            return convolve(weights, "output", _lstm(weights, steps))
        for number in range(len(FCN_LAYERS)):
            steps = relu(convolve(weights, f"layer{number}", steps))
        return convolve(weights, "output", steps.mean(axis=1))
