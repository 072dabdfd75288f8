"""What `hearthbeat setup` does with its answers: a home, its sources, and a first recipient."""

from dataclasses import dataclass, field

from hearthbeat.cli.printing import show, show_notes, show_sensors
from hearthbeat.cli.storing import WHO
from hearthbeat.options import chosen
from hearthbeat.service.delivery.courier import add_tested
from hearthbeat.service.delivery.recipients import NewRecipient, recipients_of
from hearthbeat.service.inputs import connecting
from hearthbeat.service.inputs.home_assistant_api import HomeAssistantSettings
from hearthbeat.service.inputs.mqtt_client import MqttSettings
from hearthbeat.service.overview import sensor_notes
from hearthbeat.service.store import homes, schema, tokens
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Row
from hearthbeat.service.upkeep import is_alive
from hearthbeat.sources.home import Sensor
from hearthbeat.wording import say

FIRST_RECIPIENT = "The carer"
NO_LINK = (
    "Alerts will have no link to acknowledge them, because no address that a phone can reach is "
    "set. Give one with `hearthbeat settings --public-url`, or acknowledge in Home Assistant: "
    'there, create a Button helper named "Hearthbeat acknowledge".'
)


@dataclass
class Tried:
    """Sources that answered, and what they said of the home."""

    sources: list[HomeAssistantSettings | MqttSettings] = field(default_factory=list)
    timezone: str | None = None
    sensors: list[Sensor] = field(default_factory=list)


def known_home(store: Store, name: str | None) -> Row | None:
    with store.reading() as records:
        if name:
            return homes.named(records, name)
        return homes.chosen_home(records, None) if records.last(schema.homes) else None


def try_sources(
    store: Store,
    home: Row | None,
    home_assistant: str | None,
    token: str | None,
    mqtt: str | None,
    zigbee: str | None,
) -> Tried:
    tried = Tried()
    if home_assistant:
        tried.sources.append(hub := HomeAssistantSettings(url=home_assistant, token=token or ""))
        tried.timezone, tried.sensors = connecting.try_home_assistant(hub)
    if mqtt:
        with store.reading() as records:
            has_hub = home and records.last(
                schema.links, home=home.id, source=Source.HOME_ASSISTANT
            )
        # Home Assistant already relays the Zigbee sensors, and none may count twice.
        base = (zigbee or "").rstrip("/#") or (
            "none" if home_assistant or has_hub else "zigbee2mqtt"
        )
        broker = MqttSettings(url=mqtt, zigbee=None if base.lower() == "none" else base)
        connecting.try_mqtt(broker)
        tried.sources.append(broker)
    return tried


def save(
    store: Store,
    known: Row | None,
    changes: homes.HomeChanges,
    tried: Tried,
    disconnect: str | None,
    *,
    http: bool,
) -> Row:
    with store.writing(WHO) as records:
        home = (
            homes.change_home(records, known.id, changes)
            if known
            else homes.add_home(records, changes)
        )
        if disconnect:
            connecting.disconnect(records, home.id, chosen(Source, disconnect))
        for source in tried.sources:
            connecting.connect(records, home.id, source)
        token = http and tokens.issue_for_events(records, home.id)
        found = homes.described(records, home, records.all(schema.sensors, home=home.id))
    settings = homes.home_settings(home)
    if tried.sensors:
        found = settings.home(home.name, home.timezone, map(settings.correct, tried.sensors))
    if found.sensors and (tried.sensors or changes.settings):
        show_sensors([found])
        show_notes(sensor_notes(found, settings))
    if any(isinstance(source, MqttSettings) for source in tried.sources):
        show(f"Other sensors can publish to hearthbeat/{home.id}/sensors/NAME.")
    if token:
        show(f"The token for /api/homes/{home.id}/events, shown only now: {token}")
    show(f"{home.name} is {'changed' if known else 'added'} (home {home.id}, {home.timezone}).")
    return home


def finish(store: Store, home: Row, notify: str | None) -> None:
    if notify:
        with store.reading() as records:
            before = records.last(schema.recipients, home=home.id, label=FIRST_RECIPIENT)
        given = {"label": FIRST_RECIPIENT, "url": notify, "home": home.id}
        add_tested(
            store, NewRecipient.model_validate(given | (before.preferences if before else {})), WHO
        )
        show(say("setup.test_sent", label=FIRST_RECIPIENT))
    with store.reading() as records:
        if not recipients_of(records, home.id):
            show("Nobody will be told of alerts yet; add someone with --notify.")
        elif not options(records).public_url:
            show(NO_LINK)
        show(
            "The service takes this up by itself."
            if is_alive(records)
            else "Now run: hearthbeat serve"
        )
