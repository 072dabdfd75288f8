"""What a carer may ask and say of their own homes."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from hearthbeat.errors import NotFoundError
from hearthbeat.service.delivery.routing import acknowledge
from hearthbeat.service.overview import Shown, shown, shown_home, shown_homes, shown_sensors
from hearthbeat.service.store import homes, reviews, schema, users
from hearthbeat.service.store.homes import MarkedPeriod, Note, day_start_us
from hearthbeat.service.web.access import Number, OwnHome, Running, User, signed_in

router = APIRouter(prefix="/api/homes", tags=["homes"], dependencies=[Depends(signed_in)])
Since = Annotated[date, Query(description="The first day to include.")]
LONG_AGO = date(1971, 1, 1)


@router.get("")
def list_homes(service: Running, user: User) -> list[Shown]:
    with service.store.reading() as records:
        return list(shown_homes(records, users.homes_of(records, user)))


@router.get("/{home}")
def get_home(service: Running, home: OwnHome) -> Shown:
    with service.store.reading() as records:
        return shown_home(records, home)


@router.get("/{home}/sensors")
def list_sensors(service: Running, home: OwnHome) -> list[Shown]:
    with service.store.reading() as records:
        return shown_sensors(records, home)


@router.get("/{home}/days")
def list_days(service: Running, home: OwnHome, since: Since = LONG_AGO) -> list[Shown]:
    with service.store.reading() as records:
        days = records.all(schema.verdicts, schema.verdicts.c.date >= since, home=home.id)
    return [shown(day, home, "home") for day in days]


@router.get("/{home}/alerts")
def list_alerts(service: Running, home: OwnHome, since: Since = LONG_AGO) -> list[Shown]:
    is_recent = schema.alerts.c.time_us >= day_start_us(home, since)
    with service.store.reading() as records:
        alerts = records.all(schema.alerts, is_recent, home=home.id)
    return [shown(alert, home, "home") for alert in sorted(alerts, key=lambda own: own.time_us)]


@router.post("/{home}/alerts/{alert}/acknowledgement", status_code=204)
def acknowledge_alert(service: Running, user: User, home: OwnHome, alert: Number) -> None:
    with service.store.writing(user.name) as records:
        if not (row := records.last(schema.alerts, home=home.id, id=alert)):
            raise NotFoundError("This home has no such alert.")
        acknowledge(records, home, row)
    service.wake()


@router.get("/{home}/periods")
def list_periods(service: Running, home: OwnHome) -> list[Shown]:
    with service.store.reading() as records:
        return [shown(own, home, "home") for own in records.all(schema.periods, home=home.id)]


@router.post("/{home}/periods", status_code=201)
def mark_period(service: Running, user: User, home: OwnHome, period: MarkedPeriod) -> Shown:
    """Its days are judged again."""
    with service.store.writing(user.name) as records:
        return shown(homes.mark_period(records, home, period), home, "home")


@router.delete("/{home}/periods/{period}", status_code=204)
def remove_period(service: Running, user: User, home: OwnHome, period: Number) -> None:
    with service.store.writing(user.name) as records:
        homes.unmark_period(records, home, period)


@router.get("/{home}/reviews")
def list_reviews(service: Running, home: OwnHome) -> list[Shown]:
    with service.store.reading() as records:
        return [shown(own, home, "home") for own in records.all(schema.reviews, home=home.id)]


@router.post("/{home}/reviews", status_code=201)
def add_review(service: Running, user: User, home: OwnHome, review: reviews.Review) -> Shown:
    with service.store.writing(user.name) as records:
        row = reviews.add_review(records, home, review)
    service.wake()
    return shown(row, home, "home")


@router.delete("/{home}/reviews/{review}", status_code=204)
def undo_review(service: Running, user: User, home: OwnHome, review: Number) -> None:
    with service.store.writing(user.name) as records:
        reviews.undo_review(records, home, review)


@router.get("/{home}/notes")
def list_notes(service: Running, home: OwnHome) -> list[Shown]:
    with service.store.reading() as records:
        return [shown(own, home, "home") for own in records.all(schema.notes, home=home.id)]


@router.post("/{home}/notes", status_code=201)
def add_note(service: Running, user: User, home: OwnHome, note: Note) -> Shown:
    with service.store.writing(user.name) as records:
        return shown(homes.add_note(records, home, note), home, "home")
