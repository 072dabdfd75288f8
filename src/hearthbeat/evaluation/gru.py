"""`reproduce gru`: routine deviations from GRU forecasts of daily counts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hearthbeat.errors import InputError
from hearthbeat.evaluation.gru_data import all_zone_counts, statistics
from hearthbeat.evaluation.gru_trial import Trial
from hearthbeat.evaluation.study import CORRECTED, PAPER, Study
from hearthbeat.progress import Progress
from hearthbeat.routine import zone_forecast as zones
from hearthbeat.routine.zones import ZONES
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import ACTIVITY_KINDS, Home
from hearthbeat.sources.layouts.summaries import HourlyCounts
from hearthbeat.sources.rows import listed
from hearthbeat.timeline.entrances import with_entrances
from hearthbeat.verdict.decide import Status
from hearthbeat.views import charts
from hearthbeat.views.figures import Bars, Dial, Dials, Figure, Plot, Series

MAX_DIALS = 7


def _zone_sensors(home: Home) -> list[dict[str, object]]:
    sensors = [sensor for sensor in home.sensors if sensor.kind in ACTIVITY_KINDS]
    named = {z: [s.name for s in sensors if s.zone in rooms] for z, rooms in ZONES.items()}
    return [{"home": home.name, "zone": z, "sensors": ", ".join(n)} for z, n in named.items() if n]


def _forecast_plot(trial: Trial) -> Plot:
    observed, (low, high) = trial.series[trial.chosen, trial.test], trial.band
    name = " + ".join(trial.combinations[trial.chosen])
    return Plot(
        f"Predicted and observed daily counts, {trial.protocol} protocol ({name})",
        trial.counts.dates[trial.test],
        [
            Series("Within the threshold", "band", low[trial.test].clip(0), high[trial.test]),
            Series("Predicted", "dashed", trial.forecasts["gru"][trial.chosen, trial.test]),
            Series("Observed", "line", observed),
            Series("Flagged", "flagged", np.where(trial.flagged, observed, np.nan)),
        ],
    )


def _figures(paper: Trial, corrected: Trial) -> list[Figure]:
    errors: dict[str, Sequence[float]] = {}
    for trial in (paper, corrected):
        mae, rmse = trial.development.errors(trial.development.held_out)
        errors |= {f"RMSE, {trial.protocol}": rmse.tolist(), f"MAE, {trial.protocol}": mae.tolist()}
    full_scale = max(float(np.max(corrected.profiles)), 1)
    days = zip(
        corrected.counts.dates[corrected.test], corrected.flagged, *corrected.profiles, strict=True
    )
    dials = [
        Dial(
            day,
            Status.UNUSUAL if flagged else Status.USUAL,
            charts.forecast_radar(seen, mean, gru, full_scale),
        )
        for day, flagged, seen, mean, gru in days
    ]
    return [
        Bars("Error by combination of zones", [" + ".join(c) for c in paper.combinations], errors),
        _forecast_plot(paper),
        _forecast_plot(corrected),
        Dials(
            "Hourly counts: observed (solid), mean (dashed) and GRU (dotted)", dials[-MAX_DIALS:]
        ),
    ]


def _summary(study: Study) -> pl.DataFrame:
    """Over all combinations too, because the chosen one's error is flattered by the choosing."""
    keys, gru_wins = ["protocol"], pl.col("rmse") < pl.col("rmse_of_mean")
    tested = study["models"].pivot("model", index=["home", "protocol"], values="test_rmse")
    parts = [
        tested.group_by(keys, maintain_order=True).agg(
            homes=pl.len(),
            test_rmse_gru=pl.mean("gru"),
            test_rmse_mean=pl.mean("mean"),
            homes_where_gru_wins=(pl.col("gru") < pl.col("mean")).sum(),
        ),
        study["combinations"]
        .group_by(keys)
        .agg(
            fold_rmse_gru=pl.mean("rmse"),
            fold_rmse_mean=pl.mean("rmse_of_mean"),
            share_of_combinations_won=gru_wins.mean(),
        ),
        study["days"].group_by(keys).agg(share_of_test_days_flagged=pl.mean("flagged")),
    ]
    return pl.concat(parts, how="align_left").sort("protocol", descending=True)


def _conclude(study: Study) -> None:
    study.add("summary", "Does the GRU beat the plain mean?", _summary(study))
    paper, ours = study["summary"].rows(named=True)
    hourly = study["profiles"].select(pl.mean("gru_mae", "mean_mae")).row(0)
    study.findings += [
        f"On the test days the GRU beats the plain mean in {ours['homes_where_gru_wins']} of "
        f"{ours['homes']} home(s): scaled RMSE {ours['test_rmse_gru']:.3f} against "
        f"{ours['test_rmse_mean']:.3f}. In the folds it wins on "
        f"{ours['share_of_combinations_won']:.0%} of the combinations.",
        f"For hourly profiles its MAE is {hourly[0]:.2f} counts, and the mean's {hourly[1]:.2f}.",
        f"The paper's protocol flags {paper['share_of_test_days_flagged']:.0%} of the test days, "
        f"and the corrected one {ours['share_of_test_days_flagged']:.0%}.",
    ]
    study.notes.append(
        "The paper's four homes are not public. It reports a scaled RMSE of 0.136 to 0.180 for "
        "each home's best zones, and flags 6 of 28 test days."
    )
    study.tables = {"summary": study.tables.pop("summary"), **study.tables}


def study_gru(
    sources: Sequence[Recording | HourlyCounts],
    *,
    development_days: int,
    test_days: int,
    seed: int,
    progress: bool,
) -> Study:
    if development_days < zones.MIN_DEVELOPMENT_DAYS or test_days < 1:
        least = zones.MIN_DEVELOPMENT_DAYS
        raise InputError(f"Five folds need {least} development days or more, and a test day.")
    study, needed = Study("Routine deviations from GRU forecasts"), development_days + test_days
    trials, zone_rows, statistics_rows, gaps = [], [], [], []
    counted = all_zone_counts(sources, progress)
    with Progress("Training", len(sources), shown=progress) as bar:
        for source, every_day in zip(sources, counted, strict=True):
            bar.advance()
            counts = every_day.last(needed)
            if len(counts.dates) < needed:
                study.notes.append(
                    f"{counts.home} is left out: it has {len(counts.dates)} whole days in the "
                    f"four zones ({', '.join(ZONES)}), and "
                    f"--development-days and --test-days ask for {needed}."
                )
                continue
            totals = zones.daily_totals(counts.hours)
            totals[np.isnan(totals).any(axis=1)] = np.nan
            usable = zones.usable_combinations(totals[:, :development_days])
            if lacking := [zone for zone in ZONES if (zone,) not in usable]:
                study.notes.append(
                    f"{counts.home} is {'studied without' if usable else 'left out, lacking'} "
                    f"{', '.join(lacking)}: no sensor there reported, and varied, on all its days."
                )
            if not usable:
                continue
            if skipped := (counts.dates[-1] - counts.dates[0]).days + 1 - needed:
                gaps.append(f"{counts.home} {skipped}")
            both = [Trial(counts, usable, p, development_days, seed) for p in (PAPER, CORRECTED)]
            study.home_figures[counts.home] = _figures(*both)
            trials += both
            if isinstance(source, Recording):
                zone_rows += _zone_sensors(with_entrances(source))
                statistics_rows += statistics(source, counts.dates)
    if not trials:
        raise InputError(study.notes[0])
    if gaps:
        study.notes.append(
            f"Days not seen whole were skipped ({listed(gaps)}), so the previous day is the last "
            "one seen, and the seasonal baseline lacks the days a week after them."
        )
    if not statistics_rows:
        study.notes.append("Hourly counts have no single events, so Tables 1 to 3 are left out.")
    study.add("zones", "Sensors by zone (Table 1)", zone_rows)
    study.add("statistics", "Events on the days used (Tables 2 and 3)", statistics_rows)
    study.add(
        "models",
        "The GRU and baselines, on the chosen zones (Table 4)",
        [r for t in trials for r in t.model_errors()],
    )
    study.add(
        "combinations",
        "Error by combination, over five folds",
        [r for t in trials for r in t.combination_errors()],
    )
    study.add("days", "The test days", [row for trial in trials for row in trial.test_days()])
    study.add(
        "profiles",
        "Error of hourly profiles on the test days",
        [t.profile_errors() for t in trials if t.protocol == CORRECTED],
    )
    _conclude(study)
    return study
