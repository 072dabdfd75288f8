"""Timing whole processes, and writing their inputs."""

import os
import subprocess
import sys
import time
from pathlib import Path

READ_ONLY = "import sys, polars; polars.read_csv(sys.argv[1], try_parse_dates=True)"
LIVES = 20


def _write(path: str, homes: int, days: int) -> None:
    """Each life is used again some minutes later."""
    import polars as pl

    import hearthbeat

    seeds = range(700, 700 + min(homes, LIVES))
    lives = [hearthbeat.simulate(days=days, seed=seed, kit="basic").events for seed in seeds]
    wall = pl.col("time").dt.replace_time_zone(None)
    rows = pl.concat(
        lives[n % LIVES].select(
            wall + pl.duration(minutes=7 * (n // LIVES)), "sensor", "value", home=pl.lit(f"h{n}")
        )
        for n in range(homes)
    )
    rows.sort("time", maintain_order=True).write_csv(path)


def simulated(folder: Path, homes: int, days: int) -> Path:
    """In a process of its own, or this one's peak memory would be passed on to those it starts."""
    path = folder / f"{homes}x{days}.csv"
    subprocess.run([sys.executable, __file__, path, str(homes), str(days)], check=True)
    return path


def whole_process(*arguments: object, runs: int = 3) -> tuple[float, float]:
    """The best of a few runs in seconds, and the peak in MB of the largest process."""
    measured = []
    for _ in range(runs):
        started = time.perf_counter()
        call = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(call, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{call} failed")
        measured.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
    return min(measured)


def command(*arguments: object, runs: int = 1) -> tuple[float, float]:
    return whole_process("-m", "hearthbeat", *arguments, runs=runs)


if __name__ == "__main__":
    _write(sys.argv[1], *map(int, sys.argv[2:]))
