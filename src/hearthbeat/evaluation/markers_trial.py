"""One marker of one home under the markers paper's protocol, and a home under the corrected one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearthbeat.arrays import Floats, Ints
from hearthbeat.detectors.deviation_cost import FOLDS, DeviationCost, Deviations
from hearthbeat.evaluation.markers_data import MarkerDays
from hearthbeat.routine.activity_markers import NAMES
from hearthbeat.routine.folds import expanding_folds, fold_errors
from hearthbeat.routine.forecast import held_out_errors
from hearthbeat.routine.usual import MIN_DAYS_OF_A_FIGURE

PROPHET, FAST, MEAN = "Prophet", "Fast forecaster", "Plain mean"

Errors = dict[str, tuple[float, float]]  # model → MAE and RMSE


@dataclass(frozen=True)
class ProphetFit:
    """Arrays have an entry for each of the home's days, outliers included."""

    errors: Errors
    fitted: dict[str, Floats]
    without_deviations: dict[str, Floats] | None


def _errors(forecasts: dict[str, Floats], values: Floats, folds: list[slice]) -> Errors:
    pairs = {name: fold_errors(own - values, folds) for name, own in forecasts.items()}
    return {name: (float(mae), float(rmse)) for name, (mae, rmse) in pairs.items()}


def compare_regressors(days: Ints, values: Floats, seed: int, only: Sequence[str] = ()) -> Errors:
    from hearthbeat.evaluation.regressors import regressor_forecasts

    folds = expanding_folds(len(days), FOLDS)
    return _errors(regressor_forecasts(days, values, folds, seed, only), values, folds)


def fit_prophet(
    days: Ints, values: Floats, every_day: Ints, threshold: float, seed: int, band: bool
) -> ProphetFit:
    """Cross-validate, fit on all days, then fit again on those that do not deviate."""
    from hearthbeat.evaluation.prophet_model import prophet_forecast, prophet_held_out

    folds, mean = expanding_folds(len(days), FOLDS), np.full(len(days), np.nan)
    for fold in folds:
        mean[fold] = values[: fold.start].mean()
    fast = held_out_errors(days, values[:, None], folds)[:, 0] + values
    forecasts = {PROPHET: prophet_held_out(days, values, folds, seed), FAST: fast, MEAN: mean}
    errors = _errors(forecasts, values, folds)
    fitted = prophet_forecast(days, values, every_day, seed, band)
    normal = (
        np.abs(fitted["yhat"][np.isin(every_day, days)] - values) <= threshold * errors[PROPHET][0]
    )
    enough = normal.sum() >= MIN_DAYS_OF_A_FIGURE
    refitted = prophet_forecast(days[normal], values[normal], every_day, seed) if enough else None
    return ProphetFit(errors, fitted, refitted)


def paper_deviations(home: MarkerDays, fits: dict[str, ProphetFit]) -> Deviations:
    """Days are scored by a model that was fitted on them, against an MAE without the outliers."""
    predicted, mae = np.full(home.values.shape, np.nan), np.full(len(NAMES), np.nan)
    for marker, fit in fits.items():
        predicted[:, NAMES.index(marker)] = fit.fitted["yhat"]
        mae[NAMES.index(marker)] = fit.errors[PROPHET][0] or np.nan
    return Deviations(
        home.as_in_paper, predicted, np.broadcast_to(mae, predicted.shape), home.rules
    )


def corrected_deviations(home: MarkerDays) -> Deviations:
    """What `analyze --method markers` does with the same markers."""
    detector = DeviationCost(home.rules)
    predicted, mae = np.full((2, *home.values.shape), np.nan)
    for n, (day, markers) in enumerate(zip(home.days, home.values, strict=True)):
        if found := detector.compare(day, markers):
            predicted[n], mae[n] = found.predicted, found.mae
        detector.remember(day, markers)
    return Deviations(home.values, predicted, mae, home.rules)
