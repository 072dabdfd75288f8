"""A persistent MQTT 5 session in which nothing is acknowledged until we say so."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from pydantic import Field, field_validator

from hearthbeat.service.clock import Clock
from hearthbeat.service.inputs.link import LinkError
from hearthbeat.service.inputs.mqtt_messages import Message
from hearthbeat.sources.plans import Strict

PORTS = {"mqtt": 1883, "mqtts": 8883}
SESSION_SECONDS = 14 * 86400
# With room for all of them, a broker sends what it held for us before it answers SUBSCRIBE.
UNACKNOWLEDGED_AT_MOST = 65_535
LARGEST_PACKET = 2**22
MESSAGES_AT_A_TIME = 5000
TOPIC = r"^[^#+\x00]*[^#+/\x00]$"


class MqttSettings(Strict):
    url: str = Field(max_length=1000, examples=["mqtt://user:password@192.168.1.5:1883"])
    zigbee: str | None = Field(
        default="zigbee2mqtt", pattern=TOPIC, description="Its base topic, or null."
    )
    discovery: str | None = Field(
        default="homeassistant", pattern=TOPIC, description="Prefix, or null."
    )

    @field_validator("url")
    @classmethod
    def _is_a_broker(cls, url: str) -> str:
        try:
            parts = urlsplit(url.strip())
            if parts.scheme in PORTS and parts.hostname and parts.port != 0 and len(parts.path) < 2:
                return url.strip()
        except ValueError:  # whose message may repeat part of the password
            pass
        raise ValueError("give it as mqtt://user:password@host:1883, or mqtts:// for TLS")

    @property
    def broker(self) -> tuple[str, int]:
        parts = urlsplit(self.url)
        return parts.hostname or "", parts.port or PORTS[parts.scheme]


class Delivery(NamedTuple):
    message: Message
    number: int


class Session:
    def __init__(self, settings: MqttSettings, name: str, clock: Clock) -> None:
        self._clock, self._queue = clock, SimpleQueue[Delivery]()
        self._answered, self._subscribed = Event(), Event()
        self._refusal: ReasonCode | None = None
        self.is_resumed = self._is_lost = False
        self.client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            name,
            protocol=paho.MQTTv5,
            manual_ack=True,
            reconnect_on_failure=False,
        )
        parts = urlsplit(settings.url)
        if parts.username:
            client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
        if parts.scheme == "mqtts":
            client.tls_set_context(ssl.create_default_context())
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_subscribe, client.on_message = self._on_subscribe, self._on_message

    def _on_connect(
        self, _: Any, __: Any, flags: paho.ConnectFlags, reason: ReasonCode, ___: Any
    ) -> None:
        self.is_resumed = flags.session_present
        self._refusal = reason if reason.is_failure else None
        self._answered.set()

    def _on_disconnect(self, *_: Any) -> None:
        self._is_lost = True
        self._answered.set()
        self._subscribed.set()

    def _on_subscribe(
        self, _: Any, __: Any, ___: Any, reasons: list[ReasonCode], ____: Any
    ) -> None:
        self._refusal = next((reason for reason in reasons if reason.is_failure), None)
        self._subscribed.set()

    def _on_message(self, _: Any, __: Any, sent: paho.MQTTMessage) -> None:
        is_delayed = bool(sent.dup) or not self._subscribed.is_set()
        text = sent.payload.decode(errors="replace")
        message = Message(
            self._clock.now_us(), sent.topic, text, sent.qos, bool(sent.retain), is_delayed
        )
        self._queue.put(Delivery(message, sent.mid))

    def _check(self, is_answered: bool) -> None:
        if self._refusal:
            raise LinkError("refused", reason=str(self._refusal).lower())
        if self._is_lost or not is_answered:
            raise LinkError("unreachable")

    def await_welcome(self) -> None:
        self._check(self._answered.wait(10))

    def subscribe(self, topics: Sequence[str]) -> None:
        self.client.subscribe([(topic, 1) for topic in topics])
        self._check(self._subscribed.wait(60))

    def deliveries(self, seconds: float) -> list[Delivery]:
        """Waits that long for the first, and takes those that have come with it."""
        found: list[Delivery] = []
        try:
            while len(found) < MESSAGES_AT_A_TIME:
                found.append(self._queue.get(timeout=0 if found else seconds))
        except Empty:
            if not found:
                self._check(True)
        return found

    def acknowledge(self, deliveries: Sequence[Delivery]) -> None:
        for delivery in deliveries:
            self.client.ack(delivery.number, delivery.message.qos)


@contextmanager
def session(settings: MqttSettings, name: str, clock: Clock, will: str | None) -> Iterator[Session]:
    """`will` is the topic that says `offline` once we are. Without one, this is only a trial."""
    own, wishes = Session(settings, name, clock), Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    wishes.SessionExpiryInterval = SESSION_SECONDS if will else 0
    wishes.ReceiveMaximum, wishes.MaximumPacketSize = UNACKNOWLEDGED_AT_MOST, LARGEST_PACKET
    if will:
        own.client.will_set(will, "offline", qos=1, retain=True)
    own.client.connect(*settings.broker, keepalive=30, clean_start=not will, properties=wishes)
    own.client.loop_start()
    try:
        own.await_welcome()
        yield own
    finally:
        own.client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        own.client.loop_stop()
