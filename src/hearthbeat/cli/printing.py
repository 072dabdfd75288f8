"""What the commands show in a terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from hearthbeat import wording
from hearthbeat.wording import say

if TYPE_CHECKING:
    from hearthbeat.evaluation.study import Study
    from hearthbeat.results import Analysis
    from hearthbeat.sources.home import Home

LATEST_SHOWN = 5


def show(text: str = "") -> None:
    """Names come from files, and must not be able to steer the terminal."""
    typer.echo("".join(c if c.isprintable() else "?" for c in text))


def show_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        show(f"Note: {note}")


def show_sensors(homes: Sequence["Home"]) -> None:
    """Sensors that several homes have alike are shown once."""
    sensors = Counter(sensor for home in homes for sensor in home.sensors)
    rows = [
        (s.name, say(f"kind.{s.kind}"), say(f"room.{s.room or 'unplaced'}"), count)
        for s, count in sorted(sensors.items(), key=lambda item: item[0].name)
    ]
    name_width, kind_width = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
    show("Sensors:")
    for name, kind, room, count in rows:
        in_homes = f" ({count} of {len(homes)} homes)" if len(homes) > 1 else ""
        show(f"  {name:{name_width}}  {kind:{kind_width}}  {room}{in_homes}")


def show_analysis(analysis: "Analysis", out: Path, report: bool) -> None:
    show_sensors([home.home for home in analysis.homes])
    show_notes([*analysis.notes, *(note for home in analysis.homes for note in home.notes)])
    days = analysis.days
    counts = days["status"].value_counts().sort("count", "status", descending=True).iter_rows()
    homes = f" of {len(analysis.homes)} homes" if len(analysis.homes) > 1 else ""
    show()
    show(f"Days{homes}: {', '.join(f'{count} {status}' for status, count in counts)}.")
    unusual = days.filter(status="unusual").sort("date", "home").tail(LATEST_SHOWN)
    if len(unusual):
        show("Latest unusual days:")
    for home, date, reasons in unusual.select("home", "date", "reasons").iter_rows():
        show(f"  {f'{home}, ' if homes else ''}{wording.day_name(date, 'full')}: {reasons}")
    alerts = [
        (time, f"{home.home.name}, " if homes else "", message)
        for home in analysis.homes
        for time, kind, message in home.tables.alerts.select("time", "kind", "message").iter_rows()
        if kind != "unusual-day"
    ]
    if alerts:
        show("Latest alerts that would have been sent:")
    for time, home, message in sorted(alerts)[-LATEST_SHOWN:]:
        show(f"  {home}{wording.moment(time)}: {message}")
    for silent in analysis.fallen_silent[:LATEST_SHOWN]:
        show(
            f"{silent.home.name}: {say('homes.silent', since=wording.moment(silent.last_activity))}"
        )
    if not homes:
        show(say("summary.last_activity", time=wording.moment(analysis.homes[0].last_activity)))
    show()
    show(f"Tables: {out.resolve()}")
    if report:
        show(f"Report: {out.resolve() / 'report.html'}")


def show_study(study: "Study", out: Path) -> None:
    show_notes(study.notes)
    show()
    for line in (*study.printed, *[""] * bool(study.printed), *study.findings):
        show(line)
    show()
    show(f"Tables: {out.resolve()} ({', '.join(study.tables)})")
    show(f"Report: {out.resolve() / 'report.html'}")
