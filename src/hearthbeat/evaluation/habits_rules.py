"""The habit-mining paper's grid of rules, its comparison of miners, and its ablation."""

import time
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl

from hearthbeat.evaluation.association_rules import MINERS, Transactions, rules_of
from hearthbeat.evaluation.habits_data import (
    LABELS,
    RECOGNISED,
    SENSORS,
    HabitDays,
)
from hearthbeat.evaluation.study import Row, Study
from hearthbeat.views.figures import Bars, Plot, Series

THRESHOLDS = np.linspace(0.75, 0.85, 20)
ROUNDING = 1e-9
FIGURES = ("support", "confidence", "later_confidence", "later_by_labels", "gap_minutes")
PUBLISHED = {SENSORS: 0.7679, "U-Net": 0.7897, "U-Net + embedding": 0.8477}


def _transactions(days: HabitDays, stream: str) -> Transactions:
    return Transactions.of(days.streams[stream], days.dates[: days.earlier])


def _rules(days: HabitDays, stream: str) -> pl.DataFrame:
    """All that pass the lowest thresholds. Those of higher ones are among them.

    A recogniser that always makes the same mistake makes rules that hold, so its rules are also
    checked against the later days' labels.
    """
    earlier, later_days = _transactions(days, stream), days.dates[days.earlier :]
    later, labelled = (
        Transactions.of(days.streams[name], later_days, earlier.items)
        for name in (stream, LABELS if stream in RECOGNISED else stream)
    )
    rows = [
        (
            " → ".join(" + ".join(earlier.items[n] for n in side) for side in rule[:2]),
            *(rule.support(earlier), *map(rule.confidence, (earlier, later, labelled))),
            rule.gap_minutes,
        )
        for rule in rules_of(earlier, THRESHOLDS[0])
    ]
    rules = pl.DataFrame(
        rows, {"rule": pl.String} | dict.fromkeys(FIGURES, pl.Float64), orient="row"
    )
    return rules.select(pl.lit(days.home).alias("home"), pl.lit(stream).alias("stream"), pl.all())


def _grid(home: str, stream: str, rules: pl.DataFrame, gap_minutes: float) -> Iterator[Row]:
    support, confidence, later, labelled, gap = rules.select(FIGURES).to_numpy().T
    for limited, min_support, least in product((False, True), THRESHOLDS, THRESHOLDS):
        found = (support >= min_support - ROUNDING) & (confidence >= least - ROUNDING)
        found &= (gap <= gap_minutes) | (not limited)
        valid, by_labels = (
            int((own[found] >= least - ROUNDING).sum()) for own in (later, labelled)
        )
        case = {"gap_limit": limited, "support": min_support, "confidence": least}
        counts = {"rules": int(found.sum()), "valid": valid, "valid_by_labels": by_labels}
        yield {"home": home, "stream": stream, **case, **counts}


def _miners(days: HabitDays) -> list[Row]:
    rows: list[Row] = []
    for stream in days.streams.keys() - RECOGNISED.keys():
        earlier = _transactions(days, stream)
        for miner in MINERS:
            began = time.perf_counter()
            found = [len(earlier.frequent(support, miner)) for support in THRESHOLDS]
            spent = {"itemsets": np.mean(found), "seconds": time.perf_counter() - began}
            rows.append({"home": days.home, "stream": stream, "miner": miner, **spent})
    return sorted(rows, key=lambda row: str(row["stream"]))


def _report_rules(study: Study, grid: pl.DataFrame, gap_minutes: float) -> None:
    precision = pl.sum("valid") / pl.sum("rules")
    recognised = pl.first("stream").is_in(list(RECOGNISED))
    ablation = grid.group_by("home", "stream", "gap_limit", maintain_order=True).agg(
        pl.mean("rules", "valid"),
        precision=precision,
        precision_by_labels=pl.when(recognised).then(pl.sum("valid_by_labels") / pl.sum("rules")),
        published=pl.first("stream").replace_strict(PUBLISHED, default=None),
    )
    study.add("ablation", "Table 5: means over the grid", ablation)
    means = ablation.fill_nan(None).group_by("stream", "gap_limit", maintain_order=True)
    rows = means.agg(pl.len(), pl.mean("rules", "precision")).drop_nulls().rows(named=True)
    names = [f"{row['stream']}{', gaps limited' * row['gap_limit']}" for row in rows]
    study.findings += [
        f"Rules from {name}, in {row['len']} home(s): {row['rules']:,.0f} on average, "
        f"{row['precision']:.0%} of them valid."
        for name, row in zip(names, rows, strict=True)
    ]
    if not rows:
        study.findings.append("No rule reaches the paper's support and confidence.")
        return
    bars = {"precision": [row["precision"] for row in rows]}
    study.figures.append(Bars("Share of rules that hold on later days", names, bars))
    truest = grid.filter(pl.col("stream") == pl.first("stream").over("home"))
    x = [f"{value:.2f}" if n % 6 == 0 else "" for n, value in enumerate(THRESHOLDS)]
    kinds = {False: "All rules", True: f"Rules with gaps up to {gap_minutes:g} min"}
    for axis, limited in product(("support", "confidence"), kinds):
        own = (
            truest.filter(gap_limit=limited)
            .group_by(axis)
            .agg(pl.mean("rules", "valid"))
            .sort(axis)
        )
        series = [
            Series("Found", "line", own["rules"].to_numpy()),
            Series("Valid", "dashed", own["valid"].to_numpy()),
        ]
        study.figures.append(Plot(f"{kinds[limited]}, by least {axis}", x, series))


def study_rules(study: Study, homes: Sequence[HabitDays], gap_minutes: float) -> None:
    rules = {(days.home, stream): _rules(days, stream) for days in homes for stream in days.streams}
    grid = pl.DataFrame(
        [row for key, own in rules.items() for row in _grid(*key, own, gap_minutes)]
    )
    _report_rules(study, grid, gap_minutes)
    study.add(
        "miners",
        "FP-Growth against Apriori, over 20 supports",
        [r for d in homes for r in _miners(d)],
    )
    study.add("grid", "Rules at each support and confidence", grid)
    confident = pl.col("confidence") + ROUNDING >= THRESHOLDS[0]
    study.add(
        "rules", "Rules at the lowest thresholds", pl.concat(rules.values()).filter(confident)
    )
