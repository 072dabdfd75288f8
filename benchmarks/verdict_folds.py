"""Fit the verdict four times, each without a quarter of the homes, to score those homes with.

python benchmarks/verdict_folds.py OUT FILE... [--without KIND[,KIND]...]

OUT/all/0 to 3 each hold a model and `homes.txt`, the homes that it never saw. Each `--without`
adds a folder of models that were not taught those kinds of change.
"""

import argparse
from pathlib import Path

import hearthbeat
from hearthbeat.models import Models
from hearthbeat.training.verdict import fit_by_folds, lessons_of

FOLDS = 4

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--without", nargs="+", default=[])
    given = parser.parse_args()
    lessons = lessons_of(hearthbeat.read(given.files).recordings, seed=0, progress=True)
    for name in ("all", *given.without):
        for fold, model in enumerate(fit_by_folds(lessons, FOLDS, 0, name.split(","))):
            Models(verdict=model).write(folder := given.out / name / str(fold))
            unseen = (lesson.home for lesson in lessons if lesson.home not in model.homes)
            (folder / "homes.txt").write_text(" ".join(unseen))
