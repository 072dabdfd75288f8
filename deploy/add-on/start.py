"""Applies the add-on's options to its one home, and serves."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path
from urllib.parse import quote

DATA = Path(os.environ["HEARTHBEAT_DATA"])
SUPERVISOR = os.environ.get("HEARTHBEAT_SUPERVISOR", "http://supervisor")
TOKEN = os.environ["SUPERVISOR_TOKEN"]
COMMAND = [sys.executable, "-m", "hearthbeat"]


def run(*arguments, **secrets):
    """Secrets go by the environment, where no list of processes shows them."""
    given = {f"HEARTHBEAT_{name.upper()}": value for name, value in secrets.items() if value}
    return subprocess.run([*COMMAND, *arguments], env=os.environ | given).returncode == 0


def broker():
    asking = urllib.request.Request(f"{SUPERVISOR}/services/mqtt")
    asking.add_header("Authorization", f"Bearer {TOKEN}")
    try:
        with urllib.request.urlopen(asking, timeout=10) as reply:
            found = json.load(reply)["data"]
    except OSError:
        return None
    user, password = (quote(found[key], safe="") for key in ("username", "password"))
    return f"mqtt://{user}:{password}@{found['host']}:{found['port']}"


def apply_options():
    """Beside the service, which must not wait for a Home Assistant that is still starting."""
    options, applied = json.loads((DATA / "options.json").read_text()), DATA / "applied.json"
    (settings := DATA / "home.toml").write_text(options.get("home_toml", ""))
    home = ["--rename", options["name"], "--sensitivity", options["sensitivity"]]
    hub = os.environ.get("HEARTHBEAT_CORE", f"{SUPERVISOR}/core")
    while not run("setup", *home, "--home", settings, "--home-assistant", hub, token=TOKEN):
        time.sleep(30)
    if url := broker():
        run("setup", mqtt=url)
    urls = (options.get(key, "none") for key in ("public_url", "heartbeat_url"))
    run("settings", "--public-url", next(urls), "--heartbeat-url", next(urls))
    is_new = not applied.exists() or json.loads(applied.read_text()) != options["notify"]
    if is_new and run("setup", notify=options["notify"]):  # which sends a test
        applied.write_text(json.dumps(options["notify"]))
    if (link := DATA / "first-sign-in.txt").exists():
        print(f"To become the administrator, open, at this add-on's address: {link.read_text()}")


os.umask(0o077)
run("settings")  # makes the store, so that the two below do not both try to
with subprocess.Popen([*COMMAND, "serve", *sys.argv[1:]]) as service:
    signal.signal(signal.SIGTERM, lambda *_: service.terminate())
    threading.Thread(target=apply_options, daemon=True).start()
sys.exit(service.returncode)
