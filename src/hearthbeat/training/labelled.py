"""A recording's events with a label on each, and their split into earlier and later days."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from hearthbeat.activities.annotations import activity_of, current_labels
from hearthbeat.activities.episodes import Activity
from hearthbeat.activities.event_inputs import is_switching
from hearthbeat.errors import InputError
from hearthbeat.sources.events import Recording, wall_clock
from hearthbeat.sources.rows import one_spelling

UNLABELLED = "Other"
EARLIER_SHARE = 0.7
MIN_DAYS, MIN_EVENTS = 3, 300
MOST_LABELS = 200
BRIEF, LONGEST_BRIEF = (Activity.COOK, Activity.EAT, Activity.BATHROOM), timedelta(hours=3)


def _dates(recording: Recording, events: pl.DataFrame) -> pl.Series:
    return events.select(wall_clock(recording.home, "time"))["time"].dt.date()


def _labelled_days(recording: Recording) -> Recording:
    """From the first day with a label to the last. Nothing can be learned from the others."""
    events, name = recording.events, recording.home.name
    dates = _dates(recording, events)
    marked = dates.filter(events["label"].is_not_null())
    if marked.is_empty():
        raise InputError(f"{name} has no activity labels; they go in a column named label.")
    events = events.filter(dates.is_between(marked[0], marked[-1]))
    switching = events.filter(is_switching(recording.home))
    if (days := _dates(recording, switching).n_unique()) < MIN_DAYS or len(switching) < MIN_EVENTS:
        raise InputError(
            f"{name} has {len(switching)} events on {days} labelled day(s); "
            f"learning takes at least {MIN_EVENTS} on {MIN_DAYS}."
        )
    return Recording(recording.home, events, recording.source)


def labelled_events(recording: Recording) -> pl.DataFrame:
    """Those with a value, each with the label in force."""
    events = recording.events
    current = current_labels(events["time"].dt.epoch("us").to_list(), events["label"].to_list())
    labels = one_spelling(pl.Series("label", current, pl.String).fill_null(UNLABELLED)).cast(
        pl.String
    )
    events = events.with_columns(labels).drop_nulls("value")
    if not 2 <= (count := events["label"].n_unique()) <= MOST_LABELS:
        raise InputError(
            f"{recording.home.name} has {count} different label(s); "
            f"learning takes from 2 to {MOST_LABELS}."
        )
    runs = events.group_by(pl.col("label").rle_id().alias("run")).agg(
        pl.first("label"), lasts=pl.max("time") - pl.min("time")
    )
    for label, lasts in runs.group_by("label").agg(pl.median("lasts")).sort("label").rows():
        if activity_of(label) in BRIEF and lasts > LONGEST_BRIEF:
            raise InputError(
                f"In {recording.home.name}, {label} usually lasts {lasts / timedelta(hours=1):.0f} "
                "hours, because a label holds until the next. Mark its end with the label Other."
            )
    return events


def labelled_homes(
    recordings: Sequence[Recording],
) -> tuple[list[tuple[Recording, pl.DataFrame]], list[str]]:
    """Each home that can be learned from, with its labelled events; and a note on each other."""
    homes, left_out = [], []
    for recording in recordings:
        try:
            homes.append((days := _labelled_days(recording), labelled_events(days)))
        except InputError as error:
            left_out.append(str(error))
    if not homes:
        raise InputError(left_out[0])
    return homes, [f"Left out: {why}" for why in left_out]


def earlier_events(recording: Recording, events: pl.DataFrame) -> int:
    """How many of the events fall on the first 70% of the days that have any."""
    dates = _dates(recording, events)
    days = dates.unique(maintain_order=True)
    return int((dates < days[round(len(days) * EARLIER_SHARE)]).sum())
