"""The one-dimensional U-Net, which scores every step of a sequence in one pass.

Source: the habit-mining paper: at each width two convolutions of kernel 3, max pooling on the way
down, repeating on the way up, skips joined by concatenation, and an output layer of kernel 1.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from hearthbeat.networks.layers import Array, Weights, convolve, new_layer, new_output, padded, relu

PUBLISHED_WIDTHS = (64, 128, 256, 512, 1024)
KERNEL = 3


def new_unet(rng: np.random.Generator, inputs: int, widths: Sequence[int], classes: int) -> Weights:
    def pair(name: str, inputs: int, width: int) -> Weights:
        first = new_layer(rng, f"{name}a", inputs, width, KERNEL)
        return first | new_layer(rng, f"{name}b", width, width, KERNEL)

    weights = new_output(rng, widths[0], classes)
    for level, width in enumerate(widths):
        weights |= pair(f"down{level}", (inputs, *widths)[level], width)
        if level + 1 < len(widths):
            weights |= pair(f"up{level}", width + widths[level + 1], width)
    return weights


def unet(weights: Weights, steps: Array, pooling: int = 2) -> Array:
    """… × step × class. The sequence may have any length."""
    xp, length = steps.__array_namespace__(), steps.shape[-2]
    poolings = sum(name.startswith("up") and name.endswith("a") for name in weights)

    def pair(name: str, steps: Array) -> Array:
        return relu(convolve(weights, f"{name}b", relu(convolve(weights, f"{name}a", steps))))

    if short := -length % pooling**poolings:
        steps = padded(steps, short, 0)
    skips = []
    for level in range(poolings):
        skips.append(pair(f"down{level}", steps))
        steps = reduce(xp.maximum, (skips[-1][..., n::pooling, :] for n in range(pooling)))
    steps = pair(f"down{poolings}", steps)
    for level in reversed(range(poolings)):
        steps = xp.concat([skips[level], xp.repeat(steps, pooling, axis=-2)], axis=-1)
        steps = pair(f"up{level}", steps)
    return convolve(weights, "output", steps[..., short:, :])
