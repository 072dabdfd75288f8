"""Following an MQTT broker, and telling Home Assistant through it how the home is."""

from collections.abc import Sequence

from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery.discovery import Discovery, topic_of
from hearthbeat.service.delivery.problems import LASTING_US
from hearthbeat.service.delivery.routing import acknowledge_all
from hearthbeat.service.inputs.batches import note_words
from hearthbeat.service.inputs.link import Link
from hearthbeat.service.inputs.mqtt_client import MqttSettings, Session, session
from hearthbeat.service.inputs.mqtt_messages import Digest, Message, read_plain
from hearthbeat.service.inputs.mqtt_zigbee import Last, Zigbee
from hearthbeat.service.store import gaps, schema, sensors
from hearthbeat.service.store.events import add_events, latest_values
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.heard import batch_of
from hearthbeat.service.store.homes import held
from hearthbeat.service.store.records import Records
from hearthbeat.sources.home import Kind, Sensor
from hearthbeat.sources.layouts.recorder import HUB
from hearthbeat.sources.layouts.zigbee import BRIDGE
from hearthbeat.timeline.frame import DAY_US, HOUR_US

BROKER_HOLDS = 1000  # Mosquitto's max_queued_messages
REMEMBERED_US = 3 * DAY_US
AVAILABILITY_WITHIN_US = 30 * SECOND_US  # it is retained, so it comes on subscribing
TOLD_EVERY_US = SECOND_US
MENDED_AFTER_US = 24 * HOUR_US  # one device that is set up right does not mend another


class MqttLink(Link):
    _zigbee: Zigbee | None
    _advised_us: dict[str, int]

    def _recall(self, settings: MqttSettings) -> None:
        with self.store.reading() as records:
            latest = latest_values(records, self.home, records.now_us - REMEMBERED_US)
            standing = records.all(schema.problems, home=self.home, ended_us=None)
        last = {name: Last(time_us, time_us, number) for name, (time_us, number) in latest.items()}
        devices = dict(self.memory.get("devices", {}))
        self._zigbee = (
            Zigbee(settings.zigbee, self.row.created_us, last, devices) if settings.zigbee else None
        )
        subjects = (own.subject.partition(" ") for own in standing)
        self._advised_us = {
            what: records.now_us for source, _, what in subjects if source == self.source and what
        }

    def _give_advice(self, records: Records, digest: Digest) -> None:
        advice = digest.advice | {"unreadable": bool(digest.unreadable)}
        for what, is_needed in advice.items():
            if is_needed and (what not in self._advised_us or what == "unreadable"):
                self.advise(records, what, True, topic=ascii((digest.unreadable or "")[:100]))
            if is_needed:
                self._advised_us[what] = records.now_us
            elif records.now_us > self._advised_us.get(what, records.now_us) + MENDED_AFTER_US:
                self.advise(records, what, False)
                del self._advised_us[what]

    def _follow_bridge(self, records: Records, is_online: bool) -> None:
        if is_online:
            gaps.regain(records, self.home, Source.BRIDGE, (0, records.now_us))
        else:
            gaps.lose(records, self.home, Source.BRIDGE, records.now_us)
        self.advise(records, "bridge", not is_online, LASTING_US)

    def _digest(self, messages: Sequence[Message]) -> Digest:
        digest, plain = Digest(), topic_of(self.home, "sensors/")
        for message in messages:
            if message.topic.startswith(plain):
                read_plain(message, message.topic.removeprefix(plain), digest)
        if self._zigbee:
            base = f"{self._zigbee.base}/"
            if own := [message for message in messages if message.topic.startswith(base)]:
                self._zigbee.read(own, digest)
        return digest

    def _keep(self, messages: Sequence[Message]) -> None:
        digest, button = self._digest(messages), topic_of(self.home, "acknowledge")
        batch = batch_of(digest.heard) if digest.heard else None
        with self.store.writing(HUB) as records:
            for old, new in digest.renamed:
                sensors.rename(records, self.home, old, new)
            if self._zigbee and self._zigbee.devices != self.memory.get("devices", {}):
                self.remember(records, devices=dict(self._zigbee.devices))
            if batch is not None:
                batch = sensors.within_limit(records, self.home, whole := batch)
                digest.unreadable = digest.unreadable or (
                    messages[-1].topic if len(batch) < len(whole) else None
                )
                add_events(
                    records, self.home, batch, self.source, {BRIDGE: Sensor(BRIDGE, Kind.HUB)}
                )
                note_words(records, self.home, batch)
            if digest.is_bridge_online is not None:
                self._follow_bridge(records, digest.is_bridge_online)
            self._give_advice(records, digest)
            # A press that the broker kept was meant for some earlier alert.
            if any(m.topic == button and not (m.is_delayed or m.is_retained) for m in messages):
                acknowledge_all(records, held(records, self.home), records.now_us)
        self.around.wake()

    def _take(self, broker: Session, seconds: float) -> list[Message]:
        deliveries = broker.deliveries(seconds)
        if messages := [delivery.message for delivery in deliveries]:
            self._keep(messages)
            broker.acknowledge(deliveries)
        return messages

    def _catch_up(self, broker: Session) -> None:
        held_for_us = 0
        while count := sum(message.is_delayed for message in self._take(broker, 0)):
            held_for_us += count
        is_forgotten = bool(self.memory.get("had_session")) and not broker.is_resumed
        # If the broker was away, and not we, its publishers had nobody to send to.
        with self.store.reading() as records:
            was_away = records.last(
                schema.problems, subject=self.source, home=self.home, ended_us=None
            )
        is_whole = broker.is_resumed and not was_away and held_for_us < BROKER_HOLDS
        is_whole &= not (self._zigbee and self._zigbee.was_away)
        is_whole &= not self._advised_us.keys() & {"qos", "last_seen", "stamps"}
        with self.store.writing() as records:
            self.remember(records, had_session=True)
            self.advise(records, "session", is_forgotten)
            self.advise(records, "queue", held_for_us >= BROKER_HOLDS)
            gaps.regain(records, self.home, self.source, None if is_whole else (0, records.now_us))
            self.connected(records)
        self.around.wake()

    def listen(self) -> None:
        settings, clock = MqttSettings(**self.row.settings), self.store.clock
        self._recall(settings)
        discovery = Discovery(self.home, self.memory["name"], settings.discovery)
        topics = [topic_of(self.home, "sensors/#"), *discovery.topics]
        topics += [f"{settings.zigbee}/#"] if settings.zigbee else []
        with session(settings, self.memory["name"], clock, topic_of(self.home, "status")) as broker:
            broker.subscribe(topics)
            self._catch_up(broker)
            told_us, asked_us = -TOLD_EVERY_US, clock.elapsed_us() + AVAILABILITY_WITHIN_US
            while not self.stopping.is_set():
                discovery.hear(message.topic for message in self._take(broker, 0.2))
                self.heard_us, elapsed_us = clock.now_us(), clock.elapsed_us()
                if self._zigbee and self._zigbee.has_devices and asked_us and elapsed_us > asked_us:
                    with self.store.writing() as records:
                        self.advise(records, "availability", not self._zigbee.has_availability)
                    asked_us = 0 if self._zigbee.has_availability else elapsed_us + HOUR_US
                if elapsed_us >= told_us + TOLD_EVERY_US:
                    with self.store.reading() as records:
                        news = discovery.news(records)
                    for topic, payload in news:
                        broker.client.publish(topic, payload, qos=1, retain=True)
                    told_us = elapsed_us
