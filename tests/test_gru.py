from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from homes import at, plain_days, table
from sklearn.model_selection import TimeSeriesSplit

import hearthbeat
from hearthbeat.evaluation.gru_data import aligned, forward_filled, zone_counts
from hearthbeat.routine import zone_forecast as zones
from hearthbeat.routine.folds import expanding_folds
from hearthbeat.sources.mixed import read_mixed


def hourly(days, **rooms):
    """A table of hourly counts; each room is a function of the day and the hour."""
    hours = [(day, hour) for day in range(days) for hour in range(24)]
    stamps = [datetime(2026, 1, 5) + timedelta(days=day, hours=hour) for day, hour in hours]
    counts = {room: [count(*when) for when in hours] for room, count in rooms.items()}
    return pl.DataFrame({"window_start": stamps, **counts, "total_events": 999})


def noise(seed):
    rng = np.random.default_rng(seed)
    return lambda day, hour: int(rng.poisson(6)) * (hour >= 7)


@pytest.mark.parametrize(("length", "folds"), [(18, 5), (55, 3), (7, 5)])
def test_folds_are_scikit_learn_s(length, folds):
    theirs = [test.tolist() for _, test in TimeSeriesSplit(folds).split(range(length))]
    assert [list(range(length))[fold] for fold in expanding_folds(length, folds)] == theirs


def test_it_learns_a_pattern_that_the_mean_cannot():
    series = np.tile([20.0, 60.0, 100.0], (1, 28))
    development = zones.develop(series)
    assert development.forecaster.predict(series)[0, -4:] == pytest.approx([20, 60, 100, 20], abs=6)


def test_a_network_does_not_depend_on_those_trained_beside_it():
    series = np.random.default_rng(0).poisson(50, (20, 21)).astype(float)
    alone, together = zones.develop(series[17:18]), zones.develop(series)
    np.testing.assert_allclose(alone.held_out[0], together.held_out[17], rtol=1e-4)


def test_only_the_paper_s_scaling_lets_a_fold_see_later_days():
    series = np.random.default_rng(0).poisson(50, (1, 21)).astype(float)
    spiked = np.where(np.arange(21) == 20, 500, series)
    for leaky in (False, True):
        one, other = (
            zones.develop(s, leaky_scaling=leaky).held_out[0, 6:18] for s in (series, spiked)
        )
        assert np.allclose(one, other) != leaky


def test_forward_filling_invents_movement():
    assert forward_filled(np.array([[[0, 3, 0], [0, np.nan, 1]]])).tolist() == [
        [[0, 3, 3], [3, 3, 1]]
    ]


def test_the_two_second_calendar_merges_chatter():
    rows = [(at(0, f"07:00:0{second}"), "Hall", None) for second in (0, 1, 2)]
    (recording,) = hearthbeat.read(table(rows)).recordings
    assert aligned(recording).events["time"].dt.second().to_list() == [0, 2]


def test_zones_add_their_rooms_up():
    (recording,) = hearthbeat.read(table(plain_days(3))).recordings
    assert zone_counts(recording).hours[:, 1, 7].tolist() == [16 + 2, 0, 5, 8]


def test_all_zero_days_in_hourly_counts_are_missing(write):
    counts = hourly(6, Kitchen=lambda day, hour: 5 * (hour >= 7 and day not in (2, 3)))
    (own,) = read_mixed(write(counts.write_csv(separator=";"))).homes.values()
    assert own.hours["kitchen"].head(8).to_list() == [0] * 7 + [5]
    assert [day.day for day in zone_counts(own).dates] == [5, 6, 10]


def test_hourly_counts_as_spreadsheets_write_them(write):
    counts = ["1,127.0", "1.127,0", "1 127", "1127", "2,0", "n/a"]
    rows = "".join(f"2026-01-05 0{hour}:00;{count}\n" for hour, count in enumerate(counts))
    given = read_mixed(write("TIME;OUTSIDEDOOR\n" + rows))
    assert given.homes["events"].hours["entrance"].head(6).to_list() == [*[1127] * 4, 2, None]
    assert "(line 7): a count that is not a number" in given.notes[0]


@pytest.fixture(scope="module")
def study():
    rooms = {
        room: noise(n) for n, room in enumerate(("Kitchen", "OutsideDoor", "Bedroom", "Bathroom"))
    }
    restless = pl.col("window_start").dt.date() == pl.date(2026, 2, 1)
    counts = hourly(30, **rooms).with_columns(
        pl.when(restless).then(pl.col(*rooms) * 3).otherwise(pl.col(*rooms))
    )
    return hearthbeat.reproduce("gru", counts)


def test_the_study_has_the_paper_s_tables_under_both_protocols(study):
    assert (
        study["combinations"]
        .group_by("protocol")
        .agg(pl.len(), pl.sum("chosen"))
        .select("len", "chosen")
        .rows()
        == [(15, 1)] * 2
    )
    best = study["combinations"].filter(protocol="paper").sort("rmse")["chosen"][0]
    assert best
    assert (
        study["models"]["model"].to_list() == ["gru", "previous_day", "seasonal_naive", "mean"] * 2
    )
    assert study["days"].filter(protocol="paper")["date"].dt.day().to_list() == [
        28,
        29,
        30,
        31,
        1,
        2,
        3,
    ]
    assert all(own.rows.null_count().sum_horizontal().item() == 0 for own in study.tables.values())


def test_a_day_of_threefold_counts_is_flagged(study):
    assert study["days"].filter(pl.col("date") == pl.date(2026, 2, 1))["flagged"].to_list() == [
        True,
        True,
    ]
    assert study["days"].filter(protocol="corrected")["flagged"].sum() <= 3


def test_a_week_without_data_just_before_the_test_days():
    count = noise(0)
    counts = hourly(36, Kitchen=lambda day, hour: count(day, hour) * (not 21 <= day < 28))
    errors = hearthbeat.reproduce("gru", counts)["models"].filter(protocol="corrected")
    assert errors["test_rmse"].is_null().to_list() == [False, False, True, False]


def test_dataset_statistics_and_a_zone_without_sensors():
    events = hearthbeat.simulate(days=16, faults=False).events.filter(
        pl.col("sensor") != "Front door"
    )
    study = hearthbeat.reproduce("gru", events, development_days=12, test_days=4)
    motion = study["statistics"].row(0, named=True)
    assert (motion["sensors"], motion["days"], round(motion["true_percent"])) == (6, 16, 50)
    assert "studied without outdoor" in study.notes[0]
    assert len(study["combinations"]) == 2 * 7


@pytest.mark.parametrize(
    ("days", "options", "message"),
    [
        (20, {}, "has 20 whole days"),
        (30, {}, "no sensor there reported, and varied"),
        (30, {"development_days": 5}, "need 10"),
    ],
)
def test_what_cannot_be_studied_says_why(days, options, message):
    with pytest.raises(hearthbeat.InputError, match=message):
        hearthbeat.reproduce("gru", hourly(days, Kitchen=lambda day, hour: 1), **options)
