"""What a home-day costs `analyze --no-report` with ten times the history, or ten times the homes.

The time to start, measured on two days, is taken off.
"""

import tempfile
from pathlib import Path

from timing import command, simulated

SIZES = ((1, 110), (1, 1100), (40, 25), (400, 25))

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = "--timezone=Europe/London", "--no-report", "--out", folder / "out"
        start, _ = command("analyze", simulated(folder, 1, 2), *options, runs=3)
        print(
            f"Starting takes {start:.1f} s.\n| Homes | Days each | Seconds | ms a home-day | Peak |"
        )
        for homes, days in SIZES:
            seconds, peak = command("analyze", simulated(folder, homes, days), *options)
            each_ms = 1000 * (seconds - start) / (homes * days)
            print(f"| {homes} | {days:,} | {seconds:.1f} | {each_ms:.1f} | {peak:.0f} MB |")
