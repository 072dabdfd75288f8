"""Setting a home up: adding it, and where its events come from."""

from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.errors import DateOrderNeededError, InputError
from hearthbeat.options import DateOrder, chosen
from hearthbeat.service.inputs.history import import_history
from hearthbeat.service.inputs.home_assistant_api import HomeAssistantSettings
from hearthbeat.service.inputs.mqtt_client import MqttSettings
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.homes import HomeChanges
from hearthbeat.service.store.records import Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.service.web import administration_api as api
from hearthbeat.service.web.access import Administrator, OwnHome, Running, administrator
from hearthbeat.service.web.pages.frame import Fields, acting, offered_timezones, page
from hearthbeat.service.web.pages.uploads import Uploaded, saved
from hearthbeat.wording import say

router = APIRouter(include_in_schema=False, dependencies=[Depends(administrator)])


@router.get("/add-a-home")
def add_form(request: Request) -> Response:
    return page(request, "add_home", timezones=offered_timezones())


@router.post("/add-a-home")
def add_home(request: Request, service: Running, user: Administrator, typed: Fields) -> Response:
    def save() -> str:
        home = api.add_home(service, user, HomeChanges.model_validate(typed))
        return f"/homes/{home['id']}/set-up/sources?done=added"

    return acting(save, partial(page, request, "add_home", timezones=offered_timezones()), typed)


def _sources_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    with service.store.reading() as records:
        links = {link.source: link for link in records.all(schema.links, home=home.id)}
        hub = links.get(Source.HOME_ASSISTANT)
        has_token = records.last(schema.tokens, home=home.id, purpose=Use.EVENTS)
        problems = records.all(schema.problems, home=home.id, ended_us=None)
    shown = {
        "links": links,
        "address": hub and hub.settings["url"],
        "has_token": has_token,
        "problems": problems,
        "token": None,
        "imported": None,
    }
    return page(request, "sources", home=home, **shown | more)


@router.get("/homes/{home}/set-up/sources")
def sources(request: Request, service: Running, home: OwnHome) -> Response:
    return _sources_page(request, service, home)


@router.post("/homes/{home}/set-up/sources/home-assistant")
def connect_home_assistant(
    request: Request, service: Running, user: Administrator, home: OwnHome, typed: Fields
) -> Response:
    def save() -> str:
        api.connect_home_assistant(service, user, home, HomeAssistantSettings.model_validate(typed))
        return f"/homes/{home.id}/set-up/rooms?done=connected"

    return acting(save, partial(_sources_page, request, service, home), typed)


@router.post("/homes/{home}/set-up/sources/mqtt")
def connect_mqtt(
    request: Request, service: Running, user: Administrator, home: OwnHome, typed: Fields
) -> Response:
    def save() -> str:
        scheme, _, broker = typed.get("broker", "").rpartition("://")
        name, password = (quote(typed.get(key, ""), safe="") for key in ("user", "password"))
        url = f"{scheme or 'mqtt'}://{f'{name}:{password}@' if name else ''}{broker}"
        discovery = "homeassistant" if "discovery" in typed else None
        given = MqttSettings(url=url, zigbee=typed.get("zigbee"), discovery=discovery)
        api.connect_mqtt(service, user, home, given)
        return f"/homes/{home.id}/set-up/rooms?done=connected"

    return acting(save, partial(_sources_page, request, service, home), typed)


@router.post("/homes/{home}/set-up/sources/{source}/remove")
def disconnect(
    request: Request,
    service: Running,
    user: Administrator,
    home: OwnHome,
    source: Literal["home-assistant", "mqtt"],
) -> Response:
    api.disconnect(service, user, home, source)
    return RedirectResponse(f"/homes/{home.id}/set-up/sources?done=removed", 303)


@router.post("/homes/{home}/set-up/sources/token")
def new_token(request: Request, service: Running, user: Administrator, home: OwnHome) -> Response:
    return _sources_page(request, service, home, **api.new_events_token(service, user, home))


@router.post("/homes/{home}/set-up/upload")
def upload(
    request: Request, service: Running, user: Administrator, home: OwnHome, form: Uploaded
) -> Response:
    def save() -> Response:
        order = chosen(DateOrder, str(form["order"])) if form.get("order") else None
        with saved(service, form) as paths:
            try:
                (imported,), reading = import_history(
                    service.store, paths, user.name, name=home.name, date_order=order
                )
            except DateOrderNeededError:
                raise InputError(say("setup.date_order_needed")) from None
            notes = [note.replace(f"{paths[0].parent}/", "") for note in reading.notes]
        service.wake()
        return _sources_page(request, service, home, imported=imported, notes=notes)

    return acting(save, partial(_sources_page, request, service, home), {})
