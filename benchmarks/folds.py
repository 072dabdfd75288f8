"""Fit the models four times, each without a quarter of the homes, to score those homes with.

python benchmarks/folds.py OUT FILE... [--without KIND[,KIND]...]

OUT/all/0 to 3 each hold a verdict and a stillness model, and `homes.txt`, the homes that they never
saw. Each `--without` adds a folder of verdicts that were not taught those kinds of change.
"""

import argparse
from pathlib import Path

import hearthbeat
from hearthbeat.models import Models
from hearthbeat.training.stillness import fit_stillness
from hearthbeat.training.verdict import fit_by_folds, lessons_of

FOLDS = 4

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--without", nargs="+", default=[])
    given = parser.parse_args()
    recordings = hearthbeat.read(given.files).recordings
    lessons = lessons_of(recordings, seed=0, progress=True)
    for name in ("all", *given.without):
        for fold, model in enumerate(fit_by_folds(lessons, FOLDS, 0, name.split(","))):
            unseen = [lesson.home for lesson in lessons if lesson.home not in model.homes]
            seen = [recording for recording in recordings if recording.home.name not in unseen]
            stillness = fit_stillness(seen, seed=0, progress=True) if name == "all" else None
            Models(verdict=model, stillness=stillness).write(folder := given.out / name / str(fold))
            (folder / "homes.txt").write_text(" ".join(unseen))
