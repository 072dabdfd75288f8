"""What other homes have taught, and the log odds that it gives for a day having changed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.detectors.contrast import contrast_inputs, contrast_scores, pooled
from hearthbeat.detectors.expected import Expected, surprises
from hearthbeat.networks.layers import Weights, on_one_thread
from hearthbeat.routine.stretches import BY_STRETCH, ROWS
from hearthbeat.routine.trail import DURATIONS, ROW, WHOLE_HOME

# Time spent somewhere swings by hours on one missed firing, so it is left to the network.
NOVEL = [n for n, name in enumerate(ROWS) if name not in DURATIONS or name == "outing"]
NOVELTY_ROWS, NOVELTY_FROM, NOVELTY_ODDS = 3, 6.2, 2.5
UNSEEN_ODDS = -30.0


@dataclass(frozen=True, repr=False)
class VerdictModel:
    """`homes` names those that taught it, and `kinds` the changes."""

    networks: list[Weights]
    spreads: Floats
    tails: Floats
    level: float
    landmarks: Floats
    homes: list[str]
    kinds: list[str]


class Weighing(NamedTuple):
    """`parts` and `by_stretch` are log odds."""

    roots: Floats
    parts: dict[str, float]
    by_stretch: Floats
    surprises: Floats

    @property
    def odds(self) -> float:
        return max(self.parts.values())


def weigh(roots: Floats, expected: Expected, model: VerdictModel) -> Weighing:
    inputs, deviations = contrast_inputs(roots, expected), expected.deviations(roots)
    with on_one_thread():
        scores = np.array([contrast_scores(network, inputs) for network in model.networks])
    scores[:, np.isnan(deviations[ROW[WHOLE_HOME]][BY_STRETCH])] = UNSEEN_ODDS
    by_kind, surprise = pooled(scores, 1).mean(axis=0), surprises(deviations, model.tails)
    furthest = np.sort(np.abs(surprise[NOVEL]).max(axis=1))[-NOVELTY_ROWS:].mean()
    parts = {"network": by_kind.max(), "novelty": NOVELTY_ODDS * (furthest - NOVELTY_FROM)}
    by_stretch = scores[..., by_kind.argmax()].mean(axis=0)
    return Weighing(
        roots, {name: float(odds) for name, odds in parts.items()}, by_stretch, surprise
    )
