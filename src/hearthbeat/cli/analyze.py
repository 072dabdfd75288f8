"""`hearthbeat analyze` and `hearthbeat inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import end_if_broken, show, show_analysis, show_notes, show_sensors
from hearthbeat.options import EpisodeSource, Method, Sensitivity


def analyze(
    files: inputs.Files,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    out: inputs.Out = Path("hearthbeat-out"),
    report: Annotated[bool, typer.Option(help="Write report.html as well as the tables.")] = True,
    method: Annotated[Method, typer.Option(help="The detector that scores days.")] = Method.DEFAULT,
    sensitivity: inputs.HowSensitive = Sensitivity.NORMAL,
    episodes: Annotated[
        EpisodeSource, typer.Option(help="Where activities come from.")
    ] = EpisodeSource.MODEL,
    models: inputs.ModelsFolder = None,
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
    scheduler: inputs.Scheduler = None,
) -> None:
    """Say which days were unusual, and how, in tables and a report."""
    from hearthbeat.analysis import Choices, analyze_into
    from hearthbeat.fleet import read_fleet
    from hearthbeat.writing import FILE_NAMES

    inputs.keep_inputs(files, (out / name for name in FILE_NAMES))
    choices = Choices.of(method, sensitivity, episodes, models)

    def run_in(timezone: str | None) -> None:
        with read_fleet(
            files,
            timezone=timezone,
            home=home,
            date_order=date_order,
            encoding=encoding,
            scheduler=scheduler,
            scratch=out if scheduler else None,
        ) as fleet:
            show_analysis(*analyze_into(out, fleet, choices, report=report), out, report)
        end_if_broken(list(fleet.broken))

    inputs.asking_for_zone(run_in, timezone)


def inspect(
    files: inputs.Files,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write the draft. Never overwritten.")
    ] = Path("home.toml"),
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
) -> None:
    """Show the rooms and sensor kinds found, and draft a home.toml in which to correct them."""
    from hearthbeat.sources.settings import draft_settings
    from hearthbeat.timeline.entrances import with_entrances

    reading = inputs.read_files(files, timezone, home, date_order, encoding)
    for recording in reading.recordings:
        first, last = recording.dates[0], recording.dates[-1]
        show(f"{recording.home.name}: {len(recording.events):,} rows, {first} to {last}")
    homes = [with_entrances(recording) for recording in reading.recordings]
    show_sensors(homes)
    show_notes(reading.all_notes)
    if out.exists():
        show(f"{out} exists and was left as it is. For a new draft, name another file with --out.")
        return
    out.write_text(draft_settings(homes), encoding="utf-8")
    show(f"Drafted {out}. Correct it, then add to analyze: --home {out}")
