"""`reproduce markers`: forecasts of daily behaviour markers, and deviations from them."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from hearthbeat.detectors.deviation_cost import check_rules, threshold_of
from hearthbeat.detectors.methods import recipe_for
from hearthbeat.errors import InputError
from hearthbeat.evaluation import markers_published as published
from hearthbeat.evaluation import markers_tables as tables
from hearthbeat.evaluation import markers_trial as trial
from hearthbeat.evaluation import sleep_associations as sleep
from hearthbeat.evaluation.markers_data import MarkerDays, marker_days
from hearthbeat.evaluation.markers_figures import home_figures
from hearthbeat.evaluation.study import CORRECTED, PAPER, Row, Study
from hearthbeat.options import Method
from hearthbeat.routine.activity_markers import NEED_LABELS
from hearthbeat.routine.usual import MIN_DAYS_OF_A_FIGURE
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import MarkerRules
from hearthbeat.sources.layouts.summaries import ActivityLog
from hearthbeat.workers import run_all

Fits = dict[str, dict[str, trial.ProphetFit]]  # home → marker → fit


def _usable_homes(study: Study, homes: list[MarkerDays]) -> list[MarkerDays]:
    for home in homes:
        if not home.modelled:
            study.notes.append(
                f"{home.home} is left out: in its {len(home.days)} whole days no marker varies "
                f"over {MIN_DAYS_OF_A_FIGURE} or more."
            )
    if not (usable := [home for home in homes if home.modelled]):
        raise InputError(study.notes[0])
    if unlabelled := [home.home for home in usable if home.intervals is None]:
        study.notes.append(
            f"{len(unlabelled)} home(s) have no labels, so their episodes are inferred, and these "
            f"markers are unavailable: {', '.join(NEED_LABELS)}."
        )
    return usable


def _selection_home(homes: list[MarkerDays], asked: str | None) -> MarkerDays:
    named = {home.home.lower(): home for home in homes}
    if asked and asked.lower() not in named:
        raise InputError(f"--select-on {asked} is not one of the usable homes: {', '.join(named)}.")
    most_markers = max(homes, key=lambda home: len(home.modelled))
    return named.get((asked or published.EXAMPLE_HOME).lower(), most_markers)


def _fit_prophets(homes: list[MarkerDays], seed: int, progress: bool) -> Fits:
    jobs = [(home, marker) for home in homes for marker in home.modelled]
    # Only sleep's figure has a band, and sampling one is slow.
    tasks = [
        partial(
            trial.fit_prophet,
            *h.known(m),
            h.ordinals,
            threshold_of(m, h.rules),
            seed,
            band=m == sleep.TARGET,
        )
        for h, m in jobs
    ]
    fits: Fits = {home.home: {} for home in homes}
    for (home, marker), fit in zip(jobs, run_all("Fitting Prophet", tasks, progress), strict=True):
        fits[home.home][marker] = fit
    return fits


def _select_model(
    study: Study, home: MarkerDays, fits: Fits, seed: int, progress: bool
) -> list[str]:
    """Table 3. Returns the regressors and their ensembles, by mean rank over the markers."""
    tasks = [partial(trial.compare_regressors, *home.known(m), seed) for m in home.modelled]
    results = zip(home.modelled, run_all("Comparing regressors", tasks, progress), strict=True)
    errors = {marker: own | fits[home.home][marker].errors for marker, own in results}
    study.add("models", f"Models on {home.home} (Table 3)", tables.model_errors(home.home, errors))
    ranked = study["models"].with_columns(rank=pl.col("mae").rank().over("marker"))
    ranks = ranked.group_by("model").agg(markers=pl.len(), mean_rank=pl.mean("rank"))
    ranks = ranks.sort("mean_rank", "model")
    study.add("ranks", f"Mean rank by MAE over the markers of {home.home}", ranks)
    order = ranks["model"].to_list()
    study.notes.append(
        "In Table 3 the top three are picked on the folds that score them, which flatters their "
        "ensembles. Table 5 carries one choice to the other homes."
    )
    study.findings.append(
        f"On {home.home} the best model by mean rank is {order[0]}. Prophet, which the paper "
        f"chose, comes {order.index(trial.PROPHET) + 1} of {len(order)}."
    )
    return [model for model in order if model not in (trial.PROPHET, trial.FAST, trial.MEAN)]


def _test_on_homes(
    study: Study, homes: list[MarkerDays], fits: Fits, ranked: list[str], seed: int, progress: bool
) -> None:
    """Table 5, with the selected regressor beside Prophet."""
    selected, ensembles = ranked[0], (published.STACKING, published.BLENDING)
    top = [model for model in ranked if model not in ensembles][: published.TOP]
    homes = [home for home in homes if sleep.TARGET in home.modelled]
    tasks = [partial(trial.compare_regressors, *h.known(sleep.TARGET), seed, top) for h in homes]
    rows = [
        {"home": home.home, "days": len(home.known(sleep.TARGET)[0])}
        | tables.error_pair("prophet_", fits[home.home][sleep.TARGET].errors[trial.PROPHET], 60)
        | tables.error_pair("published_", published.HOMES.get(home.home))
        | tables.error_pair("selected_", errors.get(selected), 60)
        | tables.error_pair("fast_", fits[home.home][sleep.TARGET].errors[trial.FAST], 60)
        for home, errors in zip(homes, run_all("Testing the choice", tasks, progress), strict=True)
    ]
    study.add("homes", f"Sleep duration by home; selected is {selected} (Table 5)", rows)


def _conclude(study: Study) -> None:
    errors = study["marker_errors"].filter(pl.col("prophet_mae") > 0)
    ratio = (errors["fast_mae"] / errors["prophet_mae"]).to_numpy()
    study.findings.append(
        f"Over {len(ratio)} marker series, the fast forecaster's held-out MAE is on average "
        f"{ratio.sum() / max(len(ratio), 1):.2f} of Prophet's, and lower in {(ratio < 1).sum()}."
    )
    for (protocol,), days in study["costs"].group_by("protocol", maintain_order=True):
        share = days["deviating"].to_numpy().sum() / days["markers"].to_numpy().sum()
        flagged = (days["score"].to_numpy() >= recipe_for(Method.MARKERS).limits().unusual).mean()
        whole_day = f" Judged whole, {flagged:.0%} of days are unusual." * (protocol == CORRECTED)
        study.findings.append(
            f"By the {protocol} protocol {share:.0%} of a day's markers deviate.{whole_day}"
        )
    if set(study["costs"]["home"]) & published.HOMES.keys():
        study.notes.append(
            "Published values stand beside homes of the same name. They are from two months of "
            "each, which may not be the days given here."
        )


def study_markers(
    sources: Sequence[tuple[Recording | ActivityLog, MarkerRules]],
    *,
    select_on: str | None,
    seed: int,
    progress: bool,
) -> Study:
    study = Study("Deviations of behaviour markers")
    for _, rules in sources:
        check_rules(rules)
    prepared = [partial(marker_days, *source) for source in sources]
    homes = _usable_homes(study, run_all("Measuring markers", prepared, progress))
    chosen_on = _selection_home(homes, select_on)
    fits = _fit_prophets(homes, seed, progress)
    found = {
        PAPER: {home.home: trial.paper_deviations(home, fits[home.home]) for home in homes},
        CORRECTED: {home.home: trial.corrected_deviations(home) for home in homes},
    }
    ranked = _select_model(study, chosen_on, fits, seed, progress)
    errors = [
        r for h in homes for r in tables.marker_errors(h, fits[h.home], found[CORRECTED][h.home])
    ]
    study.add("marker_errors", "Errors by marker (Table 4)", errors)
    _test_on_homes(study, homes, fits, ranked, seed, progress)
    sleep.add_to(study, found, seed, progress)
    for name, title, make in (
        ("costs", "Each day's deviation cost", tables.costs),
        ("deviations", "Each marker's z on each day", tables.deviations),
    ):
        study.add(
            name, title, pl.concat(make(h, p, found[p][h.home]) for h in homes for p in found)
        )
    study.add(
        "trends",
        "Trends and weekday effects",
        [r for h in homes for r in tables.trends(h, fits[h.home])],
    )
    study.add("markers", "The markers (Table 2)", pl.concat(map(tables.marker_values, homes)))
    study.add(
        "availability",
        "Which markers could be modelled",
        [r for h in homes for r in tables.availability(h)],
    )
    away: list[Row] = [{"home": h.home, "date": day} for h in homes for day in h.away_nights]
    study.add("away_nights", "Nights away, which are not modelled", away)
    labelled = [
        h.intervals.select(pl.lit(h.home).alias("home"), pl.all())
        for h in homes
        if h.intervals is not None
    ]
    study.add(
        "intervals",
        "Activities after pre-processing (Table 1b)",
        pl.concat(labelled) if labelled else [],
    )
    for home in homes:
        own = (found[protocol][home.home] for protocol in (PAPER, CORRECTED))
        study.home_figures[home.home] = home_figures(home, fits[home.home], *own)
    _conclude(study)
    return study
