"""How often a four-week ramp is reported by its end, and how often drift is reported without one.

python benchmarks/drift.py Activity.csv.gz hh101_hourly.csv.gz hh102_hourly.csv.gz

Ramps are written into the firings, or the counts, after 21 to 120 days.
"""

import sys
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from hearthbeat.fleet import read_fleet
from hearthbeat.judge import Judge
from hearthbeat.observer import observed
from hearthbeat.routine.counted import counted_days
from hearthbeat.routine.drift import DriftWatch
from hearthbeat.routine.ramps import MIN_REFERENCE_DAYS, RAMP_DAYS
from hearthbeat.routine.watched import watched_figures
from hearthbeat.simulation.editing import Editor
from hearthbeat.sources.counts import CountedRecording
from hearthbeat.sources.events import wall_clock
from hearthbeat.sources.home import ROOMS, Room
from hearthbeat.verdict.decide import Status
from hearthbeat.workers import run_all

RAMP, LEAD_IN, FALL, MORE_TRIPS = 28, 21, 0.3, 2
LONGEST_LEAD_IN = 120
SHUFFLES, RAMPS_IN_EVENTS, RAMPS_IN_COUNTS = 20, 4, 30
TRIP = [
    (0, Room.BEDROOM),
    (0.4, Room.HALL),
    (0.7, Room.BATHROOM),
    (3, Room.BATHROOM),
    (5, Room.BEDROOM),
]


def figures(recording, since: date = date.min, until: date = date.max) -> dict:
    """Of the days that reach the watch for drift."""
    if isinstance(recording, CountedRecording):
        days = counted_days(recording.hours)
    else:
        days = (seen.day for seen in observed(recording))
    judge = Judge(recording.home)
    judged = (judge.take(day, (), ()) for day in days if since <= day.date < until)
    watched = (j.day for j in judged if j.learned and j.verdict.status is not Status.UNUSUAL)
    return {day.date: watched_figures(day) for day in watched}


def drifts(days: dict) -> list:
    watch = DriftWatch()
    return [drift for day in sorted(days) for drift in watch.learn(day, days[day])]


def watched_years(days: dict) -> float:
    """From the first day on which an alert could come."""
    return max(len(days) - MIN_REFERENCE_DAYS - RAMP_DAYS[0] + 1, 0) / 365


def shuffled(days: dict, rng) -> dict:
    first = min(days)
    order = rng.permutation((max(days) - first).days // 7 + 1).tolist()
    weeks = {day: (day - first).days // 7 for day in days}
    return {day + timedelta(weeks=order[week] - week): days[day] for day, week in weeks.items()}


def progress(day: pl.Expr, start: date) -> pl.Expr:
    return (((day - start).dt.total_days() + 1) / RAMP).clip(0, 1)


def slowed(recording, start: date, rng):
    """Single firings go, or whole spells of 20 minutes."""
    if isinstance(recording, CountedRecording):
        kept = 1 - FALL * progress(pl.col("date"), start)
        return replace(
            recording, hours=recording.hours.with_columns((pl.col(*ROOMS) * kept).round())
        )
    events, wall = recording.events, wall_clock(recording.home, "time")
    unit = events["time"].dt.truncate(str(rng.choice(["1s", "20m"]))).rle_id().to_numpy()
    lot = pl.Series(rng.random(unit[-1] + 1)[unit])
    return replace(recording, events=events.filter(lot >= FALL * progress(wall.dt.date(), start)))


def more_trips(recording, start: date, rng):
    nights = {
        start + timedelta(days=n): rng.uniform(
            0.5, 5.5, int(MORE_TRIPS * (n + 1) / RAMP + rng.random())
        )
        for n in range(RAMP)
    }
    if isinstance(recording, CountedRecording):
        added, first = np.zeros(len(recording.hours)), recording.hours["date"][0]
        for day, hours in nights.items():
            np.add.at(added, 24 * (day - first).days + hours.astype(int), 10)
        rooms = pl.col(Room.BATHROOM, Room.BEDROOM) + pl.Series(added)
        return replace(recording, hours=recording.hours.with_columns(rooms))
    editor, heard = Editor(recording, rng), set(recording.events["time"].dt.date())
    for day in nights.keys() & heard:
        editor.day = day
        editor.walk((hour + minutes / 60, room) for hour in nights[day] for minutes, room in TRIP)
    return replace(recording, events=editor.events())


def one_home(recording, seed: int) -> dict:
    rng, days = np.random.default_rng(seed), figures(recording)
    counted, dates = isinstance(recording, CountedRecording), recording.dates
    stationary = [shuffled(days, rng) for _ in range(SHUFFLES)]
    row = {
        "data": recording.home.name if counted else "events",
        "years": watched_years(days),
        "untouched": len(drifts(days)),
        "shuffled": sum(len(drifts(own)) for own in stationary) / SHUFFLES,
    }
    for ramp, name, sign in ((slowed, "movement", -1), (more_trips, "night_trips", 1)):
        caught = []
        for _ in range(RAMPS_IN_COUNTS if counted else RAMPS_IN_EVENTS):
            start = dates[rng.integers(LEAD_IN, len(dates) - RAMP + 1)]
            span = start - timedelta(days=LONGEST_LEAD_IN), start + timedelta(days=RAMP)
            found = drifts(figures(ramp(recording, start, rng), *span))
            new = (d for d in found if d.noticed >= start and (d.now - d.before) * sign > 0)
            caught.append(any(drift.figure.name == name for drift in new))
        row[name] = np.mean(caught)
    return row


if __name__ == "__main__":
    with read_fleet(sys.argv[1:]) as fleet:
        recordings = [member.recording() for member in fleet.members]
    homes = [r for r in recordings if len(r.dates) >= LEAD_IN + RAMP]
    rows = run_all("Replaying", [partial(one_home, r, n) for n, r in enumerate(homes)], True)
    a_year = pl.sum("untouched", "shuffled") / pl.sum("years")
    table = pl.DataFrame(rows).group_by("data")
    print(
        table.agg(pl.len(), pl.sum("years"), pl.mean("movement", "night_trips"), a_year).sort(
            "data"
        )
    )
