from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from homes import FIRST, at, busy, table
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from hearthbeat import read
from hearthbeat.arrays import runs
from hearthbeat.sources.home import Kind, Room
from hearthbeat.timeline.frame import Frame
from hearthbeat.timeline.minutes import build_timeline
from hearthbeat.timeline.signals import Signals
from hearthbeat.timeline.thresholds import LOG_BINS, Levels, kmeans_centres

FRAME = Frame.of(FIRST, ZoneInfo("UTC"))
HEARTBEAT = busy(0, "00:00", "23:50", "Hall battery", 60)


def timeline(rows):
    beats = [(time, sensor, "90") for time, sensor, _ in HEARTBEAT]
    (recording,) = read(table(rows + beats)).recordings
    entrances = np.array([s.kind is Kind.ENTRANCE for s in recording.home.sensors])
    return build_timeline(Signals.of(recording.home, recording.events), FRAME, entrances)


def at_hours(values, *hours):
    return [None if np.isnan(v) else v for v in values[[FRAME.position(h) for h in hours]]]


def test_events_are_zero_filled_and_missing_stays_missing():
    states = [
        ("06:00", "off"),
        ("07:00", "on"),
        ("07:01", "off"),
        ("09:00", "unavailable"),
        ("11:00", "off"),
    ]
    activity = timeline([(at(0, clock), "Kitchen", state) for clock, state in states]).activity
    assert at_hours(activity[Room.KITCHEN.row], 5, 7, 8, 10, 12) == [None, 1, 0, None, 0]
    assert np.isnan(activity[Room.BATHROOM.row]).all()


def test_states_are_carried_until_they_change_or_go_stale():
    rows = [("06:00", "Bedroom lux", "40"), ("08:00", "Bedroom lux", "300")]
    rows += [("01:00", "Bedroom radar", "on"), ("07:00", "Bedroom radar", "off")]
    rows += [(f"0{hour}:00", "Heart rate", "61") for hour in (1, 2, 3)]
    rows += [("01:00", "Breathing", "14"), ("01:03", "Breathing", "0")]
    states = timeline([(at(0, clock), *row) for clock, *row in rows]).states
    bedroom = {kind: values for (kind, _), values in states.items()}
    assert at_hours(bedroom[Kind.LIGHT], 5, 7, 20) == [None, 40, 300]
    assert at_hours(bedroom[Kind.PRESENCE], 0, 5, 8) == [None, 1, 0]
    assert at_hours(bedroom[Kind.HEART_RATE], 1.1, 3) == [61, None]
    assert at_hours(bedroom[Kind.RESPIRATION], 1, 1.1) == [14, None]


@pytest.mark.parametrize(
    ("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 6, 1), 24), (date(2026, 10, 25), 25)]
)
def test_days_have_23_24_or_25_hours(day, hours):
    frame = Frame.of(day, ZoneInfo("Europe/London"))
    assert len(frame.clock[frame.today]) == hours * 60
    assert frame.moment(frame.position(12)).hour == 12


@given(st.lists(st.integers(0, LOG_BINS - 1), min_size=3, unique=True), st.sampled_from([2, 3]))
def test_kmeans_is_never_worse_than_scikit_learn(values, groups):
    centres = kmeans_centres(np.bincount(values, minlength=LOG_BINS).astype(float), groups)
    points = np.array(values, float)[:, None]
    ours = ((points - centres) ** 2).min(axis=1).sum()
    assert ours <= KMeans(groups, n_init=3, random_state=0).fit(points).inertia_ + 1e-6


@pytest.mark.parametrize("scale", [1, 100])
def test_thresholds_fit_the_home(scale):
    light = [("00:00", 2), ("08:00", 20), ("16:00", 300)]
    rows = [(at(0, clock), "Bedroom lux", str(lux * scale)) for clock, lux in light]
    beats = busy(0, "00:00", "23:00", "Heart rate", 5)
    rows += [(time, sensor, str(58 + n % 9)) for n, (time, sensor, _) in enumerate(beats)]
    levels = Levels()
    levels.learn(
        timeline(rows + busy(0, "00:00", "00:00", "Hall") + busy(0, "08:00", "16:00", "Hall", 1))
    )
    thresholds = levels.thresholds()
    dark, bright = thresholds.light[Room.BEDROOM]
    assert 2 * scale < dark < 20 * scale < bright < 300 * scale
    assert thresholds.vitals[Kind.HEART_RATE] == (54, 70)
    assert 1 < thresholds.active_above < 5


def test_light_that_never_varies_has_no_threshold():
    levels = Levels()
    levels.learn(timeline([(at(0, "00:00"), "Hall lux", "50"), (at(0, "12:00"), "Hall lux", "60")]))
    assert levels.thresholds().light == {}


@given(st.lists(st.booleans()))
def test_runs_cover_exactly_the_true_minutes(flags):
    spans = runs(np.array(flags, bool))
    assert [n for a, b in spans for n in range(a, b)] == [n for n, flag in enumerate(flags) if flag]
    assert not {a for a, _ in spans} & {b for _, b in spans}
