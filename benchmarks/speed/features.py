"""The other commands on files, and their library calls, on one month of one home and on more.

Takes `activities`, to add `reproduce activities`, which takes minutes for any file.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from homes import labelled, plain_days
from timing import command, simulated

# Its imports are left out, so it is timed in a process of its own.
CALL = """
import sys, time, hearthbeat
call, *given = sys.argv[1:]
call = getattr(hearthbeat, call)
began = time.perf_counter()
call(days=int(given[0])) if given[0].isdigit() else call(*given)
print(time.perf_counter() - began)
"""


def in_the_library(*arguments: object) -> float:
    call = [sys.executable, "-c", CALL, *map(str, arguments)]
    return float(subprocess.run(call, capture_output=True, check=True).stdout)


def measure(folder: Path, homes: int, days: int) -> None:
    events, with_labels = simulated(folder, homes, days), folder / f"labelled{days}.csv"
    labelled(plain_days(days // 3)).write_csv(with_labels)
    features = [
        (("simulate", "--days", homes * days), ("simulate", homes * days)),
        (("inspect", events), ("read", events)),
        *[((name, path),) * 2 for name, path in (("evaluate", events), ("train", with_labels))],
        *[(("reproduce", paper, events),) * 2 for paper in ("gru", "markers", "forest", "habits")],
    ]
    features += [(("reproduce", "activities", with_labels),) * 2] * ("activities" in sys.argv)
    print(f"| {homes} × {days} days | Command | Peak | Library |")
    for number, (words, call) in enumerate(features):
        seconds, peak = command(*words, "--out", folder / f"out-{days}-{number}")
        name = " ".join(words[: 1 + (words[0] == "reproduce")])
        print(f"| `{name}` | {seconds:.1f} s | {peak:.0f} MB | {in_the_library(*call):.1f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in ((1, 30), (4, 60)):
            measure(Path(scratch), *size)
