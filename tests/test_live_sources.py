"""A real Home Assistant and a real Mosquitto, with their breaks and restarts."""

import json
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from servers import HomeAssistant, Mosquitto, until

from hearthbeat.service.delivery import routing
from hearthbeat.service.store import gaps, schema

HALL, PIR = "binary_sensor.hall_motion", "binary_sensor.pir_7"


@pytest.fixture
def live(served, monkeypatch):
    """On the machine's time, which the other programs keep, and with any break counting."""
    monkeypatch.setattr(gaps, "SHORTEST_US", 1000)
    served.clock.run()
    served.step()
    served.add_home()
    return served


def values(served, name):
    number = next((s.id for s in served.rows("sensors") if s.name == name), 0)
    rows = sorted(served.rows("events", sensor=number), key=lambda row: (row.time_us, row.arrival))
    return [row.value.removesuffix(".0") for row in rows]


def is_connected(served):
    with served.store.writing():  # a link says so before its transaction has ended
        return [link.is_connected for link in served.service.links.values()] == [True]


def with_an_alert(served):
    with served.store.writing() as records:
        told = {"kind": "bathroom", "audience": "carer", "message": "Long.", "model": ""}
        told |= {"time_us": records.now_us - 10**6, "is_urgent": True, "state": "open"}
        routing.announce(
            records, records.last(schema.homes), records.add(schema.alerts, home=1, **told)
        )


def test_home_assistant_is_followed_through_our_restart_and_its_own(live, tmp_path):
    with HomeAssistant(tmp_path / "hub") as hub:
        settings = {"url": f"{hub.url}/lovelace/0", "token": hub.tokens[1]}
        for state in ("off", "on", "off"):
            hub.set(HALL, state, device_class="motion")
        hub.set(PIR, "off", device_class="occupancy")
        hub.set("sensor.power", "40", device_class="power")
        refused = live.ask("PUT", "/api/homes/1/sources/home-assistant", settings | {"token": "x"})
        assert "refuses the access token" in refused.text
        live.api("PUT", "/homes/1/sources/home-assistant", settings)
        live.until(lambda: is_connected(live))
        rooms = {s["name"]: s["room"] for s in live.api("GET", "/homes/1/sensors") if s["room"]}
        assert rooms == {HALL: "hall", PIR: "kitchen"}
        hub.set(HALL, "on", device_class="motion")
        hub.set(HALL, "on", device_class="motion", signal=3)
        hub.set("binary_sensor.back_door", "off", device_class="door")
        live.until(lambda: values(live, "binary_sensor.back_door") == ["0"])
        assert values(live, HALL) == ["0", "1", "0", "1"]
        live.until(lambda: live.home()["now"]["room"] == "hall")

        live.service.close()
        for state in ("off", "on", "off"):
            hub.set(HALL, state, device_class="motion")
        live.start()
        live.until(lambda: is_connected(live))
        assert values(live, HALL) == ["0", "1", "0", "1", "0", "1", "0"]
        assert live.rows("gaps") == []

        with_an_alert(live)
        hub.set("input_button.hearthbeat_acknowledge", datetime.now(UTC).isoformat())
        until(lambda: live.alerts()[0]["acknowledged_by"] == "Home Assistant")

        hub.stop(crash=True)
        live.until(lambda: "cannot be heard" in live.problems().get("home-assistant", ""))
        moved = live.home()["now"]["last_movement"]
        hub.start()
        hub.set(HALL, "on", device_class="motion")
        live.until(lambda: is_connected(live) and values(live, HALL)[7:] == ["1"])
        (gap,) = live.rows("gaps")
        assert gap.end_us
        assert "home-assistant" not in live.problems()
        live.service.close()
        live.clock.advance(timedelta(minutes=3))
        with live.store.writing() as records:
            records.remove(schema.links)
        live.start()
        live.step()
        assert live.home()["now"]["last_movement"] == moved


@pytest.fixture
def broker(live, tmp_path):
    with Mosquitto(tmp_path / "broker") as server:
        live.api("PUT", "/homes/1/sources/mqtt", {"url": f"mqtt://127.0.0.1:{server.port}"})
        live.until(lambda: is_connected(live))
        yield server


def report(broker, device, seen=None, **state):
    seen = seen or datetime.now(UTC).isoformat()
    broker.publish(f"zigbee2mqtt/{device}", state | {"last_seen": seen}, "-q", "1")
    return seen


def test_zigbee_states_count_once_at_their_own_time(live, broker):
    devices = [{"ieee_address": "0x01", "friendly_name": "Hall"}]
    broker.publish("zigbee2mqtt/bridge/devices", devices, "-q", "1")
    report(broker, "Hall", occupancy=False)
    seen = report(broker, "Hall", occupancy=True)
    report(broker, "Hall", seen, occupancy=True)  # from the bridge's cache
    report(broker, "Hall", seen, occupancy=False)  # by the bridge's timer
    report(broker, "Front door", contact=True)
    broker.publish("zigbee2mqtt/Hall", '{"occupancy": tr', "-q", "1")
    broker.publish(
        "zigbee2mqtt/bridge/devices", [devices[0] | {"friendly_name": "Flur"}], "-q", "1"
    )
    report(broker, "Flur", occupancy=True)
    broker.publish("zigbee2mqtt/Flur/availability", {"state": "offline"}, "-q", "1")
    live.until(lambda: values(live, "Hall occupancy") == ["0", "1", "0", "1", ""])
    assert values(live, "Front door contact") == ["0"]
    assert live.problems().keys() == {"mqtt unreadable"}
    broker.publish("zigbee2mqtt/bridge/state", {"state": "offline"}, "-q", "1")
    live.until(lambda: "mqtt bridge" in live.problems())
    assert live.rows("gaps")[0].end_us is None
    broker.publish("zigbee2mqtt/bridge/state", {"state": "online"}, "-q", "1")
    live.until(lambda: live.rows("gaps")[0].end_us)


def test_what_is_sent_while_we_are_away_comes_later(live, broker):
    report(broker, "Hall", occupancy=False)
    live.until(lambda: values(live, "Hall occupancy"))
    live.service.close()
    seen = report(broker, "Hall", occupancy=True)
    time.sleep(0.2)
    live.start()
    live.until(lambda: is_connected(live) and live.home()["now"]["last_movement"])
    assert live.home()["now"]["last_movement"][:23] == seen[:23]
    assert (live.rows("gaps"), live.problems()) == ([], {})


def test_a_backlog_without_times_is_no_movement_and_the_settings_are_named(live, broker):
    broker.publish("zigbee2mqtt/Hall", {"occupancy": False})
    live.until(lambda: values(live, "Hall occupancy"))
    live.service.close()
    lines = "\n".join(json.dumps({"occupancy": n % 2 == 0}) for n in range(1100))
    many = broker.client("mosquitto_pub", "-t", "zigbee2mqtt/Hall", "-q", "1", "-l")
    subprocess.run(many, input=lines, text=True, check=True)
    live.start()
    live.until(lambda: is_connected(live))
    live.clock.advance(timedelta(minutes=3))
    live.until(lambda: "mqtt availability" in live.problems())
    assert len(values(live, "Hall occupancy")) == 1001
    assert live.home()["now"]["last_movement"] is None
    problems = live.problems()
    assert "qos: 1" in problems["mqtt qos"]
    assert "last_seen: ISO_8601" in problems["mqtt last_seen"]
    assert "max_queued_messages" in problems["mqtt queue"]


def test_a_lost_broker_is_cannot_see_then_an_alert_and_its_restart_is_survived(live, broker):
    live.add_recipient("anna", audience="carer", quiet=None)
    live.add_recipient("tom", audience="technician", quiet=None)
    broker.publish("hearthbeat/1/sensors/Hall", {"time": time.time()}, "-q", "1")
    live.until(lambda: live.home()["now"]["state"] == "up")
    broker.stop(crash=True)
    live.until(lambda: "mqtt" in live.problems())
    live.wait(minutes=11)
    assert live.home()["now"]["state"] == "cannot-see"
    assert "MQTT broker cannot be heard" in live.webhook.got["tom"][0]["message"]
    live.wait(minutes=51)
    assert live.webhook.titles("anna") == ["Mum: Not being watched"]
    broker.start()
    live.until(lambda: is_connected(live))
    assert "persistence true" in live.problems()["mqtt session"]
    live.wait(minutes=2)
    assert live.webhook.titles("anna")[1:] == ["Over. Mum: Not being watched"]


def test_our_state_goes_back_by_discovery_and_its_button_acknowledges(live, broker):
    def retained(topic):
        call = broker.client("mosquitto_sub", "-t", topic, "-C", "1", "-W", "10")
        return subprocess.run(call, capture_output=True, text=True).stdout.strip()

    sensor = json.loads(retained("homeassistant/sensor/+/now/config"))
    assert json.loads(retained(sensor["state_topic"]))["state"] == "cannot-see"
    assert retained(sensor["availability_topic"]) == "online"
    live.step()
    with_an_alert(live)
    until(lambda: json.loads(retained("hearthbeat/1/alert"))["state"] == "ON")
    button = json.loads(retained("homeassistant/button/+/acknowledge/config"))
    broker.publish(button["command_topic"], "PRESS")
    until(lambda: live.alerts()[0]["acknowledged"])
    live.service.close()
    until(lambda: retained(sensor["availability_topic"]) == "offline")


def test_two_homes_cannot_share_one_zigbee_network(live, broker):
    live.add_home("Dad")
    url = f"mqtt://127.0.0.1:{broker.port}"
    assert "Another home" in live.ask("PUT", "/api/homes/2/sources/mqtt", {"url": url}).text
