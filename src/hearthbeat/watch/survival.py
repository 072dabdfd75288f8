"""How long a harmless silence is likely to last, and when it stops being worth waiting.

A small network, fitted across homes, gives the chance that a silence ends in each step. The limit
is where the chance of a false alarm and the cost of the delay add up to least.
"""

from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.networks.layers import Array, Weights, convolve, new_layer, new_output, relu
from hearthbeat.watch.silence_inputs import AT_START, BY_STEP, EDGES, MIDDLES, SilenceInputs

WIDTH = 32


@dataclass(frozen=True)
class StillnessModel:
    networks: list[Weights]
    homes: list[str]


def new_survival(rng: np.random.Generator) -> Weights:
    weights = new_layer(rng, "start", AT_START, WIDTH) | new_layer(rng, "step", BY_STEP, WIDTH)
    weights = {name: values / 2 for name, values in weights.items()}
    return weights | new_layer(rng, "hidden", WIDTH, WIDTH) | new_output(rng, WIDTH + BY_STEP, 1)


def ending_odds(weights: Weights, at_start: Array, by_step: Array) -> Array:
    """Silence × step: the log odds that one which got this far ends here."""
    hidden = relu(convolve(weights, "start", at_start) + convolve(weights, "step", by_step))
    hidden = relu(convolve(weights, "hidden", hidden))
    joined = hidden.__array_namespace__().concat([hidden, by_step], axis=-1)
    return convolve(weights, "output", joined)[..., 0]


def outlasting(model: StillnessModel, inputs: SilenceInputs) -> Floats:
    """Silence × step: the chance that it is still going at the step's end."""
    odds = np.mean([ending_odds(weights, *inputs) for weights in model.networks], axis=0)
    chances: Floats = np.exp(-np.logaddexp(0, odds.astype(float)).cumsum(axis=1))
    return chances


def best_limit_minutes(still_going: Floats, urgency: Floats, within: tuple[int, int]) -> Floats:
    """`urgency` is what a minute's delay costs in false alarms, for each minute at risk.

    A collapse may come at any moment, so a silence is as much at risk as it is likely to be long.
    """
    at_risk = -np.diff(still_going, prepend=1) @ MIDDLES + still_going[:, -1] * EDGES[-1]
    allowed = (EDGES[1:] >= within[0]) & (EDGES[1:] <= within[1])
    costs = still_going + (urgency * at_risk)[:, None] * EDGES[1:]
    limits: Floats = EDGES[1:][allowed][costs[:, allowed].argmin(axis=1)].astype(float)
    return limits
