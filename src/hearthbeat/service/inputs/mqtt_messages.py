"""MQTT messages, what they come to, and how those on our own plain topic are read."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from hearthbeat.service.inputs.batches import Reading, spelled
from hearthbeat.service.store.events import AHEAD_US, BEHIND_US
from hearthbeat.service.store.heard import Heard, Meaning
from hearthbeat.sources.limits import MAX_NAME_CHARACTERS
from hearthbeat.timeline.frame import to_us

READING = TypeAdapter(Reading)


class Message(NamedTuple):
    time_us: int  # of its arrival
    topic: str
    payload: str
    qos: int
    is_retained: bool
    is_delayed: bool  # the broker held it for us, or sends it again


@dataclass
class Digest:
    """What some messages came to."""

    heard: list[Heard] = field(default_factory=list)
    advice: dict[str, bool] = field(default_factory=dict)
    unreadable: str | None = None
    is_bridge_online: bool | None = None
    renamed: list[tuple[str, str]] = field(default_factory=list)

    def note(self, what: str, is_wrong: bool) -> None:
        self.advice[what] = self.advice.get(what, False) or is_wrong

    def trusted_us(self, message: Message, stamp_us: int | None) -> int | None:
        """The message's own time, if it has one that can be right."""
        if not message.is_retained:
            self.note("qos", message.qos == 0)
            self.note("last_seen", stamp_us is None)
        if stamp_us is None:
            return None
        self.note("stamps", is_off := not -BEHIND_US < stamp_us - message.time_us < AHEAD_US)
        return None if is_off else stamp_us


def read_plain(message: Message, sensor: str, digest: Digest) -> None:
    """A bare value, or an object with `value` and `time`."""
    try:
        is_object = message.payload.lstrip().startswith("{")
        bare = {"value": message.payload.strip('" ') or None}
        reading = (
            READING.validate_json(message.payload) if is_object else READING.validate_python(bare)
        )
    except ValidationError:
        reading = None
    if reading is None or not 0 < len(sensor.strip()) <= MAX_NAME_CHARACTERS:
        digest.unreadable = message.topic
        return
    stamp_us = digest.trusted_us(message, to_us(reading["time"]) if "time" in reading else None)
    is_old = stamp_us is None and (message.is_retained or message.is_delayed)
    meaning, value = Meaning.OLD if is_old else Meaning.EITHER, spelled(reading.get("value"))
    digest.heard.append(
        Heard(stamp_us or message.time_us, sensor, value, meaning, reading.get("room"))
    )
