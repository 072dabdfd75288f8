"""How well flags and scores match the truth. NaN where a figure is not defined."""

import numpy as np
import polars as pl

from hearthbeat.arrays import Flags, Floats


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def auc(truth: Flags, scores: Floats) -> float:
    """The chance that a true case outscores another."""
    positives, negatives = int(truth.sum()), int((~truth).sum())
    ranks = pl.Series(scores).rank().to_numpy()[truth].sum()
    return _share(ranks - positives * (positives + 1) / 2, positives * negatives)


def detection(truth: Flags, flagged: Flags, scores: Floats) -> dict[str, float]:
    hits, positives, flags = int((truth & flagged).sum()), int(truth.sum()), int(flagged.sum())
    return {
        "days": len(truth),
        "positives": positives,
        "accuracy": float((truth == flagged).mean()),
        "auc": auc(truth, scores),
        "recall": _share(hits, positives),
        "precision": _share(hits, flags),
        "f1": _share(2 * hits, positives + flags),
        "others_flagged": _share(flags - hits, len(truth) - positives),
    }
