"""The offline report: a page for a home and, for several, a ranked list that links to each."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat.detectors.methods import recipe_for
from hearthbeat.one_home import HomeAnalysis
from hearthbeat.routine.usual import LEARNING_DAYS, Usual
from hearthbeat.run import Run
from hearthbeat.sources.rows import listed
from hearthbeat.views import charts, pages
from hearthbeat.views.alerts import alert_list, delay_view
from hearthbeat.views.days import DayView, day_views
from hearthbeat.views.home_rows import HomeRow, home_row
from hearthbeat.views.overviews import by_month, habit_marks
from hearthbeat.views.summary import RECENT_DAYS, summarise_home
from hearthbeat.views.trends import trend_view


def _radars(days: Sequence[DayView]) -> list[tuple[DayView, charts.Radar]]:
    week = days[-RECENT_DAYS:]
    usuals = [Usual(np.array(d.earlier_hourly)) if d.earlier_hourly else None for d in week]
    drawn = [day.hourly for day in week] + [usual.high for usual in usuals if usual]
    full_scale = max(np.nan_to_num(drawn).max(), 1)
    return [(d, charts.radar(d.hourly, u, full_scale)) for d, u in zip(week, usuals, strict=True)]


def _home_page(home: HomeAnalysis, run: Run, days: list[DayView]) -> str:
    zone = ZoneInfo(home.home.timezone)
    drifts = [drift for day in days for drift in day.drifts if drift.noticed == day.date]
    return pages.render(
        "home.html",
        name=home.home.name,
        timezone=home.home.timezone,
        simulated=run.simulated,
        in_list=not run.is_alone,
        days=days,
        summary=summarise_home(days, home.tables.sensors, recipe_for(run.method).days_to_learn),
        last_activity=home.last_activity,
        present=home.present,
        sent=alert_list(home.judged, zone),
        delays=home.stillness and delay_view(home.stillness, home.home.tells_pet_apart),
        habits=habit_marks(home.habits, home.judged),
        trends=[trend_view(trend, drifts) for trend in home.trends],
        learning_days=LEARNING_DAYS,
        months=by_month(days),
        radars=_radars(days),
        sensors=home.tables.sensors.rows(named=True),
        notes=[*home.notes, *(run.notes if run.is_alone else ())],
    )


def _days(home: HomeAnalysis) -> list[DayView]:
    return day_views(home.judged, home.tables.episodes, home.tables.alerts, home.tables.readings)


def _row(home: HomeAnalysis, run: Run, days: list[DayView], link: str) -> HomeRow:
    silent_since = home.last_activity if run.has_fallen_silent(home.last_activity) else None
    return home_row(home.home.name, link, days, run.last_day, silent_since)


def page_and_row(home: HomeAnalysis, run: Run) -> tuple[str, HomeRow | None]:
    """A home that is alone is in no list."""
    days = _days(home)
    row = None if run.is_alone else _row(home, run, days, pages.page_name(home.home.name))
    return _home_page(home, run, days), row


def list_page(rows: Sequence[HomeRow], run: Run) -> str:
    return pages.render(
        "homes.html",
        rows=sorted(rows, key=lambda row: (-row.attention, row.name)),
        last=run.last_day,
        silent=sum(row.is_silent for row in rows),
        broken=len(run.broken),
        broken_names=listed(list(run.broken)),
        simulated=run.simulated,
        notes=run.notes,
    )


def notebook_view(homes: Sequence[HomeAnalysis], run: Run) -> str:
    if run.is_alone:
        return pages.framed(page_and_row(homes[0], run)[0])
    return pages.framed(list_page([_row(home, run, _days(home), "") for home in homes], run))
