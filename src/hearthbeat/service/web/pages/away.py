"""Marking days as away or expected."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.service.overview import has_urgent_alert, newest
from hearthbeat.service.running import Service
from hearthbeat.service.store import homes, schema
from hearthbeat.service.store.records import Row
from hearthbeat.service.web import homes_api
from hearthbeat.service.web.access import Number, OwnHome, Running, User, signed_in
from hearthbeat.service.web.pages.frame import Fields, acting, page

router = APIRouter(
    prefix="/homes/{home}", include_in_schema=False, dependencies=[Depends(signed_in)]
)


def _away_page(request: Request, service: Service, home: Row, **more: Any) -> Response:
    with service.store.reading() as records:
        return page(
            request,
            "away",
            has_urgent=has_urgent_alert(records, home),
            home=home,
            periods=newest(records, schema.periods, 50, home=home.id),
            **more,
        )


@router.get("/set-up/away")
def away(request: Request, service: Running, home: OwnHome) -> Response:
    return _away_page(request, service, home)


@router.post("/set-up/away")
def mark_away(
    request: Request, service: Running, user: User, home: OwnHome, typed: Fields
) -> Response:
    def save() -> str:
        homes_api.mark_period(service, user, home, homes.MarkedPeriod.model_validate(typed))
        return f"/homes/{home.id}/set-up/away?done=saved"

    return acting(save, partial(_away_page, request, service, home), typed)


@router.post("/set-up/away/{period}/remove")
def remove_away(service: Running, user: User, home: OwnHome, period: Number) -> Response:
    homes_api.remove_period(service, user, home, period)
    return RedirectResponse(f"/homes/{home.id}/set-up/away?done=removed", 303)
