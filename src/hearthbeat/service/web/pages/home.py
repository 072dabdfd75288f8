"""One home: now, a day, over time, and for the doctor."""

from collections import Counter
from datetime import timedelta
from functools import partial
from typing import Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from hearthbeat.judge import routine_days
from hearthbeat.options import Sensitivity
from hearthbeat.routine.habits.finding import REMEMBERED_DAYS, find_habits
from hearthbeat.routine.trends import find_trends
from hearthbeat.routine.usual import FIRST_VERDICT_DAYS, LEARNING_DAYS
from hearthbeat.service.delivery.recipients import recipients_of
from hearthbeat.service.running import Service
from hearthbeat.service.showing import days, doctor
from hearthbeat.service.showing.cases import absences, weeks_of
from hearthbeat.service.showing.days import A_DAY, LOOKING_BACK
from hearthbeat.service.showing.second_opinions import by_each_method
from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.gaps import pauses_from
from hearthbeat.service.store.homes import described, local
from hearthbeat.service.store.presents import present_of
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.store.schema import AlertState
from hearthbeat.service.web.access import OwnHome, Running, signed_in
from hearthbeat.service.web.pages.frame import DayAsked, DayChosen, page
from hearthbeat.timeline.frame import HOUR
from hearthbeat.verdict.decide import Status
from hearthbeat.verdict.slow_change import describe_drift
from hearthbeat.views.overviews import by_month, habit_marks
from hearthbeat.views.summary import RECENT_DAYS
from hearthbeat.views.trends import trend_view
from hearthbeat.watch.alerts import MORNING_KINDS, Audience
from hearthbeat.watch.present import State
from hearthbeat.wording import say

router = APIRouter(
    prefix="/homes/{home}", include_in_schema=False, dependencies=[Depends(signed_in)]
)
TODAY_S_MARKERS = ("bedtime", "rising", "night_bathroom_trips", "breakfast", "lunch", "dinner")
CALENDAR, TRENDS = timedelta(weeks=12), timedelta(weeks=26)
SUMMARY, LONGEST_SUMMARY = timedelta(weeks=4), timedelta(weeks=26)
SUMMARY_CHARTS = ("movement", "night_trips")


def today_so_far(service: Service, records: Records, home: Row) -> dict[str, object]:
    today = days.last_day(records, home)
    judged = days.judged_days(service, home, today - LOOKING_BACK, today)
    view = next(iter(days.viewed(records, home, judged, today, today)), None)
    learned, present = days.learned_before(judged, today), present_of(home, records.now_us)
    if view and present.state is not State.CANNOT_SEE and view.spans.get("unknown"):
        # Until the next event, nothing shows that a silence was heard. It is no gap either.
        since = local(home, home.last_event_us)
        minute = since.hour * HOUR + since.minute if since.date() == today else 0
        view.spans["unknown"] = [span for span in view.spans["unknown"] if span[1] <= minute + 1]
    seen = [item for item in judged[-RECENT_DAYS:] if item.day.teaches]
    return {
        "home": home,
        "present": present,
        "pause": next(iter(pauses_from(records, home.id, records.now_us)), None),
        "date": today,
        "today": view,
        "markers": [row for row in view.markers if row.name in TODAY_S_MARKERS] if view else [],
        "usual": days.usual_day(learned),
        "days_to_learn": max(FIRST_VERDICT_DAYS - len(learned), 0),
        "drifts": [describe_drift(drift) for item in seen[-1:] for drift in item.drifts],
    }


@router.get("")
def now(request: Request, service: Running, home: OwnHome) -> Response:
    with service.store.reading() as records:
        alerts = records.all(schema.alerts, home=home.id, state=AlertState.OPEN)
        return page(
            request,
            "now",
            **today_so_far(service, records, home),
            alerts=sorted(alerts, key=lambda alert: (not alert.is_urgent, alert.time_us)),
            last_verdict=records.last(schema.verdicts, home=home.id),
            week=weeks_of(records, [home])[home.id],
            a_day=A_DAY,
            away=absences(records, [home]).get(home.id),
            reviews={
                own.alert: own
                for own in records.all(
                    schema.reviews, schema.reviews.c.alert.in_([a.id for a in alerts])
                )
            },
            problems=records.all(schema.problems, home=home.id, ended_us=None),
            has_recipients=bool(recipients_of(records, home.id)),
        )


@router.get("/days")
def choose_day(service: Running, home: OwnHome, on: DayChosen = None) -> Response:
    """The last that has been judged, unless another is asked for."""
    with service.store.reading() as records:
        return RedirectResponse(
            f"/homes/{home.id}/days/{on or days.last_judged(records, home)}", 303
        )


@router.get("/days/{day}")
def one_day(request: Request, service: Running, home: OwnHome, day: DayAsked) -> Response:
    with service.store.reading() as records:
        judged = days.judged_days(service, home, day - LOOKING_BACK, day + A_DAY)
        view = next(iter(days.viewed(records, home, judged, day, day)), None)
        learned = days.learned_before(judged, day)
        verdict = records.last(schema.verdicts, home=home.id, date=day)
        alerts = days.alerts_between(records, home, day, day)
        return page(
            request,
            "day",
            home=home,
            date=day,
            day=view,
            verdict=verdict,
            a_day=A_DAY,
            last=days.last_day(records, home),
            alerts=[alert for alert in alerts if alert.kind not in MORNING_KINDS],
            radars=view and days.zone_radars(view.day, learned),
            sheet=view and verdict and days.marker_sheet(home, view.day, learned),
            reviews=records.all(schema.reviews, home=home.id, date=day),
            notes=records.all(schema.notes, home=home.id, date=day),
        )


@router.get("/days/{day}/methods")
def methods(request: Request, service: Running, home: OwnHome, day: DayAsked) -> Response:
    archive = Archive(service.store, home.id)
    with service.store.reading() as records:
        fitted = described(records, home, records.all(schema.sensors, home=home.id))
    verdicts = None
    if is_known := bool(archive.days(day, day)):
        verdicts = service.workshop.result(
            ("methods", home.id, home.revision, day, archive.version()),
            lambda: partial(
                by_each_method, fitted, Sensitivity(home.sensitivity), archive.days(last=day)
            ),
        )
    return page(request, "methods", home=home, date=day, is_known=is_known, verdicts=verdicts)


@router.get("/over-time/{part}")
def over_time(
    request: Request,
    service: Running,
    home: OwnHome,
    part: Literal["calendar", "trends", "habits"],
    until: DayChosen = None,
) -> Response:
    length = {"calendar": CALENDAR, "trends": TRENDS}.get(part, timedelta(days=REMEMBERED_DAYS))
    with service.store.reading() as records:
        end = days.last_judged(records, home)
        last = min(until or end, end)
        first = last - length + A_DAY
        judged = days.judged_days(service, home, first, last + A_DAY * (part == "calendar"))
        shown: dict[str, object] = {
            "is_empty": not (judged and records.last(schema.verdicts, home=home.id))
        }
        if part == "calendar":
            viewed = days.viewed(records, home, judged, first, last)
            shown |= {"days": viewed, "months": by_month(viewed)}
        elif part == "trends":
            drifts = [d for item in judged for d in item.drifts if d.noticed == item.day.date]
            shown["trends"] = [trend_view(own, drifts) for own in find_trends(routine_days(judged))]
        else:
            habits = find_habits([day.page for day in routine_days(judged)])
            shown["habits"] = habit_marks(habits, judged) if habits else []
        has_earlier = records.last(schema.verdicts, schema.verdicts.c.date < first, home=home.id)
    return page(
        request,
        "over_time",
        **shown | {"home": home, "part": part, "learning_days": LEARNING_DAYS},
        first=judged[0].day.date if judged else first,
        last=last,
        earlier=has_earlier and first - A_DAY,
        later=last < end and last + length,
    )


@router.get("/summary")
def summary(
    request: Request,
    service: Running,
    home: OwnHome,
    first: DayChosen = None,
    last: DayChosen = None,
) -> Response:
    with service.store.reading() as records:
        last = last or days.last_judged(records, home)
        first = first or last - SUMMARY + A_DAY
        if is_refused := not timedelta(0) <= last - first < LONGEST_SUMMARY:
            first = last - SUMMARY + A_DAY
        judged = Archive(service.store, home.id).days(first - (last - first) - A_DAY, last)
        within = [item for item in judged if item.day.date >= first and item.day.teaches]
        whole, before = (
            [i.day for i in judged if i.day.teaches and (i.day.date >= first) == now]
            for now in (True, False)
        )
        verdicts = records.all(
            schema.verdicts, schema.verdicts.c.date.between(first, last), home=home.id
        )
        reviews = records.all(
            schema.reviews, schema.reviews.c.date.between(first, last), home=home.id
        )
        alerts = days.alerts_between(records, home, first, last)
        trends = (own for own in find_trends(before + whole) if own.figure.name in SUMMARY_CHARTS)
        return page(
            request,
            "summary",
            home=home,
            first=first,
            last=last,
            counts=Counter(Status(v.status) for v in verdicts),
            error=is_refused and say("doctor.bad_period"),
            figures=doctor.figures(whole, before),
            plots=[trend_view(own, ()).plot for own in trends],
            drifts=list(
                {d.figure: describe_drift(d) for item in within for d in item.drifts}.values()
            ),
            unusual=[verdict for verdict in verdicts if verdict.status == Status.UNUSUAL],
            alerts=[
                a
                for a in alerts
                if a.is_urgent and a.audience == Audience.CARER and a.state != AlertState.WITHDRAWN
            ],
            by_alert={review.alert: review for review in reviews if review.alert},
            by_date={review.date: review for review in reviews},
        )
