"""Real programs, started on loopback for a test."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
HOME_ASSISTANT_PYTHON = TESTS.parent / ".home-assistant" / "bin" / "python"
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    if not (found := shutil.which(name, path=path)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except OSError:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Server:
    process = None

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        folder.mkdir(exist_ok=True)

    def is_up(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log)
        try:
            until(self.is_up)
        except BaseException:
            self.stop(crash=True)
            raise
        return self

    def stop(self, *, crash=False):
        (self.process.kill if crash else self.process.terminate)()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop(crash=True)


class HomeAssistant(Server):
    def command(self):
        script = TESTS / "real" / "run_home_assistant.py"
        return [program(str(HOME_ASSISTANT_PYTHON)), script, self.folder, str(self.port)]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def tokens(self):
        """An administrator's, and a plain user's."""
        return (self.folder / "tokens").read_text().split()

    def call(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.tokens[0]}"}
        data = body and json.dumps(body).encode()
        with LOOPBACK.open(urllib.request.Request(self.url + path, data, headers)) as reply:
            return json.load(reply)

    def is_up(self):
        return self.call("/api/config")["state"] == "RUNNING"

    def set(self, entity, state, **attributes):
        self.call(f"/api/states/{entity}", {"state": state, "attributes": attributes})


class Mosquitto(Server):
    settings = ""

    def command(self):
        (self.folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {getpass.getuser()}\n"
            f"persistence true\npersistence_location {self.folder}/\n{self.settings}"
        )
        return [program("mosquitto", "/usr/sbin"), "-c", self.folder / "mosquitto.conf"]

    def client(self, name, *arguments):
        return [program(name), "-h", "127.0.0.1", "-p", str(self.port), *arguments]

    def publish(self, topic, payload, *options):
        text = payload if isinstance(payload, str) else json.dumps(payload)
        subprocess.run(self.client("mosquitto_pub", "-t", topic, "-m", text, *options), check=True)
