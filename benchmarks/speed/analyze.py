"""`--help` beside a minimal Typer program, and `analyze` beside Polars just reading the file.

Takes real files as well, such as TIHM's Activity.csv.gz.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import READ_ONLY, command, simulated, whole_process

MINIMAL = "import typer\ndef main(name: str): pass\ntyper.run(main)"
# The report is timed by itself, imports and all, since it is less than two runs differ by.
IN_THE_LIBRARY = """
import sys, time
from hearthbeat import analyze
times = [time.perf_counter()]
result = analyze(sys.argv[1], timezone="Europe/London", progress=False)
for report in (False, True):
    times.append(time.perf_counter())
    result.write(sys.argv[2], report=report, progress=False)
began, analysed, written = times
print(len(result.days), analysed - began, time.perf_counter() - written - (written - analysed))
"""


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
    print("| Input | Days | Command, no report (× reading) | Peak | Library | Report adds |")
    for name, path in inputs.items():
        analyze = "analyze", path, "--timezone=Europe/London", "--no-report"
        reading, _ = whole_process("-c", READ_ONLY, path)
        tables, memory = command(*analyze, "--out", folder / "out", runs=2)
        call = [sys.executable, "-c", IN_THE_LIBRARY, path, folder / "out"]
        days, library, report = map(float, subprocess.check_output(call).split())
        print(
            f"| {name} | {days:,.0f} | {tables:.1f} s ({tables / reading:.0f}×) | {memory:.0f} MB "
            f"| {library:.1f} s | {report:.2f} s |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
