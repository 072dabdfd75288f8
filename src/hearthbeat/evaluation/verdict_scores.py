"""Scores of ordinary and changed days, to the figures by which methods are compared."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats, Ints
from hearthbeat.evaluation.metrics import auc

ALERT_RATE = 1 / 30
PREVALENCE = 24 / 442  # of the context-aware forest paper, so that F1 compares with its own
RESAMPLES, MIN_HOMES_FOR_INTERVALS = 400, 5


class Scored(NamedTuple):
    """An entry a day. `flagged` is by the method's own limit."""

    homes: Ints
    changed: Flags
    scores: Floats
    flagged: Flags

    @classmethod
    def of(cls, rows: pl.DataFrame, changed: pl.Expr, seed: int) -> "Scored":
        """A day without a score ranks lowest, and ties fall by lot, so that rates can be equal."""
        scores = pl.col("score").fill_null(-np.inf).rank("random", seed=seed).cast(pl.Float64)
        homes = pl.col("home").rank("dense").cast(pl.Int64) - 1
        columns = rows.select(
            homes, changed.alias("changed"), scores, pl.col("flagged").fill_null(False)
        )
        return cls._make(column.to_numpy() for column in columns)

    def at_equal_rate(self) -> Flags:
        ordinary = np.sort(self.scores[~self.changed])[::-1]
        return self.scores > (
            ordinary[int(ALERT_RATE * len(ordinary))] if len(ordinary) else np.inf
        )

    def share(self, flagged: Flags, changed: bool) -> float:
        own = flagged[self.changed == changed]
        return float(own.mean()) if len(own) else np.nan

    def f1(self, flagged: Flags) -> float:
        hits = self.share(flagged, True) * PREVALENCE
        false = self.share(flagged, False) * (1 - PREVALENCE)
        return 2 * hits / (hits + false + PREVALENCE)

    def auc_within_homes(self) -> float:
        own = [self.homes == home for home in np.unique(self.homes[self.changed])]
        aucs = np.array([auc(self.changed[days], self.scores[days]) for days in own])
        weights = np.array([self.changed[days].sum() for days in own]) * ~np.isnan(aucs)
        return float(np.nansum(aucs * weights) / weights.sum()) if weights.any() else np.nan


Figures = dict[str, Callable[[Scored], float]]
AT_EQUAL_RATE: Figures = {
    "auc": lambda days: auc(days.changed, days.scores),
    "recall": lambda days: days.share(days.at_equal_rate(), True),
    "f1": lambda days: days.f1(days.at_equal_rate()),
}
AT_OWN_LIMIT: Figures = {
    "untouched_flagged": lambda days: days.share(days.flagged, False),
    "recall": lambda days: days.share(days.flagged, True),
    "f1": lambda days: days.f1(days.flagged),
}
AGAINST_LABELS: Figures = {
    "auc_within_homes": Scored.auc_within_homes,
    "recall": AT_EQUAL_RATE["recall"],
}


def with_intervals(days: Scored, figures: Figures, seed: int) -> dict[str, float]:
    """95% intervals, by resampling whole homes, because one home's days are alike."""
    by_home = [np.flatnonzero(days.homes == home) for home in np.unique(days.homes)]
    enough = len(by_home) >= MIN_HOMES_FOR_INTERVALS
    draws = np.random.default_rng(seed).integers(
        len(by_home), size=(RESAMPLES * enough, len(by_home))
    )
    values = np.empty((len(draws), len(figures)))
    for number, drawn in enumerate(draws):
        rows = np.concatenate([by_home[home] for home in drawn])
        homes = np.arange(len(drawn)).repeat([len(by_home[home]) for home in drawn])
        sample = Scored._make(part[rows] for part in days)._replace(homes=homes)
        values[number] = [figure(sample) for figure in figures.values()]
    row: dict[str, float] = {}
    for (name, figure), own in zip(figures.items(), values.T, strict=True):
        known = own[~np.isnan(own)]
        low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (np.nan, np.nan)
        row |= {name: figure(days), f"{name}_low": low, f"{name}_high": high}
    return row
