"""The tables and sentences of `hearthbeat evaluate`."""

from collections.abc import Sequence

import polars as pl

from hearthbeat.evaluation.labelled_days import Labels, with_labels
from hearthbeat.evaluation.study import Row, Study
from hearthbeat.evaluation.verdict_scores import (
    AGAINST_LABELS,
    AT_EQUAL_RATE,
    AT_OWN_LIMIT,
    MIN_HOMES_FOR_INTERVALS,
    Figures,
    Scored,
    with_intervals,
)
from hearthbeat.evaluation.verdict_trial import CHANCE, DAILY_COUNT, UNTOUCHED
from hearthbeat.options import Method
from hearthbeat.views.figures import Bars

ORDER = (*Method, DAILY_COUNT, CHANCE)
CHANGED = pl.col("case") != UNTOUCHED
FEW_DAYS = 150


def _by_method(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {str(name): own for name in ORDER if len(own := rows.filter(method=name))}


def _table(rows: pl.DataFrame, changed: pl.Expr, figures: Figures, seed: int) -> list[Row]:
    return [
        {"method": method, **with_intervals(Scored.of(own, changed, seed), figures, seed)}
        for method, own in _by_method(rows).items()
    ]


def _printed(study: Study, name: str, figures: Sequence[str]) -> list[str]:
    def cell(row: dict[str, float | None], figure: str) -> str:
        digits = 3 if figure == "untouched_flagged" else 2
        value, low, high = (row[figure + end] for end in ("", "_low", "_high"))
        interval = "" if low is None else f" ({low:.{digits}f} to {high:.{digits}f})"
        return ("" if value is None else f"{value:.{digits}f}{interval}").ljust(26)

    lines = [f"  {'':16}" + "".join(figure.replace("_", " ").ljust(26) for figure in figures)]
    for row in study[name].rows(named=True):
        lines.append(f"  {row['method']:16}" + "".join(cell(row, figure) for figure in figures))
    return [f"{study.tables[name].title}:", *map(str.rstrip, lines)]


def _by_change(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    table = rows.filter(CHANGED, method=CHANCE).group_by(change="case").agg(days=pl.len())
    for method, own in _by_method(rows).items():
        caught = own.with_columns(caught=Scored.of(own, CHANGED, seed).at_equal_rate())
        recalls = caught.group_by(change="case").agg(pl.mean("caught").alias(method))
        table = table.join(recalls, on="change")
    return table.sort("change")


def _on_the_default(study: Study, rows: pl.DataFrame) -> None:
    flagged, compared = pl.col("flagged"), rows.filter("compared")
    homes = compared.group_by("home").agg(
        untouched_days=(~CHANGED).sum(),
        untouched_flagged=flagged.filter(~CHANGED).mean(),
        changed_days=CHANGED.sum(),
        recall=flagged.filter(CHANGED).mean(),
    )
    study.add("homes", "The default in each home", homes.sort("home"))
    changes = compared.filter(CHANGED).group_by(change="case")
    reasons = changes.agg(
        recall=flagged.mean(), named=pl.mean("named"), example=pl.col("reason").drop_nulls().first()
    )
    study.add(
        "reasons",
        "The default by change, and whether its first reason names it",
        reasons.sort("change"),
    )
    if caught := rows["named"].count():
        study.findings.append(
            f"The default's first reason names the change on {rows['named'].sum()} "
            f"of the {caught} changed days that it caught."
        )
    if len(early := rows.filter("provisional")):
        study.findings.append(
            f"While its verdicts were provisional, it called "
            f"{early['flagged'].sum()} of {len(early)} untouched days unusual."
        )


def _against_labels(study: Study, rows: pl.DataFrame, labels: Labels, seed: int) -> None:
    untouched = rows.filter(~CHANGED, "compared")
    judged = untouched.filter(method=CHANCE).select("home", "date")
    days = untouched.join(
        with_labels(study, judged, labels).drop_nulls("anomalous"),
        on=["home", "date"],
        maintain_order="left",
    )
    if days["anomalous"].n_unique() < 2:
        study.notes.append(
            "The labels give no judged days of both kinds, so nothing is scored by them."
        )
        return
    count = days.filter(method=CHANCE)["anomalous"].sum()
    title = f"Against the {count} labelled days; recall is at 1 other day in 30"
    study.add("labelled", title, _table(days, pl.col("anomalous"), AGAINST_LABELS, seed))
    study.printed += ["", *_printed(study, "labelled", list(AGAINST_LABELS))]


def study_verdicts(rows: pl.DataFrame, labels: Labels | None, seed: int) -> Study:
    """`rows` are those of `replay`, for all homes."""
    study, compared = Study("How well unusual days are found"), rows.filter("compared")
    sizes = compared.filter(method=CHANCE).select(
        pl.n_unique("home"), changed=CHANGED.sum(), days=pl.len()
    )
    homes, changed, days = sizes.row(0)
    study.findings.append(
        f"{days - changed} untouched and {changed} changed days in {homes} home(s). "
        "The changes are made up, and untouched days hold real upsets, so this compares methods "
        "and says nothing clinical. F1 is worked out as if 1 day in 18 were changed."
    )
    study.findings.append(
        "Intervals are 95%, from resampling homes."
        if homes >= MIN_HOMES_FOR_INTERVALS
        else f"Intervals need {MIN_HOMES_FOR_INTERVALS} homes."
    )
    if days - changed < FEW_DAYS:
        study.notes.append(
            "With so few days, one false alarm more or less moves every figure a lot."
        )
    study.add(
        "methods",
        "At an equal alert rate of 1 untouched day in 30",
        _table(compared, CHANGED, AT_EQUAL_RATE, seed),
    )
    with_limits = compared.drop_nulls("flagged")
    study.add(
        "own_limits",
        "At each method's own limit",
        _table(with_limits, CHANGED, AT_OWN_LIMIT, seed),
    )
    study.printed += [
        *_printed(study, "methods", list(AT_EQUAL_RATE)),
        "",
        *_printed(study, "own_limits", list(AT_OWN_LIMIT)),
    ]
    if labels:
        _against_labels(study, rows, labels, seed)
    if "labelled" not in study.tables:
        study.omitted.append("labelled")
    study.add("changes", "Recall by change, at that equal rate", _by_change(compared, seed))
    _on_the_default(study, rows.filter(method=Method.DEFAULT))
    study.add("scores", "Every score", rows.drop("named", "reason", "provisional"))
    methods = study["methods"]
    series = {name: methods[name.lower()].to_list() for name in ("Recall", "F1", "AUC")}
    study.figures.append(Bars(study.tables["methods"].title, methods["method"].to_list(), series))
    return study
