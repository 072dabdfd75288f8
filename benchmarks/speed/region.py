"""A region's homes on real processes, through the night's verdicts, with events coming all along.

Takes a number of homes, and of processes on PostgreSQL; by default 10,000, and one on SQLite.
The homes are copies of a few simulated ones with two months behind them, and the clock is set to
shortly before 06:00.
"""

import itertools
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event

import httpx2
import numpy as np
import sqlalchemy as sa
from servers import Hearthbeat, PostgreSQL, Webhook, until
from service import as_batch, doors_left_open, peak_mb, post, time_messages
from serving import Served

import hearthbeat
from hearthbeat.service.clock import Clock
from hearthbeat.service.store import schema, tokens
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.events import add_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.watching.learning import Learner
from hearthbeat.service.web.server import serve
from hearthbeat.timeline.frame import DAY_US, to_us

NIGHT_ENDS = datetime(2026, 2, 15, 6, tzinfo=UTC)
ALLOWED = timedelta(minutes=5)
LIVES, DAYS, EVENTS_A_DAY, DOORS, POSTERS = 24, 60, 400, 100, 8
HOME, EVENT = schema.homes.c, schema.events.c


class Shifted(Clock):
    def __init__(self, by_us: int) -> None:
        self.by_us = by_us

    def now_us(self) -> int:
        return super().now_us() + self.by_us


class Process(Hearthbeat):
    def command(self) -> list[object]:
        return [
            sys.executable,
            __file__,
            "serve",
            self.folder / "data",
            str(self.port),
            *self.options,
        ]


def learn_lives(own: Served) -> None:
    start = NIGHT_ENDS.date() - timedelta(DAYS)
    for seed in range(LIVES):
        rows = hearthbeat.simulate(
            days=DAYS + 1, seed=300 + seed, kit="basic", start=start, faults=False
        ).events
        home = own.add_home(f"Life {seed}", "Europe/London")
        with own.store.writing() as records:
            add_events(records, home, as_batch(rows, records.now_us), Source.HTTP)
    own.go_to(own.clock.now())


def copy_home(own: Served, records, life, name: str) -> int:
    """With its last checkpoint, this month's charts, and the events since."""
    home = records.add(
        schema.homes, **{k: v for k, v in life._asdict().items() if k != "id"} | {"name": name}
    )
    numbers = {}
    for sensor in records.all(schema.sensors, home=life.id):
        values = {k: v for k, v in sensor._asdict().items() if k != "id"} | {"home": home.id}
        numbers[sensor.id] = records.add(schema.sensors, **values).id
    same = "time_us", "value", "spelling", "meaning", "arrival"
    lately = sa.select(home.id, sa.case(numbers, value=EVENT.sensor), *EVENT[same]).where(
        EVENT.home == life.id, EVENT.time_us >= to_us(NIGHT_ENDS) - DAY_US
    )
    records.connection.execute(
        schema.events.insert().from_select(["home", "sensor", *same], lately)
    )
    source, target = (own.store.checkpoints / str(row.id) for row in (life, home))
    shutil.copytree(
        source / "days", target / "days", ignore=shutil.ignore_patterns("2025*", "*-01.*")
    )
    key = Learner(records, own.store.checkpoints, own.service.teaching, home).checkpoints.key
    shutil.copyfile(newest := max(source.glob("*.*")), target / f"{newest.stem}.{key}")
    own.tokens[home.id] = tokens.issue(records, tokens.Use.EVENTS, home=home.id)
    return home.id


def keep_posting(own: Served, url: str, homes: int, stop: Event, seed: int) -> list[float]:
    """One event a request, in homes picked at random, which is the worst for what is in memory."""
    rng, seconds, due = np.random.default_rng(seed), [], time.monotonic()
    motion = {s.home: s.name for s in own.rows("sensors", kind="motion")}
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
        while not stop.wait(max(due - time.monotonic(), 0)):
            home, began = int(rng.integers(1, homes + 1)), time.monotonic()
            post(own, client, home, [{"time": own.clock.now().timestamp(), "sensor": motion[home]}])
            seconds.append(time.monotonic() - began)
            due += rng.exponential(POSTERS * 86400 / (homes * EVENTS_A_DAY))
    return seconds


def count(own: Served, *where: sa.ColumnElement[bool]) -> int:
    with own.store.reading() as records:
        return records.connection.scalar(sa.select(sa.func.count()).where(*where))


def measure(stack: ExitStack, homes: int, processes: int) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o711)
    url = stack.enter_context(PostgreSQL(folder / "pg")).new_database() if processes else None
    start = NIGHT_ENDS - timedelta(seconds=30 + 0.034 * homes / max(processes, 1) ** 0.5)
    webhook = stack.enter_context(closing(Webhook()))
    own = stack.enter_context(closing(Served(folder / "data", url, webhook, start)))
    learn_lives(own)
    own.service.close()
    with own.store.writing() as records:
        lives = itertools.cycle(records.all(schema.homes))
        for number in range(LIVES, homes):
            copy_home(own, records, next(lives), f"Home {number}")
        records.remove(schema.servers)
        records.change_all(schema.homes, server=None, present=sa.null())

    own.clock.running_since, began = time.monotonic(), time.perf_counter()
    running = [Process(folder) for _ in range(processes or 1)]
    for process in running:
        process.options = str(own.clock.now_us() - Clock().now_us()), url or ""
        stack.enter_context(process)
    client = stack.enter_context(
        httpx2.Client(base_url=running[-1].url, trust_env=False, timeout=60)
    )
    apart = timedelta(seconds=max(homes / 3400, 0.5))
    dues = doors_left_open(own, client, DOORS, NIGHT_ENDS + timedelta(seconds=10), apart)
    until(lambda: not count(own, HOME.present.is_(None)), 3600, 1)
    print(
        f"{homes:,} homes watched {time.perf_counter() - began:.0f} s after the start", flush=True
    )
    if own.clock.now() > NIGHT_ENDS:
        sys.exit("That was past 06:00; this machine needs an earlier start.")
    time.sleep(max((NIGHT_ENDS - own.clock.now()).total_seconds() - 10, 0))

    stop, pool = Event(), stack.enter_context(ThreadPoolExecutor(POSTERS + 1))
    stack.callback(stop.set)
    urls, began = itertools.cycle(process.url for process in running), time.perf_counter()
    posters = [pool.submit(keep_posting, own, next(urls), homes, stop, n) for n in range(POSTERS)]
    messages = pool.submit(time_messages, own, client, dues)
    yesterday = schema.verdicts.c.date == NIGHT_ENDS.date() - timedelta(1)
    until(
        lambda: count(own, yesterday) >= homes or own.clock.now() >= NIGHT_ENDS + ALLOWED, 3600, 2
    )
    passed = (own.clock.now() - NIGHT_ENDS).total_seconds()
    print(f"{count(own, yesterday):,} verdicts {passed:.0f} s after 06:00")
    print(messages.result())
    stop.set()
    seconds = np.concatenate([poster.result() for poster in posters])
    print(
        f"Meanwhile {len(seconds) / (time.perf_counter() - began):.0f} events a second, stored in "
        f"{1000 * np.percentile(seconds, 99):.0f} ms at p99; peak "
        f"{' + '.join(f'{peak_mb(process):,.0f}' for process in running)} MB"
    )
    home = own.store.checkpoints / str(homes)
    state, month = (
        max(path.stat().st_size for path in folder.glob("*.*")) for folder in (home, home / "days")
    )
    print(f"A checkpoint: {state / 1024:.0f} KB; a day: {month / NIGHT_ENDS.day / 1024:.0f} KB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        data, port, shift_us, database = sys.argv[2:]
        store = Store(Path(data), database or None, Shifted(int(shift_us)))
        serve(store, "127.0.0.1", int(port), None, print)
    else:
        with ExitStack() as whole_run:
            measure(whole_run, *map(int, [*sys.argv[1:], *(10_000, 0)[len(sys.argv) - 1 :]]))
