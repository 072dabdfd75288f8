"""The GRU paper's pre-processing: a two-second calendar, hourly counts by zone, and statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from hearthbeat.arrays import Floats
from hearthbeat.fleet import DAYS_WORTH_WORKERS
from hearthbeat.observer import observed
from hearthbeat.options import EpisodeSource
from hearthbeat.routine.zone_forecast import daily_totals
from hearthbeat.routine.zones import zone_hours
from hearthbeat.sources.events import Recording
from hearthbeat.sources.home import CONTACT_KINDS, MOVEMENT_KINDS, ROOMS
from hearthbeat.sources.layouts.summaries import HourlyCounts
from hearthbeat.tables import hours_table
from hearthbeat.workers import run_all


@dataclass(frozen=True)
class ZoneCounts:
    """`hours` is zone × day × hour, for the days that were seen whole."""

    home: str
    dates: list[date]
    hours: Floats

    def last(self, days: int) -> "ZoneCounts":
        return ZoneCounts(self.home, self.dates[-days:], self.hours[:, -days:])


def aligned(recording: Recording) -> Recording:
    """On the two-second calendar, where a sensor says the same thing once a slot."""
    events = recording.events.with_columns(pl.col("time").dt.truncate("2s"))
    once = pl.struct("time", "sensor", "value", "event").is_first_distinct()
    return replace(recording, events=events.filter(once))


def zone_counts(source: Recording | HourlyCounts) -> ZoneCounts:
    if isinstance(source, Recording):
        seen = observed(aligned(source), episodes=EpisodeSource.RULES)  # counts need no network
        source = HourlyCounts(source.home.name, hours_table([own.day for own in seen]))
    rooms = source.hours.select(pl.col(*ROOMS).cast(pl.Float64)).to_numpy().T
    hours = zone_hours(rooms.reshape(len(ROOMS), -1, 24))
    whole = ~np.isnan(daily_totals(hours)).all(axis=0)
    dates = source.hours["date"].gather_every(24).gather(np.flatnonzero(whole)).to_list()
    return ZoneCounts(source.home, dates, hours[:, whole])


def all_zone_counts(
    sources: Sequence[Recording | HourlyCounts], progress: bool
) -> list[ZoneCounts]:
    days = sum(len(source.dates) for source in sources if isinstance(source, Recording))
    tasks = [partial(zone_counts, source) for source in sources]
    return run_all("Counting", tasks, progress, in_parallel=days >= DAYS_WORTH_WORKERS)


def forward_filled(hours: Floats) -> Floats:
    """The paper's treatment of an hour without events: it repeats the last hour that had some."""
    flat = hours.reshape(len(hours), -1)
    latest = np.maximum.accumulate(np.where(flat > 0, np.arange(flat.shape[1]), 0), axis=1)
    return np.nan_to_num(np.take_along_axis(flat, latest, axis=1)).reshape(hours.shape)


def statistics(recording: Recording, dates: list[date]) -> list[dict[str, object]]:
    """The paper's Tables 2 and 3. True is occupied for motion, and open for a contact."""
    day = pl.col("time").dt.convert_time_zone(recording.home.timezone).dt.date()
    events = recording.events.filter(day.is_in(dates)).drop_nulls("value")
    rows: list[dict[str, object]] = []
    for name, kinds in (("motion", MOVEMENT_KINDS), ("contact", CONTACT_KINDS)):
        own = events.filter(pl.col("sensor").is_in(recording.home.names(kinds)))
        true = 100 * (own["value"] > 0).sum() / len(own) if len(own) else np.nan
        rows.append(
            {
                "home": recording.home.name,
                "kind": name,
                "events": len(own),
                "unique_times": own["time"].n_unique(),
                "sensors": own["sensor"].n_unique(),
                "true_percent": true,
                "false_percent": 100 - true,
                "days": len(dates),
                "events_per_day": len(own) / len(dates),
            }
        )
    return rows
