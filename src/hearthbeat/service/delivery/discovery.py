"""A home's state as entities in Home Assistant, by MQTT discovery."""

import json
from collections.abc import Iterable

from hearthbeat.service.store import schema
from hearthbeat.service.store.homes import home_numbered
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.verdict.decide import Status
from hearthbeat.watch.present import Present, State
from hearthbeat.wording import say


def topic_of(home: int, part: str) -> str:
    return f"hearthbeat/{home}/{part}"


class Discovery:
    def __init__(self, home: int, identity: str, prefix: str | None) -> None:
        self._home, self._identity, self._prefix = home, identity, prefix
        self._published: dict[str, str] = {}
        self.topics = [f"{prefix}/status", topic_of(home, "acknowledge")] if prefix else []

    def hear(self, topics: Iterable[str]) -> None:
        if f"{self._prefix}/status" in topics:  # Home Assistant has restarted
            self._published.clear()

    def _entities(self, home: Row) -> dict[str, object]:
        def showing(key: str, **more: object) -> dict[str, object]:
            topic = topic_of(home.id, key)
            shown = {"state_topic": topic, "value_template": "{{ value_json.state }}"}
            return shown | {"json_attributes_topic": topic} | more

        own: dict[tuple[str, str], dict[str, object]] = {
            ("sensor", "now"): showing("now", device_class="enum", options=list(State)),
            ("sensor", "day"): showing("day", device_class="enum", options=list(Status)),
            ("binary_sensor", "alert"): showing("alert", device_class="problem"),
            ("button", "acknowledge"): {"command_topic": topic_of(home.id, "acknowledge")},
        }
        device = {"identifiers": [self._identity], "name": f"Hearthbeat {home.name}"}
        return {
            f"{self._prefix}/{component}/{self._identity}/{key}/config": {
                "name": say(f"entity.{key}"),
                "unique_id": f"{self._identity}_{key}",
                "availability_topic": topic_of(home.id, "status"),
                "device": device,
                **config,
            }
            for (component, key), config in own.items()
        }

    def _states(self, records: Records, home: Row, present: Present) -> dict[str, object]:
        day = records.last(schema.verdicts, home=home.id)
        alerts = records.all(schema.alerts, home=home.id, state=AlertState.OPEN, is_urgent=True)
        states = {
            "now": {"state": present.state, "sentence": present.sentence},
            "day": {"state": day.status, "date": str(day.date), "reasons": day.reasons}
            if day
            else {"state": Status.LEARNING},
            "alert": {
                "state": "ON" if alerts else "OFF",
                "messages": [alert.message for alert in alerts],
                "acknowledged": all(alert.acknowledged_us for alert in alerts),
            },
        }
        return {topic_of(home.id, key): state for key, state in states.items()}

    def news(self, records: Records) -> list[tuple[str, str]]:
        """The topics whose retained payload is no longer right."""
        if not self._prefix:
            return []
        home = home_numbered(records, self._home)
        objects = self._entities(home) | self._states(
            records, home, present_of(home, records.now_us)
        )
        payloads = {topic: json.dumps(content) for topic, content in objects.items()}
        payloads[topic_of(home.id, "status")] = "online"
        news = [pair for pair in payloads.items() if self._published.get(pair[0]) != pair[1]]
        self._published = payloads
        return news
