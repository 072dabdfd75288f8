"""The markers paper's tables. Times and durations are in seconds, as it gives them."""

import numpy as np
import polars as pl

from hearthbeat import wording
from hearthbeat.arrays import Floats
from hearthbeat.detectors.deviation_cost import Deviations
from hearthbeat.evaluation import markers_published as published
from hearthbeat.evaluation.markers_data import MarkerDays
from hearthbeat.evaluation.markers_trial import FAST, MEAN, PROPHET, Errors, ProphetFit
from hearthbeat.evaluation.study import Row
from hearthbeat.routine.activity_markers import ACTIVITY_MARKERS, NAMES
from hearthbeat.routine.folds import mean_of_known
from hearthbeat.routine.forecast import TREND_UNIT_DAYS
from hearthbeat.routine.markers import Unit

SECONDS = {
    name: 60 if unit in (Unit.CLOCK, Unit.MINUTES) else 1 for name, unit in ACTIVITY_MARKERS.items()
}
IN_SECONDS = np.array(list(SECONDS.values()))


def error_pair(prefix: str, pair: tuple[float, float] | None, factor: float = 1) -> Row:
    mae, rmse = pair or (np.nan, np.nan)
    return {f"{prefix}mae": mae * factor, f"{prefix}rmse": rmse * factor}


def marker_values(home: MarkerDays) -> pl.DataFrame:
    shown = np.where(np.nan_to_num(home.values).any(axis=0), home.values * IN_SECONDS, np.nan)
    columns = dict(zip(NAMES, shown.round().T, strict=True))
    return pl.DataFrame({"home": home.home, "date": list(home.days), **columns})


def availability(home: MarkerDays) -> list[Row]:
    outliers = (np.isnan(home.trimmed) & ~np.isnan(home.values)).sum(axis=0)
    return [
        {
            "home": home.home,
            "marker": name,
            "status": home.why_left_out(name) or "modelled",
            "outliers": count,
        }
        for name, count in zip(NAMES, outliers.tolist(), strict=True)
    ]


def model_errors(home: str, errors: dict[str, Errors]) -> list[Row]:
    """Table 3, for every marker, sleep duration first."""
    rows = []
    for marker in sorted(errors, key=lambda name: name != "sleep_duration"):
        is_published = (home, marker) == (published.EXAMPLE_HOME, "sleep_duration")
        for model, pair in sorted(errors[marker].items(), key=lambda item: item[1]):
            theirs = error_pair("published_", published.MODELS.get(model) if is_published else None)
            keys = {"home": home, "marker": marker, "model": model}
            rows.append(keys | error_pair("", pair, SECONDS[marker]) | theirs)
    return rows


def marker_errors(
    home: MarkerDays, fits: dict[str, ProphetFit], corrected: Deviations
) -> list[Row]:
    """Table 4. The last error is of untrimmed days, each forecast from those before it."""
    past_only = mean_of_known(np.abs(corrected.predicted - corrected.actual), 0) * IN_SECONDS
    theirs = published.MARKERS if home.home == published.EXAMPLE_HOME else {}
    return [
        {"home": home.home, "marker": marker, "days": len(home.known(marker)[0])}
        | error_pair("prophet_", fit.errors[PROPHET], SECONDS[marker])
        | error_pair("published_", theirs.get(marker))
        | error_pair("fast_", fit.errors[FAST], SECONDS[marker])
        | error_pair("mean_", fit.errors[MEAN], SECONDS[marker])
        | {"corrected_mae": past_only[NAMES.index(marker)]}
        for marker, fit in fits.items()
    ]


def deviations(home: MarkerDays, protocol: str, found: Deviations) -> pl.DataFrame:
    columns = {
        "home": home.home,
        "protocol": protocol,
        "date": np.repeat(np.array(list(home.days), "datetime64[D]"), len(NAMES)),
        "marker": list(NAMES) * len(home.days),
        "actual": (found.actual * IN_SECONDS).ravel(),
        "predicted": (found.predicted * IN_SECONDS).ravel(),
        "z": found.z.ravel(),
        "deviates": found.flagged.ravel(),
    }
    return pl.DataFrame(columns).filter(pl.col("z").is_not_nan())


def costs(home: MarkerDays, protocol: str, found: Deviations) -> pl.DataFrame:
    columns = {
        "home": home.home,
        "protocol": protocol,
        "date": list(home.days),
        "markers": (~np.isnan(found.z)).sum(axis=1),
        "deviating": found.flagged.sum(axis=1),
        "total_cost": found.cost(weighted=False),
        "weighted_cost": found.cost(weighted=True),
        "score": found.score,
    }
    return pl.DataFrame(columns).filter(pl.col("markers") > 0)


def trends(home: MarkerDays, fits: dict[str, ProphetFit]) -> list[Row]:
    """Change over four weeks, and weekday effects."""
    days, robust = home.ordinals, home.robust_fit

    def row(marker: str, fit: str, trend: Floats, weekly: Floats) -> Row:
        effects = home.by_weekday(weekly * SECONDS[marker])
        change = (trend[-1] - trend[0]) / (days[-1] - days[0]) * TREND_UNIT_DAYS * SECONDS[marker]
        by_day = {wording.weekday(n).lower(): effect for n, effect in enumerate(effects)}
        return {
            "home": home.home,
            "marker": marker,
            "fit": fit,
            "change_in_28_days": change,
            **by_day,
        }

    rows = []
    for marker, fit in fits.items():
        column = NAMES.index(marker)
        for name, own in (("with deviations", fit.fitted), ("without", fit.without_deviations)):
            if own:
                rows.append(row(marker, f"Prophet, {name}", own["trend"], own["weekly"]))
        weekly = robust.weekday_effects[(days - 1) % 7, column]
        rows.append(row(marker, "robust, all days", robust.trend(days)[:, column], weekly))
    return rows
