"""The service in the test's own process, stepped by hand on a controlled clock."""

import html
import re
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Thread

import pytest
from fastapi.testclient import TestClient
from homes import at, plain_days, without
from servers import until

from hearthbeat.service.clock import Clock
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema, tokens, users
from hearthbeat.service.store.database import Store
from hearthbeat.service.web.app import application
from hearthbeat.service.web.server import listening, web_server
from hearthbeat.timeline.frame import from_us, to_us

on_both = pytest.mark.parametrize("served", ["sqlite", "postgresql"], indirect=True)
FELL_AT = at(15, "13:01")
FELL = without(plain_days(16), FELL_AT, at(20, "00:00"))
MICROSECOND = timedelta(microseconds=1)


def utc(moment):
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class ManualClock(Clock):
    """It stands still, unless it is told to `run` with the machine's."""

    def __init__(self, moment):
        self.wall_us, self.passed_us, self.running_since = to_us(utc(moment)), 10**12, None

    def _run_us(self):
        return int((time.monotonic() - self.running_since) * 1e6) if self.running_since else 0

    def now_us(self):
        return self.wall_us + self._run_us()

    def elapsed_us(self):
        return self.passed_us + self._run_us()

    def now(self):
        return from_us(self.now_us(), UTC)

    def run(self):
        self.wall_us, self.running_since = time.time_ns() // 1000, time.monotonic()

    def set(self, moment):
        """As when someone changes the machine's clock."""
        self.wall_us += to_us(utc(moment)) - self.now_us()

    def advance(self, length):
        self.wall_us += length // MICROSECOND
        self.passed_us += length // MICROSECOND


def as_events(rows):
    return [{"time": utc(t).isoformat(), "sensor": s, "value": v} for t, s, v in rows]


class Served:
    def __init__(self, folder, url, webhook, now=None):
        self.clock, self.webhook, self.url = ManualClock(now or at(0, "00:00")), webhook, url
        self.store, self.tokens = Store(folder, url, self.clock), {}
        self.service = None
        self.start()
        self.sign_in_as("Admin", is_administrator=True)

    def start(self):
        self.service = Service(self.store)
        self.client = TestClient(application(self.service), follow_redirects=False)

    def restart(self, *, down_for=timedelta(seconds=1)):
        self.service.close()
        self.clock.advance(down_for)
        self.start()

    def close(self):
        self.service.close()
        self.store.close()

    def sign_in_as(self, name, **access):
        with self.store.writing() as records:
            user = users.set_access(records, users.Invitation(name=name, **access))
            records.change(schema.users, user.id, password_hash="set")
            self.session = tokens.issue(records, tokens.Use.SESSION, user=user.id)
            records.change_all(schema.tokens, schema.tokens.c.user == user.id, expires_us=None)

    def ask(self, method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token or self.session}"}
        return self.client.request(method, path, json=body, headers=headers)

    def api(self, method, path, body=None, token=None):
        reply = self.ask(method, f"/api{path}", body, token)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    @contextmanager
    def on_the_web(self):
        """For a browser; the test still steps the service."""
        server = web_server(self.service)
        with listening("127.0.0.1", 0) as listener:
            (thread := Thread(target=server.run, args=([listener],), daemon=True)).start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = server.force_exit = True
                thread.join()

    def submit(self, path, files=None, **fields):
        headers = {"Authorization": f"Bearer {self.session}"}
        return self.client.post(path, data=fields, files=files, headers=headers)

    def text(self, path):
        """A page's words."""
        reply = self.ask("GET", path)
        assert reply.status_code == 200, reply.text
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", reply.text)).split())

    def add_home(self, name="Mum", timezone="UTC", **more):
        home = self.api("POST", "/homes", {"name": name, "timezone": timezone, **more})["id"]
        self.tokens[home] = self.api("POST", f"/homes/{home}/token")["token"]
        return home

    def add_recipient(self, label, home=1, **more):
        given = {"label": label, "url": f"{self.webhook.url(label)}", "home": home, **more}
        return self.api("POST", "/recipients", given)["id"]

    def post(self, rows, home=1):
        return self.api("POST", f"/homes/{home}/events", as_events(rows), self.tokens[home])

    def step(self):
        """Until there is nothing left to do at this time."""
        while self.service.watch():
            pass
        self.service.tidy()
        until(lambda: self.store.failing_since_us or not self.service.courier.round(), pause=0.002)

    def wait(self, **length):
        self.clock.advance(timedelta(**length))
        self.step()

    def until(self, condition):
        """For what other threads and programs do."""
        return until(lambda: (self.step(), condition())[1])

    def go_to(self, moment):
        self.clock.advance(utc(moment) - self.clock.now())
        self.step()
        self.wait(seconds=6)  # past the pause that a backlog gets

    def live_through(self, rows, moment, home=1):
        """Everything up to that moment arrives then."""
        start, end = self.clock.now(), utc(moment)
        self.clock.advance(end - start)
        if due := [row for row in rows if start - timedelta(seconds=7) <= utc(row[0]) <= end]:
            self.post(due, home)
        self.go_to(moment)

    def fall(self):
        """Returns the time at which the alert is due."""
        self.live_through(FELL, FELL_AT)
        return datetime.fromisoformat(self.home()["now"]["alert_due"])

    def home(self, home=1):
        return self.api("GET", f"/homes/{home}")

    def alerts(self, home=1, kind=None):
        found = self.api("GET", f"/homes/{home}/alerts")
        return [alert for alert in found if kind in (None, alert["kind"])]

    def rows(self, table, **equal):
        with self.store.reading() as records:
            return records.all(getattr(schema, table), **equal)

    def problems(self, *, standing=True):
        rows = self.rows("problems", **({"ended_us": None} if standing else {}))
        return {row.subject: row.message for row in rows}
