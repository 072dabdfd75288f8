"""A user's labels, beside the days that were scored."""

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path

import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.study import Study
from hearthbeat.options import DateOrder
from hearthbeat.sources.labels import read_labels
from hearthbeat.sources.reading import PathLike
from hearthbeat.sources.rows import SetAside, listed

Labels = Mapping[tuple[str | None, date], bool]


def given_labels(
    labels: PathLike | None,
    only: str | None,
    order: DateOrder | None,
    encoding: str,
    aside: SetAside,
) -> Labels | None:
    if not isinstance(labels, str | os.PathLike | None):
        raise InputError("Give the labels as the path of a CSV.")
    if only and not labels:
        raise InputError("--label-type goes with --labels.")
    return read_labels(Path(labels), only, order, encoding, aside) if labels else None


def with_labels(study: Study, days: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """A file that lists normal days too is taken as all that is known; otherwise the rest are."""
    named = {home for home, _ in labels}
    by_home = days["home"].n_unique() > 1 or named != {None}
    if by_home and None in named:
        raise InputError("With several homes, every row of the labels needs its home.")

    def key(home: str | None, day: date) -> tuple[str, date]:
        return str(home).lower() if by_home else "", day

    known = {key(*where): anomalous for where, anomalous in labels.items()}
    unlisted = False if all(labels.values()) else None
    found = [known.get(key(*where), unlisted) for where in days.select("home", "date").rows()]
    scored = {key(*where) for where in days.select("home", "date").rows()}
    if missed := sum(anomalous and where not in scored for where, anomalous in known.items()):
        study.notes.append(
            f"{missed} anomalous day(s) of the labels are not scored: they were not seen whole, "
            "came too early, or "
            f"are not of a home studied ({listed(days['home'].unique().sort().to_list())})."
        )
    return days.with_columns(anomalous=pl.Series(found, dtype=pl.Boolean))
