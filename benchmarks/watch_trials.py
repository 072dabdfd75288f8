"""What still gets through: collapses beside strays and pets, and sensors that die, in TIHM homes.

python benchmarks/watch_trials.py Activity.csv FOLDS

FOLDS is the `all` folder from folds.py, so that each home is watched by a model that never saw it.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from alert_rates import unseen_models

import hearthbeat
from hearthbeat.options import Sensitivity
from hearthbeat.sources.events import SCHEMA
from hearthbeat.sources.home import MOVEMENT_KINDS, Kind, Room
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.timeline.signals import Signals
from hearthbeat.watch.alerts import Alert
from hearthbeat.watch.home_watch import HomeWatch
from hearthbeat.workers import run_all

FIRST_DAY, DAYS_APART, STILL_FOR_US, COPIES = 21, 8, 2 * DAY_US, 2
OUTAGE_US = np.datetime64("2019-06-14", "us").astype(int)  # nothing from then on is used
SILENCE_KINDS = ("stillness", "not-back")


def alerts_of(home, times_us, sensors, model) -> list[Alert]:
    order = np.argsort(times_us, kind="stable")
    names = np.array([sensor.name for sensor in home.sensors])[sensors[order]]
    table = pl.DataFrame({"time": times_us[order], "sensor": names})
    events = table.with_columns(value=1.0, event=pl.lit("change"), label=None).cast(SCHEMA)
    signals, watch = (
        Signals.of(home, events),
        HomeWatch(home, int(times_us.min()), Sensitivity.NORMAL, model),
    )
    entrances = np.array([sensor.kind is Kind.ENTRANCE for sensor in home.sensors])
    ends_us = np.append(np.arange(watch.now_us, times_us.max(), DAY_US), times_us.max())
    notices = (
        n for end_us in ends_us.tolist() for n in watch.advance(signals, end_us, entrances, {}, ())
    )
    return [notice for notice in notices if isinstance(notice, Alert)]


def at_random(rng, span_us, every_minutes):
    return rng.integers(*span_us, (span_us[1] - span_us[0]) // (every_minutes * MINUTE_US))


def nothing(rng, span_us, stills_us, rooms):
    return np.empty(0, int), np.empty(0, int)


def strays(rng, span_us, stills_us, rooms):
    """Once an hour, in any room, while the person lies still."""
    times_us = np.concatenate([at_random(rng, (t, t + STILL_FOR_US), 60) for t in stills_us])
    return times_us, rng.choice(list(rooms.values()), len(times_us))


def stirring(rng, span_us, stills_us, rooms):
    """One sensor goes on firing every ten minutes."""
    parts = [at_random(rng, (t, t + STILL_FOR_US), 10) for t in stills_us]
    sensors = rng.choice(list(rooms.values()), len(parts)).repeat(len(parts[0]))
    return np.concatenate(parts), sensors


def _roaming(rng, starts_us, steps, rooms, bathroom):
    reached = [number for room, number in rooms.items() if bathroom or room is not Room.BATHROOM]
    times_us = (starts_us[:, None] + np.arange(steps) * MINUTE_US).ravel()
    return times_us, rng.choice(reached, len(times_us))


def vacuum(rng, span_us, stills_us, rooms):
    """For an hour from 10:00 each day."""
    starts_us = np.arange(span_us[0] // DAY_US + 1, span_us[1] // DAY_US) * DAY_US + 10 * HOUR_US
    return _roaming(rng, starts_us, 60, rooms, bathroom=True)


def cat(rng, span_us, stills_us, rooms):
    """A three-minute walk about once an hour, day and night."""
    return _roaming(rng, at_random(rng, span_us, 60), 3, rooms, bathroom=False)


def cat_in_bathroom(rng, span_us, stills_us, rooms):
    return _roaming(rng, at_random(rng, span_us, 60), 3, rooms, bathroom=True)


TRIALS = [
    *((noise, False) for noise in (nothing, strays, stirring, vacuum, cat, cat_in_bathroom)),
    *((noise, True) for noise in (vacuum, cat_in_bathroom)),
]


def collapses(home, times_us, sensors, model, rng) -> list[dict]:
    span_us, rows = (int(times_us[0]), int(times_us[-1])), []
    rooms = {s.zone: n for n, s in enumerate(home.sensors) if s.kind in MOVEMENT_KINDS}
    door_us = times_us[np.array([s.kind is Kind.ENTRANCE for s in home.sensors])[sensors]]
    for noise, pet in TRIALS:
        own = replace(home, pet=pet)
        watched = partial(alerts_of, own, model=model)
        for copy in range(COPIES):
            drawn = np.random.default_rng([copy, len(times_us)])  # the same collapses in each trial
            first_us = span_us[0] + (FIRST_DAY + copy * DAYS_APART // COPIES) * DAY_US
            days_us = np.arange(first_us, span_us[1] - STILL_FOR_US - DAY_US, DAYS_APART * DAY_US)
            moments_us = days_us + drawn.integers(DAY_US, size=len(days_us))
            stills_us = times_us[times_us.searchsorted(moments_us) - 1]
            indoors = door_us.searchsorted(stills_us, "right") == door_us.searchsorted(
                stills_us - 10 * MINUTE_US
            )
            stills_us = stills_us[indoors & (moments_us - stills_us < 18 * HOUR_US)]
            if not len(stills_us):
                continue
            since_us = times_us[:, None] - stills_us
            kept = ~((since_us > 0) & (since_us < STILL_FOR_US)).any(axis=1)
            added = noise(rng, span_us, stills_us, rooms)
            alerts = watched(np.r_[times_us[kept], added[0]], np.r_[sensors[kept], added[1]])
            sent_us = np.array([a.time_us for a in alerts if a.kind in SILENCE_KINDS], int)
            for began_us in stills_us:
                during = sent_us[(sent_us > began_us) & (sent_us < began_us + STILL_FOR_US)]
                hours = (during[0] - began_us) / HOUR_US if len(during) else None
                rows.append(
                    {
                        "trial": noise.__name__,
                        "declared": pet,
                        "hours": hours,
                        "alerts": len(during),
                    }
                )
        if noise not in (strays, stirring):
            added = noise(rng, span_us, [], rooms)
            alerts = watched(np.r_[times_us, added[0]], np.r_[sensors, added[1]])
            false = sum(alert.kind in SILENCE_KINDS for alert in alerts)
            rows.append(
                {
                    "trial": noise.__name__,
                    "declared": pet,
                    "false": false,
                    "days": (span_us[1] - span_us[0]) / DAY_US,
                }
            )
    return rows


def deaths(home, times_us, sensors, model) -> list[dict]:
    """Each sensor that fired on the day before stops for a week, from the home's 22nd day."""
    died_us, rows = times_us[0] + FIRST_DAY * DAY_US, []
    week = times_us < died_us + 7 * DAY_US
    times_us, sensors = times_us[week], sensors[week]
    if (
        np.diff(np.r_[died_us, times_us[times_us > died_us], died_us + 7 * DAY_US]).max()
        > 18 * HOUR_US
    ):
        return []  # away, or the record ends
    untouched = alerts_of(home, times_us, sensors, model)
    for number in np.unique(sensors[(times_us < died_us) & (times_us > died_us - DAY_US)]):
        kept, sensor = (sensors != number) | (times_us < died_us), home.sensors[number]
        alerts = [
            a for a in alerts_of(home, times_us[kept], sensors[kept], model) if a.time_us > died_us
        ]
        named = [
            a.time_us for a in alerts if a.kind == "sensor" and a.message.startswith(sensor.name)
        ]
        silences = [
            sum(a.kind in SILENCE_KINDS and a.time_us > died_us for a in own)
            for own in (alerts, untouched)
        ]
        rows.append(
            {
                "sensor": "motion" if sensor.kind in MOVEMENT_KINDS else sensor.name,
                "days": (named[0] - died_us) / DAY_US if named else None,
                "alerts": len(named),
                "more_silences": silences[0] - silences[1],
            }
        )
    return rows


def trials(recording, model, seed):
    signals = Signals.of(recording.home, recording.events)
    firings = signals.activity(0, OUTAGE_US)
    if not len(firings[0]) or np.ptp(firings[0]) < (FIRST_DAY + 4) * DAY_US:
        return [], []
    given = recording.home, *firings, model
    return collapses(*given, np.random.default_rng(seed)), deaths(*given)


if __name__ == "__main__":
    models, recordings = unseen_models(Path(sys.argv[2])), hearthbeat.read(sys.argv[1]).recordings
    tasks = [
        partial(trials, r, models[r.home.name].stillness, n)
        for n, r in enumerate(recordings)
        if r.home.name in models
    ]
    fallen, dead = (
        pl.DataFrame([row for own in part for row in own], infer_schema_length=None)
        for part in zip(*run_all("Watching", tasks, progress=True), strict=True)
    )
    hours, days, alerts = pl.col("hours"), pl.col("days"), pl.col("alerts")
    pl.Config(tbl_rows=20, tbl_cols=20, float_precision=2, tbl_width_chars=160)
    print(
        fallen.group_by("trial", "declared", maintain_order=True).agg(
            collapses=alerts.count(),
            median_hours=hours.fill_null(48).filter(alerts.is_not_null()).median(),
            in_12h=(hours <= 12).sum() / alerts.count(),
            in_24h=(hours <= 24).sum() / alerts.count(),
            in_48h=hours.count() / alerts.count(),
            alerts_each=alerts.mean(),
            untouched_a_month=30 * pl.col("false").sum() / days.sum(),
        )
    )
    print(
        dead.group_by("sensor").agg(
            pl.len(),
            median_days=days.median(),
            in_3_days=(days <= 3).sum() / pl.len(),
            in_7_days=days.count() / pl.len(),
            most_alerts=alerts.max(),
            more_silence_alerts=pl.col("more_silences").mean(),
        )
    )
