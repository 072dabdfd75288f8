"""What each of a day's figures should be, and how surprising it is to be off by so much.

Counts are compared on a square-root scale. A figure's spread is the home's own, on the side that
the day is on, shrunk towards what other homes show for that figure at that level: so a door that
has never opened at night still has a spread, and eight days of history are not a guess.
"""

from typing import NamedTuple

import numpy as np

from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.stretches import BY_STRETCH, LENGTH_HOURS, ROWS, STRETCHES
from hearthbeat.routine.usual import MIN_DAYS_OF_A_FIGURE

OTHER_HOMES_DAYS = 6  # how many of the home's own days the other homes count for
HALF_LIFE_DAYS = 12
OUTLIERS_HELD_AT = 3.0  # rough spreads, so that one wild day does not hide the next
MIN_ROUGH_SPREAD, MIN_VARIANCE = 0.3, 0.08
OWN_SIDE_WEIGHT = 0.6
AT_NIGHT = np.array([end <= 6 for _, end in STRETCHES], int)
TAIL_SHARE, TAIL_SURPRISE, MIN_TAIL, TAIL_FREEDOM = 0.03, 3.0, 2.5, 12


def rooted(figures: Floats) -> Floats:
    roots: Floats = np.sqrt(figures + 1) - 1
    return roots


def unrooted(roots: Floats) -> Floats:
    return (roots + 1) ** 2 - 1


class Moments(NamedTuple):
    """Of earlier days' rooted figures: sums of squares are about the mean."""

    mean: Floats
    squares: Floats
    squares_above: Floats
    days: Floats

    @classmethod
    def of(cls, earlier: Floats) -> "Moments":
        """`earlier` has the latest day last, and that counts most."""
        fading = 0.5 ** (np.arange(len(earlier), dtype=np.float32)[::-1] / HALF_LIFE_DAYS)

        def total(values: Floats | Flags) -> Floats:
            weighted: Floats = np.einsum("d,d...->...", fading, values)
            return weighted

        known, values = ~np.isnan(earlier), np.fmax(earlier, 0)
        share = 1 / np.maximum(total(known), 1e-6)
        rough_mean = total(values) * share
        errors = (values - rough_mean) * known
        reach = OUTLIERS_HELD_AT * np.hypot(1.25 * total(np.abs(errors)) * share, MIN_ROUGH_SPREAD)
        errors = np.minimum(np.maximum(errors, -reach), reach)
        shift = total(errors) * share
        errors = (errors - shift) * known
        squares, days = (
            errors * errors,
            np.minimum(known.sum(axis=0, dtype="f"), 2.5 * HALF_LIFE_DAYS),
        )
        above = total(squares * (errors > 0))
        return cls(rough_mean + shift, total(squares) * share * days, above * share * days, days)


def _terms(mean: Floats) -> Floats:
    level = np.log(np.maximum(mean, 0) + 0.15)
    length = np.broadcast_to(np.log(LENGTH_HOURS), mean.shape)
    return np.stack([np.ones_like(level), level, level * level, length, level * length], axis=-1)


def fit_spreads(moments: Moments) -> Floats:
    """Row × term: how the log variance follows level and length, by a gamma regression."""
    fitted = []
    for row in range(len(ROWS)):
        mean, squares, _, days = (part[:, row] for part in moments)
        usable = days >= MIN_DAYS_OF_A_FIGURE
        terms = _terms(mean)[usable].astype(float)
        variance = squares[usable] / (days[usable] - 1) + MIN_VARIANCE / 2
        coefficients = np.zeros(terms.shape[-1])
        normal = terms.T @ terms + np.eye(len(coefficients))
        for _ in range(15):
            misfit = (variance / np.exp(terms @ coefficients) - 1).clip(max=3)
            coefficients += 0.7 * np.linalg.solve(normal, terms.T @ misfit)
        fitted.append(coefficients)
    return np.array(fitted, np.float32)


class Expected(NamedTuple):
    """On the rooted scale. `centre` is NaN where the history is too short."""

    centre: Floats
    above: Floats
    below: Floats

    @classmethod
    def of(cls, moments: Moments, spreads: Floats) -> "Expected":
        mean, squares, squares_above, days = moments
        elsewhere = np.exp(np.einsum("...rct,rt->...rc", _terms(mean), spreads))
        shared = (
            MIN_VARIANCE * days + OTHER_HOMES_DAYS * elsewhere + (1 - OWN_SIDE_WEIGHT) * squares
        )
        share = (1 + 1 / np.maximum(days, 1)) / (np.maximum(days, 1) - 1 + OTHER_HOMES_DAYS)
        above, below = (
            np.sqrt((shared + 2 * OWN_SIDE_WEIGHT * side) * share)
            for side in (squares_above, squares - squares_above)
        )
        return cls(np.where(days >= MIN_DAYS_OF_A_FIGURE, mean, np.nan), above, below)

    def deviations(self, roots: Floats) -> Floats:
        errors = roots - self.centre
        deviations: Floats = errors / np.where(errors > 0, self.above, self.below)
        return deviations

    def held(self, roots: Floats, spreads: float) -> Floats:
        low, high = self.centre - spreads * self.below, self.centre + spreads * self.above
        return np.where(roots > high, high, np.where(roots < low, low, roots))


def fit_tails(deviations: Floats) -> Floats:
    """Side × row × (day, night): the deviation that few ordinary days reach in any stretch."""
    known = np.nan_to_num(deviations[BY_STRETCH])
    furthest = [
        np.stack([side[..., night == AT_NIGHT].max(axis=-1) for night in (0, 1)], axis=-1)
        for side in (-known, known)
    ]
    tails: Floats = np.quantile(furthest, 1 - TAIL_SHARE, axis=1).clip(MIN_TAIL).astype("f")
    return tails


def surprises(deviations: Floats, tails: Floats) -> Floats:
    """Row × stretch, on one scale for figures with light tails and heavy ones; 0 where unknown."""
    known, (below, above) = np.nan_to_num(deviations[BY_STRETCH]), tails[..., AT_NIGHT]
    t = TAIL_SURPRISE * known / np.where(known > 0, above, below)
    # Student's t as a normal deviate (Wallace, 1959).
    z: Floats = np.sign(t) * np.sqrt(TAIL_FREEDOM * np.log1p(t * t / TAIL_FREEDOM))
    return z
