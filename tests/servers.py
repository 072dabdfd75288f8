"""Real programs, started on loopback for a test."""

import contextlib
import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psycopg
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


def until(condition, seconds=40, pause=0.05):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except OSError:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


class Server:
    process = user = None

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        folder.mkdir(exist_ok=True)

    def is_up(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, user=self.user)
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


class PostgreSQL(Server):
    """Its folder must be open to the user `postgres` if the tests run as root."""

    def __init__(self, folder):
        super().__init__(folder)
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
        self.made = 0
        call = [program("initdb", *self.folders), "-NA", "trust", "-U", "tests", "-E", "UTF8"]
        subprocess.run([*call, folder / "db"], user=self.user, check=True, capture_output=True)

    def command(self):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [program("postgres", *self.folders), "-D", self.folder / "db", *where]

    def url(self, name="postgres"):
        return f"postgresql://tests@127.0.0.1:{self.port}/{name}"

    def is_up(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def stop(self, *, crash=False):
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def new_database(self):
        self.made += 1
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE store_{self.made}")
        return self.url(f"store_{self.made}")


class Webhook:
    """Keeps what Apprise posts to it, by path. Paths that are `down` get an error."""

    def __init__(self):
        self.got, self.down, hook = defaultdict(list), set(), self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, name = (
                    self.rfile.read(int(self.headers["Content-Length"] or 0)),
                    self.path[1:],
                )
                if name not in hook.down:
                    hook.got[name].append(json.loads(body or "{}"))
                with contextlib.suppress(OSError):
                    self.send_response(500 if name in hook.down else 200)
                    self.end_headers()

            def do_GET(self):
                self.do_POST()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, name, scheme="json"):
        return f"{scheme}://127.0.0.1:{self.server.server_port}/{name}"

    def titles(self, name):
        return [message["title"] for message in self.got[name]]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Hearthbeat(Server):
    """`hearthbeat serve`, as a process of its own."""

    options = ()

    def command(self):
        where = ["--data", self.folder / "data", "--port", str(self.port), *self.options]
        return [sys.executable, "-m", "hearthbeat", "serve", *where]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            LOOPBACK.open(f"{self.url}/healthz").close()
        except urllib.error.HTTPError as refusal:
            refusal.close()
            return False
        return True


class Dask(Server):
    """A scheduler, whose `workers` are processes of their own."""

    def command(self):
        where = ["--host", "127.0.0.1", "--port", str(self.port), "--no-dashboard"]
        where += ["--dashboard-address", "127.0.0.1:0"]
        return [sys.executable, "-m", "distributed.cli.dask_scheduler", *where]

    @property
    def address(self):
        return f"tcp://127.0.0.1:{self.port}"

    @contextlib.contextmanager
    def workers(self, count):
        call = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--no-nanny"]
        call += ["--host", "127.0.0.1", "--nthreads", "1", "--no-dashboard"]
        call += ["--dashboard-address", "127.0.0.1:0", "--local-directory", self.folder]
        with (self.folder / "log").open("a") as log:
            started = [subprocess.Popen(call, stdout=log, stderr=log) for _ in range(count)]
        try:
            yield started
        finally:
            for worker in started:
                worker.kill()
                worker.wait()
