"""What only administrators may do, which includes everything that sets an outgoing address."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from hearthbeat.service.delivery import recipients
from hearthbeat.service.delivery.courier import send_test
from hearthbeat.service.delivery.recipients import NewRecipient
from hearthbeat.service.export import export_home
from hearthbeat.service.inputs import connecting
from hearthbeat.service.inputs.home_assistant_api import HomeAssistantSettings
from hearthbeat.service.inputs.mqtt_client import MqttSettings
from hearthbeat.service.overview import Shown, newest, shown, shown_home, shown_recipients
from hearthbeat.service.store import erasure, homes, schema, tokens, users
from hearthbeat.service.store.gaps import Source
from hearthbeat.service.store.homes import HomeChanges
from hearthbeat.service.store.options import Options, change_options, options
from hearthbeat.service.store.records import LARGEST_NUMBER
from hearthbeat.service.store.users import Invitation
from hearthbeat.service.web.access import Administrator, Number, OwnHome, Running, administrator

router = APIRouter(prefix="/api", tags=["administration"], dependencies=[Depends(administrator)])
PAGE = 500
Before = Annotated[int, Query(ge=1, le=LARGEST_NUMBER, description="For those with lower ids.")]


@router.post("/homes", status_code=201)
def add_home(service: Running, user: Administrator, given: HomeChanges) -> Shown:
    with service.store.writing(user.name) as records:
        return shown_home(records, homes.add_home(records, given))


@router.patch("/homes/{home}", status_code=204)
def change_home(service: Running, user: Administrator, home: OwnHome, given: HomeChanges) -> None:
    with service.store.writing(user.name) as records:
        homes.change_home(records, home.id, given)


@router.get("/homes/{home}/settings")
def get_home_settings(home: OwnHome) -> HomeChanges:
    return HomeChanges(**{name: getattr(home, name) for name in HomeChanges.model_fields})


@router.delete("/homes/{home}", status_code=204)
def erase_home(service: Running, user: Administrator, home: OwnHome) -> None:
    erasure.erase_home(service.store, home.id, user.name)


@router.get("/homes/{home}/export", response_class=Response)
def export(service: Running, user: Administrator, home: OwnHome) -> Response:
    """A zip of all that is kept of the home."""
    with TemporaryDirectory(dir=service.store.folder) as scratch:
        export_home(service.store, home.id, folder := Path(scratch, "home"), user.name)
        content = Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
    named = {"Content-Disposition": f'attachment; filename="home-{home.id}.zip"'}
    return Response(content, media_type="application/zip", headers=named)


@router.post("/homes/{home}/token", status_code=201)
def new_events_token(service: Running, user: Administrator, home: OwnHome) -> dict[str, str]:
    """It replaces the last one, and is shown only this once."""
    with service.store.writing(user.name) as records:
        return {"token": tokens.issue_for_events(records, home.id)}


@router.put("/homes/{home}/sources/home-assistant", status_code=204)
def connect_home_assistant(
    service: Running, user: Administrator, home: OwnHome, given: HomeAssistantSettings
) -> None:
    connecting.try_home_assistant(given)
    with service.store.writing(user.name) as records:
        connecting.connect(records, home.id, given)


@router.put("/homes/{home}/sources/mqtt", status_code=204)
def connect_mqtt(service: Running, user: Administrator, home: OwnHome, given: MqttSettings) -> None:
    connecting.try_mqtt(given)
    with service.store.writing(user.name) as records:
        connecting.connect(records, home.id, given)


@router.delete("/homes/{home}/sources/{source}", status_code=204)
def disconnect(
    service: Running, user: Administrator, home: OwnHome, source: Literal["home-assistant", "mqtt"]
) -> None:
    with service.store.writing(user.name) as records:
        connecting.disconnect(records, home.id, Source(source))


@router.get("/recipients")
def list_recipients(service: Running) -> list[Shown]:
    with service.store.reading() as records:
        return shown_recipients(records)


@router.post("/recipients", status_code=201)
def set_recipient(service: Running, user: Administrator, given: NewRecipient) -> dict[str, int]:
    """In place of any with the same label and home."""
    with service.store.writing(user.name) as records:
        return {"id": recipients.add_recipient(records, given).id}


@router.delete("/recipients/{recipient}", status_code=204)
def remove_recipient(service: Running, user: Administrator, recipient: Number) -> None:
    with service.store.writing(user.name) as records:
        recipients.remove_recipient(records, recipient)


@router.post("/recipients/{recipient}/test")
def send_a_test(service: Running, user: Administrator, recipient: Number) -> dict[str, bool]:
    with service.store.reading() as records:
        row = recipients.recipient_numbered(records, recipient)
    return {"is_sent": send_test(service.store, row, user.name)}


@router.get("/users")
def list_users(service: Running) -> list[Shown]:
    with service.store.reading() as records:
        return [
            shown(user, None, "password_hash")
            | {"homes": [grant.home for grant in records.all(schema.grants, user=user.id)]}
            for user in records.all(schema.users)
        ]


@router.post("/users", status_code=201)
def invite(service: Running, user: Administrator, given: Invitation) -> Shown:
    """Adds a user, or sets what one may see. At `welcome` they choose a password, once."""
    with service.store.writing(user.name) as records:
        invited = users.set_access(records, given)
        return {"id": invited.id, "welcome": users.welcome_path(records, invited.id)}


@router.delete("/users/{number}", status_code=204)
def remove_user(service: Running, user: Administrator, number: Number) -> None:
    with service.store.writing(user.name) as records:
        users.remove_user(records, number)


@router.get("/settings")
def get_settings(service: Running) -> Options:
    with service.store.reading() as records:
        return options(records)


@router.patch("/settings", status_code=204)
def change_settings(service: Running, user: Administrator, given: Options) -> None:
    with service.store.writing(user.name) as records:
        change_options(records, given)


@router.post("/metrics-token", status_code=201)
def new_metrics_token(service: Running, user: Administrator) -> dict[str, str]:
    with service.store.writing(user.name) as records:
        return {"token": tokens.issue_for_metrics(records)}


@router.get("/problems")
def list_problems(service: Running, before: Before = LARGEST_NUMBER) -> list[Shown]:
    """The newest 500. Those without an `ended` still stand."""
    with service.store.reading() as records:
        rows = newest(records, schema.problems, PAGE, schema.problems.c.id < before)
    return [shown(row, None) for row in rows]


@router.get("/audit")
def list_audit(service: Running, before: Before = LARGEST_NUMBER) -> list[Shown]:
    """The newest 500."""
    with service.store.reading() as records:
        rows = newest(records, schema.audit, PAGE, schema.audit.c.id < before)
    return [shown(row, None) for row in rows]
