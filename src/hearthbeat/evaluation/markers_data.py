"""The markers paper's pre-processing of one home: intervals, markers, away nights and outliers."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from hearthbeat.activities import intervals
from hearthbeat.activities.episodes import Intervals
from hearthbeat.arrays import Floats, Ints
from hearthbeat.one_home import analyze_home
from hearthbeat.routine.activity_markers import (
    ACTIVITY_MARKERS,
    NAMES,
    NEED_LABELS,
    measure_activities,
    was_away_overnight,
)
from hearthbeat.routine.folds import mean_of_known
from hearthbeat.routine.forecast import Forecast, fit_forecast
from hearthbeat.routine.markers import Unit
from hearthbeat.routine.usual import MIN_DAYS_OF_A_FIGURE
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import MarkerRules
from hearthbeat.sources.layouts.summaries import ActivityLog
from hearthbeat.timeline.frame import DAY

OUTLIER_DEVIATIONS = 2
IS_CLOCK = np.array([unit is Unit.CLOCK for unit in ACTIVITY_MARKERS.values()])
# Trimming these would delete every skipped meal.
IS_YES_NO = np.array([unit is Unit.YES_NO for unit in ACTIVITY_MARKERS.values()])


@dataclass(frozen=True)
class MarkerDays:
    """The days of one home that were spent there. Arrays are day × marker."""

    home: str
    days: dict[date, Intervals]
    away_nights: list[date]
    rules: MarkerRules
    intervals: pl.DataFrame | None  # Table 1b, if they come from labels

    @cached_property
    def ordinals(self) -> Ints:
        return np.array([day.toordinal() for day in self.days])

    @cached_property
    def values(self) -> Floats:
        return np.array([measure_activities(day) for day in self.days.values()]).reshape(
            -1, len(NAMES)
        )

    @cached_property
    def as_in_paper(self) -> Floats:
        """With clock times counted from the last midnight, so that 23:50 is far from 00:10."""
        return np.where(IS_CLOCK, self.values % DAY, self.values)

    @cached_property
    def trimmed(self) -> Floats:
        errors = self.as_in_paper - mean_of_known(self.as_in_paper, 0)
        outlying = np.abs(errors) > OUTLIER_DEVIATIONS * np.sqrt(mean_of_known(errors**2, 0))
        return np.where(outlying & ~IS_YES_NO, np.nan, self.as_in_paper)

    @cached_property
    def robust_fit(self) -> Forecast:
        return fit_forecast(self.ordinals, self.values)

    def by_weekday(self, weekly: Floats) -> Floats:
        """A weekly term's value on each of these days, as one for each weekday, Monday first."""
        effects = np.full(7, np.nan)
        effects[(self.ordinals - 1) % 7] = weekly
        return effects

    def known(self, marker: str) -> tuple[Ints, Floats]:
        """The days and values that the paper would model."""
        values = self.trimmed[:, NAMES.index(marker)]
        return self.ordinals[~np.isnan(values)], values[~np.isnan(values)]

    def why_left_out(self, marker: str) -> str | None:
        if not np.nan_to_num(self.values[:, NAMES.index(marker)]).any():
            unlabelled = self.intervals is None and marker in NEED_LABELS
            return "unavailable: needs labels" if unlabelled else "unavailable: never seen"
        _, values = self.known(marker)
        if len(values) < MIN_DAYS_OF_A_FIGURE:
            return f"too few days: {len(values)} of {MIN_DAYS_OF_A_FIGURE}"
        return "constant, outliers aside" if np.ptp(values) == 0 else None

    @cached_property
    def modelled(self) -> list[str]:
        return [marker for marker in NAMES if not self.why_left_out(marker)]


def marker_days(source: Recording | ActivityLog, rules: MarkerRules) -> MarkerDays:
    """From the labels where there are any, and otherwise from inferred episodes."""
    if isinstance(source, Recording) and source.events["label"].count():
        source = ActivityLog(source.home.name, intervals.from_labelled_events(source))
    if isinstance(source, Recording):
        judged = [judged.day for judged in analyze_home(source).judged]
        days = {day.date: day.intervals for day in judged if day.teaches}
        away = [day.date for day in judged if day.trips and not day.teaches]
        name, table = source.home.name, None
    else:
        prepared = intervals.prepared(source.intervals)
        days, away = dict(intervals.whole_days(prepared)), []
        name, table = source.home, intervals.split_by_day(prepared)
    away = sorted({*away, *(day for day, own in days.items() if was_away_overnight(own))})
    return MarkerDays(
        name, {d: own for d, own in days.items() if d not in away}, away, rules, table
    )
