"""Home Assistant's WebSocket API."""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import ClientConnection, connect

from hearthbeat.service.inputs.link import LinkError
from hearthbeat.sources.entities import Entity
from hearthbeat.sources.plans import Strict
from hearthbeat.timeline.frame import from_us, to_us

LARGEST_REPLY = 2**27
REPLY_SECONDS = 120  # a Raspberry Pi is slow to read its history
EVENTS_AT_A_TIME = 2000
Json = dict[str, Any]


class HomeAssistantSettings(Strict):
    url: str = Field(max_length=500, examples=["http://homeassistant.local:8123"])
    token: str = Field(min_length=1, max_length=2000, description="A long-lived access token.")

    @field_validator("url")
    @classmethod
    def _base(cls, url: str) -> str:
        """People paste the address of the page that they have open."""
        parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give the whole address, such as http://homeassistant.local:8123")
        path = "/core" if parts.path.rstrip("/") == "/core" else ""  # as an add-on reaches it
        return f"{parts.scheme}://{parts.netloc}{path}"


def changed_us(state: Json) -> int:
    return to_us(datetime.fromisoformat(state["last_changed"]))


class Conversation:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._asked = socket, 0
        self._events: deque[Json] = deque()

    def _receive(self, seconds: float) -> Json:
        message: Json = json.loads(self._socket.recv(seconds))
        if message["type"] == "event":
            self._events.append(message["event"]["data"])
        return message

    def ask(self, command: str, **given: object) -> Any:
        """None if it will not or cannot answer."""
        self._asked += 1
        self._socket.send(json.dumps({"id": self._asked, "type": command, **given}))
        while (reply := self._receive(REPLY_SECONDS)).get("id") != self._asked or "event" in reply:
            pass
        return (reply.get("result") or {}) if reply.get("success", True) else None

    def events(self, seconds: float) -> list[Json]:
        """Waits that long for the first, and takes those that have come with it."""
        try:
            while len(self._events) < EVENTS_AT_A_TIME:
                self._receive(0 if self._events else seconds)
        except TimeoutError:
            pass
        except ConnectionClosed:
            if not self._events:
                raise
        events, self._events = list(self._events), deque()
        return events

    def _areas(self) -> dict[str, str]:
        areas, devices, entities = (
            self.ask(f"config/{registry}_registry/list") or ()
            for registry in ("area", "device", "entity")
        )
        names, by_id = {a["area_id"]: a["name"] for a in areas}, {d["id"]: d for d in devices}

        def area(entity: Json) -> str:
            device = by_id.get(entity.get("device_id"), {})
            owners = entity, device, by_id.get(device.get("parent_device_id"), {})
            return next((names[o["area_id"]] for o in owners if o.get("area_id") in names), "")

        return {entity["entity_id"]: area(entity) for entity in entities}

    def survey(self) -> tuple[dict[str, Entity], dict[str, Json]]:
        """Every entity, and its state."""
        areas, states = self._areas(), {s["entity_id"]: s for s in self.ask("get_states")}

        def entity(name: str, about: Json) -> Entity:
            device_class, friendly_name = (
                about.get(key) and str(about[key]) for key in ("device_class", "friendly_name")
            )
            return Entity(name, device_class, friendly_name, areas.get(name, ""))

        return {name: entity(name, s["attributes"]) for name, s in states.items()}, states

    def history(
        self, names: list[str], start_us: int, end_us: int, *, with_first: bool
    ) -> list[tuple[int, str, str | None]] | None:
        """`with_first`, the states that held at the start come too, stamped with it."""
        start, end = (from_us(time_us, UTC).isoformat() for time_us in (start_us, end_us))
        found = self.ask(
            "history/history_during_period",
            entity_ids=names,
            start_time=start,
            end_time=end,
            include_start_time_state=with_first,
            minimal_response=True,
            no_attributes=True,
        )
        if found is None:
            return None
        return [
            (to_us(datetime.fromtimestamp(state.get("lc", state["lu"]), UTC)), name, state["s"])
            for name, states in found.items()
            for state in states
        ]


@contextmanager
def conversation(settings: HomeAssistantSettings) -> Iterator[Conversation]:
    address = f"ws{settings.url.removeprefix('http')}/api/websocket"
    try:
        with connect(address, proxy=None, max_size=LARGEST_REPLY, close_timeout=1) as socket:
            socket.recv(10)
            socket.send(json.dumps({"type": "auth", "access_token": settings.token.strip()}))
            if json.loads(socket.recv(10))["type"] != "auth_ok":
                raise LinkError("token")
            yield Conversation(socket)
    except InvalidHandshake:
        raise LinkError("not_home_assistant") from None
    except ConnectionClosed:
        raise LinkError("unreachable") from None
