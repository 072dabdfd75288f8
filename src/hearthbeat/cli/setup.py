"""`hearthbeat setup`: a home, its sources, and a first recipient."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_notes, show_sensors
from hearthbeat.cli.storing import WHO, Data, Database, HomeName, opened
from hearthbeat.errors import InputError
from hearthbeat.options import Sensitivity
from hearthbeat.wording import say

if TYPE_CHECKING:
    from hearthbeat.service.store.records import Records, Row

FIRST_RECIPIENT = "The carer"
NO_LINK = (
    "Alerts will have no link to acknowledge them, because no address that a phone can reach is "
    "set. Give one with `hearthbeat settings --public-url`, or acknowledge in Home Assistant: "
    'there, create a Button helper named "Hearthbeat acknowledge".'
)


def _secret(name: str, meaning: str, metavar: str = "URL") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, envvar=f"HEARTHBEAT_{name}", help=meaning
    )
    return option


def _ask(question: str, *, hidden: bool = False) -> str | None:
    return typer.prompt(question, "", show_default=False, hide_input=hidden).strip() or None


def _show_what_is_left(records: "Records", home: "Row") -> None:
    from hearthbeat.service.delivery.recipients import recipients_of
    from hearthbeat.service.store.options import options
    from hearthbeat.service.upkeep import is_alive

    if not recipients_of(records, home.id):
        show("Nobody will be told of alerts yet; add someone with --notify.")
    elif not options(records).public_url:
        show(NO_LINK)
    next_step = (
        "The service takes this up by itself." if is_alive(records) else "Now run: hearthbeat serve"
    )
    show(next_step)


def setup(
    name: HomeName = None,
    timezone: inputs.Timezone = None,
    home_assistant: Annotated[
        str | None, typer.Option(metavar="URL", help="Such as http://homeassistant.local:8123.")
    ] = None,
    token: Annotated[
        str | None, _secret("TOKEN", "Home Assistant's long-lived token.", "TEXT")
    ] = None,
    mqtt: Annotated[str | None, _secret("MQTT", "Such as mqtt://user:password@host.")] = None,
    zigbee: Annotated[
        str | None, typer.Option(metavar="TOPIC", help="Zigbee2MQTT's base topic, or none.")
    ] = None,
    http: Annotated[bool, typer.Option("--http", help="Make a token for posting events.")] = False,
    disconnect: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="home-assistant or mqtt.")
    ] = None,
    notify: Annotated[str | None, _secret("NOTIFY", "An Apprise URL for its alerts.")] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="A new name.")] = None,
    home: inputs.HomeFile = None,
    sensitivity: Annotated[Sensitivity | None, typer.Option()] = None,
    data: Data = None,
    database: Database = None,
) -> None:
    """Add a home to the service, or change one. Without options, it asks."""
    from hearthbeat.options import chosen
    from hearthbeat.service.delivery.courier import add_tested
    from hearthbeat.service.delivery.recipients import NewRecipient
    from hearthbeat.service.inputs import connecting
    from hearthbeat.service.inputs.home_assistant_api import HomeAssistantSettings
    from hearthbeat.service.inputs.mqtt_client import MqttSettings
    from hearthbeat.service.overview import sensor_notes
    from hearthbeat.service.store import homes, schema, tokens
    from hearthbeat.service.store.gaps import Source
    from hearthbeat.sources.files.text import read_text
    from hearthbeat.sources.home import Sensor

    given = (
        name,
        timezone,
        home_assistant,
        mqtt,
        http,
        disconnect,
        notify,
        rename,
        home,
        sensitivity,
    )
    if asks := sys.stdin.isatty() and not any(given):
        name = _ask("The home's name, as messages will show it (such as Mum's flat)")
        home_assistant = _ask(
            "Home Assistant's address (such as http://homeassistant.local:8123; Enter for none)"
        )
        mqtt = (
            None
            if home_assistant
            else _ask("The MQTT broker (mqtt://user:password@host; Enter for none)")
        )
        http = not (home_assistant or mqtt)
    if home_assistant and not token:
        if not sys.stdin.isatty():
            raise InputError("Home Assistant needs a token; give --token, or set HEARTHBEAT_TOKEN.")
        token = _ask("A long-lived access token, from Security in your profile there", hidden=True)
    if zigbee and not mqtt:
        raise InputError("--zigbee goes with --mqtt.")
    with opened(data, database, create=True) as store:
        with store.reading() as records:
            is_first = not records.last(schema.homes)
            row = (
                homes.named(records, name)
                if name
                else None
                if is_first
                else homes.chosen_home(records, None)
            )
            is_known = bool(row)
            has_hub = row and records.last(schema.links, home=row.id, source=Source.HOME_ASSISTANT)
        sources: list[HomeAssistantSettings | MqttSettings] = []
        zone, sensors = None, list[Sensor]()
        if home_assistant:
            sources.append(hub := HomeAssistantSettings(url=home_assistant, token=token or ""))
            zone, sensors = connecting.try_home_assistant(hub)
        if mqtt:
            # Home Assistant already relays the Zigbee sensors, and none may count twice.
            base = (zigbee and zigbee.rstrip("/#")) or (
                "none" if home_assistant or has_hub else "zigbee2mqtt"
            )
            sources.append(
                broker := MqttSettings(url=mqtt, zigbee=None if base.lower() == "none" else base)
            )
            connecting.try_mqtt(broker)
        text = read_text(home) if home else None
        if not (row or timezone or "timezone" in (text or "").lower()):
            timezone = zone or (_ask("Its time zone (such as Europe/London)") if asks else None)
        if asks:
            notify = _ask(
                "Where to send alerts, as an Apprise URL (such as ntfys://ntfy.sh/a-long-secret-topic)"
            )
        changes = homes.HomeChanges(
            name=rename, timezone=timezone, sensitivity=sensitivity, settings=text
        )
        with store.writing(WHO) as records:
            row = (
                homes.change_home(records, row.id, changes)
                if row
                else homes.add_home(
                    records,
                    homes.HomeChanges.model_validate(
                        dict(changes) | {"name": rename or name or "Home"}
                    ),
                )
            )
            if disconnect:
                connecting.disconnect(records, row.id, chosen(Source, disconnect))
            for source in sources:
                connecting.connect(records, row.id, source)
            events_token = http and tokens.issue_for_events(records, row.id)
            stored = records.all(schema.sensors, home=row.id)
            found = homes.described(records, row, stored)
        settings = homes.home_settings(row)
        if sensors:
            found = settings.home(row.name, row.timezone, map(settings.correct, sensors))
        if found.sensors and (sensors or home):
            show_sensors([found])
            show_notes(sensor_notes(found, settings))
        if mqtt:
            show(f"Other sensors can publish to hearthbeat/{row.id}/sensors/NAME.")
        if events_token:
            show(f"The token for /api/homes/{row.id}/events, shown only now: {events_token}")
        show(f"{row.name} is {'changed' if is_known else 'added'} (home {row.id}, {row.timezone}).")
        if notify:
            add_tested(store, NewRecipient(label=FIRST_RECIPIENT, url=notify, home=row.id), WHO)
            show(say("setup.test_sent", label=FIRST_RECIPIENT))
        with store.reading() as records:
            _show_what_is_left(records, row)
