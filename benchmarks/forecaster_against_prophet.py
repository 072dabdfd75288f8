"""The fast forecaster beside Prophet: three folds and a last fit, for every marker of a home.

python benchmarks/forecaster_against_prophet.py INTERVALS_OR_LABELLED_EVENTS...
"""

import sys
import time

import numpy as np

from hearthbeat.evaluation.markers_data import marker_days
from hearthbeat.evaluation.prophet_model import prophet_forecast, prophet_held_out
from hearthbeat.routine.activity_markers import NAMES
from hearthbeat.routine.folds import expanding_folds, fold_errors
from hearthbeat.routine.forecast import fit_forecast, held_out_errors
from hearthbeat.sources.mixed import read_mixed


def main(paths: list[str]) -> None:
    prophet_forecast(np.arange(1, 20) + 700_000, np.arange(19.0), np.array([700_030]), 0)  # warm up
    print("| Home | Days | Markers | Prophet | Fast | Ratio | MAE, fast ÷ Prophet |")
    print("|---|---|---|---|---|---|---|")
    for source in read_mixed(paths).homes.values():
        home = marker_days(source, {})
        days, folds = home.ordinals, expanding_folds(len(home.days), 3)
        values = home.values[:, [NAMES.index(marker) for marker in home.modelled]]
        values = values[:, (~np.isnan(values[: folds[0].start])).sum(axis=0) >= 2]

        started = time.perf_counter()
        errors = np.full(values.shape, np.nan)
        for column, own in enumerate(values.T):
            known = ~np.isnan(own)
            own_folds = [slice(*(known[:end].sum() for end in (f.start, f.stop))) for f in folds]
            own_folds = [fold for fold in own_folds if fold.stop > fold.start]
            errors[known, column] = (
                prophet_held_out(days[known], own[known], own_folds, 0) - own[known]
            )
            prophet_forecast(days[known], own[known], days, 0)
        prophet_s, started = time.perf_counter() - started, time.perf_counter()
        fast_errors = held_out_errors(days, values, folds)
        fit_forecast(days, values).predict(days)
        fast_s = time.perf_counter() - started

        ratio = np.nanmean(fold_errors(fast_errors, folds)[0] / fold_errors(errors, folds)[0])
        times = f"{prophet_s:.1f} s | {fast_s * 1000:.1f} ms | {prophet_s / fast_s:,.0f}×"
        print(f"| {home.home} | {len(days)} | {values.shape[1]} | {times} | {ratio:.2f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
