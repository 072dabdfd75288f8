"""Array types, tables of arrays, and runs of equal minutes."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]


class Timed:
    """For a dataclass of equally long arrays, the first of which holds ascending times."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def only(self, kept: Flags | Ints | slice) -> Self:
        return type(self)(*[column[kept] for column in vars(self).values()])

    def then(self, *later: Self) -> Self:
        parts = zip(*[vars(own).values() for own in (self, *later)], strict=True)
        return type(self)(*map(np.concatenate, parts))

    def between(self, start_us: int, end_us: int) -> Self:
        times_us = next(iter(vars(self).values()))
        return self.only(slice(times_us.searchsorted(start_us), times_us.searchsorted(end_us)))


def run_edges(values: NDArray[Any]) -> Ints:
    """Where each run of equal values starts, then the end."""
    return np.concatenate(([0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]))


def runs(flags: Flags) -> list[tuple[int, int]]:
    """The start and end of each run of True."""
    if not len(flags):
        return []
    edges = run_edges(flags)[0 if flags[0] else 1 :].tolist()
    return list(zip(edges[::2], edges[1::2], strict=False))


def joined(spans: list[tuple[int, int]], gaps_under: int) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start - merged[-1][1] < gaps_under:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def minutes_since(flags: Flags) -> Ints:
    """Since the last True, which may be now. Before the first, far longer than the array."""
    minute = np.arange(len(flags))
    waited: Ints = minute - np.maximum.accumulate(np.where(flags, minute, -10 * len(flags)))
    return waited


def minutes_until(flags: Flags) -> Ints:
    return minutes_since(flags[::-1])[::-1]
