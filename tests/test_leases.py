"""Several processes on one PostgreSQL store."""

from contextlib import ExitStack, closing
from copy import copy
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from homes import at, plain_days, without
from servers import Hearthbeat, Mosquitto, until
from serving import FELL, FELL_AT, Served, as_events

import hearthbeat
from hearthbeat.service.running import Service
from hearthbeat.service.store.database import Store

on_postgresql = pytest.mark.parametrize("served", ["postgresql"], indirect=True)
STILL = ["Dad: Unusually still", "Mum: Unusually still"]


@pytest.fixture
def other(served):
    """A second process, which has taken the second of two homes."""
    served.add_home(), served.add_home("Dad")
    served.add_recipient("nurse", None)
    served.step()
    other = copy(served)
    other.store = Store(served.store.folder, served.url, served.clock)
    other.start()
    with closing(other):
        for own in (other, served, other):
            own.step()
        yield other


def go_to(moment, *processes):
    for length in (moment.replace(tzinfo=UTC) - processes[0].clock.now(), timedelta(seconds=6)):
        processes[0].clock.advance(length)
        for own in (*processes, *processes):
            own.step()


def both_fall(served, other):
    """Each home's events come in through the process that does not watch it."""
    go_to(FELL_AT, served, other)
    other.post(FELL, 1), served.post(FELL, 2)
    go_to(served.clock.now(), served, other)
    return datetime.fromisoformat(other.home(1)["now"]["alert_due"]) + timedelta(minutes=1)


def watchers(served):
    return [home.server for home in served.rows("homes")]


@on_postgresql
def test_they_share_the_homes_and_each_shows_all(served, other):
    due = both_fall(served, other)
    assert len(set(watchers(served))) == 2
    assert served.home(2)["now"] == served.home(1)["now"] == other.home(1)["now"]
    assert served.text("/homes/2") == other.text("/homes/2")
    go_to(due, served, other)
    assert sorted(served.webhook.titles("nurse")) == STILL


@on_postgresql
@pytest.mark.parametrize("has_told", [False, True])
def test_one_takes_over_from_one_that_dies(served, other, has_told):
    due = both_fall(served, other)
    if has_told:
        go_to(due, served, other)
    served.store.close()
    other.until(lambda: other.wait(seconds=1) or len(set(watchers(other))) == 1)
    go_to(due + timedelta(minutes=1), other)
    assert sorted(served.webhook.titles("nurse")) == STILL
    assert [own["state"] for home in (1, 2) for own in other.alerts(home)] == ["open", "open"]


@on_postgresql
def test_one_that_hangs_loses_its_homes_and_repeats_nothing_when_it_wakes(served, other):
    due = both_fall(served, other) + timedelta(seconds=5)
    go_to(due - timedelta(seconds=80), served, other)
    for _ in range(14):
        other.wait(seconds=5)
    assert sorted(served.webhook.titles("nurse")) == STILL
    # It had got as far as the scheduler, and does not yet know.
    served.service._scheduler.round()
    go_to(due + timedelta(minutes=1), served, other)
    assert sorted(served.webhook.titles("nurse")) == STILL
    assert (len(served.rows("alerts")), len(set(watchers(served)))) == (2, 2)


@on_postgresql
def test_a_link_moves_with_its_home_and_misses_nothing(served, other, tmp_path):
    served.clock.run()
    with Mosquitto(tmp_path / "broker") as broker:
        served.api("PUT", "/homes/2/sources/mqtt", {"url": f"mqtt://127.0.0.1:{broker.port}"})
        other.until(lambda: (served.step(), served.rows("links")[0].is_connected)[1])
        assert (len(served.service.links), len(other.service.links)) == (0, 1)
        other.close()
        broker.publish(
            "hearthbeat/2/sensors/Hall", {"time": served.clock.now_us() // 1000}, "-q", "1"
        )
        served.until(lambda: served.rows("events", home=2))
        served.until(lambda: all(gap.end_us for gap in served.rows("gaps")))


@on_postgresql
def test_a_restart_of_the_database_unseats_nobody_and_is_told_once(served, other, postgresql):
    before = watchers(served)
    postgresql.stop(crash=True)
    try:
        for minutes in (1, 2):
            go_to(at(0, "00:00") + timedelta(minutes=2 * minutes), served, other)
        until(lambda: served.webhook.got["nurse"])
    finally:
        postgresql.start()
    go_to(served.clock.now(), other, served)
    assert watchers(served) == before
    assert sum("cannot store" in own["message"] for own in served.webhook.got["nurse"]) == 1


@on_postgresql
def test_time_in_which_a_machine_was_dead_is_unseen_though_its_connections_linger(served):
    served.add_home(), served.add_recipient("anna")
    served.fall()
    served.clock.advance(timedelta(hours=9))
    later = copy(served)
    later.store = Store(served.store.folder, served.url, served.clock)
    later.start()
    with closing(later):
        for _ in range(40):
            later.wait(seconds=5)
        assert [alert["kind"] for alert in later.alerts()] == ["sensor"]


@on_postgresql
def test_an_outage_is_found_for_the_homes_of_every_process(served, other, monkeypatch):
    monkeypatch.setattr("hearthbeat.watch.outages.MOST_WITNESSES", 5)
    homes = [1, 2, *(served.add_home(f"Home {n}") for n in range(5))]
    go_to(silent := at(9, "09:00"), served, other)
    for home in homes:
        served.post(without(plain_days(10), silent, at(11, "00:00")), home)
    for quarters in range(30):
        go_to(silent + timedelta(minutes=15 * quarters + 1), served, other)
    assert len(set(watchers(served))) == 2
    assert [alert.kind for alert in served.rows("alerts")] == ["outage"] * len(homes)


@on_postgresql
def test_a_process_with_another_data_folder_is_refused(served, tmp_path):
    served.step()
    refusal = pytest.raises(hearthbeat.InputError, match="another data folder")
    with closing(Store(tmp_path / "elsewhere", served.url)) as store, refusal:
        Service(store)


def test_real_processes_send_each_alert_once_through_a_kill(tmp_path, postgresql, webhook):
    url, now, homes = postgresql.new_database(), datetime.now(UTC), range(1, 9)
    with ExitStack() as stack:
        served = stack.enter_context(closing(Served(tmp_path / "data", url, webhook, now)))
        for home in homes:
            served.add_home(f"Home {home}")
            served.add_recipient(f"carer{home}", home)
        first, second = processes = Hearthbeat(tmp_path), Hearthbeat(tmp_path)
        for process in processes:
            process.options = "--database", url
            stack.enter_context(process)
        until(lambda: len(served.rows("servers")) == 2)
        client = stack.enter_context(httpx2.Client(base_url=second.url, trust_env=False))

        def leave_the_door_open(home):
            steps = (100, "Hall", None), (99, "Front door", "closed"), (98, "Front door", "open")
            rows = [(now - timedelta(minutes=m), sensor, value) for m, sensor, value in steps]
            signed = {"Authorization": f"Bearer {served.tokens[home]}"}
            client.post(f"/api/homes/{home}/events", json=as_events(rows), headers=signed)

        def told(home):
            return webhook.titles(f"carer{home}").count(f"Home {home}: Door left open")

        for home in homes[::2]:
            leave_the_door_open(home)
        until(
            lambda: (
                all(map(told, homes[::2]))
                and not served.rows("outbox", state="waiting", purpose="alert")
            )
        )
        for home in homes[1::2]:
            leave_the_door_open(home)
        first.stop(crash=True)
        until(lambda: all(map(told, homes)))
        assert list(map(told, homes)) == [1] * len(homes)
        assert len(served.rows("alerts", kind="door-open")) == len(homes)
