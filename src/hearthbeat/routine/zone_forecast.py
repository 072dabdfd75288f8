"""Forecasts of daily counts in the GRU paper's four zones and their 15 combinations.

Five expanding folds choose the combination with the lowest error, and a last fit on the whole
development period forecasts the days after it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.routine.day import MIN_KNOWN_SHARE
from hearthbeat.routine.folds import expanding_folds, fold_errors
from hearthbeat.routine.gru import LOOKBACK_DAYS, Forecasters, Job, train
from hearthbeat.routine.zones import ZONES

TEST_DAYS = 7
FOLDS = 5
MIN_DEVELOPMENT_DAYS = 10  # the first fold needs an example to fit and one to stop by
THRESHOLD_QUANTILE = 0.95
MIN_THRESHOLD = 0.5  # the spread of a Poisson count's square root

Combination = tuple[str, ...]


def daily_totals(hours: Floats) -> Floats:
    """NaN for a day with too many missing hours."""
    seen = (~np.isnan(hours)).mean(axis=-1) >= MIN_KNOWN_SHARE
    return np.where(seen, np.nansum(hours, axis=-1), np.nan)


def usable_combinations(totals: Floats) -> list[Combination]:
    """Of the zones, in zone × day `totals`, that were seen on every day and are not constant."""
    zones = [zone for zone, own in zip(ZONES, totals, strict=True) if np.ptp(own) > 0]
    return [c for size in range(1, len(zones) + 1) for c in combinations(zones, size)]


def combined(by_zone: Floats, chosen: list[Combination]) -> Floats:
    rows = list(ZONES)
    return np.array([by_zone[[rows.index(zone) for zone in c]].sum(axis=0) for c in chosen])


@dataclass(frozen=True)
class Scale:
    """Min–max scaling, row by row."""

    low: Floats
    span: Floats

    @classmethod
    def of(cls, series: Floats) -> "Scale":
        return cls(series.min(axis=1, keepdims=True), np.ptp(series, axis=1, keepdims=True).clip(1))

    def down(self, series: Floats) -> Floats:
        return (series - self.low) / self.span


@dataclass(frozen=True)
class CountForecaster:
    networks: Forecasters
    scale: Scale

    def predict(self, series: Floats) -> Floats:
        """A forecast for each day of `series` and the one after; NaN for the first three."""
        scaled = self.networks.predict(self.scale.down(series))
        counts = (scaled * self.scale.span + self.scale.low).clip(0)
        return np.pad(counts, ((0, 0), (LOOKBACK_DAYS, 0)), constant_values=np.nan)


def fit_forecasters(
    series: Floats, training_days: list[int], seed: int, leaky_scaling: bool = False
) -> list[CountForecaster]:
    """One for each length of training. The paper scales them all by the whole of `series`."""
    scales = [Scale.of(series if leaky_scaling else series[:, :days]) for days in training_days]
    jobs = [Job(s.down(series), days) for s, days in zip(scales, training_days, strict=True)]
    return list(map(CountForecaster, train(jobs, seed), scales))


def root_residuals(actual: Floats, predicted: Floats) -> Floats:
    """Signed, and about equally spread for small and large counts."""
    return np.sqrt(actual) - np.sqrt(predicted)


@dataclass(frozen=True)
class Development:
    """Arrays are combination × development day. `held_out` is NaN outside the folds."""

    series: Floats
    folds: list[slice]
    held_out: Floats
    forecaster: CountForecaster

    def errors(self, predicted: Floats) -> tuple[Floats, Floats]:
        """MAE and RMSE over the folds, in units of each series' range, as the paper gives them."""
        return fold_errors(((predicted - self.series) / self.forecaster.scale.span).T, self.folds)

    @cached_property
    def ranking(self) -> list[int]:
        """The combinations by RMSE, then MAE."""
        return [int(row) for row in np.lexsort(self.errors(self.held_out))]

    @cached_property
    def thresholds(self) -> Floats:
        """The 95th percentile of held-out root residuals, by the rank that suits few days."""
        residuals = root_residuals(self.series, self.held_out)[:, self.folds[0].start :]
        days = residuals.shape[1]
        rank = min(int(np.ceil(THRESHOLD_QUANTILE * (days + 1))), days)
        thresholds: Floats = np.sort(np.abs(residuals))[:, rank - 1].clip(MIN_THRESHOLD)
        return thresholds


def develop(series: Floats, seed: int = 0, leaky_scaling: bool = False) -> Development:
    length = series.shape[1]
    folds = [
        slice(fold.start + LOOKBACK_DAYS, fold.stop + LOOKBACK_DAYS)
        for fold in expanding_folds(length - LOOKBACK_DAYS, FOLDS)
    ]
    training_days = [*(fold.start for fold in folds), length]
    *of_folds, final = fit_forecasters(series, training_days, seed, leaky_scaling)
    held_out = np.full(series.shape, np.nan)
    for fold, forecaster in zip(folds, of_folds, strict=True):
        held_out[:, fold] = forecaster.predict(series)[:, fold]
    return Development(series, folds, held_out, final)
