"""A home's days for its pages: charts from the archive, with what the store says was said."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from hearthbeat import wording
from hearthbeat.arrays import Floats
from hearthbeat.detectors.deviation_cost import DeviationCost
from hearthbeat.judge import JudgedDay, routine_days
from hearthbeat.routine.activity_markers import measure_activities
from hearthbeat.routine.day import Day
from hearthbeat.routine.usual import HISTORY_DAYS, MIN_DAYS_OF_A_FIGURE, Usual
from hearthbeat.routine.zones import ZONES, zone_hours
from hearthbeat.service.running import Service
from hearthbeat.service.store import schema
from hearthbeat.service.store.archive import Archive
from hearthbeat.service.store.homes import day_start_us, home_settings, local
from hearthbeat.service.store.records import Records, Row
from hearthbeat.service.watching.learning import unsettled_days
from hearthbeat.tables import alerts_table, episodes_table
from hearthbeat.timeline.frame import DAY
from hearthbeat.verdict.decide import Status
from hearthbeat.views import charts
from hearthbeat.views.days import DayView, Spans, day_views
from hearthbeat.views.figures import TimetableRow
from hearthbeat.views.timetable import deviations, timetable
from hearthbeat.watch.alerts import Alert, AlertKind, Audience

A_DAY = timedelta(days=1)
LOOKING_BACK = timedelta(days=HISTORY_DAYS + 14)  # some of those days are not learned


def last_day(records: Records, home: Row) -> date:
    """Today, or for a home with only history the day on which that ends."""
    time_us = records.now_us if home.live_us else home.last_event_us or records.now_us
    return local(home, time_us).date()


def last_judged(records: Records, home: Row) -> date:
    newest = records.last(schema.verdicts, home=home.id)
    return newest.date if newest else last_day(records, home)


def alerts_between(records: Records, home: Row, first: date, last: date) -> Sequence[Row]:
    within = schema.alerts.c.time_us.between(
        day_start_us(home, first), day_start_us(home, last + A_DAY) - 1
    )
    return sorted(records.all(schema.alerts, within, home=home.id), key=lambda own: own.time_us)


def judged_days(service: Service, home: Row, first: date, last: date) -> list[JudgedDay]:
    judged = {item.day.date: item for item in Archive(service.store, home.id).days(first, last)}
    if last >= local(home, service.clock.now_us()).date() - A_DAY:
        unsettled = unsettled_days(service.store, service.teaching, home.id) if home.live_us else []
        judged |= {
            i.day.date: replace(i, learned=False) for i in unsettled if first <= i.day.date <= last
        }
    return [judged[day] for day in sorted(judged)]


def viewed(
    records: Records, home: Row, judged: Sequence[JudgedDay], first: date, last: date
) -> list[DayView]:
    """From `first` to `last`. Earlier days say what was usual; the next has the last evening."""
    shown = [item for item in judged if first <= item.day.date <= last + A_DAY]
    if not shown:
        return []
    until_us = records.now_us if home.live_us else home.last_event_us
    episodes = episodes_table(shown, home.timezone, day_start_us(home, first), until_us)
    alerts = (
        Alert(row.time_us, AlertKind(row.kind), row.message, Audience(row.audience))
        for row in alerts_between(records, home, first, last)
        if row.state != schema.AlertState.WITHDRAWN
    )
    is_shown = schema.verdicts.c.date.between(first, last)
    said = {row.date: row for row in records.all(schema.verdicts, is_shown, home=home.id)}
    return [
        replace(view, status=Status(row.status), reasons=tuple(row.reasons))
        if (row := said.get(view.date))
        else view
        for view in day_views(judged, episodes, alerts_table(alerts, home.timezone))
        if first <= view.date <= last
    ]


def learned_before(judged: Sequence[JudgedDay], day: date) -> list[Day]:
    return routine_days([item for item in judged if item.day.date < day])[-HISTORY_DAYS:]


class UsualDay(NamedTuple):
    spans: Spans
    movement: Floats


def usual_day(learned: Sequence[Day]) -> UsualDay | None:
    if len(learned) < MIN_DAYS_OF_A_FIGURE:
        return None
    night = Usual(
        np.array([[day.markers["bedtime"], day.markers["rising"]] for day in learned])
    ).median
    spans: Spans = {}
    if not np.isnan(night).any():
        bedtime, rising = map(int, night)
        spans["sleep"] = [(max(bedtime, 0), rising), (min(bedtime + DAY, DAY), DAY)]
    return UsualDay(spans, np.round(np.array([day.movement for day in learned]).mean(axis=0)))


def zone_radars(day: Day, learned: Sequence[Day]) -> dict[str, charts.Radar]:
    """Of the zones that have sensors, each on its own scale."""
    hours = np.array([zone_hours(own.hourly_counts) for own in (*learned, day)])
    radars = {}
    for number, zone in enumerate(ZONES):
        if np.nansum(hours[:, number]):
            usual = Usual(hours[:-1, number]) if learned else None
            drawn = [hours[-1, number], *([usual.high] if usual else [])]
            radars[zone] = charts.radar(
                hours[-1, number], usual, max(np.nan_to_num(drawn).max(), 1)
            )
    return radars


class Sheet(NamedTuple):
    timetable: list[TimetableRow]
    costs: str
    deviations: list[str]


def marker_sheet(home: Row, day: Day, learned: Sequence[Day]) -> Sheet | None:
    """By the markers paper's method."""
    cost = DeviationCost(home_settings(home).marker_rules)
    for earlier in learned if day.is_whole else ():
        cost.learn(earlier)
    if not (found := cost.compare(day.date, measure_activities(day.intervals))):
        return None
    costs = wording.say(
        "day.costs", total=found.cost(weighted=False), weighted=found.cost(weighted=True)
    )
    return Sheet(timetable(found), costs, deviations(found))
