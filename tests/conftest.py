import os
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from hypothesis import settings
from servers import PostgreSQL, Webhook, program
from serving import Served

import hearthbeat

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def real_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real homes, which may not be redistributed, are not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def browser():
    chromium = program("chromium")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def write(tmp_path):
    def write(text, name="events.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def command(tmp_path):
    """Runs `hearthbeat` as a process of its own, in an empty folder."""

    def run(*arguments, stdin=subprocess.DEVNULL):
        call = [sys.executable, "-m", "hearthbeat", *map(str, arguments)]
        return subprocess.run(call, cwd=tmp_path, stdin=stdin, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session", params=["full", "basic"])
def eventful(request):
    """Six weeks, over the spring clock change, with a trip, a collapse and a late morning."""
    changes = [("trip", 18), ("collapse", 27), ("late-rising", 38)]
    start = date(2026, 3, 1)
    return hearthbeat.simulate(days=42, seed=3, kit=request.param, changes=changes, start=start)


@pytest.fixture(scope="session")
def postgresql():
    with tempfile.TemporaryDirectory() as folder, PostgreSQL(Path(folder)) as server:
        yield server


@pytest.fixture(scope="session")
def axe():
    if not (script := ROOT / ".axe/node_modules/axe-core/axe.min.js").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run `make .axe` first")
    return script.read_text()


@pytest.fixture
def webhook():
    with closing(Webhook()) as hook:
        yield hook


@pytest.fixture
def served(request, tmp_path, webhook):
    """A service in this process, on a clock that the test moves. `on_both` adds PostgreSQL."""
    on_postgresql = getattr(request, "param", None) == "postgresql"
    url = request.getfixturevalue("postgresql").new_database() if on_postgresql else None
    with closing(Served(tmp_path / "data", url, webhook)) as own:
        yield own
