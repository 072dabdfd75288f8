"""Time `analyze` through the command and the library, beside Polars just reading the file.

python benchmarks/speed.py [TIHM/Activity.csv.gz]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hearthbeat

RUNS = 3
READ_ONLY = "import sys, polars; polars.read_csv(sys.argv[1], try_parse_dates=True)"


def whole_process(*arguments: object) -> tuple[float, float]:
    """The best of a few runs in seconds, and the peak memory in MB."""
    runs = []
    for _ in range(RUNS):
        started = time.perf_counter()
        call = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(call, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{call} failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
    return min(runs)


def main(folder: Path, real: list[str]) -> None:
    inputs = {}
    for name, days in (("One home, two months", 60), ("One home, three years", 1095)):
        # In a process of its own, or this one's peak memory would be passed on to those it starts.
        simulate = ["simulate", "--days", str(days), "--seed", "41", "--out", str(folder / name)]
        subprocess.run([sys.executable, "-m", "hearthbeat", *simulate], capture_output=True)
        inputs[name] = folder / name / "events.csv"
    inputs |= {Path(path).name: Path(path) for path in real}
    rows = {}
    for name, path in inputs.items():
        analyze = ("-m", "hearthbeat", "analyze", path, "--timezone=Europe/London", "--out", folder)
        reading, _ = whole_process("-c", READ_ONLY, path)
        tables, _ = whole_process(*analyze, "--no-report")
        report, memory = whole_process(*analyze)
        rows[name] = f"{tables:.1f} s ({tables / reading:.1f}×) | {report:.1f} s | {memory:.0f} MB"
    print("| Input | Days | Command, no report (× reading alone) | With report | Peak | Library |")
    print("|---|---|---|---|---|---|")
    analyze_in_process = hearthbeat.analyze
    for name, path in inputs.items():
        started = time.perf_counter()
        days = len(analyze_in_process(path, timezone="Europe/London", progress=False).days)
        print(f"| {name} | {days:,} | {rows[name]} | {time.perf_counter() - started:.1f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
