"""`reproduce forest` beside plain loops over scikit-learn's IsolationForest.

python benchmarks/forest_against_sklearn.py TIHM/Activity.csv.gz
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
from sklearn.ensemble import IsolationForest

import hearthbeat
from hearthbeat.detectors.day_features import FEATURES
from hearthbeat.evaluation.forest_trial import paper_scores, try_home


def sklearn_scores(training: np.ndarray, scored: np.ndarray, seed: int) -> np.ndarray:
    return -IsolationForest(random_state=seed).fit(training).score_samples(scored)


def timed(work: Callable[[], object]) -> tuple[float, object]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def main(path: str, folder: str) -> None:
    call = [sys.executable, "-m", "hearthbeat", "reproduce", "forest", path, "--out", folder]
    ours, _ = timed(lambda: subprocess.run(call, check=True, stdout=subprocess.DEVNULL))
    loop, trials = timed(
        lambda: [try_home(r, 0, sklearn_scores) for r in hearthbeat.read(path).recordings]
    )
    print(f"All the study: loop {loop:.0f} s, whole process {ours:.1f} s ({loop / ours:.0f}×)")

    homes = [trial.features.select(FEATURES).to_numpy() for trial in trials if trial]
    loop, theirs = timed(lambda: [paper_scores(home, 0, sklearn_scores) for home in homes])
    fast, ours = timed(lambda: [paper_scores(home, 0) for home in homes])
    print(f"The paper's forests alone: loop {loop:.1f} s, ours {fast:.2f} s ({loop / fast:.0f}×)")
    reseeded = [paper_scores(home, 1, sklearn_scores) for home in homes]
    theirs, ours, reseeded = (
        np.concatenate([s[0] for s in run]) for run in (theirs, ours, reseeded)
    )
    with_ours, with_itself = np.corrcoef([theirs, ours, reseeded])[0, 1:]
    print(f"Its scores correlate {with_ours:.3f} with ours, {with_itself:.3f} with its next seed's")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], scratch)
