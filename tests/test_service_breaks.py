"""Breaks, backlogs and wrong clocks must neither fake a sign of life nor hide a silence."""

import time
from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa
from homes import at, plain_days, table, with_states, without
from servers import Mosquitto, until
from serving import FELL, FELL_AT, utc
from test_live_sources import is_connected

from hearthbeat.service.inputs.history import import_history
from hearthbeat.service.store import events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Heard, Meaning, batch_of
from hearthbeat.service.watching.shared import keep_outages
from hearthbeat.timeline.frame import to_us
from hearthbeat.watch.outages import Outage

STILL = "Mum: Unusually still"


@pytest.fixture
def zigbee(served, tmp_path):
    """A home whose sensors came through Zigbee2MQTT until the fall."""
    served.add_home()
    (
        served.add_recipient("anna", audience="carer"),
        served.add_recipient("tom", audience="technician"),
    )
    with Mosquitto(tmp_path / "broker") as broker:
        served.api("PUT", "/homes/1/sources/mqtt", {"url": f"mqtt://127.0.0.1:{broker.port}"})
        served.clock.advance(FELL_AT - at(0, "00:00"))
        heard = (
            Heard(
                to_us(utc(t)),
                f"{name} {'contact' if 'Door' in name else 'occupancy'}",
                value,
                Meaning.STATE,
            )
            for t, name, value in [*with_states(FELL), (at(14, "09:00"), "Fridge Door", "off")]
        )
        with served.store.writing() as records:
            events.add_events(records, 1, batch_of(heard), Source.MQTT)
        served.until(lambda: is_connected(served))
        served.wait(seconds=7)
        yield broker


def report(broker, device, seen, **state):
    broker.publish(f"zigbee2mqtt/{device}", state | {"last_seen": utc(seen).isoformat()}, "-q", "1")


def come_back(served, **later):
    served.clock.advance(timedelta(**later))
    served.start()
    served.until(lambda: is_connected(served))
    served.wait(minutes=3)
    served.wait(seconds=6)


def taken(served, publish):
    before = served.rows("homes")[0].arrivals
    publish()
    until(lambda: served.rows("homes")[0].arrivals > before)
    served.wait(seconds=1)


def go_past_the_alert(served):
    served.go_to(datetime.fromisoformat(served.home()["now"]["alert_due"]) + timedelta(minutes=2))


def test_a_door_that_moved_unheard_gives_no_all_clear_later(served, zigbee):
    taken(served, lambda: zigbee.publish("zigbee2mqtt/Kitchen", {"occupancy": False}))
    served.service.close()
    come_back(served, minutes=5)
    go_past_the_alert(served)
    taken(served, lambda: zigbee.publish("zigbee2mqtt/Fridge Door", {"contact": False}))
    assert served.webhook.titles("anna") == [STILL]


def test_movement_in_a_backlog_keeps_its_time_after_news_of_availability(served, zigbee):
    served.service.close()
    for state in ("offline", "online"):
        zigbee.publish("zigbee2mqtt/Lounge/availability", {"state": state}, "-q", "1")
    for minute in range(20, 26):
        report(zigbee, "Lounge", at(15, f"13:{minute}"), occupancy=minute % 2 == 0)
    come_back(served, hours=7)
    assert served.home()["now"]["last_movement"] == "2026-01-20T13:24:00+00:00"
    assert served.webhook.titles("anna") == [STILL]


def test_a_power_cut_that_took_the_bridge_too_is_unseen(served, zigbee):
    served.service.close()
    for state in ("offline", "online"):
        zigbee.publish("zigbee2mqtt/bridge/state", {"state": state}, "-q", "1", "-r")
    come_back(served, hours=5)
    assert [a["message"][:16] for a in served.alerts() if a["is_urgent"]] == ["No motion sensor"]


def test_a_bridge_whose_clock_goes_back_is_still_heard(served, zigbee):
    slow = served.clock.now() - timedelta(hours=4)
    taken(served, lambda: report(zigbee, "Lounge", slow + timedelta(hours=4), occupancy=False))
    taken(served, lambda: report(zigbee, "Lounge", slow, occupancy=True))
    assert (served.home()["now"]["room"], "mqtt stamps" in served.problems()) == ("living", True)


def test_a_crash_just_after_an_event_leaves_the_downtime_unseen(served):
    served.add_home()
    served.fall()
    served.wait(seconds=21)
    served.clock.advance(timedelta(seconds=9))
    served.post([(served.clock.now(), "Kitchen", None)])
    served.clock.advance(timedelta(hours=5))
    served.start()
    served.step()
    served.wait(minutes=3)
    assert [alert["message"][:16] for alert in served.alerts()] == ["No motion sensor"]


def test_good_news_that_could_not_be_sent_does_not_follow_an_alert(served):
    served.add_home()
    served.add_recipient("anna", all_well=True)
    served.live_through(without(plain_days(16), at(15, "07:10"), at(20, "00:00")), at(15, "07:30"))
    served.webhook.down.add("anna")
    served.go_to(at(15, "08:00"))
    go_past_the_alert(served)
    served.webhook.down.clear()
    served.wait(minutes=6)
    assert served.webhook.titles("anna") == [STILL]


def test_importing_up_to_the_fall_leaves_its_alert(served, tmp_path):
    served.add_home()
    served.go_to(served.fall() + timedelta(minutes=1))
    table([*FELL, (at(3, "07:06"), "Bathroom", None)]).write_csv(tmp_path / "all.csv")
    import_history(served.store, [tmp_path / "all.csv"], "a test")
    served.go_to(served.clock.now())
    assert [(alert["kind"], alert["state"]) for alert in served.alerts()] == [("stillness", "open")]


def test_a_renamed_home_still_gets_its_files(served, tmp_path):
    served.add_home("A1"), served.add_home("A2")
    served.go_to(at(2, "00:00"))
    served.api("PATCH", "/homes/1", {"name": "Mrs Smith"})
    table(plain_days(1)).with_columns(
        home=table(plain_days(1))["sensor"].replace_strict({}, default="a1")
    ).write_csv(tmp_path / "a.csv")
    (imported,), reading = import_history(served.store, [tmp_path / "a.csv"], "a test")
    assert (imported.home.name, reading.all_notes) == ("Mrs Smith", [])


def test_a_store_that_takes_writes_but_fails_reads_is_told(served, monkeypatch):
    served.add_home()
    served.add_recipient("anna")
    served.fall()

    def fail(*_):
        raise sa.exc.OperationalError("", None, Exception("disk I/O error"))

    monkeypatch.setattr(events, "stored_events", fail)
    served.webhook.down.add("anna")
    for _ in range(8):
        served.wait(seconds=16)
    time.sleep(0.3)
    served.webhook.down.clear()
    until(lambda: served.wait(seconds=30) or served.webhook.got["anna"])
    assert served.webhook.titles("anna") == ["Hearthbeat: Not being watched"]


def test_what_came_while_the_clock_was_ahead_is_no_movement_later(served):
    served.add_home()
    due = served.fall()
    served.clock.set(ahead := due + timedelta(minutes=30))
    served.step()
    served.wait(seconds=20)
    served.post([(ahead + timedelta(seconds=5), "Front Door", None)])
    served.clock.set(FELL_AT + timedelta(minutes=1))
    served.step()
    served.go_to(due + timedelta(hours=1))
    assert [alert["state"] for alert in served.alerts(kind="stillness")] == ["open"]


def test_someone_added_in_an_emergency_is_told_of_it(served):
    served.add_home()
    served.add_recipient("dead")
    served.webhook.down.add("dead")
    served.go_to(served.fall() + timedelta(minutes=1))
    served.add_recipient("anna")
    served.wait(minutes=1)
    assert STILL in served.webhook.titles("anna")


def test_values_and_times_that_cannot_be_used_are_a_problem(served):
    served.add_home()
    now = served.clock.now()
    served.post([(now, "Bathroom motion", "motion_seen"), (now + timedelta(hours=1), "Hall", None)])
    assert served.problems().keys() == {"values bathroom motion", "http ahead"}
    served.post([(now + timedelta(seconds=1), "Bathroom motion", "on")])
    assert (served.problems(), served.rows("sensors")[0].kind) == ({}, "motion")


def test_an_alert_held_back_by_an_outage_that_proves_false_is_raised(served):
    served.add_home()
    due_us = to_us(served.fall())
    suspected = Outage(to_us(utc(FELL_AT)), due_us - 10**6, due_us + 900 * 10**6, 9, False)
    for outages, kinds in (([suspected], []), ([], ["stillness"])):
        with served.store.writing() as records:
            keep_outages(records, 1, outages, range(0, due_us))
        served.go_to(at(15, "15:40" if outages else "15:41"))
        assert [alert["kind"] for alert in served.alerts()] == kinds
