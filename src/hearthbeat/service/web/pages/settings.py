"""The settings of the whole service, the import of a programme's homes, and the audit trail."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from hearthbeat.service.inputs.roster import enrol, read_roster
from hearthbeat.service.overview import newest
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema
from hearthbeat.service.store.options import Options, change_options, options
from hearthbeat.service.web.access import Administrator, Running, administrator
from hearthbeat.service.web.pages.frame import Fields, acting, link_to, page
from hearthbeat.service.web.pages.uploads import Uploaded, saved

router = APIRouter(
    prefix="/settings", include_in_schema=False, dependencies=[Depends(administrator)]
)
AUDIT_SHOWN = 50


def _settings_page(request: Request, service: Service, **more: Any) -> Response:
    with service.store.reading() as records:
        audit = newest(records, schema.audit, AUDIT_SHOWN)
        homes = records.all(schema.homes, schema.homes.c.id.in_({row.home for row in audit}))
        shown = {
            "options": options(records),
            "audit": audit,
            "homes": {home.id: home for home in homes},
        }
    return page(request, "settings", **shown | {"enrolled": None, "welcomes": {}} | more)


@router.get("")
def settings(request: Request, service: Running) -> Response:
    return _settings_page(request, service)


@router.post("")
def change(request: Request, service: Running, user: Administrator, typed: Fields) -> Response:
    def save() -> str:
        unset = dict.fromkeys(("public_url", "heartbeat_url", "retention_days"))
        with service.store.writing(user.name) as records:
            change_options(records, Options.model_validate(unset | typed))
        return "/settings?done=saved"

    return acting(save, partial(_settings_page, request, service), typed)


@router.post("/upload")
def import_roster(
    request: Request, service: Running, user: Administrator, form: Uploaded
) -> Response:
    def save() -> Response:
        with saved(service, form) as (path, *_):
            entries, unused = read_roster(path, path.name)
        with service.store.writing(user.name) as records:
            enrolled = enrol(records, entries, path.name)
            welcomes = {
                name: link_to(request, records, own) for name, own in enrolled.welcomes.items()
            }
        return _settings_page(request, service, enrolled=enrolled, unused=unused, welcomes=welcomes)

    return acting(save, partial(_settings_page, request, service), {})
