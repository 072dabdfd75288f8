"""A dead sensor is told from a still person."""

from datetime import timedelta

import pytest
from homes import analysed, at, busy, every, on_day, plain_days, sent, with_states, without

DAYS = plain_days(34) + [
    row
    for day in range(34)
    for hour in (13, 16, 19)
    for row in busy(day, f"{hour}:33", f"{hour}:37", "Bathroom")
]
DIED, END = at(22, "09:00"), at(34, "00:00")


def dead(rows, sensor, first=DIED, last=END):
    return [row for row in rows if row[1] != sensor or not first <= row[0] < last]


def statuses(result, first, last):
    return {on_day(result.days, day)["status"] for day in range(first, last + 1)}


def test_a_silent_kitchen_is_one_case_for_the_carer_with_both_explanations():
    result = analysed(dead(DAYS, "Kitchen"))
    (alert,) = sent(result.alerts)
    assert (alert.kind, alert.audience) == ("sensor", "both")
    assert alert.time < DIED + timedelta(days=3)
    assert "may have failed" in alert.message
    assert "not be eating" in alert.message
    assert statuses(result, 23, 32) == {"unusual"}
    assert "not be eating" in on_day(result.days, 32)["reasons"]
    assert len(sent(result.alerts, "unusual-day", "drift")) == 1
    assert result.homes[0].present.open_alerts[0].message == alert.message


def test_the_case_ends_when_someone_confirms_the_fault(write):
    settings = write('[[faults]]\nsensor = "kitchen"\nconfirmed = 2026-02-02', "home.toml")
    result = analysed(dead(DAYS, "Kitchen"), home=settings)
    assert statuses(result, 23, 26) == {"unusual"}
    assert statuses(result, 28, 32) == {"usual"}
    assert on_day(result.markers, 30)["meals"] is None


def test_a_sensor_that_fires_again_gets_an_all_clear():
    result = analysed(dead(DAYS, "Bathroom", last=at(28, "00:00")))
    assert statuses(result, 25, 26) == {"watch"}
    assert [clear.time for clear in sent(result.all_clears)] == [at(28, "06:00")]
    assert statuses(result, 28, 32) == {"usual"}


def test_a_fridge_that_is_still_used_is_less_of_a_worry():
    fridge = [
        (time + timedelta(seconds=5), "Fridge", None) for time, room, _ in DAYS if room == "Kitchen"
    ]
    assert statuses(analysed(dead(DAYS, "Kitchen") + fridge), 25, 32) == {"watch"}
    assert len(sent(analysed(dead(dead(DAYS + fridge, "Kitchen"), "Fridge")).alerts)) == 1


BEATS = every(60, at(0, "00:50:45"), DIED, "Kitchen", "off")


@pytest.mark.parametrize(
    ("shown", "words"),
    [
        ([(DIED, "Kitchen", "unavailable")], ["unavailable since 09:00"]),
        (BEATS, ["reports regularly"]),
        (
            [(at(0, "00:00"), "Kitchen battery", "80"), (at(18, "08:00"), "Kitchen battery", "9")],
            ["at 9%", "its battery was low"],
        ),
    ],
    ids=["unavailable", "heartbeat", "battery"],
)
def test_a_fault_that_the_device_shows_is_left_out_and_not_the_carer_s(shown, words):
    result = analysed(dead(with_states(DAYS), "Kitchen") + shown)
    alerts = sent(result.alerts, *result.alerts["kind"])
    assert [(alert.kind, alert.audience) for alert in alerts] == [("sensor", "technician")] * len(
        words
    )
    assert all(told in alert.message for told, alert in zip(words, alerts, strict=True))
    assert statuses(result, 22, 32) == {"usual"}


def flapping():
    down = every(45, DIED, at(25, "00:00"), "Lounge", "unavailable")
    return with_states(DAYS) + down + [(t + timedelta(seconds=20), s, "off") for t, s, _ in down]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (
            lambda: [
                *dead(with_states(DAYS), "Lounge", last=at(26, "00:00")),
                (DIED, "Lounge", "on"),
            ],
            "stuck",
        ),
        (lambda: DAYS + every(0.25, DIED, at(25, "00:00"), "Lounge"), "without a break"),
        (lambda: DAYS + every(2, DIED, at(25, "00:00"), "Bedroom"), "without a break"),
        (flapping, "dropped out"),
    ],
    ids=["stuck", "chattering", "chattering slowly", "flapping"],
)
def test_other_faults_are_one_alert_and_one_all_clear(rows, words):
    result = analysed(rows())
    (alert,), (clear,) = sent(result.alerts, "sensor"), sent(result.all_clears, "sensor")
    assert words in alert.message
    assert alert.time <= DIED + timedelta(hours=27)
    assert clear.time > at(25, "00:00")


@pytest.mark.parametrize(
    "dropouts", [[], every(60, DIED - timedelta(days=2), END, "Fridge", "unavailable")]
)
def test_a_chattering_door_does_not_hide_a_collapse(dropouts):
    rows = without(DAYS, at(24, "13:01"), at(26, "07:00")) + every(0.25, DIED, END, "Fridge")
    rows += [(at(day, "12:31"), "Fridge", None) for day in range(22)]
    rows += dropouts + [(time + timedelta(seconds=5), "Fridge", None) for time, *_ in dropouts]
    assert sent(analysed(rows).alerts, "stillness")[0].time <= at(24, "17:00")


@pytest.mark.parametrize(
    ("name", "words"), [("Kitchen PIR", "in the kitchen"), ("motion 2", "not known")]
)
def test_a_renamed_sensor_is_one_alert(name, words):
    rows = [(t, name if s == "Kitchen" and t > DIED else s, v) for t, s, v in DAYS]
    (alert,) = sent(analysed(rows).alerts)
    assert f"Kitchen has stopped and {name} began" in alert.message
    assert words in alert.message


def test_a_new_sensor_is_announced_but_not_a_door_that_is_seldom_used():
    hall = [
        (t + timedelta(seconds=9), "Hall", None) for t, s, _ in DAYS if s == "Bathroom" and t > DIED
    ]
    (alert,) = sent(analysed([*DAYS, *hall, (at(15, "14:01"), "Back Door", None)]).alerts)
    assert alert.message.startswith("Hall is new")


def test_a_radar_on_all_night_and_a_quiet_holiday_are_healthy():
    radar = [(at(day, "22:25"), "Bedroom radar", "on") for day in range(34)]
    radar += [(at(day, "07:05"), "Bedroom radar", "off") for day in range(34)]
    rows = without(with_states(DAYS) + radar, at(20, "10:01"), at(30, "11:30"))
    rows += with_states(every(500, at(21, "00:00"), at(30, "00:00"), "Lounge"))[1:]
    assert sent(analysed(rows).alerts, "sensor") == []


@pytest.mark.parametrize(
    ("fine", "low", "alerts"), [("off", "on", 1), ("90", "0", 1), ("3.1", "2.9", 0)]
)
def test_batteries_in_each_spelling(fine, low, alerts):
    levels = [(at(0, "00:00"), fine), (at(3, "00:00"), low), (at(6, "00:00"), fine)]
    result = analysed(plain_days(8) + [(time, "Hall battery", level) for time, level in levels])
    assert len(sent(result.alerts)) == len(sent(result.all_clears)) == alerts


SENSORS = sorted({row[1] for row in DAYS})
OFF, ON_AGAIN = at(22, "13:05"), at(22, "23:30")


@pytest.mark.parametrize(
    "shown",
    [
        [(time, s, v) for s in SENSORS for time, v in ((OFF, "unavailable"), (ON_AGAIN, "off"))],
        without(every(10, at(0, "00:00"), END, "Hub signal", "-60"), OFF, ON_AGAIN),
    ],
    ids=["unavailable", "heartbeat"],
)
def test_a_home_that_shows_it_is_down_is_unwatched_and_not_still(shown):
    result = analysed(without(with_states(DAYS), OFF, ON_AGAIN) + shown)
    (alert,) = sent(result.alerts, *result.alerts["kind"])
    assert (alert.kind, alert.audience) == ("sensor", "both")
    assert alert.time <= OFF + timedelta(minutes=90)
    assert [clear.time for clear in sent(result.all_clears)] == [ON_AGAIN]
    assert statuses(result, 22, 22) == {"no-data"}


def test_stillness_alarms_once_the_home_can_be_seen_again():
    shown = [
        (t, s, v) for s in SENSORS for t, v in ((OFF, "unavailable"), (at(22, "15:00"), "off"))
    ]
    alerts = sent(analysed(without(with_states(DAYS), OFF, at(24, "07:00")) + shown).alerts)
    assert [alert.kind for alert in alerts] == ["sensor", "stillness"]
    assert alerts[1].time <= at(22, "17:30")


def test_a_heartbeat_that_goes_on_clears_the_equipment():
    rows = without(DAYS, at(22, "13:01"), at(24, "07:00")) + every(
        10, at(0, "00:00"), END, "Hub signal", "-60"
    )
    (alert,) = sent(analysed(rows).alerts)
    assert alert.kind == "stillness"
    assert "it seems to be on" in alert.message


def test_a_heartbeat_that_slows_is_learned_again():
    beats = every(10, at(0, "00:00"), at(6, "00:00"), "Hub signal", "-60")
    beats += every(120, at(6, "00:00"), END, "Hub signal", "-60")
    alerts = sent(analysed(without(DAYS, at(22, "13:01"), at(24, "07:00")) + beats).alerts)
    assert [alert.kind for alert in alerts if alert.time > at(7, "00:00")] == ["stillness"]


def test_a_dead_sensor_is_no_fall_in_movement():
    rows = [
        *dead(plain_days(45), "Kitchen", last=at(45, "00:00")),
        (DIED, "Kitchen", "unavailable"),
    ]
    (trend, *_) = analysed(rows).homes[0].trends
    assert trend.values[-16:-1] == pytest.approx([trend.first] * 15, rel=0.02)
