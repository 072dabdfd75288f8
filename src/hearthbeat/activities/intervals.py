"""Labelled events to activity intervals, and those to days.

Source: the behaviour markers paper's pre-processing. A single event of an activity is an orphan
and is dropped; longer interleavings split each other; "other" is dropped; and what crosses
midnight is split, except sleep. Departure: a run of "other" still ends the activity before it, or
two toilet visits an hour apart would become one of an hour.
"""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl

from hearthbeat.activities.annotations import activity_of, current_labels
from hearthbeat.activities.episodes import Activity, Intervals
from hearthbeat.sources.events import Recording, wall_clock
from hearthbeat.timeline.frame import DAY, HOUR

UNNAMED = r"^(other|others|other_activity|idle|none)$"
LONGEST_SILENCE = timedelta(hours=16)  # within one activity
MORNING_HOUR, EVENING_HOUR = 9, 18


def _tidy_label() -> pl.Expr:
    return pl.col("label").str.to_lowercase().str.replace_all(r"\s+", "_").fill_null("other")


def from_labelled_events(recording: Recording) -> pl.DataFrame:
    """`start`, `end` and `label`: from the first to the last event of each run, on the clock."""
    events = recording.events
    labels = current_labels(events["time"].dt.epoch("us").to_list(), events["label"].to_list())
    wall = wall_clock(recording.home, "time")
    after_outage = (pl.col("time").diff() > LONGEST_SILENCE).fill_null(False)
    run = pl.struct("label", outage=after_outage.cum_sum()).rle_id()
    return (
        events.select(wall, label=pl.Series(labels, dtype=pl.String))
        .with_columns(_tidy_label())
        .filter(pl.len().over(run) > 1)
        .group_by(run.alias("run"), maintain_order=True)
        .agg(start=pl.first("time"), end=pl.last("time"), label=pl.first("label"))
        .drop("run")
    )


def prepared(intervals: pl.DataFrame) -> pl.DataFrame:
    """Without "other", with each label's `activity`, and with absences at their true length.

    Leave_Home marks the seconds of leaving; the absence lasts until whatever comes next.
    """
    named = intervals.with_columns(_tidy_label()).filter(~pl.col("label").str.contains(UNNAMED))
    activities = {label: activity_of(label).value for label in {"other", *named["label"]}}
    activity = pl.col("label").replace_strict(activities, return_dtype=pl.Int64)
    back = pl.max_horizontal("end", pl.col("start").shift(-1))
    return named.with_columns(
        activity=activity, end=pl.when(activity == Activity.AWAY.value).then(back).otherwise("end")
    )


def split_by_day(intervals: pl.DataFrame) -> pl.DataFrame:
    """The paper's Table 1b, from `prepared` intervals. A sleep's day is that of its next noon."""
    shift = pl.duration(hours=12 * (pl.col("activity") == Activity.SLEEP.value).cast(pl.Int32))
    last_moment = pl.max_horizontal("start", pl.col("end") - timedelta(microseconds=1))
    days = pl.date_ranges((pl.col("start") + shift).dt.date(), (last_moment + shift).dt.date())
    opens = pl.col("date").cast(pl.Datetime("us")) - shift
    return (
        intervals.with_columns(date=days)
        .explode("date")
        .with_columns(
            start=pl.max_horizontal("start", opens),
            end=pl.min_horizontal("end", opens + timedelta(days=1)),
        )
        .select(
            "label",
            "start",
            "end",
            duration_s=(pl.col("end") - pl.col("start")).dt.total_seconds(),
            date="date",
            gap_to_next_s=(pl.col("start").shift(-1) - pl.col("end")).dt.total_seconds(),
        )
    )


def whole_days(intervals: pl.DataFrame) -> Iterator[tuple[date, Intervals]]:
    """Each day whose morning and evening are both in the `prepared` intervals."""
    if intervals.is_empty():
        return
    start, end = (intervals[name].dt.epoch("us").to_numpy() / 60e6 for name in ("start", "end"))
    activity, label = intervals["activity"].to_numpy(), intervals["label"].to_numpy()
    reached = np.maximum.accumulate(end)
    for number in range(int(start[0] // DAY), int(reached[-1] // DAY) + 1):
        midnight = number * DAY
        near = slice(reached.searchsorted(midnight - DAY / 2), start.searchsorted(midnight + DAY))
        day = Intervals(start[near] - midnight, end[near] - midnight, activity[near], label[near])
        morning = (day.start < MORNING_HOUR * HOUR) & (day.end > 0)
        if morning.any() and (day.end > EVENING_HOUR * HOUR).any():
            yield date(1970, 1, 1) + timedelta(days=number), day
