"""The habit-mining paper's two scores, and the usual CASAS method to hold them against."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score, recall_score

WINDOW_EVENTS = 30
TREES, MOST_EXAMPLES = 60, 200_000


def scores(truth: Any, said: Any) -> dict[str, float]:
    """Balanced accuracy is the mean recall of the labels that occur."""
    both = np.unique(np.concatenate([truth, said]), return_inverse=True)[1]
    truth, said = both[: len(truth)], both[len(truth) :]
    return {
        "weighted_f1": f1_score(truth, said, average="weighted", zero_division=0),
        "balanced_accuracy": recall_score(truth, said, labels=np.unique(truth), average="macro"),
    }


def _window_features(events: pl.DataFrame, timezone: str) -> Any:
    seconds = pl.col("time").dt.epoch("us") / 1e6
    wall, sensor = pl.col("time").dt.convert_time_zone(timezone), pl.col("sensor")
    names = events["sensor"].value_counts().top_k(100, by=["count", "sensor"])["sensor"].sort()
    columns = [
        wall.dt.hour().cast(pl.Int32) * 60 + wall.dt.minute(),
        wall.dt.weekday(),
        seconds.diff(),
        seconds.diff(WINDOW_EVENTS - 1),
        sensor.rank("dense"),
        *((sensor == n).cast(pl.Int32).rolling_sum(WINDOW_EVENTS, min_samples=1) for n in names),
        *(seconds - pl.when(sensor == n).then(seconds).forward_fill() for n in names),
    ]
    named = (c.cast(pl.Float32).fill_null(-1).alias(str(n)) for n, c in enumerate(columns))
    return events.select(named).to_numpy()


def forest_labels(events: pl.DataFrame, timezone: str, earlier: int, seed: int) -> Any:
    """The later events' labels, by a random forest on the 30 events that end with each.

    Source: the features of Krishnan and Cook, Pervasive and Mobile Computing 10, 2014.
    """
    features, labels = _window_features(events, timezone), events["label"].to_numpy()
    taught = slice(0, earlier, -(-earlier // MOST_EXAMPLES))
    forest = RandomForestClassifier(TREES, min_samples_leaf=2, random_state=seed)
    return forest.fit(features[taught], labels[taught]).predict(features[earlier:])
