"""Retraining a forest on clean days and varied copies of them, for people with few days of data.

Source: the context-aware forest paper's retraining pipeline, which cites CTAD (Kim et al., 2024).
This is only CTAD-inspired: the seven augmentations are ours, of whole days and of single features,
and there is no contrastive loss, as a forest has nothing to train by one.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from hearthbeat.arrays import Floats
from hearthbeat.detectors.day_features import CONTEXTS, FEATURES
from hearthbeat.detectors.isolation import Scorer, isolation_scores

CLEAN_SHARE = 0.9
CONTEXT_OF = np.array([n for n, names in enumerate(CONTEXTS.values()) for _ in names])
IS_CLOCK = np.isin(FEATURES, ["bedtime", "rising"])


def _one_feature(days: Floats, rng: Generator) -> Floats:
    return np.eye(len(FEATURES))[rng.integers(len(FEATURES), size=len(days))]


def _jitter(days: Floats, rng: Generator) -> Floats:
    return days + rng.normal(0, 0.25, days.shape)


def _nudge_one_feature(days: Floats, rng: Generator) -> Floats:
    return days + _one_feature(days, rng) * rng.normal(0, 0.7, days.shape)


def _mask_one_feature(days: Floats, rng: Generator) -> Floats:
    return days * (1 - _one_feature(days, rng))


def _scale(days: Floats, rng: Generator) -> Floats:
    scaled: Floats = days * rng.uniform(0.7, 1.3, (len(days), 1))
    return scaled


def _shift_the_night(days: Floats, rng: Generator) -> Floats:
    shifted: Floats = days + IS_CLOCK * rng.normal(0, 0.5, (len(days), 1))
    return shifted


def _blend_two_days(days: Floats, rng: Generator) -> Floats:
    blend: Floats = days + rng.uniform(0, 0.5, (len(days), 1)) * (rng.permutation(days) - days)
    return blend


def _swap_one_context(days: Floats, rng: Generator) -> Floats:
    swapped = rng.integers(len(CONTEXTS), size=(len(days), 1)) == CONTEXT_OF
    mixed: Floats = np.where(swapped, rng.permutation(days), days)
    return mixed


AUGMENTATIONS: tuple[Callable[[Floats, Generator], Floats], ...] = (
    *(_jitter, _nudge_one_feature, _mask_one_feature, _scale),
    *(_shift_the_night, _blend_two_days, _swap_one_context),
)


def retrained_scores(
    training: Floats, scored: Floats, seed: int = 0, scorer: Scorer = isolation_scores
) -> Floats:
    """Like `isolation_scores`, on standardised days, from a forest grown on the augmented ones."""
    rng, first_scores = np.random.default_rng(seed), scorer(training, training, seed)
    clean = training[first_scores <= np.quantile(first_scores, CLEAN_SHARE)]
    copies = np.vstack([clean, *(augment(clean, rng) for augment in AUGMENTATIONS)])
    # A feature that the home does not have must not become noise to split on.
    return scorer(copies * training.any(axis=0), scored, seed)
