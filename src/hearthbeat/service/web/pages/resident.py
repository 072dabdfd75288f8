"""What the person who lives there sees, and their pause."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.delivery.pauses import PAUSE_HOURS, pause, resume
from hearthbeat.service.delivery.recipients import recipients_of
from hearthbeat.service.store import users
from hearthbeat.service.store.records import Row
from hearthbeat.service.web.access import Anyone, Running
from hearthbeat.service.web.pages.frame import Fields, page
from hearthbeat.service.web.pages.home import today_so_far
from hearthbeat.wording import say

router = APIRouter(prefix="/my-home", include_in_schema=False)


def _lived_in(service: Running, user: Anyone) -> Row:
    with service.store.reading() as records:
        if user.is_resident and (own := users.homes_of(records, user)):
            return own[0]
    raise NotFoundError(say("resident.no_home"))


LivedIn = Annotated[Row, Depends(_lived_in)]


@router.get("")
def my_home(request: Request, service: Running, home: LivedIn) -> Response:
    with service.store.reading() as records:
        return page(
            request,
            "resident",
            **today_so_far(service, records, home),
            hours=PAUSE_HOURS,
            seeing=[own.name for own in users.users_of(records, home.id) if not own.is_resident],
            told=[own.label for own in recipients_of(records, home.id)],
        )


@router.post("/pause")
def set_pause(service: Running, user: Anyone, home: LivedIn, typed: Fields) -> Response:
    """No hours end it."""
    if typed.get("hours") not in (None, *map(str, PAUSE_HOURS)):
        raise InputError(say("resident.choose"))
    with service.store.writing(user.name) as records:
        if "hours" in typed:
            pause(records, home, int(typed["hours"]))
        else:
            resume(records, home)
    service.wake()
    return RedirectResponse("/my-home", 303)
