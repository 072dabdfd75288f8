"""The watch on a running clock: the present state, and the same alerts as a replay."""

import pickle
from datetime import UTC, timedelta

import numpy as np
import polars as pl
import pytest
from homes import at, every, plain_days, table, with_states, without
from test_alerts import left_open, night_outing, with_heart, with_long_stays

import hearthbeat

DAYS = plain_days(16)


def monitor_at(rows, moment):
    (recording,) = hearthbeat.read(table(rows)).recordings
    monitor, now = hearthbeat.Monitor(recording.home), moment.replace(tzinfo=UTC)
    monitor.feed(recording.events.filter(pl.col("time") <= now), until=now)
    return monitor


DOWN = [(at(15, "13:05"), sensor, "unavailable") for sensor in {row[1] for row in DAYS}]
FELL = without(DAYS, at(15, "13:01"), at(20, "00:00"))


@pytest.mark.parametrize(
    ("rows", "clock", "state", "words"),
    [
        (DAYS, "12:31", "up", "Last seen in the kitchen 1 min ago"),
        (DAYS, "02:00", "asleep", "in the bedroom 3 h 31 min ago"),
        (DAYS, "03:02", "up", "in the bathroom"),
        (DAYS, "11:00", "out", "since 10:00"),
        ([*DAYS, (at(15, "10:30"), "Bedroom", None)], "11:00", "out", "since 10:00"),
        (FELL, "13:40", "up", "40 min ago"),
        (FELL, "14:40", "up", "Quiet, and seems to be at home"),
        (FELL, "23:30", "still", "since 12:34"),
        (FELL + DOWN, "13:10", "cannot-see", "since 13:05"),
    ],
)
def test_the_present_state(rows, clock, state, words):
    present = monitor_at(rows, at(15, clock)).present()
    assert present.state == state
    assert words in present.sentence


def test_before_any_event_it_cannot_see():
    assert monitor_at(DAYS, at(0, "01:00")).present().state == "cannot-see"


def test_a_time_without_a_zone_is_refused():
    (recording,) = hearthbeat.read(table(DAYS)).recordings
    with pytest.raises(hearthbeat.InputError, match="time zone"):
        hearthbeat.Monitor(recording.home).feed(recording.events, until=at(20, "00:00"))


def test_the_alert_comes_by_the_clock_alone_when_it_said_it_would():
    monitor = monitor_at(FELL, at(15, "13:10"))
    due, nothing = (
        monitor.present().alert_due,
        hearthbeat.read(table(DAYS)).recordings[0].events.clear(),
    )
    monitor.feed(nothing, until=due)
    assert monitor.alerts == []
    monitor.feed(nothing, until=due + timedelta(seconds=1))
    assert [alert.kind for alert in monitor.alerts] == ["stillness"]
    assert monitor.present().open_alerts == tuple(monitor.alerts)
    monitor.feed(nothing, until=due + timedelta(hours=5))
    assert monitor.alerts == []


def troubled():
    """Something of every kind."""
    rows = without(with_long_stays(9) + night_outing(10), at(12, "13:01"), at(13, "09:00"))
    rows = [
        row for row in rows if row[1] != "Kitchen" or not at(16, "00:00") < row[0] < at(20, "00:00")
    ]
    rows = left_open(with_states(rows), 8, "14:01", "17:01")
    rows += [
        row for row in with_heart(at(7, "01:00"), at(7, "04:00"), 95) if row[1] == "Heart rate"
    ]
    beats = every(30, at(0, "00:00"), at(24, "00:00"), "Lounge battery", "50")
    rows = without(rows, at(21, "10:01"), at(22, "11:30")) + beats
    return without(rows, at(14, "13:00"), at(14, "19:00"))


def assert_live_equals_replay(recording, seed):
    replay, live = hearthbeat.Monitor(recording.home), hearthbeat.Monitor(recording.home)
    events, rng = recording.events, np.random.default_rng(seed)
    now, end = events["time"][0], events["time"][-1]
    replay.feed(events, until=end + timedelta(minutes=1))
    alerts, clears, fed = [], [], 0
    while now <= end:
        now = min(
            now + timedelta(minutes=int(rng.choice([1, 7, 60, 400]))), end + timedelta(minutes=1)
        )
        upto = events["time"].search_sorted(now, rng.choice(["left", "right"]))
        live.feed(events[fed:upto], until=now)
        assert all(alert.time_us <= now.timestamp() * 1e6 for alert in live.alerts)
        alerts, clears, fed = alerts + live.alerts, clears + live.all_clears, upto
        if rng.random() < 0.05:
            live.present()
            live = pickle.loads(pickle.dumps(live))
    assert (sorted(alerts), sorted(clears)) == (replay.alerts, sorted(replay.all_clears))
    assert live.present() == replay.present()
    return alerts


@pytest.mark.parametrize("seed", range(2))
def test_however_time_is_cut_up_the_alerts_are_those_of_a_replay(seed):
    alerts = assert_live_equals_replay(hearthbeat.read(table(troubled())).recordings[0], seed)
    expected = {"stillness", "night-exit", "not-back", "bathroom", "door-open", "vitals", "sensor"}
    assert {alert.kind for alert in alerts} >= expected


def test_so_too_in_a_simulated_home(eventful):
    assert assert_live_equals_replay(hearthbeat.read(eventful.events).recordings[0], 0)


def test_the_state_does_not_grow():
    (recording,) = hearthbeat.read(table(plain_days(120))).recordings
    monitor, sizes = hearthbeat.Monitor(recording.home), []
    for events in recording.events.iter_slices(len(recording.events) // 2):
        monitor.feed(events)
        sizes.append(len(pickle.dumps(monitor.observer.watch)))
    assert sizes[1] < 1.05 * sizes[0]
