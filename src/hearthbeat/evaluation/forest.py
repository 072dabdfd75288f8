"""`reproduce forest`: a forest for each kind of day, against one for all days."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.forest_trial import HISTORIES, MODELS, try_home
from hearthbeat.evaluation.labelled_days import Labels, with_labels
from hearthbeat.evaluation.metrics import auc, detection
from hearthbeat.evaluation.study import CORRECTED, PAPER, Study
from hearthbeat.routine.usual import LEARNING_DAYS
from hearthbeat.sources.events import Recording
from hearthbeat.views.figures import Figure, Plot, Series
from hearthbeat.workers import run_all

TOP_DAYS = 3


def _agreement(days: pl.DataFrame) -> pl.DataFrame:
    def top(model: str) -> pl.Expr:
        return pl.col("date").top_k_by(f"{model}_score", TOP_DAYS).sort()

    # Among a handful of days, any two rankings share their top three.
    days = days.filter(pl.len().over("home", "protocol") >= LEARNING_DAYS)
    tops = days.group_by("home", "protocol", maintain_order=True).agg(
        top(m).alias(m) for m in MODELS
    )
    shared = (
        pl.col("global").list.set_intersection("context").list.len() / pl.col("global").list.len()
    )
    as_text = pl.col(*MODELS).cast(pl.List(pl.String)).list.join(" ")
    return tops.with_columns(as_text, agreement=shared)


def _against_labels(study: Study, days: pl.DataFrame) -> None:
    days = days.drop_nulls("anomalous")
    if not days["anomalous"].any():
        study.notes.append("No scored day is labelled anomalous, so there are no metrics.")
        return
    rows = [
        {"protocol": protocol, "model": model}
        | detection(
            *(own[c].to_numpy() for c in ("anomalous", f"{model}_flagged", f"{model}_score"))
        )
        for (protocol,), own in days.group_by("protocol", maintain_order=True)
        for model in MODELS
    ]
    study.add("metrics", "Against the labels", rows)
    found_by = pl.when("global_flagged").then(pl.lit("global")).otherwise(pl.lit("context"))
    one_only = days.filter("anomalous", pl.col("global_flagged") != pl.col("context_flagged"))
    title = "Anomalous days that only one of the two finds"
    study.add("found_by_one", title, one_only.select("home", "protocol", "date", found_by=found_by))
    for row in study["metrics"].rows(named=True):
        figures = (
            f"{k} {row[k]:.2f}" for k in ("recall", "precision", "f1", "auc") if row[k] is not None
        )
        study.findings.append(
            f"{row['model'].title()} forest, {row['protocol']}, on {row['days']} days: "
            f"{', '.join(figures)}."
        )


def _augmentation(study: Study, trials: pl.DataFrame) -> None:
    rows = []
    for history in HISTORIES:
        own = trials.filter(history_days=history) if len(trials) else trials
        if not len(own) or not own["changed"].any():
            study.notes.append(f"No home has enough days to test retraining on {history} of them.")
            continue
        changed = own["changed"].to_numpy()
        plain, retrained = (auc(changed, own[name].to_numpy()) for name in ("plain", "retrained"))
        sizes = {
            "homes": own["home"].n_unique(),
            "changed_days": changed.sum(),
            "untouched_days": (~changed).sum(),
        }
        rows.append(
            {"history_days": history, **sizes, "auc_plain": plain, "auc_retrained": retrained}
        )
        study.findings.append(
            f"From {history} days, retraining on augmented ones takes the AUC on changed days "
            f"from {plain:.3f} to {retrained:.3f}."
        )
    study.add("augmentation", "Does retraining on augmented days help?", rows)


def _figures(days: pl.DataFrame) -> list[Figure]:
    figures: list[Figure] = []
    for (protocol,), own in days.group_by("protocol", maintain_order=True):
        scores = {model: own[f"{model}_score"].to_numpy() for model in MODELS}
        series = [
            Series("Global", "line", scores["global"]),
            Series("Context", "dashed", scores["context"]),
        ]
        if "anomalous" in own.columns:
            marked = np.where(own["anomalous"].fill_null(False), scores["global"], np.nan)
            series.append(Series("Labelled anomalous", "flagged", marked))
        figures.append(Plot(f"Anomaly score, {protocol} protocol", own["date"].to_list(), series))
    return figures


def study_forest(
    recordings: Sequence[Recording], *, labels: Labels | None, seed: int, progress: bool
) -> Study:
    study = Study("Context-aware and global Isolation Forests")
    trials = run_all("Growing forests", [partial(try_home, r, seed) for r in recordings], progress)
    for recording, trial in zip(recordings, trials, strict=True):
        if trial is None:
            name = recording.home.name
            study.notes.append(f"{name} is left out: it has under {LEARNING_DAYS} whole days.")
    if not (done := [trial for trial in trials if trial]):
        raise InputError(study.notes[0])
    days = pl.concat(trial.days for trial in done)
    days = with_labels(study, days, labels) if labels else days
    agreement = _agreement(days)
    summary = (
        days.group_by("protocol", maintain_order=True)
        .agg(pl.len().alias("days"), *(pl.mean(f"{model}_flagged") for model in MODELS))
        .join(
            agreement.group_by("protocol").agg(top_3_agreement=pl.mean("agreement")),
            on="protocol",
            how="left",
            maintain_order="left",
        )
    )
    study.add(
        "summary", "Share of days flagged, and agreement on the three most anomalous", summary
    )
    manner = {PAPER: "Fitted on all days, as in the paper", CORRECTED: "Past only and calibrated"}
    for protocol, _, by_global, by_context, agreed in summary.rows():
        agree = "" if agreed is None else f"; they agree on {agreed:.1%} of top-3 days"
        study.findings.append(
            f"{manner[protocol]}, the global forest flags {by_global:.0%} of days and the "
            f"context-aware ones {by_context:.0%}{agree}."
        )
    if labels:
        _against_labels(study, days)
    else:
        study.notes.append("Recall, precision, F1 and AUC need --labels.")
    study.omitted += [name for name in ("metrics", "found_by_one") if name not in study.tables]
    _augmentation(study, pl.concat([trial.retraining for trial in done], how="diagonal"))
    study.add("agreement", "Each home's three most anomalous days", agreement)
    study.add("days", "Scores", days)
    study.add("features", "Day features and K-Means groups", pl.concat(t.features for t in done))
    study.home_figures = {own["home"][0]: _figures(own) for own in days.partition_by("home")}
    study.notes.append(
        "The paper's 20 homes are not public. It reports recall, precision, F1 and AUC of 0.83, "
        "0.13, 0.23 and 0.83 by context and 0.79, 0.19, 0.31 and 0.89 globally, and agreement "
        "of 41.7%."
    )
    return study
