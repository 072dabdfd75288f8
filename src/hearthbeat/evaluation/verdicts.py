"""`hearthbeat evaluate`: how every method fares in the user's own homes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.labelled_days import given_labels
from hearthbeat.evaluation.study import Study
from hearthbeat.evaluation.verdict_study import study_verdicts
from hearthbeat.evaluation.verdict_trial import replay
from hearthbeat.fleet import Member, read_fleet
from hearthbeat.models import Models, given_models, shipped_verdict
from hearthbeat.options import DateOrder, Method, Sensitivity, check_seed, chosen
from hearthbeat.routine.usual import SETTLED_DAYS
from hearthbeat.sources.events import Recording
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import SetAside, describe_set_aside, listed

MOST_ROUNDS, MOST_FOLDS = 100, 50


def _without_each_home(
    recordings: Sequence[Recording], models: Sequence[Models], folds: int, seed: int, progress: bool
) -> list[Models]:
    from hearthbeat.training.verdict import fit_by_folds, lessons_of

    fitted = fit_by_folds(lessons_of(recordings, seed, progress), folds, seed, progress=progress)
    return [
        replace(own, verdict=next(m for m in fitted if recording.home.name not in m.homes))
        for recording, own in zip(recordings, models, strict=True)
    ]


def _flattered(members: Sequence[Member], models: Models) -> list[str]:
    taught = (models.verdict or shipped_verdict()).homes
    if not (known := [own.home.name for own in members if own.home.name in taught]):
        return []
    return [
        f"The default's model was taught on homes of these names: {listed(known)}. If these are "
        "the same homes, its figures flatter it; --folds 4 fits it anew without each."
    ]


def _fetched(
    trial: Callable[..., pl.DataFrame], fetch: Callable[[], Recording], **given: object
) -> pl.DataFrame:
    return trial(fetch(), **given)


def evaluate(
    source: PathLike | Sequence[PathLike] | Any,
    *,
    timezone: str | None = None,
    home: PathLike | None = None,
    labels: PathLike | None = None,
    label_type: str | None = None,
    rounds: int = 3,
    folds: int | None = None,
    sensitivity: Sensitivity | str = "normal",
    models: Models | PathLike | None = None,
    seed: int = 0,
    date_order: DateOrder | str | None = None,
    encoding: str = "utf-8",
    scheduler: str | None = None,
    scratch: PathLike | None = None,
    progress: bool = True,
) -> Study:
    """The options are those of `hearthbeat evaluate`."""
    check_seed(seed)
    if rounds not in range(1, MOST_ROUNDS + 1) or folds not in (None, *range(2, MOST_FOLDS + 1)):
        raise InputError(
            f"--rounds is from 1 to {MOST_ROUNDS}, and --folds from 2 to {MOST_FOLDS}."
        )
    order, aside = chosen(DateOrder, date_order) if date_order else None, SetAside()
    known = given_labels(labels, label_type, order, encoding, aside)
    trial = partial(
        replay, methods=list(Method), sensitivity=chosen(Sensitivity, sensitivity), rounds=rounds
    )
    models = given_models(models)
    with read_fleet(
        source,
        timezone=timezone,
        home=home,
        date_order=order,
        encoding=encoding,
        scheduler=scheduler,
        scratch=scratch,
        progress=progress,
        takes_counts=False,
        effort=len(Method) + rounds,
    ) as fleet:
        members = fleet.members
        given = models.for_each([member.home for member in members])
        if folds:
            recordings = [member.recording() for member in members]
            given = _without_each_home(recordings, given, folds, seed, progress)
        tasks = {
            member.home.name: partial(
                _fetched, trial, member.recording, models=own, seed=seed * len(members) + n
            )
            for n, (member, own) in enumerate(zip(members, given, strict=True))
        }
        rows = pl.concat(own for _, own in fleet.each("Replaying", tasks))
    if not rows["compared"].any():
        raise InputError(
            f"No home has more than {SETTLED_DAYS} whole days, which some methods need to learn."
        )
    study = study_verdicts(rows, known, seed)
    study.notes += [*fleet.notes, *(note for member in members for note in member.notes)]
    study.broken = fleet.broken
    study.notes += describe_set_aside(aside.table())
    study.notes += [] if folds else _flattered(members, models)
    return study
