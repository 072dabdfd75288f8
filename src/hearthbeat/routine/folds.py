"""Expanding folds in time, as scikit-learn's `TimeSeriesSplit` makes them, and errors over them."""

import numpy as np

from hearthbeat.arrays import Floats


def expanding_folds(length: int, folds: int) -> list[slice]:
    """Each fold's held-out stretch. It is trained on everything before that."""
    size = length // (folds + 1)
    return [slice(length - size * n, length - size * (n - 1)) for n in range(folds, 0, -1)]


def mean_of_known(values: Floats, axis: int) -> Floats:
    """`nanmean`, without its warning where nothing is known."""
    known = (~np.isnan(values)).sum(axis=axis)
    mean: Floats = np.nansum(values, axis=axis) / np.where(known, known, np.nan)
    return mean


def fold_errors(errors: Floats, folds: list[slice]) -> tuple[Floats, Floats]:
    """MAE and RMSE of errors with time along the first axis: each the mean of the folds' own."""
    absolute = np.array([mean_of_known(np.abs(errors[fold]), 0) for fold in folds])
    squared = np.array([mean_of_known(errors[fold] ** 2, 0) for fold in folds])
    return mean_of_known(absolute, 0), mean_of_known(np.sqrt(squared), 0)
