"""What Zigbee2MQTT's messages say, as they arrive."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from hearthbeat.service.clock import MILLISECOND_US, SECOND_US
from hearthbeat.service.inputs.link import BEAT_US
from hearthbeat.service.inputs.mqtt_messages import Digest, Message
from hearthbeat.service.store.heard import Heard, Meaning
from hearthbeat.sources.layouts import zigbee
from hearthbeat.sources.limits import MAX_NAME_CHARACTERS
from hearthbeat.sources.rows import SetAside
from hearthbeat.sources.values import parse_values

CLEARS_WITHIN_US = 90 * SECOND_US  # the longest of the bridge's usual timers
SAME_REPORT_US = 2 * SECOND_US


class Last(NamedTuple):
    time_us: int
    seen_us: int
    number: float | None


@dataclass
class Zigbee:
    """Every message repeats all that the bridge knows of a device, so news needs telling apart."""

    base: str
    since_us: int  # nothing is dated before we first listened
    last: dict[str, Last]  # by folded sensor
    devices: dict[str, str]  # a device's address, to the name that its sensors have here
    _own_names: dict[str, str] = field(default_factory=dict)
    _offline: dict[str, dict[str, float]] = field(default_factory=dict)
    _beat_us: int = 0
    was_away: bool = False  # while we were
    has_devices: bool = False
    has_availability: bool = False

    def _take_devices(self, payload: str, digest: Digest) -> None:
        """A renamed device keeps its history, and the name that `home.toml` knows it by."""
        for device in json.loads(payload):
            address, name = str(device["ieee_address"]), str(device["friendly_name"])
            if self.devices.setdefault(address, name) == address != name:
                self.devices[address] = name
                digest.renamed += [(f"{address} {key}", f"{name} {key}") for key in zigbee.REPORTED]
            self._own_names[name] = self.devices[address]

    def _say(self, heard: Heard, number: float | None, seen_us: int) -> Heard:
        last = self.last.get(heard.sensor.lower())
        time_us = max(heard.time_us, last.time_us + MILLISECOND_US if last else 0)
        if time_us - heard.time_us > CLEARS_WITHIN_US:  # old movement must never pass for new
            time_us = heard.time_us
        self.last[heard.sensor.lower()] = Last(
            time_us, max(seen_us, last.seen_us if last else 0), number
        )
        return heard._replace(time_us=time_us)

    def _availability(self, message: Message, device: str, is_online: bool) -> Iterator[Heard]:
        self.has_availability = True
        before = (
            self._offline.pop(device, {}) if is_online else self._offline.setdefault(device, {})
        )
        for sensor in (f"{device} {key}" for key in zigbee.REPORTED):
            last = self.last.get(sensor.lower())
            # One that the broker held happened at some time after the report before it.
            time_us = last.time_us if last and message.is_delayed else message.time_us
            if last and not is_online and last.number is not None:
                before[sensor] = last.number
                yield self._say(Heard(time_us, sensor, "unavailable", Meaning.STATE), None, 0)
            elif last and is_online and last.number is None and sensor in before:
                restated = Heard(time_us, sensor, str(before[sensor]), Meaning.OLD)
                yield self._say(restated, before[sensor], 0)

    def _news(
        self,
        message: Message,
        heard: Heard,
        number: float | None,
        seen_us: int | None,
        digest: Digest,
    ) -> Heard | None:
        last = self.last.get(heard.sensor.lower())
        is_same = bool(last and last.number == number)
        if seen_us is None or seen_us < self.since_us:
            is_old = message.is_retained or message.is_delayed or seen_us is not None
            if is_old and is_same:
                return None
            return self._say(
                heard._replace(meaning=Meaning.OLD if is_old else Meaning.STATE), number, 0
            )
        if not last or seen_us > last.seen_us:
            return self._say(heard._replace(time_us=seen_us), number, seen_us)
        if is_same or last.number is None:
            return None
        if seen_us < last.seen_us - SAME_REPORT_US:
            is_live = not (message.is_delayed or message.is_retained)
            digest.note("stamps", is_live)  # the bridge's clock has gone back
            return self._say(heard, number, 0) if is_live else None
        # The bridge's own timer clears motion, without the device being seen.
        clears = number == 0 and heard.sensor.endswith(("occupancy", "presence"))
        time_us = min(message.time_us, seen_us + (CLEARS_WITHIN_US if clears else 0))
        return self._say(heard._replace(time_us=time_us), number, seen_us)

    def read(self, messages: Sequence[Message], digest: Digest) -> None:
        for message in messages:
            if message.topic == f"{self.base}/bridge/devices":
                try:
                    self._take_devices(message.payload, digest)
                except (ValueError, KeyError, TypeError, RecursionError):
                    digest.unreadable = message.topic
        table = pl.DataFrame(
            {
                "line": range(len(messages)),
                "topic": [f"base{own.topic.removeprefix(self.base)}" for own in messages],
                "payload": [own.payload for own in messages],
                "replay": [own.is_retained for own in messages],
                "stamp": [str(own.time_us // SECOND_US) for own in messages],
            }
        ).with_columns(home=pl.lit(None, pl.String))
        rows = parse_values(zigbee.message_rows(table, aside := SetAside(), ""))
        for line in aside.table()["line"]:
            digest.unreadable = messages[line].topic
        columns = "line", "sensor", "hint", "value", "number", pl.col("seen").dt.epoch("us")
        for line, sensor, device, value, number, seen_us in rows.select(columns).iter_rows():
            message = messages[line]
            if len(device or "") > MAX_NAME_CHARACTERS // 2:
                digest.unreadable = message.topic
            elif sensor != zigbee.BRIDGE:
                self.has_devices = True
                name = self._own_names.get(device, device) + sensor.removeprefix(device)
                heard = Heard(message.time_us, name, value, Meaning.STATE, device)
                news = self._news(
                    message, heard, number, digest.trusted_us(message, seen_us), digest
                )
                digest.heard += [news] if news else []
            elif device:
                own = self._own_names.get(device, device)
                digest.heard += self._availability(message, own, value == "on")
            elif message.topic.endswith("/bridge/state"):
                digest.is_bridge_online = value == "on"
                self.was_away |= message.is_delayed and not message.is_retained
            elif not message.is_delayed and message.time_us // BEAT_US > self._beat_us // BEAT_US:
                self._beat_us, digest.is_bridge_online = message.time_us, True
                digest.heard.append(Heard(message.time_us, zigbee.BRIDGE, "on", Meaning.STATE))
