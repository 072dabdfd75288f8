"""Time every feature through each interface. All of it takes an hour on an idle machine.

python benchmarks/speed [PART [ARGUMENT...]]

The homes are simulated with seeds that nothing was tuned to. Each part says what it takes.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PARTS = ("analyze", "scaling", "reading", "features", "monitor", "service", "pages", "region")

if sys.argv[1:] and sys.argv[1] not in PARTS:
    sys.exit(f"The parts are: {', '.join(PARTS)}.")
for part in sys.argv[1:2] or PARTS:
    print(f"\n## {part}", flush=True)
    servers = {"PYTHONPATH": str(HERE.parents[1] / "tests"), "PYTHONUNBUFFERED": "1"}
    call = [sys.executable, HERE / f"{part}.py", *sys.argv[2:]]
    if status := subprocess.run(call, env=os.environ | servers).returncode:
        sys.exit(status)
