"""Isolation Forest (Liu, Ting and Zhou, 2008) for the few dozen days that one home has.

All trees grow together, a level at a time, and the days to be scored fall through them as they
grow. On tables this small scikit-learn spends nearly all its time setting trees up; its scores are
the same but for chance.
"""

from collections.abc import Callable

import numpy as np

from hearthbeat.arrays import Floats

TREES = 100
MAX_SAMPLES = 256

# Training days, days to score and a seed, to scores from 0 to 1: over 0.5 is easy to isolate.
Scorer = Callable[[Floats, Floats, int], Floats]


def _typical_depth(sizes: Floats) -> Floats:
    """The mean depth at which a search fails in a binary tree of so many points."""
    many = np.maximum(sizes, 2)
    depth = 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many
    typical: Floats = np.where(sizes > 2, depth, sizes.clip(1) - 1)
    return typical


def isolation_scores(training: Floats, scored: Floats, seed: int = 0) -> Floats:
    rng, size = np.random.default_rng(seed), min(len(training), MAX_SAMPLES)
    if size < 2:
        return np.full(len(scored), 0.5)
    samples = rng.permuted(np.tile(np.arange(len(training)), (TREES, 1)), axis=1)[:, :size]
    points, node = training[samples.ravel()].astype(np.float32), np.repeat(np.arange(TREES), size)
    scored = scored.astype(np.float32)
    scored_node = np.repeat(np.arange(TREES), len(scored))
    day = np.tile(np.arange(len(scored)), TREES)
    depths, levels = np.zeros(len(scored)), int(np.ceil(np.log2(size)))
    for level in range(levels + 1):
        order = np.argsort(node, kind="stable")
        points, node = points[order], node[order]
        names, starts, sizes = np.unique(node, return_index=True, return_counts=True)
        node, scored_node = np.searchsorted(names, node), np.searchsorted(names, scored_node)
        low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
        each, feature = np.arange(len(names)), (rng.random(low.shape) * (high > low)).argmax(axis=1)
        low, high = low[each, feature], high[each, feature]
        splits, cut = (high > low) & (level < levels), rng.uniform(low, high)

        landed = ~splits[scored_node]
        reached = level + _typical_depth(sizes.astype(float))[scored_node[landed]]
        depths += np.bincount(day[landed], reached, len(scored))
        day, scored_node = day[~landed], scored_node[~landed]
        if not len(day):
            break
        points, node = points[splits[node]], node[splits[node]]
        node = 2 * node + (points[np.arange(len(node)), feature[node]] > cut[node])
        scored_node = 2 * scored_node + (scored[day, feature[scored_node]] > cut[scored_node])
    return 2.0 ** (-depths / TREES / _typical_depth(np.array(float(size))))
