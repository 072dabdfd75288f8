"""Setting a home up: its rooms, its sensitivity, its markers, and its name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from hearthbeat.detectors.deviation_cost import PUBLISHED_WEIGHTS
from hearthbeat.errors import InputError
from hearthbeat.options import Sensitivity
from hearthbeat.routine.activity_markers import NAMES, NEED_LABELS
from hearthbeat.service.overview import has_urgent_alert, sensor_notes
from hearthbeat.service.running import Service
from hearthbeat.service.showing.second_opinions import sensitivity_trials
from hearthbeat.service.store import homes, schema
from hearthbeat.service.store.homes import HomeChanges, home_settings, with_settings
from hearthbeat.service.store.records import Row
from hearthbeat.service.web import administration_api as api
from hearthbeat.service.web.access import Administrator, OwnHome, Running, administrator
from hearthbeat.service.web.pages.frame import Fields, Typed, acting, offered_timezones, page
from hearthbeat.sources.home import ACTIVITY_KINDS, Kind, Room
from hearthbeat.sources.settings import MarkerSettings, SensorSettings
from hearthbeat.timeline.frame import DAY_US
from hearthbeat.wording import say

router = APIRouter(
    prefix="/homes/{home}/set-up", include_in_schema=False, dependencies=[Depends(administrator)]
)
SHOWN_MARKERS = [name for name in NAMES if name not in NEED_LABELS]
Form = Callable[..., Response]


def _changing(
    request: Request,
    service: Service,
    home: Row,
    form: Form,
    typed: Typed,
    changes: Callable[[], HomeChanges],
) -> Response:
    def save() -> str:
        api.change_home(service, request.state.user, home, changes())
        service.wake()
        return f"{request.url.path}?done=saved"

    return acting(save, partial(form, request, service, home), typed)


def _rooms_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    with service.store.reading() as records:
        stored = records.all(schema.sensors, home=home.id)
        fitted, has_urgent = homes.described(records, home, stored), has_urgent_alert(records, home)
    numbers = {sensor.name: sensor.id for sensor in stored}
    sensors = sorted(
        ((numbers[own.name], own) for own in fitted.sensors if own.kind is not Kind.HUB),
        key=lambda pair: (pair[1].kind not in ACTIVITY_KINDS, pair[1].room is not None),
    )
    shown = {
        "sensors": sensors,
        "pet": fitted.pet,
        "rooms": [(room, say(f"room.{room}")) for room in Room],
        # A room that was found from a name can be changed, but not taken away.
        "unplaced": {sensor.id for sensor in stored if sensor.room is None},
        "kinds": [(k, say(f"kind.{k}").capitalize()) for k in Kind if k is not Kind.HUB],
    }
    notes = sensor_notes(fitted, home_settings(home))
    return page(
        request,
        "rooms",
        home=home,
        notes=notes,
        has_urgent=has_urgent,
        active=ACTIVITY_KINDS,
        **shown,
        **more,
    )


@router.get("/rooms")
def rooms(request: Request, service: Running, home: OwnHome) -> Response:
    return _rooms_page(request, service, home)


@router.post("/rooms")
def set_rooms(request: Request, service: Running, home: OwnHome, typed: Fields) -> Response:
    def changes() -> HomeChanges:
        """Only what differs from what was found is kept, so the rest still follows the source."""
        with service.store.reading() as records:
            stored = [
                s for s in records.all(schema.sensors, home=home.id) if f"kind{s.id}" in typed
            ]
        before, listed = home_settings(home).sensors, {sensor.folded for sensor in stored}
        own = {name: given for name, given in before.items() if name.lower() not in listed}
        for sensor in stored:
            given = {key: typed.get(f"{key}{sensor.id}") for key in ("kind", "room")}
            given = {key: value for key, value in given.items() if value != getattr(sensor, key)}
            own[sensor.name] = SensorSettings.model_validate(
                given | {"sign_of_life": typed.get(f"life{sensor.id}")}
            )
        sensors = {
            n: d for n, s in own.items() if (d := s.model_dump(mode="json", exclude_none=True))
        }
        return with_settings(home, sensors=sensors, pet="pet" in typed)

    return _changing(request, service, home, _rooms_page, typed, changes)


def _sensitivity_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    trials = service.workshop.result(
        (
            "trials",
            home.id,
            home.settings,
            home.timezone,
            (home.last_event_us or 0) // DAY_US,
            home.arrivals.bit_length(),
        ),
        partial(sensitivity_trials, service.store, home, service.models),
    )
    return page(request, "sensitivity", home=home, trials=trials, choices=Sensitivity, **more)


@router.get("/sensitivity")
def sensitivity(request: Request, service: Running, home: OwnHome) -> Response:
    return _sensitivity_page(request, service, home)


@router.post("/sensitivity")
def set_sensitivity(request: Request, service: Running, home: OwnHome, typed: Fields) -> Response:
    changes = partial(HomeChanges.model_validate, {"sensitivity": typed.get("sensitivity")})
    return _changing(request, service, home, _sensitivity_page, typed, changes)


def _markers_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    shown = {"markers": SHOWN_MARKERS, "rules": home_settings(home).marker_rules}
    return page(request, "markers", home=home, weights=PUBLISHED_WEIGHTS, **shown, **more)


@router.get("/markers")
def markers(request: Request, service: Running, home: OwnHome) -> Response:
    return _markers_page(request, service, home)


@router.post("/markers")
def set_markers(request: Request, service: Running, home: OwnHome, typed: Fields) -> Response:
    def changes() -> HomeChanges:
        rules = dict(home_settings(home).marker_rules)
        for name in SHOWN_MARKERS:
            given = {key: typed.get(f"{key}-{name}") for key in MarkerSettings.model_fields}
            rules[name] = MarkerSettings.model_validate(given).model_dump(exclude_none=True)
        return with_settings(home, markers={name: rule for name, rule in rules.items() if rule})

    return _changing(request, service, home, _markers_page, typed, changes)


def _home_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    return page(request, "home_itself", home=home, timezones=offered_timezones(), **more)


@router.get("/itself")
def home_itself(request: Request, service: Running, home: OwnHome) -> Response:
    return _home_page(request, service, home)


@router.post("/itself")
def set_home(request: Request, service: Running, home: OwnHome, typed: Fields) -> Response:
    return _changing(
        request, service, home, _home_page, typed, partial(HomeChanges.model_validate, typed)
    )


@router.post("/itself/erase")
def erase(
    request: Request, service: Running, user: Administrator, home: OwnHome, typed: Fields
) -> Response:
    def act() -> str:
        if homes.folded_name(typed.get("sure", "")) != homes.folded_name(home.name):
            raise InputError(say("setup.not_erased"))
        api.erase_home(service, user, home)
        return "/homes?done=erased"

    return acting(act, partial(_home_page, request, service, home), {})
