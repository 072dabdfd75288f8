"""Zigbee2MQTT's messages."""

import subprocess

import pytest
from dialects import log_lines, messages
from homes import at, plain_days, sent, with_states, without
from servers import Mosquitto, until

from hearthbeat import InputError, analyze, read
from hearthbeat.sources.events import is_activity

ON, OFF = {"occupancy": True}, {"occupancy": False}
ONLINE, OFFLINE = {"state": "online"}, {"state": "offline"}


def logged(write, *published):
    lines = log_lines((at(0, clock), f"z2m/{topic}", said) for clock, topic, said in published)
    return read(write(lines, "log.log"), timezone="UTC").recordings[0]


def active(recording):
    return [f"{t:%H:%M}" for t in recording.events.filter(is_activity(recording.home))["time"]]


def test_contact_true_is_closed_and_each_reading_is_a_sensor(write):
    recording = logged(
        write,
        ("07:00", "doors/front door", {"contact": True, "battery": 91}),
        ("07:01", "doors/front door", {"contact": False, "battery": None}),
        ("07:02", "hall", OFF | {"illuminance": 19000, "illuminance_lux": 80}),
        ("07:03", "lounge", {"presence": True, "update": {"occupancy": 1}}),
        ("07:04", "hall/set", ON),
        ("07:05", "kettle", {"state": "ON", "battery": 3}),
    )
    kinds = {sensor.name: sensor.kind for sensor in recording.home.sensors}
    told = [(kinds[s], v) for s, v in recording.events["sensor", "value"].rows()]
    assert [row for row in told if row[0] != "hub"] == [
        *(("battery", 91), ("entrance", 0), ("entrance", 1)),
        *(("light", 80), ("motion", 0), ("presence", 1)),
    ]


def test_a_battery_report_that_restates_motion_is_no_activity(write):
    steps = [("07:00", OFF), ("07:10", ON), ("07:11", ON | {"battery": 90}), ("07:12", OFF)]
    assert active(logged(write, *((clock, "hall", said) for clock, said in steps))) == ["07:10"]


@pytest.mark.parametrize("goodbye", [[], [("08:59", "bridge/state", OFFLINE)]])
def test_old_states_sent_again_at_a_restart_are_no_activity(write, goodbye):
    recording = logged(
        write,
        *[("07:00", "hall", OFF), ("07:00", "front door", {"contact": True}), *goodbye],
        *[("09:00", "bridge/state", ONLINE), ("09:00", "front door", {"contact": False})],
        *[("09:00:20", "hall", ON), ("09:00:50", "hall", ON), ("09:30", "hall", OFF)],
        ("10:00", "hall", ON),
    )
    assert active(recording) == ["10:00"]


def test_last_seen_gives_old_states_away_without_a_word_from_the_bridge(write):
    first, second = ({"last_seen": 1767596400000 + n * 600_000} for n in range(2))
    recording = logged(
        write,
        *[("07:00", "hall", OFF | first), ("07:10", "hall", ON | second)],
        *[("07:11:30", "hall", OFF | second), ("08:00", "hall", OFF | second)],
        ("09:00", "hall", ON | second),
    )
    assert active(recording) == ["07:10"]
    assert len(recording.events.filter(sensor="hall occupancy")) == 4


def test_an_offline_device_stays_unavailable_through_a_restart(write):
    recording = logged(
        write,
        *[("07:00", "hall", OFF), ("08:00", "hall/availability", OFFLINE)],
        *[("09:00", "bridge/state", ONLINE), ("09:00:05", "hall", OFF)],
        *[("11:00", "hall/availability", ONLINE), ("12:00", "hall", ON)],
    )
    known = recording.events.filter(sensor="hall occupancy").drop_nulls("value")
    assert [time.hour for time in known["time"]] == [7, 11, 12]
    assert active(recording) == ["12:00"]


def test_a_restart_during_a_collapse_does_not_put_the_alert_off(write):
    rows = without(with_states(plain_days(5)), at(4, "09:00"), at(4, "22:20"))
    restart = [(at(4, "12:00"), "zigbee2mqtt/bridge/state", ONLINE)]
    restart += [(at(4, "12:00:09"), f"zigbee2mqtt/{room}", ON) for room in ("Kitchen", "Lounge")]
    steady, restarted = (
        sent(analyze(write(log_lines(sorted(own, key=lambda m: m[0])))).alerts, "stillness")
        for own in (messages(rows), [*messages(rows), *restart])
    )
    assert len(steady) == 1
    assert restarted == steady


@pytest.mark.parametrize("form", ["%j", "%J", "%I %t %p", "%U %t %p"])
def test_what_mosquitto_sub_records(tmp_path, form):
    with Mosquitto(tmp_path / "broker") as broker, (tmp_path / "heard").open("w") as heard:
        broker.publish("zigbee2mqtt/front door", {"contact": True}, "-r")
        command = broker.client("mosquitto_sub", "-t", "#", "-C", "2", "-F", form)
        with subprocess.Popen(command, stdout=heard, env={"TZ": "Asia/Seoul"}):
            until((tmp_path / "heard").read_text)
            broker.publish("zigbee2mqtt/front door", {"contact": False})
    (recording,) = read(tmp_path / "heard", timezone="UTC").recordings
    (opened,) = recording.events.filter(is_activity(recording.home), value=1)["time"]
    assert abs(opened.timestamp() - (tmp_path / "heard").stat().st_mtime) < 60


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ('zigbee2mqtt/hall {"occupancy":true}\n', "last_seen"),
        ("[2026-01-05 07:00:00] info: \tz2m: Starting Zigbee2MQTT version 2.12.1\n", "log_level"),
    ],
)
def test_a_log_that_cannot_be_used_says_what_to_set(write, content, advice):
    with pytest.raises(InputError, match=advice):
        read(write(content))


def test_a_log_of_nothing_but_availability_is_refused_in_words(write):
    with pytest.raises(InputError, match="no row with both a time and a state"):
        read(write("1767600009 zigbee2mqtt/hall/availability offline\n"), timezone="UTC")
