"""From chances minute by minute to episodes that do not flicker."""

import numpy as np

from hearthbeat.arrays import Flags, Ints, run_edges


def steadied(kinds: Ints, shortest: Ints, standing: Flags | None = None) -> Ints:
    """A run under its kind's `shortest` is shared out between the longer ones on either side.

    A run that has a `standing` minute stays, however short.
    """
    edges = run_edges(kinds)
    lengths = np.diff(edges)
    stands = lengths >= shortest[kinds[edges[:-1]]]
    if standing is not None:
        stands |= np.logical_or.reduceat(standing, edges[:-1])
    starts, ends = edges[:-1][stands], edges[1:][stands]
    if not len(starts):
        return np.full(len(kinds), np.bincount(kinds).argmax())
    middles = (ends[:-1] + starts[1:] + 1) // 2
    return np.repeat(kinds[starts], np.diff(middles, prepend=0, append=len(kinds)))
