"""`reproduce gru` beside a Keras loop over the same 75 fits. Needs keras and tensorflow-cpu.

python benchmarks/gru_against_keras.py TIHM/Activity.csv.gz
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import hearthbeat
from hearthbeat.evaluation.gru_data import zone_counts
from hearthbeat.evaluation.gru_trial import Trial
from hearthbeat.routine import gru
from hearthbeat.routine import zone_forecast as zones
from hearthbeat.routine.usual import DEVELOPMENT_DAYS

SEEDS = 20


def keras_forecasts(development: zones.Development) -> np.ndarray:
    import keras

    keras.utils.set_random_seed(0)
    scale, days = development.forecaster.scale, gru.LOOKBACK_DAYS
    windows = np.lib.stride_tricks.sliding_window_view(scale.down(development.series), days + 1, 1)
    forecasts = np.full(development.series.shape, np.nan)
    for row, examples in enumerate(windows):
        inputs, targets = examples[:, :-1, None], examples[:, -1]
        for fold in development.folds:
            keras.backend.clear_session()
            layers = keras.layers.GRU(32), keras.layers.Dense(16, "relu"), keras.layers.Dense(1)
            model = keras.Sequential([keras.Input((days, 1)), *layers])
            model.compile("adam", "mse")
            stop = keras.callbacks.EarlyStopping(patience=10, restore_best_weights=True)
            past, held_out = slice(fold.start - days), slice(fold.start - days, fold.stop - days)
            settings = {"batch_size": 4, "epochs": 100, "validation_split": 0.2, "verbose": 0}
            model.fit(inputs[past], targets[past], callbacks=[stop], **settings)
            forecasts[row, fold] = np.asarray(model(inputs[held_out]))[:, 0]
    return (forecasts * scale.span + scale.low).clip(0)


def whole_process(events: pl.DataFrame, folder: Path) -> tuple[float, int]:
    """Seconds, and the number of homes that had enough days."""
    events.write_csv(folder / "events.csv")
    call = [sys.executable, "-m", "hearthbeat", "reproduce", "gru", "events.csv", "--out", "."]
    started = time.perf_counter()
    subprocess.run(call, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, pl.read_csv(folder / "summary.csv")["homes"][0]


def main(path: str, folder: Path) -> None:
    events = pl.read_csv(path, infer_schema=False)
    for recording in hearthbeat.read(events).recordings:
        counts = zone_counts(recording).last(DEVELOPMENT_DAYS + zones.TEST_DAYS)
        combinations = zones.usable_combinations(zones.daily_totals(counts.hours))
        if len(counts.dates) == 28 and len(combinations) == 15:
            break
    one, _ = whole_process(events.filter(patient_id=counts.home), folder)
    every, homes = whole_process(events, folder)
    further = (every - one) / (homes - 1)
    fitted = [Trial(counts, combinations, "paper", 21, seed).development for seed in range(SEEDS)]
    ours = [development.errors(development.held_out)[1].mean() for development in fitted]
    started = time.perf_counter()
    theirs = fitted[0].errors(keras_forecasts(fitted[0]))[1].mean()
    keras = time.perf_counter() - started
    print(f"Keras, 75 fits of home {counts.home}: {keras:.0f} s")
    print(f"reproduce gru, whole process: {one:.1f} s ({keras / one:.0f}×)")
    print(f"Each of {homes - 1} further homes: {further:.2f} s ({keras / further:.0f}×)")
    print(f"Mean RMSE: Keras {theirs:.3f}; ours {np.mean(ours):.3f}, SD {np.std(ours):.3f} by seed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
