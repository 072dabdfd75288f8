"""`hearthbeat setup`: its options and questions."""

import sys
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.storing import Data, Database, HomeName, opened
from hearthbeat.errors import InputError
from hearthbeat.options import Sensitivity

NAME = "The home's name, as messages will show it (such as Mum's flat)"
HOME_ASSISTANT = (
    "Home Assistant's address (such as http://homeassistant.local:8123; Enter for none)"
)
BROKER = "The MQTT broker (mqtt://user:password@host; Enter for none)"
TOKEN = "A long-lived access token, from Security in your profile there"
TIMEZONE = "Its time zone (such as Europe/London)"
NOTIFY = "Where to send alerts, as an Apprise URL (such as ntfys://ntfy.sh/a-long-secret-topic)"


def _secret(name: str, meaning: str, metavar: str = "URL") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, envvar=f"HEARTHBEAT_{name}", help=meaning
    )
    return option


def _ask(question: str, *, hidden: bool = False) -> str | None:
    return typer.prompt(question, "", show_default=False, hide_input=hidden).strip() or None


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
    from hearthbeat.cli import setting_up
    from hearthbeat.service.store.homes import HomeChanges
    from hearthbeat.sources.files.text import read_text
    from hearthbeat.sources.settings import parse_settings

    changed = disconnect, notify, rename, home, sensitivity
    asks = sys.stdin.isatty() and not any((name, timezone, home_assistant, mqtt, http, *changed))
    if asks:
        name, home_assistant = _ask(NAME), _ask(HOME_ASSISTANT)
        mqtt = None if home_assistant else _ask(BROKER)
        http = not (home_assistant or mqtt)
    if home_assistant and not token:
        if not sys.stdin.isatty():
            raise InputError("Home Assistant needs a token; give --token, or set HEARTHBEAT_TOKEN.")
        token = _ask(TOKEN, hidden=True)
    if zigbee and not mqtt:
        raise InputError("--zigbee goes with --mqtt.")
    with opened(data, database, create=True) as store:
        known = setting_up.known_home(store, name)
        tried = setting_up.try_sources(store, known, home_assistant, token, mqtt, zigbee)
        text = read_text(home) if home else None
        name = rename or (None if known else name or "Home")
        if not (known or timezone or parse_settings(text or "", home).of(name or "").timezone):
            timezone = tried.timezone or (_ask(TIMEZONE) if asks else None)
        notify = _ask(NOTIFY) if asks else notify
        changes = HomeChanges(name=name, timezone=timezone, sensitivity=sensitivity, settings=text)
        row = setting_up.save(store, known, changes, tried, disconnect, http=http)
        setting_up.finish(store, row, notify)
