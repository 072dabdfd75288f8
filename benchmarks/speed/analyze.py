"""`--help` beside a minimal Typer program, and `analyze` beside Polars just reading the file.

Takes real files as well, such as TIHM's Activity.csv.gz.
"""

import sys
import tempfile
import time
from pathlib import Path

from timing import READ_ONLY, command, simulated, whole_process

import hearthbeat

MINIMAL = "import typer\ndef main(name: str): pass\ntyper.run(main)"


def main(folder: Path, real: list[str]) -> None:
    (ours, _), (least, _) = (
        command("--help", runs=15),
        whole_process("-c", MINIMAL, "--help", runs=15),
    )
    print(f"--help: {ours:.2f} s, {ours / least:.2f}× a minimal Typer program")
    inputs = {
        "One home, two months": simulated(folder, 1, 60),
        "One home, three years": simulated(folder, 1, 1095),
    }
    inputs |= {Path(path).name: Path(path) for path in real}
    rows = {}
    for name, path in inputs.items():
        analyze = "analyze", path, "--timezone=Europe/London", "--out", folder / "out"
        reading, _ = whole_process("-c", READ_ONLY, path)
        tables, _ = command(*analyze, "--no-report", runs=2)
        report, memory = command(*analyze, runs=2)
        rows[name] = f"{tables:.1f} s ({tables / reading:.0f}×) | {report:.1f} s | {memory:.0f} MB"
    print("| Input | Days | Command, no report (× reading alone) | With report | Peak | Library |")
    analyze_in_process = hearthbeat.analyze
    for name, path in inputs.items():
        started = time.perf_counter()
        days = len(analyze_in_process(path, timezone="Europe/London", progress=False).days)
        print(f"| {name} | {days:,} | {rows[name]} | {time.perf_counter() - started:.1f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
