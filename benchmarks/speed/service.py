"""Time a real `hearthbeat serve`: events in by HTTP and MQTT, event to message, and memory.

Takes `postgresql`, in place of SQLite.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import httpx2
import numpy as np
import polars as pl
from servers import Hearthbeat, Mosquitto, PostgreSQL, Webhook, until
from serving import Served

import hearthbeat
from hearthbeat.service.store.heard import Event, Heard, Meaning, batch_of

BATCH, HOMES, MESSAGES = 1000, 200, 30_000
DOOR_LIMIT = timedelta(minutes=90)  # by day, in a home's first week


@contextmanager
def serving(database: PostgreSQL | None) -> Iterator[tuple[Served, Hearthbeat, httpx2.Client]]:
    """`Served` only sets the store up and reads it; the process does the work."""
    with tempfile.TemporaryDirectory() as folder, closing(Webhook()) as webhook:
        url = database and database.new_database()
        with closing(Served(Path(folder, "data"), url, webhook, datetime.now(UTC))) as own:
            process = Hearthbeat(Path(folder))
            process.options = ("--database", url) if url else ()
            with (
                process,
                httpx2.Client(base_url=process.url, trust_env=False, timeout=60) as client,
            ):
                yield own, process, client


def post(own: Served, client: httpx2.Client, home: int, events: list[dict]) -> None:
    headers = {"Authorization": f"Bearer {own.tokens[home]}"}
    client.post(f"/api/homes/{home}/events", json=events, headers=headers).raise_for_status()


def as_batch(events: pl.DataFrame, until_us: float) -> list[Event]:
    rows = events.select(pl.col("time").dt.epoch("us"), "sensor", "value").iter_rows()
    return batch_of(Heard(*row, Meaning.EITHER) for row in rows if row[0] < until_us)


def peak_mb(process: Hearthbeat) -> float:
    status = Path(f"/proc/{process.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def by_http(database: PostgreSQL | None) -> None:
    days = 90
    rows = hearthbeat.simulate(days=days, seed=77, start=date.today() - timedelta(days + 1)).events
    events = rows.select(pl.col("time").dt.epoch("ms"), "sensor", "value").to_dicts()
    with serving(database) as (own, process, client):
        own.add_home(timezone="Europe/London")
        number = own.add_recipient("carer")
        headers = {"Authorization": f"Bearer {own.session}"}
        client.post(f"/api/recipients/{number}/test", headers=headers).raise_for_status()
        began = time.perf_counter()
        for first in range(0, len(events), BATCH):
            post(own, client, 1, events[first : first + BATCH])
        stored = time.perf_counter() - began
        until(lambda: len(own.rows("verdicts")) >= days, 120)
        print(
            f"HTTP: {len(events):,} events in batches of {BATCH:,}, {len(events) / stored:,.0f} a "
            f"second; all {days} days judged after {time.perf_counter() - began:.1f} s; "
            f"peak {peak_mb(process):.0f} MB"
        )


def by_mqtt(database: PostgreSQL | None) -> None:
    with serving(database) as (own, process, _):
        broker = Mosquitto(process.folder / "broker")
        broker.settings = f"max_queued_messages {MESSAGES}"
        with broker:
            own.add_home()
            own.api("PUT", "/homes/1/sources/mqtt", {"url": f"mqtt://127.0.0.1:{broker.port}"})
            until(lambda: own.rows("links")[0].memory.get("had_session"))
            first_ms = int(time.time() * 1000)
            lines = "\n".join(
                json.dumps({"occupancy": n % 2 == 0, "last_seen": first_ms + n, "linkquality": 9})
                for n in range(MESSAGES)
            )
            call = broker.client("mosquitto_pub", "-t", "zigbee2mqtt/Hall", "-q", "1", "-l")
            began = time.perf_counter()
            subprocess.run(call, input=lines, text=True, check=True)
            until(lambda: own.rows("homes")[0].arrivals >= MESSAGES, 120)
            rate = MESSAGES / (time.perf_counter() - began)
            print(
                f"MQTT: {rate:,.0f} Zigbee2MQTT messages a second; peak {peak_mb(process):.0f} MB"
            )


def doors_left_open(
    own: Served, client: httpx2.Client, homes: int, first: datetime, apart: timedelta
) -> dict[int, datetime]:
    """Adds homes in which a door stands open, and returns when each one's limit passes."""
    zone, dues = f"Etc/GMT{(first.hour - 2) % 24 - 12:+}", {}  # where it is 14:00
    for number in range(homes):
        home = own.add_home(f"Door {number}", zone)
        own.add_recipient("nurse", home)
        dues[home] = first + number * apart
        opened = (dues[home] - DOOR_LIMIT).timestamp()
        before = [(opened - 60, "Front door", "closed"), (opened, "Front door", "open")]
        before += [(opened + 60 * n, ("Hall", "Kitchen")[n % 2], None) for n in range(1, 70)]
        post(own, client, home, [{"time": t, "sensor": s, "value": v} for t, s, v in before])
    return dues


def time_messages(own: Served, client: httpx2.Client, dues: dict[int, datetime]) -> str:
    """An event as a door's limit passes is an alert, and its closing an all-clear."""
    got = own.webhook.got["nurse"]

    def one(home: int) -> Iterator[float]:
        name = f"Door {home - min(dues)}:"
        for count, event in enumerate(
            ({"sensor": "Hall"}, {"sensor": "Front door", "value": "closed"})
        ):
            began = time.perf_counter()
            post(own, client, home, [event | {"time": own.clock.now().timestamp()}])
            until(
                lambda n=count: sum(name in m["title"] + m["message"] for m in got[:]) > n,
                120,
                0.005,
            )
            yield time.perf_counter() - began

    with ThreadPoolExecutor(len(dues)) as pool:
        timings = []
        for home, due in dues.items():
            time.sleep(max((due - own.clock.now()).total_seconds(), 0) + 0.01)
            timings.append(pool.submit(list, one(home)))
    seconds = np.concatenate([timing.result() for timing in timings])
    median, slow, worst = np.percentile(seconds, [50, 99, 100]) * 1000
    return (
        f"Event to webhook, {len(seconds)} times: median {median:.0f} ms, p99 {slow:.0f} ms, "
        f"worst {worst:.0f} ms"
    )


def to_a_message(database: PostgreSQL | None) -> None:
    with serving(database) as (own, process, client):
        own.clock.run()
        first = own.clock.now() + timedelta(seconds=40)
        dues = doors_left_open(own, client, HOMES, first, timedelta(seconds=0.4))
        print(f"{time_messages(own, client, dues)}; {HOMES} homes, peak {peak_mb(process):.0f} MB")


if __name__ == "__main__":
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(PostgreSQL(scratch)) if "postgresql" in sys.argv else None
        for measure in (by_http, by_mqtt, to_a_message):
            measure(server)
