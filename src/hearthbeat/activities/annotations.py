"""Episodes from the labels in a file, in place of the rules."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hearthbeat.activities.episodes import Activity, Doings
from hearthbeat.arrays import Ints
from hearthbeat.sources.layouts.casas import PAIRED_LABEL
from hearthbeat.timeline.frame import HOUR_US, MINUTE_US
from hearthbeat.timeline.minutes import Timeline

PAIRED = re.compile(PAIRED_LABEL)
LONGEST_OPEN_LABEL_US = 16 * HOUR_US  # a `begin` that is older has lost its `end`
# The first pattern that a label matches decides.
LABELS = {
    Activity.BATHROOM: "toilet|hygiene|bath|groom|shower|^wc$",
    Activity.SLEEP: "sleep|^nap|^(in.?)?bed$",
    Activity.AWAY: "leave.?home|step.?out|^away|^outing|^out$|^shopping",
    Activity.COOK: "cook|meal.?prep|wash.*dishes|kitchen",
    Activity.EAT: r"\beat|^breakfast|^lunch|^dinner|^supper|^meal|^snack|dining",
    Activity.LEISURE: r"relax|watch.?tv|^tv$|\bread|\bwork|phone|leisure|desk",
}


def activity_of(label: str | None) -> Activity:
    matching = (a for a, pattern in LABELS.items() if label and re.search(pattern, label, re.I))
    return next(matching, Activity.OTHER)


def current_labels(times_us: list[int], labels: list[str | None]) -> list[str | None]:
    """The label in force after each row. Of nested `begin` and `end` pairs, the innermost."""
    begun: dict[str, int] = {}
    current: list[str | None] = []
    held = None
    for time_us, label in zip(times_us, labels, strict=True):
        if label and (pair := PAIRED.fullmatch(label)):
            begun.pop(pair[1], None)
            if pair[2].lower() == "begin":
                begun[pair[1]] = time_us
            # Leave_Home marks the seconds of leaving; the absence lasts until the next label.
            held = pair[1] if activity_of(pair[1]) is Activity.AWAY else None
        elif label:
            held = label
        if begun:
            begun = {name: t for name, t in begun.items() if time_us - t < LONGEST_OPEN_LABEL_US}
        current.append(held or next(reversed(begun), None))
    return current


def labels_in_force(events: pl.DataFrame, since_us: int) -> pl.DataFrame:
    """The events from `since_us` on, and the earlier ones whose labels may still hold then."""
    time_us = pl.col("time").dt.epoch("us")
    latest = time_us.filter(pl.col("label").is_not_null() & (time_us < since_us)).max()
    return events.filter(time_us >= (latest - LONGEST_OPEN_LABEL_US).fill_null(since_us))


@dataclass(frozen=True)
class Annotations:
    """Each label holds from its time until the next. The first stands for all that came before."""

    times_us: Ints
    label: NDArray[np.object_]
    activity: Ints

    @classmethod
    def of(cls, events: pl.DataFrame) -> "Annotations":
        times = events["time"].dt.epoch("us")
        labels = [None, *current_labels(times.to_list(), events["label"].to_list())]
        activities = {label: activity_of(label).value for label in set(labels)}
        return cls(
            times.to_numpy(),
            np.array(labels, object),
            np.array([activities[label] for label in labels]),
        )

    def doings(self, timeline: Timeline, into_minute_us: int = MINUTE_US // 2) -> Doings:
        """Each minute takes the label that held just before that moment of it."""
        frame = timeline.frame
        moments = frame.start_us + np.arange(len(frame)) * MINUTE_US + into_minute_us
        latest = np.searchsorted(self.times_us, moments)
        activity, label = self.activity[latest], self.label[latest]
        unknown = ~timeline.seen & (activity != Activity.AWAY)
        activity[unknown], label[unknown] = Activity.UNKNOWN, None
        return Doings(activity, label)
