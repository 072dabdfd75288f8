"""The default verdict with each part taken out, and with each paper's score put in.

python benchmarks/ablation.py MODELS Activity.csv.gz

MODELS is OUT/all of folds.py. Days and changes are those of `hearthbeat evaluate`.
"""

import sys
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import polars as pl

import hearthbeat
from hearthbeat.detectors import calibration, expected, joint, weighing
from hearthbeat.evaluation import verdict_trial as trial
from hearthbeat.evaluation.verdict_scores import AT_EQUAL_RATE, Scored
from hearthbeat.judge import Judge
from hearthbeat.observer import observed
from hearthbeat.options import Method
from hearthbeat.workers import run_all

ROUNDS = 6
WEIGHTS = (0.05, 0.15, 0.3)  # of a paper's score, in its standard deviations
PAPERS = [method for method in Method if method is not Method.DEFAULT]


def without_part(name: str) -> object:
    def weigh(*arguments):
        whole = weighing.weigh(*arguments)
        return whole._replace(parts=whole.parts | {name: -99.0})

    return patch.object(joint, "weigh", weigh)


VARIANTS = {
    "default": nullcontext,
    "without the network": partial(without_part, "network"),
    "without novelty": partial(without_part, "novelty"),
    "without markers": lambda: patch.object(joint, "CONCERNS", {}),
    "without shrinkage": lambda: patch.object(expected, "OTHER_HOMES_DAYS", 0.01),
    "without adjusting to the home": lambda: patch.object(calibration, "OTHER_HOMES_DAYS", 1e9),
    "without ranking by restlessness": lambda: patch.object(joint, "BUSTLE_SAY", 0),
}


def one_home(recording, models, seed: int) -> pl.DataFrame:
    days = [seen.day for seen in observed(recording)]
    compared = trial.compared_days(recording, days)
    cases, parts = trial.changed_days(recording, compared, ROUNDS, seed, models), []
    for name in (*VARIANTS, *PAPERS):
        method = name if name in PAPERS else Method.DEFAULT
        with VARIANTS.get(name, nullcontext)():
            judge, started = (
                Judge(recording.home, method=method, models=models),
                time.process_time(),
            )
            rows = pl.DataFrame(list(trial.method_rows(judge, days, cases, False)), trial.COLUMNS)
        each_ms = 1000 * (time.process_time() - started) / len(rows)
        parts.append(rows.with_columns(method=pl.lit(str(name)), ms=each_ms))
    rows = pl.concat(parts).with_columns(home=pl.lit(recording.home.name))
    return rows.filter(pl.col("date").is_in([day.date for day in compared]))


def figures(rows: pl.DataFrame) -> list[float]:
    days = Scored.of(rows, pl.col("case") != trial.UNTOUCHED, seed=0)
    return [figure(days) for figure in AT_EQUAL_RATE.values()]


def main(folder: Path, path: str) -> None:
    folds = [hearthbeat.load_models(own) for own in sorted(folder.iterdir())]
    tasks = [
        partial(one_home, r, next(m for m in folds if r.home.name not in m.verdict.homes), seed)
        for seed, r in enumerate(hearthbeat.read(path).recordings)
    ]
    rows, score = pl.concat(run_all("Replaying", tasks, progress=True)), pl.col("score")
    print("| | AUC | Recall | F1 | ms a day |\n|---|---|---|---|---|")
    for name in (*VARIANTS, *PAPERS):
        own = rows.filter(method=str(name))
        found, cost = figures(own), f"{own['ms'].median():.1f}"
        if name in PAPERS:
            added = own.select(((score - score.median()) / score.std()).fill_null(0))["score"]
            blends = (
                rows.filter(method="default").with_columns(score + w * added) for w in WEIGHTS
            )
            name, cost = f"with `{name}`", f"+{cost}"
            found = max(map(figures, blends), key=lambda figures: figures[-1])
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in found)} | {cost} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
