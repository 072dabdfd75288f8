"""A full disk, a database that goes away, a clock that is changed, and being killed."""

import os
import random
import resource
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
from homes import at, plain_days
from servers import Mosquitto, free_port, until
from serving import FELL_AT, Served, as_events

KILLS = 100


@contextmanager
def full_disk():
    """No file of this process can be written to."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def stopped(server):
    server.stop(crash=True)
    try:
        yield
    finally:
        server.start()


def assert_survives(served, mishap):
    served.add_home()
    served.add_recipient("anna", audience="carer")
    served.live_through(rows := plain_days(16), FELL_AT)
    missed = [row for row in rows if FELL_AT < row[0] < at(15, "21:00")]
    with mishap:
        served.clock.advance(timedelta(minutes=2))
        posted = served.ask("POST", "/api/homes/1/events", as_events(missed[:1]), served.tokens[1])
        served.step()
        served.wait(minutes=2)
        until(lambda: served.webhook.got["anna"])
        health = served.client.get("/healthz").status_code
        served.wait(hours=5)
    assert (posted.status_code, health) == (503, 503)
    assert "cannot store anything" in served.webhook.got["anna"][0]["message"]
    served.step()
    served.post([row for row in missed if row[0] < served.clock.now().replace(tzinfo=None)])
    served.go_to(served.clock.now())
    assert "being watched again" in served.webhook.got["anna"][1]["message"]
    assert (served.alerts(), served.client.get("/healthz").status_code) == ([], 200)


def test_a_full_disk_is_told_without_the_outbox_and_survived(served):
    assert_survives(served, full_disk())


def test_so_is_a_database_that_goes_away(tmp_path, postgresql, webhook):
    with closing(Served(tmp_path, postgresql.new_database(), webhook)) as served:
        assert_survives(served, stopped(postgresql))


def test_a_clock_that_leaps_ahead_and_back_raises_no_stillness_and_is_reported(served):
    served.add_home()
    served.add_recipient("tom", quiet=None)
    due = served.fall()
    days = served.rows("verdicts")
    for moment in (at(19, "13:00"), FELL_AT + timedelta(minutes=4)):
        served.clock.set(moment)
        served.step()
        served.wait(minutes=3)
        assert served.alerts(kind="stillness") == []
    assert sum("clock was changed" in own["message"] for own in served.webhook.got["tom"]) == 2
    assert served.rows("verdicts") == days
    served.go_to(due + timedelta(minutes=1))
    assert served.webhook.titles("tom")[-1] == "Mum: Unusually still"


def test_a_clock_that_says_1970_changes_nothing_and_is_told(served):
    served.add_home()
    served.add_recipient("anna")
    served.fall()
    days, now = served.rows("verdicts"), served.clock.now()
    served.clock.set(datetime(1970, 1, 2))
    served.step()
    served.wait(minutes=2)
    until(lambda: "far behind" in str(served.webhook.got["anna"]))
    assert served.client.get("/healthz").status_code == 503
    served.clock.set(now + timedelta(minutes=2))
    served.step()
    served.wait(minutes=3)
    assert (served.rows("verdicts"), served.home()["now"]["state"]) == (days, "up")


def door_left_open(number, now):
    """Each such use is an alert, and then an all-clear."""
    began = now - timedelta(hours=20) + timedelta(minutes=100 * number)
    steps = (-1, "closed"), (0, "open"), (95, "closed")
    return [(began + timedelta(minutes=m), "Front door", value) for m, value in steps]


def test_a_hundred_kills_lose_nothing_and_store_nothing_twice(tmp_path, webhook):
    port, rng, now = free_port(), random.Random(8), datetime.now(UTC).replace(microsecond=0)
    homes, uses, acknowledged, published = range(1, 13), range(3), set(), []
    with (
        closing(Served(tmp_path, None, webhook, now - timedelta(days=1))) as served,
        Mosquitto(tmp_path / "broker") as broker,
    ):
        for home in homes:
            served.add_home(f"Home {home}")
            served.add_recipient(f"carer{home}", home, quiet=None)
            served.post([(served.clock.now(), "Hall", None)], home)
        served.api("PUT", "/homes/1/sources/mqtt", {"url": f"mqtt://127.0.0.1:{broker.port}"})
        served.until(lambda: all(link.is_connected for link in served.service.links.values()))
        served.service.close()
        with served.store.writing() as records:
            records.set_fact("alive_us", None)
        is_over, left = threading.Event(), {home: list(uses) for home in homes}

        def load(client):
            for number in range(10**6):
                home = homes[number % len(homes)]
                rows = [
                    (now + timedelta(milliseconds=50 * number + n), "Hall", None) for n in range(50)
                ]
                if left[home] and (len(published) > 33 * left[home][0] + 2 * home):
                    rows += door_left_open(left[home].pop(0), now)
                elif is_over.is_set() and not any(left.values()):
                    return
                while True:
                    try:
                        headers = {"Authorization": f"Bearer {served.tokens[home]}"}
                        reply = client.post(
                            f"/api/homes/{home}/events", json=as_events(rows), headers=headers
                        )
                        break
                    except httpx2.TransportError:
                        time.sleep(0.02)
                assert reply.status_code == 200
                acknowledged.update((home, round(t.timestamp() * 1000), s) for t, s, _ in rows)

        script = [
            sys.executable,
            Path(__file__).parent / "real" / "serve_forked.py",
            tmp_path,
            str(port),
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with (
            subprocess.Popen(script, **pipes) as parent,
            httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
        ):

            def start():
                parent.stdin.write("start\n")
                return int(parent.stdout.readline())

            (poster := threading.Thread(target=load, args=(client,), daemon=True)).start()
            for kill in range(KILLS):
                process = start()
                published.append(round(now.timestamp() * 1000) + kill)
                broker.publish("hearthbeat/1/sensors/Kitchen", {"time": published[-1]}, "-q", "1")
                time.sleep(rng.uniform(0.05, 0.9))
                os.kill(process, 9)
            process = start()
            try:
                is_over.set()
                poster.join(60)
                until(
                    lambda: len(served.rows("alerts", kind="door-open")) == len(homes) * len(uses),
                    60,
                )
                until(lambda: not served.rows("outbox", state="waiting"), 60)
            finally:
                os.kill(process, 9)
        names = {sensor.id: sensor.name for sensor in served.rows("sensors")}
        stored = Counter(
            (e.home, e.time_us // 1000, names[e.sensor]) for e in served.rows("events")
        )
        messages = served.rows("outbox", state="sent")
        alerts = served.rows("alerts", kind="door-open")
    assert len(acknowledged) > 1000
    assert stored.keys() >= acknowledged | {(1, time_ms, "Kitchen") for time_ms in published}
    assert set(stored.values()) == {1}
    assert len({(alert.home, alert.time_us) for alert in alerts}) == len(alerts)
    for alert in alerts:
        own = [message for message in messages if message.alert == alert.id]
        received = sum(m["message"].count(alert.message) for m in webhook.got[f"carer{alert.home}"])
        # A second attempt is only ever made after a kill between storing the first and its outcome.
        assert 1 <= received <= sum(m.attempts for m in own if alert.message in m.body)
        assert [message.purpose for message in own].count("alert") <= 1
