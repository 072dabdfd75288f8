"""Acknowledging and reviewing alerts and days."""

from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.errors import NotFoundError
from hearthbeat.service.running import Service
from hearthbeat.service.store import homes, reviews, schema
from hearthbeat.service.store.records import LARGEST_NUMBER, Row
from hearthbeat.service.store.schema import AlertState, Outcome
from hearthbeat.service.web import homes_api
from hearthbeat.service.web.access import Number, OwnHome, Running, User, signed_in
from hearthbeat.service.web.pages.frame import DayAsked, Fields, acting, page
from hearthbeat.sources.home import ACTIVITY_KINDS
from hearthbeat.watch.alerts import Audience

router = APIRouter(
    prefix="/homes/{home}", include_in_schema=False, dependencies=[Depends(signed_in)]
)
ALERTS_A_PAGE = 25


@router.get("/alerts")
def list_alerts(
    request: Request,
    service: Running,
    home: OwnHome,
    skip: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0,
) -> Response:
    column = schema.alerts.c
    is_reviewed = sa.exists().where(schema.reviews.c.alert == column.id)
    is_listed = column.home == home.id, (column.state != AlertState.WITHDRAWN) | is_reviewed
    with service.store.reading() as records:
        query = schema.alerts.select().where(*is_listed).order_by(column.time_us.desc())
        alerts = records.connection.execute(query.offset(skip).limit(ALERTS_A_PAGE + 1)).all()
        waiting = sa.select(sa.func.count()).where(
            *is_listed, ~is_reviewed, column.audience != Audience.TECHNICIAN
        )
        return page(
            request,
            "alerts",
            home=home,
            alerts=alerts[:ALERTS_A_PAGE],
            skip=skip,
            step=ALERTS_A_PAGE,
            has_more=len(alerts) > ALERTS_A_PAGE,
            reviews={review.alert: review for review in records.all(schema.reviews, home=home.id)},
            record=reviews.record_of(records, home),
            unreviewed=records.connection.scalar(waiting),
        )


@router.post("/alerts/{alert}/acknowledge")
def acknowledge_alert(
    service: Running, user: User, home: OwnHome, alert: Number, typed: Fields
) -> Response:
    homes_api.acknowledge_alert(service, user, home, alert)
    return RedirectResponse(
        f"{'/homes' if 'list' in typed else f'/homes/{home.id}'}?done=acknowledged", 303
    )


def _review_page(
    request: Request, service: Service, home: Row, about: dict[str, Any], **more: Any
) -> Response:
    with service.store.reading() as records:
        alert = "alert" in about and records.last(schema.alerts, home=home.id, id=about["alert"])
        if alert is None:
            raise NotFoundError("This home has no such alert.")
        fitted = homes.described(records, home, records.all(schema.sensors, home=home.id))
        review = records.last(schema.reviews, home=home.id, **{"alert": None} | about)
    shown = {"home": home, "alert": alert, "date": about.get("date"), "review": review}
    return page(
        request, "review", **shown, outcomes=Outcome, sensors=fitted.names(ACTIVITY_KINDS), **more
    )


def _review(
    request: Request, service: Service, home: Row, about: dict[str, Any], typed: Fields
) -> Response:
    def save() -> str:
        said = {name: text for name, text in typed.items() if name != "acknowledge"}
        given = reviews.Review.model_validate(said | about)
        homes_api.add_review(service, request.state.user, home, given)
        if given.alert and "acknowledge" in typed:
            homes_api.acknowledge_alert(service, request.state.user, home, given.alert)
        return f"/homes/{home.id}/{'alerts' if given.alert else f'days/{given.date}'}?done=reviewed"

    return acting(save, partial(_review_page, request, service, home, about), typed)


@router.get("/alerts/{alert}/review")
def alert_form(request: Request, service: Running, home: OwnHome, alert: Number) -> Response:
    return _review_page(request, service, home, {"alert": alert})


@router.post("/alerts/{alert}/review")
def review_alert(
    request: Request, service: Running, home: OwnHome, alert: Number, typed: Fields
) -> Response:
    return _review(request, service, home, {"alert": alert}, typed)


@router.get("/days/{day}/review")
def day_form(request: Request, service: Running, home: OwnHome, day: DayAsked) -> Response:
    return _review_page(request, service, home, {"date": day})


@router.post("/days/{day}/review")
def review_day(
    request: Request, service: Running, home: OwnHome, day: DayAsked, typed: Fields
) -> Response:
    return _review(request, service, home, {"date": day}, typed)


@router.post("/reviews/{review}/undo")
def undo(service: Running, user: User, home: OwnHome, review: Number) -> Response:
    with service.store.writing(user.name) as records:
        row = reviews.undo_review(records, home, review)
    return RedirectResponse(
        f"/homes/{home.id}/{'alerts' if row.alert else f'days/{row.date}'}?done=undone", 303
    )
