"""Setting a home up: who gets its messages, and who may see it."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.delivery import recipients
from hearthbeat.service.delivery.courier import add_tested, send_test
from hearthbeat.service.delivery.recipients import NewRecipient, Preferences, preferences
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema, users
from hearthbeat.service.store.homes import folded_name
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.web.access import Administrator, Number, OwnHome, Running, administrator
from hearthbeat.service.web.pages.frame import Fields, Typed, acting, link_to, page
from hearthbeat.wording import say

router = APIRouter(
    prefix="/homes/{home}/set-up", include_in_schema=False, dependencies=[Depends(administrator)]
)


def _recipients_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    with service.store.reading() as records:
        standing = {problem.subject for problem in records.all(schema.problems, ended_us=None)}
        own = [
            (row, preferences(row), f"recipient {row.id}" in standing)
            for row in recipients.recipients_of(records, home.id)
        ]
        has_link = bool(options(records).public_url)
    return page(
        request,
        "recipients",
        home=home,
        recipients=own,
        has_link=has_link,
        usual=Preferences(),
        **more,
    )


@router.get("/recipients")
def list_recipients(request: Request, service: Running, home: OwnHome) -> Response:
    return _recipients_page(request, service, home)


def _wishes(typed: Typed) -> dict[str, object]:
    given: dict[str, object] = {
        k: typed[k] for k in ("audience", "urgency", "rank", "morning") if k in typed
    }
    quiet = [typed[key] for key in ("quiet_from", "quiet_to") if key in typed]
    if len(quiet) == 1:
        raise InputError(say("setup.half_quiet"))
    return given | {
        "quiet": quiet or None,
        "all_well": "all_well" in typed,
        "weekly": "weekly" in typed,
    }


def _own(records: Records, home: Row, number: int) -> Row:
    if (row := recipients.recipient_numbered(records, number)).home not in (None, home.id):
        raise NotFoundError("There is no such recipient.")
    return row


@router.post("/recipients")
def add_recipient(
    request: Request, service: Running, user: Administrator, home: OwnHome, typed: Fields
) -> Response:
    def save() -> str:
        named = {key: typed.get(key) for key in ("label", "url")}
        given = NewRecipient.model_validate(
            named | _wishes(typed) | {"home": None if "every" in typed else home.id}
        )
        with service.store.reading() as records:
            if recipients.recipient_named(records, given.home, given.label):
                raise InputError(say("setup.label_taken", label=given.label))
        add_tested(service.store, given, user.name)
        return f"/homes/{home.id}/set-up/recipients?done=tested"

    return acting(save, partial(_recipients_page, request, service, home), typed)


@router.post("/recipients/{recipient}")
def change_recipient(
    request: Request,
    service: Running,
    user: Administrator,
    home: OwnHome,
    recipient: Number,
    typed: Fields,
) -> Response:
    def save() -> str:
        with service.store.writing(user.name) as records:
            row, action = _own(records, home, recipient), typed.get("action")
            if action == "remove":
                recipients.remove_recipient(records, row.id)
            elif action == "save":
                named = {"label": row.label, "url": row.url, "home": row.home}
                recipients.add_recipient(
                    records, NewRecipient.model_validate(row.preferences | named | _wishes(typed))
                )
        if action == "test" and not send_test(service.store, row, user.name):
            raise InputError(say("setup.test_failed", label=row.label))
        done = {"remove": "removed", "test": "tested"}.get(action or "", "saved")
        return f"/homes/{home.id}/set-up/recipients?done={done}"

    return acting(save, partial(_recipients_page, request, service, home), {})


def _people_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    with service.store.reading() as records:
        people = users.users_of(records, home.id)
    return page(request, "people", home=home, people=people, **{"welcomes": {}} | more)


@router.get("/people")
def list_people(request: Request, service: Running, home: OwnHome) -> Response:
    return _people_page(request, service, home)


@router.post("/people")
def invite(
    request: Request, service: Running, user: Administrator, home: OwnHome, typed: Fields
) -> Response:
    def save() -> Response:
        with service.store.writing(user.name) as records:
            name, role = typed.get("name", ""), typed.get("role")
            if role == "administrator":
                invited = users.set_access(
                    records, users.Invitation(name=name, is_administrator=True)
                )
            else:
                invited = users.let_in(records, name, home.id, is_resident=role == "resident")
            path = None if invited.password_hash else users.welcome_path(records, invited.id)
            welcomes = {invited.name: link_to(request, records, path)} if path else {}
        return _people_page(request, service, home, welcomes=welcomes, done=say("done.saved"))

    return acting(save, partial(_people_page, request, service, home), typed)


@router.post("/people/{person}")
def change_person(
    request: Request,
    service: Running,
    user: Administrator,
    home: OwnHome,
    person: Number,
    typed: Fields,
) -> Response:
    def save() -> str | Response:
        with service.store.writing(user.name) as records:
            if not (
                row := next((u for u in users.users_of(records, home.id) if u.id == person), None)
            ):
                raise NotFoundError("There is no such user.")
            if typed.get("action") == "remove":
                users.shut_out(records, row, home.id)
                for own in records.all(schema.recipients, home=home.id):
                    if folded_name(own.label) == folded_name(row.name):
                        recipients.remove_recipient(records, own.id)
                return f"/homes/{home.id}/set-up/people?done=removed"
            welcomes = {row.name: link_to(request, records, users.welcome_path(records, row.id))}
        return _people_page(request, service, home, welcomes=welcomes)

    return acting(save, partial(_people_page, request, service, home), {})
