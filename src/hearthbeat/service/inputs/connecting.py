"""Trying, adding and removing a home's links."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.clock import Clock
from hearthbeat.service.delivery import problems
from hearthbeat.service.inputs.home_assistant import HomeAssistantLink, sensors_among
from hearthbeat.service.inputs.home_assistant_api import HomeAssistantSettings, conversation
from hearthbeat.service.inputs.link import Link, LinkError, in_words
from hearthbeat.service.inputs.mqtt import MqttLink
from hearthbeat.service.inputs.mqtt_client import MqttSettings, session
from hearthbeat.service.store import gaps, schema
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.homes import held, judge_again
from hearthbeat.service.store.records import Records
from hearthbeat.sources.home import Sensor
from hearthbeat.wording import say

LINKS: dict[str, type[Link]] = {Source.HOME_ASSISTANT: HomeAssistantLink, Source.MQTT: MqttLink}


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except (LinkError, OSError, ValueError, KeyError) as error:
        name = say(f"problem.{source}")
        raise InputError(say("problem.link", source=name, why=in_words(error))) from None


def try_home_assistant(settings: HomeAssistantSettings) -> tuple[str, list[Sensor]]:
    """Its time zone, and the sensors that would be read."""
    with _explained(Source.HOME_ASSISTANT), conversation(settings) as talk:
        sensors = sensors_among(talk.survey()[0], set())
        return talk.ask("get_config")["time_zone"], list(sensors.values())


def _new_name() -> str:
    return f"hearthbeat{secrets.token_hex(6)}"


def try_mqtt(settings: MqttSettings) -> None:
    with _explained(Source.MQTT), session(settings, _new_name(), Clock(), None):
        pass


def _check_unshared(records: Records, home: int, settings: MqttSettings) -> None:
    """One person's movement must not count as another's."""
    for other in records.all(schema.links, schema.links.c.home != home, source=Source.MQTT):
        theirs = MqttSettings(**other.settings)
        if settings.zigbee and theirs.zigbee and theirs.broker == settings.broker:
            shorter, longer = sorted((f"{settings.zigbee}/", f"{theirs.zigbee}/"), key=len)
            if longer.startswith(shorter):
                raise InputError(f"Another home already listens to {theirs.zigbee} on that broker.")


def connect(records: Records, number: int, settings: HomeAssistantSettings | MqttSettings) -> None:
    home, source, given = held(records, number), Source.HOME_ASSISTANT, settings.model_dump()
    if isinstance(settings, MqttSettings):
        _check_unshared(records, number, settings)
        source = Source.MQTT
        gaps.regain(records, number, Source.BRIDGE, (0, records.now_us))  # it may be another now
        problems.mended(records, f"{source} bridge", number)
    elif any(
        own.settings["url"] == settings.url
        for own in records.all(schema.links, schema.links.c.home != number, source=source)
    ):
        raise InputError("Another home already follows that Home Assistant.")
    if link := records.last(schema.links, home=number, source=source):
        records.change(
            schema.links,
            link.id,
            settings=given,
            is_connected=link.is_connected and link.settings == given,
        )
    else:
        new = {"memory": {"name": _new_name()}, "created_us": records.now_us}
        records.add(schema.links, home=number, source=source, settings=given, **new)
    records.change(schema.homes, number, live_us=home.live_us or records.now_us)
    judge_again(records, number, records.now_us)
    records.audit("source connected", number, source)


def disconnect(records: Records, home: int, source: Source) -> None:
    """Its sensors are unavailable from now on, so their silence is not taken for a person's."""
    if not records.remove(schema.links, home=home, source=source):
        raise NotFoundError("This home has no such source.")
    records.remove(schema.problems, schema.problems.c.subject.startswith(source), home=home)
    gaps.lose(records, home, source, records.now_us)
    records.audit("source disconnected", home, source)
