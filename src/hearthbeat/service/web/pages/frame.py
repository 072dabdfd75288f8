"""What every page has in common."""

from collections.abc import Callable
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ValidationError

from hearthbeat import wording
from hearthbeat.errors import InputError, NotFoundError
from hearthbeat.service.delivery.routing import title_of
from hearthbeat.service.store.homes import local
from hearthbeat.service.store.options import options
from hearthbeat.service.store.records import Records, Row
from hearthbeat.sources.settings import explain_invalid, timezones
from hearthbeat.timeline.frame import DAY_US, HOUR_US, MINUTE_US
from hearthbeat.views.pages import render
from hearthbeat.wording import say

router = APIRouter(include_in_schema=False)
Typed = dict[str, str]
WITHIN = {"ge": date(1971, 1, 1), "le": date(2999, 1, 1)}
DayAsked = Annotated[date, Path(**WITHIN)]
DayChosen = Annotated[date | None, Query(**WITHIN)]
FIELDS_AT_MOST = 4000
YEAR_US = 365 * DAY_US


def age(length_us: int) -> str:
    if length_us >= 2 * YEAR_US:
        return say("dash.years", count=length_us // YEAR_US)
    if length_us >= 2 * DAY_US:
        return say("dash.days", count=length_us // DAY_US)
    if length_us < MINUTE_US:
        return say("dash.moments")
    step_us = HOUR_US if length_us >= 3 * HOUR_US else MINUTE_US
    return wording.duration(length_us // step_us * step_us / MINUTE_US)


def link_to(request: Request, records: Records, path: str) -> str:
    return options(records).link(path) or f"{str(request.base_url).rstrip('/')}{path}"


def offered_timezones() -> list[str]:
    return sorted(zone for zone in timezones().values() if "/" in zone or zone == "UTC")


def page(request: Request, template: str, /, status: Any = 200, **values: object) -> HTMLResponse:
    service, done = request.app.state.service, request.query_params.get("done", "")
    now_us = service.clock.now_us()

    def moment(home: Row | None, time_us: int) -> str:
        words = wording.moment(time := local(home, time_us))
        is_old = now_us - time_us > YEAR_US / 2
        return say("dash.in_year", moment=words, year=time.year) if is_old else words

    shared = {
        "user": getattr(request.state, "user", None),
        "path": request.url.path,
        "error": None,
        "done": say(f"done.{done}") if done in wording.catalogue()["done"] else None,
        "typed": {},
        "is_well": service.is_well,
        "is_demo": request.app.state.is_demo,
        "now_us": now_us,
        "age": lambda since_us: age(now_us - since_us),
        "moment": moment,
        "title_of": title_of,
    }
    if typed := values.get("typed"):
        values["typed"] = request.state.left_empty | typed
    return HTMLResponse(render(f"service/{template}.html", **shared | values), status)


async def _typed(request: Request) -> Typed:
    """Without the fields that were left empty."""
    async with request.form(max_files=0, max_fields=FIELDS_AT_MOST) as form:
        texts = {name: str(value).strip() for name, value in form.items()}
    request.state.left_empty = {name: "" for name, text in texts.items() if not text}
    return {name: text for name, text in texts.items() if text}


Fields = Annotated[Typed, Depends(_typed)]


def acting(
    act: Callable[[], str | Response], again: Callable[..., Response], typed: Typed
) -> Response:
    """`act` gives where to go next. If it refuses, the form comes `again`, as it was filled in."""
    try:
        outcome = act()
    except NotFoundError:
        raise
    except InputError as error:
        return again(status=422, error=str(error), typed=typed)
    except ValidationError as error:
        return again(
            status=422,
            error=say("dash.invalid", why=explain_invalid(error.errors()[0])),
            typed=typed,
        )
    return RedirectResponse(outcome, 303) if isinstance(outcome, str) else outcome


@cache
def _joined(*names: str) -> str:
    folder = files("hearthbeat.views") / "templates"
    return "".join((folder / name).read_text(encoding="utf-8") for name in names)


@router.get("/style.css")
async def style() -> Response:
    return Response(_joined("style.css", "service/dashboard.css"), media_type="text/css")


@router.get("/live.js")
async def script() -> Response:
    return Response(_joined("service/live.js"), media_type="text/javascript")
