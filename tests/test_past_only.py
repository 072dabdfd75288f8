"""Nothing later than the following night, and no other home, reaches a day's verdict."""

import pickle
import re
from copy import deepcopy
from datetime import datetime, time, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hearthbeat
from hearthbeat.detectors.methods import recipe_for
from hearthbeat.models import shipped_verdict
from hearthbeat.options import Method
from hearthbeat.sources.home import Home


def assert_past_only(events, cut_days, **options):
    whole = hearthbeat.analyze(events, **options)
    for day in cut_days(whole.days["date"]):
        cut_at = datetime.combine(day + timedelta(days=1), time(6))
        before_cut = pl.col("time").dt.replace_time_zone(None) < cut_at
        earlier = events.filter(before_cut)
        part = hearthbeat.analyze(earlier, **options)
        settled = pl.col("date") <= min(day, part.days["date"].max())
        for name in ("days", "markers", "hours"):
            assert_frame_equal(*(getattr(r, name).filter(settled) for r in (part, whole)))
        sent = pl.col("time").dt.replace_time_zone(None) <= earlier["time"].max().replace(
            tzinfo=None
        )
        assert_frame_equal(part.alerts.filter(sent), whole.alerts.filter(sent))


def test_cutting_off_the_future_changes_nothing_earlier(eventful):
    assert_past_only(eventful.events, lambda dates: dates.gather([1, 17, 18, 20, 27, 28]))


def test_nor_does_it_where_the_entrance_is_inferred_and_sensors_come_later(eventful):
    added_later = (pl.col("sensor") == "Hall motion") & (pl.col("time").dt.ordinal_day() < 80)
    events = eventful.events.filter(~added_later).with_columns(
        pl.col("sensor").replace("Front door", "D001")
    )
    assert_past_only(events, lambda dates: dates.gather([0, 2, 15, 22]))


def test_nor_in_real_homes(real_data):
    tihm = pl.read_csv(real_data / "tihm/Activity.csv.gz", try_parse_dates=True).rename(
        {"date": "time"}
    )
    for home in ("c55f8", "3fb61"):
        assert_past_only(
            tihm.filter(patient_id=home), lambda dates: dates[12::14], timezone="Europe/London"
        )


def test_removing_other_homes_changes_nothing(eventful):
    other = hearthbeat.simulate(days=90, seed=9, kit="basic", persona="frail").events
    homes = [e.with_columns(home=pl.lit(n)) for n, e in (("a", eventful.events), ("b", other))]
    alone, together = (
        hearthbeat.analyze(homes[0]),
        hearthbeat.analyze(pl.concat(homes).sort("time", maintain_order=True)),
    )
    for name in ("days", "alerts", "episodes", "markers"):
        assert_frame_equal(getattr(together, name).filter(home="a"), getattr(alone, name))


def summary(judged):
    return [(j.verdict, j.episodes, j.alerts, repr(j.day.markers)) for j in judged]


@pytest.mark.parametrize("episodes", ["model", "rules", "annotations"])
def test_carrying_on_from_saved_state_equals_one_replay(eventful, episodes):
    truth = eventful.truth.select(time=pl.col("start").dt.cast_time_unit("us"), label="activity")
    (recording,) = hearthbeat.read(eventful.events.join_asof(truth, on="time")).recordings
    replay, live = (hearthbeat.Monitor(recording.home, episodes=episodes) for _ in range(2))
    expected = replay.feed(recording.events) + replay.preview()
    judged, sizes = [], []
    for events in recording.events.iter_slices(len(recording.events) // 45):
        judged += live.feed(events)
        live.preview()
        saved = pickle.dumps(live)
        live = pickle.loads(saved)
        sizes.append(len(live.observer._events))
    assert summary(judged + live.preview()) == summary(expected)
    assert max(sizes) < len(recording.events) / 10


def test_events_older_than_those_fed_are_refused(eventful):
    (recording,) = hearthbeat.read(eventful.events).recordings
    monitor = hearthbeat.Monitor(recording.home)
    monitor.feed(recording.events[100:200])
    with pytest.raises(hearthbeat.InputError, match="older"):
        monitor.feed(recording.events[:100])


@pytest.mark.parametrize("method", Method)
def test_every_detector_keeps_the_contract(method):
    twin = hearthbeat.simulate(days=30, kit="basic", faults=False)
    days = [judged.day for judged in hearthbeat.analyze(twin.events).homes[0].judged][:-1]
    detector, untouched = (
        recipe_for(method).detector(Home("home", "UTC", ()), shipped_verdict()),
        deepcopy(days),
    )
    assert detector.score(days[0]) is None
    for day in days[:-1]:
        detector.learn(day)
    assert detector.score(days[-1]) == detector.score(days[-1])
    assert np.isfinite(detector.score(days[-1]).score)
    assert pickle.dumps([d.counts for d in days]) == pickle.dumps([d.counts for d in untouched])


@pytest.mark.parametrize("method", ["gru", "markers", "forest", "context-forest"])
def test_the_papers_methods_are_past_only_and_give_reasons(method):
    twin = hearthbeat.simulate(
        days=34, seed=2, kit="basic", faults=False, changes=[("day-in-bed", 30)]
    )
    assert_past_only(twin.events, lambda dates: dates.gather([23, 29]), method=method)
    changed = hearthbeat.analyze(twin.events, method=method).days.row(29, named=True)
    assert changed["status"] in ("unusual", "watch")
    assert re.search(r"\d.*; (usually|expected) ", changed["reasons"])


def test_workers_give_the_tables_of_one_process(monkeypatch):
    twins = (hearthbeat.simulate(days=12, seed=seed, kit="basic") for seed in range(2))
    homes = [twin.events.with_columns(home=pl.lit(str(n))) for n, twin in enumerate(twins)]
    alone = hearthbeat.analyze(homes)
    monkeypatch.setattr("hearthbeat.fleet.DAYS_WORTH_WORKERS", 0)
    assert_frame_equal(hearthbeat.analyze(homes).days, alone.days)
