"""Run a paper's whole method on any data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hearthbeat.errors import InputError
from hearthbeat.evaluation.labelled_days import given_labels
from hearthbeat.evaluation.study import Study
from hearthbeat.options import DateOrder, Grid, Paper, check_seed, chosen
from hearthbeat.sources.events import Recording
from hearthbeat.sources.layouts.summaries import ActivityLog, HourlyCounts
from hearthbeat.sources.mixed import read_mixed
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import SetAside, describe_set_aside

SUMMARIES: dict[type, tuple[str, list[Paper]]] = {
    HourlyCounts: ("hourly counts", [Paper.GRU]),
    ActivityLog: ("intervals", [Paper.MARKERS, Paper.HABITS]),
}


def reproduce(
    paper: Paper | str,
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    seed: int = 0,
    development_days: int = 21,
    test_days: int = 7,
    select_on: str | None = None,
    labels: PathLike | None = None,
    label_type: str | None = None,
    grid: Grid | str = "quick",
    resume: PathLike | None = None,
    gap_minutes: float = 60,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
    progress: bool = True,
) -> Study:
    """The options are those of `hearthbeat reproduce`. `resume` is a folder to keep fits in."""
    paper, order = chosen(Paper, paper), chosen(DateOrder, date_order) if date_order else None
    check_seed(seed)
    if labels is not None and paper is not Paper.FOREST:
        raise InputError("--labels is for `reproduce forest`.")
    aside = SetAside()
    known = given_labels(labels, label_type, order, encoding, aside)
    given = read_mixed(source, timezone=timezone, home=home, order=order, encoding=encoding)
    for name, own in given.homes.items():
        what, papers = SUMMARIES.get(type(own), ("events", [paper]))
        if paper not in papers:
            takers = " or ".join(f"`reproduce {taker}`" for taker in papers)
            raise InputError(f"{name} has {what}, which only {takers} takes.")

    # Each paper's libraries are slow to load, and the others do not need them.
    homes = given.homes.values()
    recordings = [own for own in homes if isinstance(own, Recording)]
    if paper is Paper.GRU:
        from hearthbeat.evaluation.gru import study_gru

        counts = [own for own in homes if not isinstance(own, ActivityLog)]
        study = study_gru(
            counts,
            development_days=int(development_days),
            test_days=int(test_days),
            seed=seed,
            progress=progress,
        )
    elif paper is Paper.MARKERS:
        from hearthbeat.evaluation.markers import study_markers

        logs = [
            (own, given.settings.of(name).marker_rules)
            for name, own in given.homes.items()
            if not isinstance(own, HourlyCounts)
        ]
        study = study_markers(logs, select_on=select_on, seed=seed, progress=progress)
    elif paper is Paper.HABITS:
        from hearthbeat.evaluation.habits import study_habits

        lived = [own for own in homes if not isinstance(own, HourlyCounts)]
        study = study_habits(lived, gap_minutes=gap_minutes, seed=seed, progress=progress)
    elif paper is Paper.ACTIVITIES:
        from hearthbeat.evaluation.activities import study_activities

        study = study_activities(
            recordings,
            grid=chosen(Grid, grid),
            resume=Path(resume) if resume else None,
            seed=seed,
            progress=progress,
        )
    else:
        from hearthbeat.evaluation.forest import study_forest

        study = study_forest(recordings, labels=known, seed=seed, progress=progress)
    study.notes += [*given.notes, *describe_set_aside(aside.table())]
    return study
