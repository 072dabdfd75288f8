"""Time the pages, API and commands of a real `hearthbeat serve`, with three years of one live home
and with many. Takes a number of homes; by default 1,000.
"""

import sys
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

import httpx2
import numpy as np
from servers import until
from service import as_batch, peak_mb, serving
from serving import Served
from timing import command, simulated

import hearthbeat
from hearthbeat.service.store.events import add_events
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import Event

ROUNDS, LIVES = 40, 8
SHARED = ("/homes", "/homes?q=home+7", "/homes?page=9", "/faults", "/settings", "/labels.csv")
SHARED += tuple(f"/api/{part}" for part in ("homes", "recipients", "users", "problems", "audit"))
BY_THE_API = ("", "/sensors", "/days", "/alerts", "/periods", "/reviews", "/notes", "/settings")
OF_A_HOME = (
    *("", "/days/{day}", "/days/{day}/review", "/alerts", "/summary?last={day}"),
    *(f"/over-time/{part}?until={{day}}" for part in ("calendar", "trends", "habits")),
    *(f"/set-up/{step}" for step in ("sources", "rooms", "recipients", "people", "away")),
    *("/set-up/markers", "/set-up/itself"),
)
# These answer at once and are worked out in the background, which would slow the others.
WORKED_OUT = ("/days/{day}/methods", "/set-up/sensitivity")


def life(days: int, seed: int) -> list[Event]:
    start = date.today() - timedelta(days)
    rows = hearthbeat.simulate(days=days + 1, seed=seed, kit="basic", start=start).events
    return as_batch(rows, time.time() * 1e6)


def time_pages(own: Served, client: httpx2.Client, homes: int, days: int) -> None:
    """Each request is for another home and day, so that nothing is warm."""
    rng, seconds = np.random.default_rng(0), defaultdict(list)
    for paths in ([*SHARED, *OF_A_HOME, *(f"api{path}" for path in BY_THE_API)], WORKED_OUT):
        for path in list(paths) * ROUNDS:
            day = date.today() - timedelta(int(rng.integers(2, max(days - 200, 9))))
            home = "" if path in SHARED else f"/homes/{rng.integers(1, homes + 1)}"
            address = f"/api{home}{path[3:]}" if path.startswith("api") else home + path
            began = time.perf_counter()
            signed = {"Authorization": f"Bearer {own.session}"}
            client.get(address.format(day=day), headers=signed).raise_for_status()
            seconds[path].append(time.perf_counter() - began)
    for path, own_seconds in seconds.items():
        median, slow = np.percentile(own_seconds, [50, 95]) * 1000
        print(f"  {path or 'now':40} median {median:4.0f} ms, p95 {slow:4.0f} ms")


def time_commands(folder: Path, days: int) -> None:
    home, copy = ("--name", "Home 0"), folder / "backup.db"
    for words in (
        ("status",),
        ("export", *home, "--out", folder / "export"),
        ("backup", copy),
        ("import", simulated(folder, 1, days), "--name", "New", "--timezone", "Europe/London"),
        ("erase", "New", "--yes"),
    ):
        print(f"  {words[0]}: {command(*words, '--data', folder / 'data')[0]:.1f} s")
    print(f"  restore: {command('restore', copy, '--data', folder / 'restored')[0]:.1f} s")


def measure(homes: int, days: int) -> None:
    lives = [life(days, seed) for seed in range(50, 50 + min(homes, LIVES))]
    with serving(None) as (own, process, client):
        began = time.perf_counter()
        for number in range(homes):
            home, events = own.add_home(f"Home {number}", "Europe/London"), lives[number % LIVES]
            with own.store.writing() as records:
                add_events(records, home, events, Source.HTTP)
        until(lambda: all(home.judged_us for home in own.rows("homes")), 1800, 2)
        print(f"{homes:,} homes of {days:,} days, judged in {time.perf_counter() - began:.0f} s:")
        time_commands(process.folder, min(days, 360))
        time.sleep(10)  # for the service to be done with them
        time_pages(own, client, homes, days)
        print(f"  peak {peak_mb(process):,.0f} MB")


if __name__ == "__main__":
    measure(1, 1095)
    measure(int(sys.argv[1]) if sys.argv[1:] else 1000, 16)
