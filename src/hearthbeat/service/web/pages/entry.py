"""The pages for choosing a password, signing in, and acknowledging an alert."""

from dataclasses import replace
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.clock import SECOND_US
from hearthbeat.service.delivery.routing import acknowledge, heading
from hearthbeat.service.store import schema, tokens, users
from hearthbeat.service.store.homes import home_numbered
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.tokens import Use
from hearthbeat.service.web import access
from hearthbeat.service.web.access import COOKIE, Running, Token
from hearthbeat.service.web.pages.frame import page
from hearthbeat.watch.alerts import moment
from hearthbeat.wording import say

router = APIRouter(include_in_schema=False)
Field = Annotated[str, Form(max_length=1000)]


def _signed_in(request: Request, service: Running, token: str) -> Response:
    with service.store.reading() as records:
        public = options(records).public_url
    is_public = public and public.scheme == "https" and public.host == request.url.hostname
    reply, seconds = RedirectResponse("/", 303), tokens.LASTS_US[Use.SESSION] // SECOND_US
    is_secure = bool(request.url.scheme == "https" or is_public)
    reply.set_cookie(COOKIE, token, max_age=seconds, httponly=True, secure=is_secure)
    return reply


def _valid(records: Records, use: Use, token: str) -> Row:
    found = tokens.valid(records, use, token)
    is_spent = use is Use.WELCOME and found and not found.user and users.has_administrator(records)
    if not found or is_spent:
        raise NotFoundError(say("page.expired"))
    return found


@router.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    return page(request, "sign_in", name="")


@router.post("/sign-in")
def sign_in(request: Request, service: Running, name: Field = "", password: Field = "") -> Response:
    try:
        return _signed_in(request, service, access.sign_in(request, service, name, password))
    except HTTPException as refusal:
        return page(request, "sign_in", refusal.status_code, name=name, error=refusal.detail)


@router.post("/sign-out")
def sign_out(service: Running, token: Token) -> Response:
    with service.store.writing() as records:
        tokens.revoke(records, token)
    return RedirectResponse("/sign-in", 303)


@router.get("/welcome/{token}")
def welcome_form(request: Request, service: Running, token: str) -> Response:
    return _welcome_page(request, service, token, "")


def _welcome_page(
    request: Request, service: Running, token: str, name: str, error: str | None = None
) -> Response:
    with service.store.reading() as records:
        user = records.last(schema.users, id=_valid(records, Use.WELCOME, token).user)
    told = {"invited": user, "name": name, "error": error, "shortest": users.SHORTEST_PASSWORD}
    return page(request, "welcome", 422 if error else 200, **told)


@router.post("/welcome/{token}")
def welcome(
    request: Request, service: Running, token: str, password: Field = "", name: Field = ""
) -> Response:
    with service.store.reading() as records:
        _valid(records, Use.WELCOME, token)
    try:
        password_hash = users.hashed_password(password)
        with service.store.writing() as records:
            user = records.last(schema.users, id=_valid(records, Use.WELCOME, token).user)
            user = user or users.add_first_administrator(records, name)
            tokens.revoke(records, token)
            users.set_password(replace(records, who=user.name), user, password_hash)
            session = tokens.issue(records, Use.SESSION, user=user.id)
    except InputError as error:
        return _welcome_page(request, service, token, name, str(error))
    return _signed_in(request, service, session)


@router.get("/a/{token}")
def alert_page(request: Request, service: Running, token: str) -> Response:
    """Changes nothing, because messengers fetch a link to preview it."""
    with service.store.reading() as records:
        (alert,) = records.all(schema.alerts, id=_valid(records, Use.ACKNOWLEDGE, token).alert)
        home = home_numbered(records, alert.home)
    time = alert.acknowledged_us and moment(alert.acknowledged_us, ZoneInfo(home.timezone))
    return page(request, "alert", alert=alert, heading=heading(home, alert), time=time)


@router.post("/a/{token}")
def acknowledge_by_link(service: Running, token: str) -> Response:
    with service.store.writing() as records:
        link = _valid(records, Use.ACKNOWLEDGE, token)
        (alert,) = records.all(schema.alerts, id=link.alert)
        signed = replace(records, who=records.all(schema.recipients, id=link.recipient)[0].label)
        acknowledge(signed, home_numbered(records, alert.home), alert, link.recipient)
    service.wake()
    return RedirectResponse(f"/a/{token}", 303)
