"""What the commands show in a terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from hearthbeat import wording
from hearthbeat.wording import say

if TYPE_CHECKING:
    from hearthbeat.evaluation.study import Study
    from hearthbeat.run import Run
    from hearthbeat.sources.home import Home
    from hearthbeat.writing import Brief

SOME_BROKEN = 3


def show(text: str = "", *, err: bool = False) -> None:
    """Names come from files, and must not be able to steer the terminal."""
    typer.echo("".join(c if c.isprintable() else "?" for c in text), err=err)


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


def show_analysis(run: "Run", briefs: Sequence["Brief"], out: Path, report: bool) -> None:
    from hearthbeat.writing import LATEST_KEPT

    def where(brief: "Brief") -> str:
        return "" if run.is_alone else f"{brief.home.name}, "

    show_sensors([brief.home for brief in briefs])
    show_notes([*run.notes, *(note for brief in briefs for note in brief.notes)])
    statuses = Counter(status for brief in briefs for status in brief.statuses.elements())
    counts = sorted(((count, status) for status, count in statuses.items()), reverse=True)
    homes = f" of {len(briefs)} homes" if len(briefs) > 1 else ""
    show()
    show(f"Days{homes}: {', '.join(f'{count} {status}' for count, status in counts)}.")
    if unusual := [(day, where(b), reasons) for b in briefs for day, reasons in b.unusual]:
        show("Latest unusual days:")
    for day, home, reasons in sorted(unusual)[-LATEST_KEPT:]:
        show(f"  {home}{wording.day_name(day, 'full')}: {reasons}")
    if alerts := [(time, where(b), message) for b in briefs for time, message in b.alerts]:
        show("Latest alerts that would have been sent:")
    for time, home, message in sorted(alerts)[-LATEST_KEPT:]:
        show(f"  {home}{wording.moment(time)}: {message}")
    silent = (brief for brief in briefs if run.has_fallen_silent(brief.last_activity))
    for brief in nlargest(LATEST_KEPT, silent, key=lambda brief: brief.last_activity):
        show(f"{brief.home.name}: {say('homes.silent', since=wording.moment(brief.last_activity))}")
    if run.is_alone:
        show(say("summary.last_activity", time=wording.moment(run.last_activity)))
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


def end_if_broken(broken: Sequence[str]) -> None:
    """The others' results are written, but a script must not take them for all."""
    from hearthbeat.sources.rows import listed

    if broken:
        show(say("homes.broken", count=len(broken), names=listed(broken)), err=True)
        raise typer.Exit(SOME_BROKEN)
