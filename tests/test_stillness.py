"""A collapse is noticed, whatever else the sensors are doing."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from homes import analysed, at, doing, every, plain_days, sent, table, with_states, without

import hearthbeat
from hearthbeat.models import Models, shipped_stillness
from hearthbeat.training import stillness as training
from hearthbeat.watch.delays import hours_to_notice
from hearthbeat.watch.silence_inputs import silence_inputs
from hearthbeat.watch.survival import StillnessModel, outlasting

STORED = Path(__file__).parent / "stored" / "models-3"
DAYS = plain_days(25)
FELL, FOUND = at(20, "13:00"), at(22, "07:00")
COLLAPSE = without(DAYS, at(20, "13:01"), FOUND)
HOUR = timedelta(hours=1)


def urgent(rows, **options):
    return sent(analysed(rows, **options).alerts, "stillness", "not-back")


@pytest.mark.parametrize("sensitivity", ["normal", "high"])
def test_ordinary_days_raise_nothing(sensitivity):
    assert analysed(DAYS, sensitivity=sensitivity).alerts.is_empty()


def test_a_collapse_is_one_alert_and_one_all_clear():
    result = analysed(COLLAPSE)
    (alert,), (clear,) = sent(result.alerts), sent(result.all_clears)
    assert (alert.kind, alert.audience) == ("stillness", "carer")
    assert FELL + HOUR <= alert.time <= FELL + 2.5 * HOUR
    for told in (
        "since 13:00 on Sun 25 January",
        "in the kitchen",
        "seldom",
        "may be the equipment",
    ):
        assert told in alert.message
    assert (clear.time, clear.kind) == (at(22, "07:02"), "stillness")
    assert result.all_clears["alert_time"].dt.replace_time_zone(None).to_list() == [alert.time]


def test_high_sensitivity_notices_sooner():
    assert urgent(COLLAPSE, sensitivity="high")[0].time < urgent(COLLAPSE)[0].time


def test_not_getting_up():
    (alert,) = urgent(without(DAYS, at(20, "04:00"), at(21, "09:00")))
    assert alert.kind == "stillness"
    assert at(20, "07:15") < alert.time < at(20, "10:30")


def test_it_watches_from_the_first_day_and_tightens():
    (first,) = urgent(without(DAYS, at(0, "13:01"), at(1, "09:00")))
    assert urgent(COLLAPSE)[0].time - FELL < first.time - at(0, "13:00") <= 7 * HOUR
    assert "still being learned" in first.message


def test_a_rest_that_keeps_happening_is_no_alarm():
    rows = DAYS
    for day in range(0, 25, 3):
        rows = without(rows, at(day, "13:03"), at(day, "17:50"))
    assert [
        alert for alert in urgent(rows, sensitivity="high") if alert.time > at(9, "00:00")
    ] == []


def test_a_fall_in_the_bathroom_at_bedtime_is_not_given_a_night_s_grace():
    rows = without(DAYS, at(20, "22:24"), at(21, "07:00"))
    (alert,) = urgent(rows)
    assert alert.time <= at(21, "01:23")
    assert doing(analysed(rows), 21, "02:00")[0] == "other"


def test_a_collapse_just_after_coming_home_alarms():
    result = analysed(without(DAYS, at(20, "11:32"), at(23, "09:00")))
    (alert,) = sent(result.alerts)
    assert alert.kind == "not-back"
    assert alert.time <= at(20, "19:00")


def test_an_outing_that_runs_into_the_night():
    left = [(at(20, "20:01"), "Front Door", None), (at(21, "11:00"), "Front Door", None)]
    (alert,) = urgent(without(DAYS, at(20, "20:01"), at(21, "11:30")) + left)
    assert alert.kind == "not-back"
    assert alert.time <= at(21, "00:00")


def test_the_kitchen_after_the_door_means_at_home():
    bins = [(at(20, "14:00"), "Front Door", None), (at(20, "14:01"), "Kitchen", None)]
    (alert,) = urgent(without(DAYS, at(20, "14:00"), FOUND) + bins)
    assert alert.kind == "stillness"
    assert alert.time < at(20, "18:00")


def test_locking_up_and_going_to_bed_is_no_outing():
    locked = [(at(20, "22:28:40"), "Front Door", None)]
    assert sent(analysed(DAYS + locked).alerts) == []


def test_an_unusual_day_is_told_the_next_morning():
    alerts = analysed(without(DAYS, at(20, "04:00"), at(20, "12:00"))).alerts
    assert [alert.time for alert in sent(alerts, "unusual-day")] == [at(21, "06:00")]


def flaps(sensor):
    down = every(20, at(20, "13:10"), FOUND, sensor, "unavailable")
    return down + [(time + timedelta(minutes=1), sensor, "on") for time, *_ in down]


@pytest.mark.parametrize(
    "rows",
    [
        every(10, at(20, "13:00:40"), FOUND, "Kitchen", "on"),
        flaps("Lounge"),
        every(1, FELL, FOUND, "Bedroom heart rate", "64"),
        every(10, FELL, FOUND, "Kitchen battery", "80"),
    ],
    ids=["stuck and restated", "unavailable then on", "frozen radar", "battery reports"],
)
def test_what_is_no_sign_of_life_does_not_put_the_alert_off(rows):
    (plain,), (alert,) = urgent(with_states(COLLAPSE)), urgent(with_states(COLLAPSE) + rows)
    assert abs(alert.time - plain.time) <= HOUR / 2


@pytest.mark.parametrize("minutes", [3, 40, 170])
def test_stray_firings_neither_prevent_nor_repeat_nor_clear_the_alert(minutes):
    result = analysed(COLLAPSE + every(minutes, at(20, "13:20"), at(22, "06:00"), "Lounge"))
    (alert,) = (own for own in sent(result.alerts, "stillness") if own.time < FOUND)
    assert alert.time <= FELL + 13 * HOUR
    assert sent(result.all_clears, "stillness")[0].time == at(22, "07:02")


def test_strays_during_a_trip_raise_one_alert_and_none_if_it_is_declared(write):
    rows = without(DAYS, at(18, "10:01"), at(22, "11:30"))
    rows += every(400, at(18, "19:00"), at(22, "09:00"), "Bedroom")
    assert [alert.kind for alert in sent(analysed(rows).alerts)] == ["not-back"]
    plans = write("[[away]]\nfrom = 2026-01-23\nto = 2026-01-27", "home.toml")
    assert sent(analysed(rows, home=plans).alerts) == []


CAT = [
    (time + timedelta(seconds=seconds), room, None)
    for time, *_ in every(50, at(0, "00:10"), at(25, "00:00"), "")
    for seconds, room in ((0, "Lounge"), (20, "Bedroom"))
]
FRIDGE = [
    (time + timedelta(seconds=5), "Fridge", None) for time, room, _ in COLLAPSE if room == "Kitchen"
]


@pytest.mark.parametrize(
    ("settings", "hours"),
    [
        ("", 25),
        ("pet = true", 10),
        ("sensors.Lounge.sign_of_life = false\nsensors.Bedroom.sign_of_life = false", 10),
    ],
)
def test_a_pet_puts_the_alert_off_less_once_it_is_declared(write, settings, hours):
    result = analysed(COLLAPSE + CAT + FRIDGE, home=write(settings, "home.toml"))
    (alert,) = (own for own in sent(result.alerts, "stillness") if own.time > at(7, "00:00"))
    assert FELL < alert.time <= FELL + hours * HOUR
    assert sent(result.all_clears, "stillness")[-1].time >= FOUND


def test_a_home_with_one_sensor_alarms_each_time():
    rows = [
        (time, "Lounge", None) for time, *_ in without(COLLAPSE, at(10, "13:01"), at(11, "07:00"))
    ]
    assert [alert.time.date() for alert in urgent(rows)] == [at(10, "00:00").date(), FELL.date()]


@pytest.mark.parametrize("start", [date(2026, 3, 8), date(2026, 10, 4)])
def test_a_clock_change_raises_nothing(start):
    rows = [(time + (start - at(0, "00:00").date()), *rest) for time, *rest in DAYS]
    assert sent(analysed(rows, timezone="Europe/London", sensitivity="high").alerts) == []


def test_the_chart_of_delays_agrees_with_what_then_happens():
    watch = analysed(plain_days(21)).homes[0].stillness
    hours = hours_to_notice(watch.firings)
    (alert,) = urgent(without(DAYS, at(20, "15:30"), FOUND))
    assert alert.time == at(20, "15:26") + hours[0, 15] * HOUR
    assert np.isnan(hours[:, 10]).all()  # out


def test_a_model_fitted_on_other_homes_is_stored_and_used(monkeypatch, tmp_path):
    monkeypatch.setattr(training, "FIT_STEPS", 300)
    twins = (hearthbeat.simulate(days=30, seed=n, kit="basic", faults=False) for n in range(5))
    homes = [twin.events.with_columns(home=pl.lit(str(n))) for n, twin in enumerate(twins)]
    with pytest.raises(hearthbeat.InputError, match="needs 5 homes"):
        hearthbeat.train(homes[:4], stillness=True)
    hearthbeat.train(homes, stillness=True).write(tmp_path)
    assert hearthbeat.load_models(tmp_path).stillness.homes == list("01234")
    result = analysed(COLLAPSE, models=tmp_path)
    assert sent(result.alerts)[-1].time <= FELL + 5 * HOUR
    assert "Stillness is judged with the model among those given" in " ".join(result.notes)


def stored_chances(model):
    own = hearthbeat.analyze(table(plain_days(12))).homes[0].stillness.firings
    inputs = silence_inputs(own.signs, np.arange(1500, 1800, 25), own.past, own.first_us)
    return outlasting(model, inputs)[:, 1:40:8].ravel().tolist()


def test_a_model_of_format_3_still_says_what_it_said():
    said = json.loads((STORED / "chances.json").read_text())
    assert stored_chances(hearthbeat.load_models(STORED).stillness) == pytest.approx(
        said, rel=1e-2, abs=1e-9
    )


def test_a_damaged_model_is_refused(tmp_path):
    weights = shipped_stillness().networks[0]
    Models(stillness=StillnessModel([weights | {"step": weights["step"][:, :5]}], [])).write(
        tmp_path
    )
    with pytest.raises(hearthbeat.InputError, match="not a model"):
        hearthbeat.load_models(tmp_path)


def test_lying_in_a_doorway_sets_off_two_sensors_and_still_alarms():
    both = every(30, at(20, "13:05"), FOUND, "Kitchen") + every(
        30, at(20, "13:06"), FOUND, "Lounge"
    )
    result = analysed(COLLAPSE + both)
    assert sent(result.alerts, "stillness")[0].time <= FELL + 16 * HOUR
    assert sent(result.all_clears, "stillness")[0].time >= FOUND
    assert sent(result.alerts, "sensor") == []


def no(sensor, rows, since=0):
    return [row for row in rows if row[1] != sensor or row[0] < at(since, "00:00")]


TWICE = without(COLLAPSE, at(10, "13:01"), at(11, "07:00"))
ONE_ROOM = [(time, "Lounge", None) for time, *_ in TWICE]


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (no("Front Door", TWICE), "pet = true"),
        (no("Front Door", no("Fridge", TWICE + FRIDGE, 9), 9), "pet = true"),
        ([*ONE_ROOM, (at(3, "12:00:30"), "Hall", None)], ""),
        (no("Fridge", no("Front Door", COLLAPSE + FRIDGE, 19), 19), ""),
    ],
    ids=["pet without a door", "pet, and the doors die", "one other firing ever", "no door lately"],
)
def test_no_open_episode_swallows_a_later_collapse(write, rows, settings):
    alerts = urgent(rows, home=write(settings, "home.toml"))
    assert any(
        FELL < own.time < FELL + 4 * HOUR and own.message.startswith("No movement")
        for own in alerts
    )


def test_a_declared_absence_and_a_pet_do_not_hide_a_collapse_after_coming_back(write):
    settings = write("pet = true\n[[away]]\nfrom = 2026-01-25\nto = 2026-02-05", "home.toml")
    rows = without(DAYS + FRIDGE, at(20, "12:26"), at(23, "07:00"))
    assert at(20, "12:26") < urgent(rows, home=settings)[0].time < at(20, "16:00")


def test_a_home_needs_one_sign_of_life(write):
    with pytest.raises(hearthbeat.InputError, match="keep at least one"):
        analysed(ONE_ROOM, home=write("sensors.Lounge.sign_of_life = false", "home.toml"))


def test_a_radar_that_shows_somebody_is_named_when_it_looks_like_an_outing():
    radar = [(at(0, "00:00"), "Bedroom radar", "off"), (at(20, "09:50"), "Bedroom radar", "on")]
    (alert,) = urgent(without(DAYS, at(20, "10:01"), FOUND) + radar)
    assert "shows somebody in the bedroom" in alert.message
