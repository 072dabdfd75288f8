"""The fast forecaster: a robust trend and weekday effects, for all markers in one solve.

It takes the place of Prophet in the behaviour markers paper. Two months cannot show a season, so
there is no yearly term; and both the trend and the weekdays are shrunk towards none, so that a
short history forecasts little more than its median.
"""

from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.routine.folds import mean_of_known

TREND_UNIT_DAYS = 28
TREND_CARRIES_ON_DAYS = 7
# What it takes to move the level, the trend and each weekday, in days' worth of evidence.
SHRINKAGE = np.diag([1e-9, 6.0, *[6.0] * 7])
HUBER_SPREADS = 0.5
ROUNDS = 8


def _design(days: Ints, centre: float, last: int) -> Floats:
    trend = (np.minimum(days, last + TREND_CARRIES_ON_DAYS) - centre) / TREND_UNIT_DAYS
    return np.column_stack([np.ones(len(days)), trend, np.eye(7)[(days - 1) % 7]])


@dataclass(frozen=True)
class Forecast:
    """Days are `date.toordinal()`. Results have a column a marker, NaN for one never seen."""

    coefficients: Floats
    centre: float
    last: int

    def predict(self, days: Ints) -> Floats:
        return _design(days, self.centre, self.last) @ self.coefficients

    def trend(self, days: Ints) -> Floats:
        return _design(days, self.centre, self.last)[:, :2] @ self.coefficients[:2]

    @property
    def weekday_effects(self) -> Floats:
        """Monday first."""
        return self.coefficients[2:]


def fit_forecast(days: Ints, values: Floats) -> Forecast:
    """`values` is day × marker, with NaN where missing. Huber's loss, by reweighting."""
    centre, last = float(days.mean()), int(days[-1])
    design, known = _design(days, centre, last), ~np.isnan(values)
    products = (design[:, :, None] * design[:, None, :]).reshape(len(days), -1)
    level = mean_of_known(values, 0)
    centred = np.nan_to_num(values - level)
    errors = centred
    for _ in range(ROUNDS):
        reach = (
            HUBER_SPREADS * np.abs(errors * known).sum(axis=0) / known.sum(axis=0).clip(1) + 1e-9
        )
        weights = known * reach / np.maximum(np.abs(errors), reach)
        normal = (weights.T @ products).reshape(-1, *SHRINKAGE.shape) + SHRINKAGE
        coefficients = np.linalg.solve(normal, ((weights * centred).T @ design)[..., None])[
            ..., 0
        ].T
        errors = centred - design @ coefficients
    coefficients[0] += level
    return Forecast(coefficients, centre, last)


def held_out_errors(days: Ints, values: Floats, folds: list[slice]) -> Floats:
    """Forecast less actual on each fold's days, from the days before the fold; otherwise NaN."""
    errors = np.full(values.shape, np.nan)
    for fold in folds:
        forecast = fit_forecast(days[: fold.start], values[: fold.start])
        errors[fold] = forecast.predict(days[fold]) - values[fold]
    return errors
