"""The markers paper's Figures 2 to 5, for one home."""

from collections import defaultdict

import numpy as np

from hearthbeat import wording
from hearthbeat.activities.episodes import NAMES as ACTIVITY_NAMES
from hearthbeat.activities.episodes import Intervals
from hearthbeat.detectors.deviation_cost import Deviations
from hearthbeat.evaluation.markers_data import IS_CLOCK, MarkerDays
from hearthbeat.evaluation.markers_trial import ProphetFit
from hearthbeat.routine.activity_markers import NAMES
from hearthbeat.timeline.frame import DAY
from hearthbeat.views.figures import DayPicker, DaySheet, Figure, Plot, Series
from hearthbeat.views.timetable import deviations, timetable

SLEEP = NAMES.index("sleep_duration")


def _spans(day: Intervals) -> dict[str, list[tuple[int, int]]]:
    spans = defaultdict(list)
    for start, end, activity in zip(day.start, day.end, day.activity, strict=True):
        if end > 0:
            spans[ACTIVITY_NAMES[activity]].append((int(max(start, 0)), int(min(end, DAY - 1)) + 1))
    return spans


def _sheets(home: MarkerDays, paper: Deviations, corrected: Deviations) -> list[DaySheet]:
    """By the corrected forecast, once there is one."""
    sheets = []
    for n, (day, intervals) in enumerate(home.days.items()):
        found, name = (
            (paper, "paper's") if np.isnan(corrected.z[n]).all() else (corrected, "corrected")
        )
        own = Deviations(found.actual[n], found.predicted[n], found.mae[n], found.rules)
        total, weighted = own.cost(weighted=False), own.cost(weighted=True)
        costs = f"Total cost {total:.1f}, weighted {weighted:.1f}, by the {name} protocol."
        sheets.append(DaySheet(day, costs, deviations(own), timetable(own), _spans(intervals)))
    return sheets


def _sleep_figures(home: MarkerDays, fit: ProphetFit, paper: Deviations) -> list[Figure]:
    dates, z, hours = list(home.days), paper.z[:, SLEEP], home.values[:, SLEEP] / 60
    low, high, predicted = (fit.fitted[name] / 60 for name in ("yhat_lower", "yhat_upper", "yhat"))
    weekly = home.by_weekday((fit.without_deviations or fit.fitted)["weekly"])
    shrunk = home.robust_fit.weekday_effects[:, SLEEP]
    deviating = Series("Deviation", "flagged", np.where(paper.flagged[:, SLEEP], z, np.nan))
    forecast = [Series("Prophet's range", "band", low, high), Series("Prophet", "line", predicted)]
    return [
        Plot(
            "z of sleep duration; below 0 is longer than predicted (Figure 2)",
            dates,
            [Series("z", "columns", z), deviating],
        ),
        Plot("Sleep, in hours (Figure 4)", dates, [*forecast, Series("Actual", "points", hours)]),
        Plot(
            "Weekday effect on sleep, in minutes (Figure 5b)",
            [wording.weekday(index) for index in range(7)],
            [Series("Prophet", "columns", weekly), Series("Fast forecaster", "points", shrunk)],
        ),
    ]


def _trend(home: MarkerDays, marker: str, fit: ProphetFit) -> Plot:
    column = NAMES.index(marker)
    series = [
        Series("Actual", "points", home.as_in_paper[:, column]),
        Series("With deviations", "line", fit.fitted["trend"]),
    ]
    if fit.without_deviations:
        series.append(Series("Without", "dashed", fit.without_deviations["trend"]))
    title = f"Prophet's trend of {marker} (Figure 5a)"
    return Plot(title, list(home.days), series, clock=bool(IS_CLOCK[column]))


def home_figures(
    home: MarkerDays, fits: dict[str, ProphetFit], paper: Deviations, corrected: Deviations
) -> list[Figure]:
    sleep = fits.get(NAMES[SLEEP])
    return [
        DayPicker(
            "A day's costs, timetable and timeline (Figure 3)", _sheets(home, paper, corrected)
        ),
        *(_sleep_figures(home, sleep, paper) if sleep else ()),
        *(_trend(home, m, fits[m]) for m in sorted(fits, key=lambda m: m != NAMES[SLEEP])),
    ]
