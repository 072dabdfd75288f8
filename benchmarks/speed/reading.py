"""Time `read` on 1 and 10 million events, and its refusal of a zip that unpacks without end."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from timing import READ_ONLY, whole_process

READ = "import sys, hearthbeat; hearthbeat.read(sys.argv[1], timezone='UTC')"
REFUSED = f"import hearthbeat, contextlib\nwith contextlib.suppress(hearthbeat.InputError): {READ}"
WRITE = """
import sys, numpy as np, polars as pl
count, folder = int(sys.argv[1]), sys.argv[2]
rooms = pl.Series(["Kitchen", "Bedroom", "Bathroom", "Lounge", "Hall", "Front Door"])
rng = np.random.default_rng(5)
rows = pl.DataFrame({
    "time": pl.from_epoch(pl.Series(1_500_000_000 + rng.integers(1, 40, count).cumsum())),
    "sensor": rooms.gather(rng.integers(0, len(rooms), count)),
}).with_columns(value=pl.int_range(pl.len()).over("sensor") % 2)
rows.write_csv(f"{folder}/events.csv")
rows.write_parquet(f"{folder}/events.parquet")
rows.write_ndjson(f"{folder}/events.jsonl")
"""


def main(folder: Path) -> None:
    print("| Events | Polars alone, CSV | CSV | Parquet | JSON Lines |\n|---|---|---|---|---|")
    for count in (1_000_000, 10_000_000):
        # In a process of its own, or this one's peak memory would be passed on to those it starts.
        subprocess.run([sys.executable, "-c", WRITE, str(count), folder], check=True)
        runs = [(READ_ONLY, "csv"), (READ, "csv"), (READ, "parquet"), (READ, "jsonl")]
        measured = (
            whole_process("-c", code, folder / f"events.{end}", runs=2) for code, end in runs
        )
        print(f"| {count:,} | {' | '.join(f'{s:.1f} s, {mb:,.0f} MB' for s, mb in measured)} |")
    with (
        zipfile.ZipFile(folder / "endless.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("events.csv", "w", force_zip64=True) as file,
    ):
        file.write(b"time,sensor\n")
        for _ in range(400):
            file.write(b"2026-01-01 00:00,Kitchen\n" * 1_000_000)
    seconds, memory = whole_process("-c", REFUSED, folder / "endless.zip")
    print(f"A zip of 10 GB is refused in {seconds:.1f} s and {memory:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
