"""The offline report: a page for a home and, for several, a ranked list that links to each."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np

from hearthbeat import wording
from hearthbeat.detectors.methods import days_to_learn
from hearthbeat.progress import Progress
from hearthbeat.routine.usual import LEARNING_DAYS, Usual
from hearthbeat.views import charts, pages
from hearthbeat.views.alerts import alert_list, delay_view
from hearthbeat.views.days import DayView, day_views
from hearthbeat.views.overviews import by_month, habit_marks
from hearthbeat.views.summary import RECENT_DAYS, home_row, summarise_home
from hearthbeat.views.trends import trend_view

if TYPE_CHECKING:
    from hearthbeat.results import Analysis, HomeAnalysis


def _radars(days: Sequence[DayView]) -> list[tuple[DayView, charts.Radar]]:
    week = days[-RECENT_DAYS:]
    usuals = [Usual(np.array(d.earlier_hourly)) if d.earlier_hourly else None for d in week]
    drawn = [day.hourly for day in week] + [usual.high for usual in usuals if usual]
    full_scale = max(np.nan_to_num(drawn).max(), 1)
    return [(d, charts.radar(d.hourly, u, full_scale)) for d, u in zip(week, usuals, strict=True)]


def _home_page(analysis: "Analysis", home: "HomeAnalysis", days: list[DayView]) -> str:
    alone, zone = len(analysis.homes) == 1, ZoneInfo(home.home.timezone)
    drifts = [drift for day in days for drift in day.drifts if drift.noticed == day.date]
    return pages.render(
        "home.html",
        name=home.home.name,
        timezone=home.home.timezone,
        simulated=analysis.simulated,
        in_list=not alone,
        days=days,
        summary=summarise_home(days, home.tables.sensors, days_to_learn(analysis.method)),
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
        notes=[*home.notes, *(analysis.notes if alone else ())],
    )


def _first_page(analysis: "Analysis", folder: Path | None, progress: bool) -> str:
    """With several homes, each one's own page goes into `folder`, if there is one."""
    views = (
        (
            home,
            day_views(home.judged, home.tables.episodes, home.tables.alerts, home.tables.readings),
        )
        for home in analysis.homes
    )
    if len(analysis.homes) == 1:
        return _home_page(analysis, *next(views))
    last, rows = max(home.judged[-1].day.date for home in analysis.homes), []
    silent = {home.home.name: home.last_activity for home in analysis.fallen_silent}
    with Progress(wording.say("progress.reporting"), len(analysis.homes), shown=progress) as bar:
        for home, days in views:
            name = home.home.name
            if folder:
                pages.write_page(folder, pages.page_name(name), _home_page(analysis, home, days))
            link = pages.page_name(name) if folder else ""
            rows.append(home_row(name, link, days, last, silent.get(name)))
            bar.advance()
    return pages.render(
        "homes.html",
        rows=sorted(rows, key=lambda row: (-row.attention, row.name)),
        last=last,
        silent=len(silent),
        simulated=analysis.simulated,
        notes=analysis.notes,
    )


def write_report(analysis: "Analysis", folder: Path, progress: bool) -> None:
    pages.write_page(folder, pages.FIRST_PAGE, _first_page(analysis, folder, progress))


def notebook_view(analysis: "Analysis") -> str:
    return pages.framed(_first_page(analysis, None, progress=False))
