"""The offline report: a page for a home and, for several, a ranked list that links to each."""

import calendar
import hashlib
import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import numpy as np
from markupsafe import escape

from hearthbeat import wording
from hearthbeat.progress import Progress
from hearthbeat.routine.usual import Usual
from hearthbeat.verdict.decide import Status
from hearthbeat.views import charts
from hearthbeat.views.days import DayView, day_views
from hearthbeat.views.summary import RECENT_DAYS, HomeRow, home_row, summarise_home

if TYPE_CHECKING:
    from hearthbeat.analysis import Analysis, HomeAnalysis

HOMES_FOLDER = "homes"


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hearthbeat.views"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording.say, wording=wording, charts=charts, statuses=Status)
    return environment


def _radars(days: Sequence[DayView]) -> list[tuple[DayView, charts.Radar]]:
    week = days[-RECENT_DAYS:]
    usuals = [Usual(np.array(d.earlier_hourly)) if d.earlier_hourly else None for d in week]
    drawn = [day.hourly for day in week] + [usual.high for usual in usuals if usual]
    full_scale = max(np.nan_to_num(drawn).max(), 1)
    return [(d, charts.radar(d.hourly, u, full_scale)) for d, u in zip(week, usuals, strict=True)]


def _months(days: Sequence[DayView]) -> list[tuple[list[DayView], list[list[date]]]]:
    return [
        (list(own), calendar.Calendar().monthdatescalendar(*month))
        for month, own in groupby(days, key=lambda day: (day.date.year, day.date.month))
    ]


def _home_page(analysis: "Analysis", home: "HomeAnalysis", days: list[DayView]) -> str:
    alone = len(analysis.homes) == 1
    return (
        _templates()
        .get_template("home.html")
        .render(
            name=home.home.name,
            timezone=home.home.timezone,
            simulated=analysis.simulated,
            in_list=not alone,
            days=days,
            by_date={day.date: day for day in days},
            summary=summarise_home(home.home, days),
            months=_months(days),
            radars=_radars(days),
            sensors=home.tables.sensors.rows(named=True),
            notes=[*home.notes, *(analysis.notes if alone else ())],
        )
    )


def _page_name(home: str) -> str:
    """Safe on any file system, and apart for names that differ only in case or punctuation."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", home).strip("-")[:40]
    return (
        f"{HOMES_FOLDER}/{readable or 'home'}-{hashlib.sha256(home.encode()).hexdigest()[:8]}.html"
    )


def _last_day(analysis: "Analysis") -> date:
    return max(home.judged[-1].day.date for home in analysis.homes)


def _list_page(analysis: "Analysis", rows: list[HomeRow]) -> str:
    return (
        _templates()
        .get_template("homes.html")
        .render(
            rows=sorted(rows, key=lambda row: (-row.attention, row.name)),
            last=_last_day(analysis),
            simulated=analysis.simulated,
            notes=analysis.notes,
        )
    )


def write_report(analysis: "Analysis", folder: Path, progress: bool) -> None:
    alone, last, rows = len(analysis.homes) == 1, _last_day(analysis), []
    with Progress(wording.say("progress.reporting"), len(analysis.homes), shown=progress) as bar:
        for home in analysis.homes:
            days = day_views(home.judged, home.tables)
            page = "report.html" if alone else _page_name(home.home.name)
            (folder / page).parent.mkdir(exist_ok=True)
            (folder / page).write_text(_home_page(analysis, home, days), encoding="utf-8")
            rows.append(home_row(home.home.name, page, days, last))
            bar.advance()
    if not alone:
        (folder / "report.html").write_text(_list_page(analysis, rows), encoding="utf-8")


def notebook_view(analysis: "Analysis") -> str:
    """The report's first page, in a frame that keeps its styles from the notebook's."""
    views = ((home, day_views(home.judged, home.tables)) for home in analysis.homes)
    if len(analysis.homes) == 1:
        # Links to a day would otherwise resolve against the notebook's own address.
        page = _home_page(analysis, *next(views)).replace(
            "<head>", '<head><base href="about:srcdoc">'
        )
    else:
        last = _last_day(analysis)
        page = _list_page(analysis, [home_row(h.home.name, "", days, last) for h, days in views])
    return f'<iframe title="Hearthbeat" width="100%" height="720" srcdoc="{escape(page)}"></iframe>'
