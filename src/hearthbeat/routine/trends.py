"""How each watched figure has run over the weeks, by weekday, and what goes with its bad days."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from hearthbeat.arrays import Flags, Floats
from hearthbeat.routine.day import Day
from hearthbeat.routine.ramps import FROZEN_DAYS
from hearthbeat.routine.usual import Usual
from hearthbeat.routine.watched import WATCHED, Watched, watched_figures

MIN_DAYS = 14
DAYS_EITHER_SIDE = 10
MIN_DAYS_OF_A_GROUP = 4
BAD_SHARE = 0.2
# In standard errors. A report makes some fifty such comparisons, and few should pass by chance.
MIN_DISTANCE = 3.2


class Contrast(NamedTuple):
    """A figure's median on some days, and on the others."""

    figure: Watched
    then: float
    otherwise: float


@dataclass(frozen=True)
class Trend:
    """`usual` is that of the weeks around each day, and `first` the median of the first four."""

    figure: Watched
    dates: list[date]
    values: Floats
    usual: Usual
    first: float
    weekdays: dict[int, Contrast]
    on_bad_days: list[Contrast]


def _around(values: Floats) -> Usual:
    padded = np.pad(values, DAYS_EITHER_SIDE, constant_values=np.nan)
    return Usual(sliding_window_view(padded, 2 * DAYS_EITHER_SIDE + 1).T)


def _contrast(figure: Watched, values: Floats, off_trend: Floats, chosen: Flags) -> Contrast | None:
    """By Wilcoxon's rank sum, off the trend: two figures that both drift do not go together."""
    known = ~np.isnan(off_trend)
    values, chosen = values[known], chosen[known]
    some, others = int(chosen.sum()), int((~chosen).sum())
    if min(some, others) < MIN_DAYS_OF_A_GROUP:
        return None
    ranks = pl.Series(off_trend[known]).rank().to_numpy()
    lead = ranks[chosen].mean() - ranks.mean()
    error = ranks.std(ddof=1) * np.sqrt(others / some / len(ranks))
    found = Contrast(figure, float(np.median(values[chosen])), float(np.median(values[~chosen])))
    worth_telling = (found.then - found.otherwise) * np.sign(lead) >= figure.least(
        found.otherwise
    ) / 2
    return found if abs(lead) > MIN_DISTANCE * error and worth_telling else None


def find_trends(days: Sequence[Day]) -> list[Trend]:
    """Of whole days, in order."""
    table = np.array([watched_figures(day) for day in days]).reshape(-1, len(WATCHED)).T
    shown = {
        figure: values
        for figure, values in zip(WATCHED, table, strict=True)
        if (~np.isnan(values)).sum() >= MIN_DAYS and np.nanmax(np.abs(values)) > 0
    }
    usual = {figure: _around(values) for figure, values in shown.items()}
    off_trend = {figure: values - usual[figure].median for figure, values in shown.items()}
    weekdays, trends = np.array([day.date.weekday() for day in days]), []
    for figure, values in shown.items():
        if np.isnan(worse := off_trend[figure] * figure.worse).all():
            continue
        bad = worse > np.nanquantile(worse, 1 - BAD_SHARE)
        by_weekday = (_contrast(figure, values, off_trend[figure], weekdays == n) for n in range(7))
        with_it = (
            _contrast(f, shown[f], off_trend[f], bad) for f in shown if f.topic != figure.topic
        )
        trends.append(
            Trend(
                figure=figure,
                dates=[day.date for day in days],
                values=values,
                usual=usual[figure],
                first=float(np.median(values[~np.isnan(values)][:FROZEN_DAYS])),
                weekdays={number: found for number, found in enumerate(by_weekday) if found},
                on_bad_days=[found for found in with_it if found],
            )
        )
    return trends
