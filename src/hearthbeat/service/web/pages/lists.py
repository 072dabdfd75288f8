"""The ranked list of homes, and the queue of technical faults."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.service.showing.cases import Need, absences, faults, ranked_cases, weeks_of
from hearthbeat.service.store import reviews, users
from hearthbeat.service.web.access import Anyone, Running, User
from hearthbeat.service.web.pages.frame import page
from hearthbeat.tables import csv_bytes

router = APIRouter(include_in_schema=False)
ROWS_A_PAGE = 40
PageNumber = Annotated[int, Query(alias="page", ge=1, le=100_000)]


def _paged(count: int, number: int) -> tuple[slice, int, int]:
    last = max(-(-count // ROWS_A_PAGE), 1)
    number = min(number, last)
    return slice((number - 1) * ROWS_A_PAGE, number * ROWS_A_PAGE), number, last


@router.get("/")
def start(service: Running, user: Anyone) -> Response:
    with service.store.reading() as records:
        own = users.homes_of(records, user)
    if user.is_resident:
        return RedirectResponse("/my-home", 303)
    return RedirectResponse(f"/homes/{own[0].id}" if len(own) == 1 else "/homes", 303)


@router.get("/homes")
def list_homes(
    request: Request,
    service: Running,
    user: User,
    q: str = "",
    need: str = "",
    owner: str = "",
    number: PageNumber = 1,
) -> Response:
    with service.store.reading() as records:
        homes = users.homes_of(records, user)
        every = ranked_cases(records, homes)
        words = q.casefold().split()
        cases = [
            case
            for case in every
            if need in ("", case.need.key)
            and (
                not owner or user.name in case.owner.split(", ")
                if owner != "none"
                else not case.owner
            )
            and all(w in f"{case.home.name} {case.title} {case.owner}".casefold() for w in words)
        ]
        part, number, last = _paged(len(cases), number)
        listed = [case.home for case in cases[part]]
        weeks, away = weeks_of(records, listed), absences(records, listed)
    counts = Counter(need for need, _ in {(case.need, case.home.id) for case in every})
    needing = len({case.home.id for case in every if case.need is not Need.NONE})
    asked = {"q": q, "need": need, "owner": owner}
    return page(
        request,
        "homes",
        cases=cases[part],
        weeks=weeks,
        away=away,
        number=number,
        last=last,
        asked=asked,
        count=len(homes),
        needing=needing,
        needs=[(n, counts[n]) for n in Need],
    )


@router.get("/faults")
def list_faults(request: Request, service: Running, user: User, number: PageNumber = 1) -> Response:
    with service.store.reading() as records:
        found = faults(records, users.homes_of(records, user), with_service=user.is_administrator)
    part, number, last = _paged(len(found), number)
    return page(request, "faults", faults=found[part], number=number, last=last, asked={})


@router.get("/labels.csv")
def download_labels(service: Running, user: User) -> Response:
    with service.store.reading() as records:
        content = csv_bytes(reviews.labels(records, users.homes_of(records, user)))
    named = {"Content-Disposition": 'attachment; filename="labels.csv"'}
    return Response(content, media_type="text/csv", headers=named)
