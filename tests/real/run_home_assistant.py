"""Runs a bare Home Assistant on loopback: `python run_home_assistant.py FOLDER PORT`.

It needs Home Assistant's own Python. The `hass` command would also start the frontend, analytics
and a probe of the network, so the parts are set up one by one, through internals of one version.
"""

import asyncio
import sys
from datetime import timedelta
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, core_config, loader, setup
from homeassistant.helpers import area_registry, entity_registry, recorder

HOST = "127.0.0.1"
SETTINGS = {"recorder": {"commit_interval": 0}}


async def listen_on_loopback(hass, port):
    from homeassistant.components import http

    async def own_address(*_):
        return HOST

    http.async_get_source_ip = own_address
    stored = await http.config.async_get_and_load_store(hass)
    wanted = http.config.HTTP_STORAGE_SCHEMA({"server_host": [HOST], "server_port": port})
    await stored.async_set_pending(wanted)
    if stored.pending:
        await stored.async_promote_pending()


async def write_token(hass, path):
    """The owner's, and that of a user who is no administrator."""
    owner = await hass.auth.async_create_user("owner", group_ids=["system-admin"])
    user = await hass.auth.async_create_user("reader", group_ids=["system-users"])
    tokens = []
    for holder in (owner, user):
        grant = await hass.auth.async_create_refresh_token(
            holder,
            client_name="tests",
            token_type="long_lived_access_token",
            access_token_expiration=timedelta(days=1),
        )
        tokens.append(hass.auth.async_create_access_token(grant))
    # At once, because a test may crash it before it would have saved.
    await hass.auth._store._store.async_save(hass.auth._store._data_to_save())
    path.write_text("\n".join(tokens))


def place_a_sensor(hass):
    """One whose room only the registries tell."""
    from homeassistant.components.config import area_registry as areas
    from homeassistant.components.config import device_registry as devices
    from homeassistant.components.config import entity_registry as entities

    for commands in (areas, devices, entities):
        commands.async_setup(hass)
    kitchen = area_registry.async_get(hass).async_get_or_create("Küche")
    registry = entity_registry.async_get(hass)
    entry = registry.async_get_or_create("binary_sensor", "test", "7", suggested_object_id="pir_7")
    registry.async_update_entity(entry.entity_id, area_id=kitchen.id)


async def run(folder, port):
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {"time_zone": "Europe/Berlin"})
    await listen_on_loopback(hass, port)
    recorder.async_initialize_recorder(hass)
    for part in ("http", "api", "websocket_api", "recorder", "history"):
        if not await setup.async_setup_component(hass, part, SETTINGS):
            sys.exit(f"{part} did not start")
    place_a_sensor(hass)
    if not (folder / "tokens").exists():
        await write_token(hass, folder / "tokens")
    await hass.async_run()


asyncio.run(run(Path(sys.argv[1]), int(sys.argv[2])))
