"""Leaving at night, the bathroom, an open door and vital signs."""

from datetime import timedelta

import numpy as np
import pytest
from homes import analysed, at, busy, every, plain_days, sent, with_states, without

DAYS = plain_days(24)


def times(notices):
    return [(notice.kind, notice.time) for notice in notices]


def night_outing(day, left="01:30", back="02:30"):
    walk = [(at(day, left) - timedelta(minutes=2), "Bedroom"), (at(day, left), "Front Door")]
    walk += [(at(day, back), "Front Door"), (at(day, back) + timedelta(minutes=2), "Bedroom")]
    return [(*step, None) for step in walk]


def test_leaving_at_night():
    result = analysed(DAYS + night_outing(20))
    assert times(sent(result.alerts)) == [("night-exit", at(20, "01:45"))]
    assert "not happened at such an hour in the last 19 nights" in sent(result.alerts)[0].message
    assert times(sent(result.all_clears)) == [("night-exit", at(20, "02:30"))]


def test_not_coming_back_in_the_night_is_told_as_well():
    rows = without(DAYS + night_outing(20), at(20, "01:31"), at(20, "11:30"))
    assert [alert.kind for alert in sent(analysed(rows).alerts)] == ["night-exit", "not-back"]


def test_one_stray_firing_does_not_hide_a_night_exit():
    rows = [*DAYS, *night_outing(20), (at(20, "01:34"), "Lounge", None)]
    assert times(sent(analysed(rows).alerts)) == [("night-exit", at(20, "01:49"))]


@pytest.mark.parametrize(
    "rows",
    [
        [(at(20, "01:30"), "Front Door", None)],
        night_outing(20, back="01:33"),
        [row for day in range(24) for row in night_outing(day, "23:15", "23:50")],
    ],
    ids=["a rattle", "a look outside", "a late walk every night"],
)
def test_what_is_no_night_exit(rows):
    assert sent(analysed(DAYS + rows).alerts) == []


def long_stay(day):
    return busy(day, "14:00", "15:30", "Bathroom", 4)


def with_long_stays(*days):
    rows = DAYS
    for day in days:
        rows = without(rows, at(day, "14:00"), at(day, "15:31")) + long_stay(day)
    return rows


def test_a_long_stay_in_the_bathroom():
    result = analysed(with_long_stays(20))
    assert times(sent(result.alerts)) == [("bathroom", at(20, "14:48"))]
    assert "for 48 min, since 14:00" in sent(result.alerts)[0].message
    assert "seldom lasts over 14 min" in sent(result.alerts)[0].message
    assert times(sent(result.all_clears)) == [("bathroom", at(20, "15:44"))]


def test_strays_elsewhere_neither_split_nor_clear_a_stay():
    strays = every(25, at(20, "14:10"), at(20, "15:20"), "Bedroom")
    result = analysed(with_long_stays(20) + strays)
    assert times(sent(result.alerts)) == [("bathroom", at(20, "14:48"))]
    assert sent(result.all_clears)[0].time > at(20, "15:30")


def test_long_baths_become_usual():
    assert len(sent(analysed(with_long_stays(*range(0, 24, 2))).alerts)) == 3


def test_a_radar_that_stays_on_shows_the_stay():
    radar = [(at(0, "00:00"), "off"), (at(20, "14:00"), "on"), (at(20, "14:55"), "off")]
    rows = [
        *without(DAYS, at(20, "14:00"), at(20, "14:56")),
        (at(20, "14:00:02"), "Bathroom", None),
    ]
    alerts = analysed(rows + [(time, "Bathroom radar", state) for time, state in radar]).alerts
    assert times(sent(alerts)) == [("bathroom", at(20, "14:45"))]


def left_open(rows, day, first, last):
    door = [(at(day, first), "Front Door", "on"), (at(day, last), "Front Door", "off")]
    return rows + door


def test_the_entrance_left_open():
    result = analysed(left_open(with_states(DAYS), 20, "14:01", "17:01"))
    assert times(sent(result.alerts)) == [("door-open", at(20, "15:01"))]
    assert times(sent(result.all_clears)) == [("door-open", at(20, "17:01"))]


def test_dropouts_do_not_restart_the_door_s_clock():
    down = every(25, at(20, "14:10"), at(20, "16:50"), "Front Door", "unavailable")
    blips = down + [(time + timedelta(seconds=20), sensor, "on") for time, sensor, _ in down]
    alerts = analysed(left_open(with_states(DAYS), 20, "14:01", "17:01") + blips).alerts
    assert times(sent(alerts, "door-open")) == [("door-open", at(20, "15:01"))]


def test_a_door_that_is_open_most_afternoons_becomes_usual():
    rows = with_states(DAYS)
    for day in range(24):
        rows = left_open(rows, day, "14:01", "17:01")
    assert [alert.time.day for alert in sent(analysed(rows).alerts)] == [5, 6, 7]


def with_heart(first, last, rate, noise=2):
    rng, rows = np.random.default_rng(0), []
    for day in range(24):
        for time, sensor, _ in every(2, at(day, "00:00"), at(day, "07:00"), "Heart rate"):
            value = rng.normal(rate, noise) if first <= time < last else rng.normal(62, 2)
            rows.append((time, sensor, f"{value:.1f}"))
    return DAYS + rows


def test_a_racing_heart_over_two_nights_is_one_episode():
    result = analysed(with_heart(at(20, "01:00"), at(22, "00:00"), 95))
    (alert,), (clear,) = sent(result.alerts), sent(result.all_clears)
    assert (alert.kind, clear.kind) == ("vitals", "vitals")
    assert at(20, "01:20") < alert.time <= at(20, "01:30")
    assert "heart rate has been about 9" in alert.message
    assert at(22, "00:15") < clear.time <= at(22, "00:30")


@pytest.mark.parametrize(
    ("last", "rate", "noise"),
    [("01:15", 95, 2), ("06:00", 95, 0), ("06:00", 0, 0)],
    ids=["brief", "frozen", "nobody"],
)
def test_what_is_no_vitals_alert(last, rate, noise):
    assert sent(analysed(with_heart(at(20, "01:00"), at(20, last), rate, noise)).alerts) == []


def test_an_episode_whose_sensor_stopped_does_not_hide_another():
    rows = [
        r
        for r in with_heart(at(9, "01:00"), at(10, "00:00"), 95)
        if r[1] != "Heart rate" or r[0] < at(10, "00:00")
    ]
    quick = every(2, at(18, "01:00"), at(18, "03:00"), "Breathing rate")
    rows += [(time, sensor, str(35 + n % 3)) for n, (time, sensor, _) in enumerate(quick)]
    assert [alert.time.day for alert in sent(analysed(rows).alerts)] == [14, 23]


def test_an_extreme_rate_alerts_on_the_first_night():
    assert (
        sent(analysed(with_heart(at(0, "01:00"), at(0, "03:00"), 140)).alerts)[0].kind == "vitals"
    )
