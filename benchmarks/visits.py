"""How well visits are recognised, and whether pacing passes for one.

python benchmarks/visits.py Activity.csv.gz casas-hh/*
"""

import sys
from datetime import timedelta
from functools import partial

import numpy as np
import polars as pl

import hearthbeat
from hearthbeat.detectors.methods import recipe_for
from hearthbeat.judge import Judge
from hearthbeat.observer import observed
from hearthbeat.options import Kit, Method
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS
from hearthbeat.simulation.twin import changed_recording
from hearthbeat.sources.events import wall_clock
from hearthbeat.verdict.decide import Status
from hearthbeat.workers import run_all

SHORTEST = timedelta(minutes=20)
SAME_VISIT = timedelta(hours=1)


def labelled_visits(recording) -> list:
    guests = recording.events.filter(label="Entertain_Guests").select(
        wall_clock(recording.home, "time")
    )
    visit = (pl.col("time").diff() > SAME_VISIT).fill_null(False).cum_sum().alias("visit")
    return guests.group_by(visit).agg(start=pl.min("time"), end=pl.max("time")).drop("visit").rows()


def found_visits(recording) -> list:
    midnights = [(np.datetime64(s.day.date, "us").item(), s.day) for s in observed(recording)]
    return [
        tuple(midnight + timedelta(minutes=minute) for minute in span)
        for midnight, day in midnights
        for span in day.visits
    ]


def counts(recording, true: list) -> np.ndarray:
    def overlapping(spans: list, others: list) -> int:
        return sum(any(a < d and c < b for c, d in others) for a, b in spans)

    found, long = found_visits(recording), [(a, b) for a, b in true if b - a >= SHORTEST]
    return np.array([overlapping(long, found), len(long), overlapping(found, true), len(found)])


def excused(recording) -> np.ndarray:
    """For visits and for pacing: the days held to `watch`, and those that scored as unusual."""
    days, tally = [seen.day for seen in observed(recording)], []
    for change in ("visit", "pacing"):
        dates = [day.date for day in days if day.teaches][FIRST_VERDICT_DAYS::3]
        copy = changed_recording(recording, dict.fromkeys(dates, change), np.random.default_rng(0))
        judge, statuses = Judge(recording.home), []
        for day, changed in zip(days, observed(copy), strict=False):
            finding, verdict = judge.weigh(changed.day)
            if (
                day.date in dates
                and finding
                and finding.score >= recipe_for(Method.DEFAULT).limits().unusual
            ):
                statuses.append(verdict.status)
            judge.take(day, (), ())
        tally += [statuses.count(Status.WATCH), len(statuses)]
    return np.array(tally)


def show(name: str, found: np.ndarray) -> None:
    print("| {} | {} of {} | {} of {} |".format(name, *found))


if __name__ == "__main__":
    real = hearthbeat.read(sys.argv[1:]).recordings
    simulated = [
        hearthbeat.simulate(seed=n, kit=kit, persona="sociable")
        for n, kit in enumerate(2 * list(Kit))
    ]
    twins = [hearthbeat.read(twin.events).recordings[0] for twin in simulated]
    print("| | Visits recognised | Recognised ones that were visits |")
    for home in real:
        if true := labelled_visits(home):
            show(home.home.name, counts(home, true))
    visits = (twin.visits.select(pl.all().dt.replace_time_zone(None)).rows() for twin in simulated)
    show("Simulated", sum(map(counts, twins, visits)))
    print("| | Written-in visits held to `watch` | Pacing held to `watch` |")
    for name, homes in (("Real", real), ("Simulated", twins)):
        show(name, sum(run_all(name, [partial(excused, home) for home in homes], progress=True)))
