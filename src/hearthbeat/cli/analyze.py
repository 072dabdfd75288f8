"""`hearthbeat analyze` and `hearthbeat inspect`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_analysis, show_notes, show_sensors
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
) -> None:
    """Say which days were unusual, and how, in tables and a report."""
    from hearthbeat.analysis import analyze_reading
    from hearthbeat.models import load_models
    from hearthbeat.sources.mixed import read_with_counts
    from hearthbeat.tables import TABLE_NAMES

    inputs.keep_inputs(
        files, (out / f"{name}.csv" for name in (*TABLE_NAMES, "set_aside", "repairs"))
    )
    given = load_models(models) if models else None
    read = partial(read_with_counts, files, home=home, order=date_order, encoding=encoding)
    reading = inputs.asking_for_zone(read, timezone)
    analysis = analyze_reading(
        reading, method=method, sensitivity=sensitivity, episodes=episodes, models=given
    )
    analysis.write(out, report=report)
    show_analysis(analysis, out, report)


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
