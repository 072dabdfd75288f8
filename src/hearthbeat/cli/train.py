"""`hearthbeat train`."""

from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_notes


def train(
    files: inputs.Files,
    out: inputs.Out = Path("hearthbeat-models"),
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    own: Annotated[bool, typer.Option(help="Fit each home's own recogniser.")] = True,
    general: Annotated[
        bool | None,
        typer.Option(help="Fit one for homes without labels. By default, from five homes on."),
    ] = None,
    check: Annotated[bool, typer.Option(help="Score a second fit on the last 30% of days.")] = True,
    verdict: Annotated[
        bool, typer.Option("--verdict", help="Fit the verdict's model instead. Needs no labels.")
    ] = False,
    stillness: Annotated[
        bool,
        typer.Option("--stillness", help="Fit the limits of stillness instead. Needs no labels."),
    ] = False,
    seed: inputs.Seed = 0,
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
) -> None:
    """Learn to recognise activities from labelled events, or to judge days or stillness."""
    from hearthbeat.activities.annotations import activity_of
    from hearthbeat.folders import private_folder
    from hearthbeat.training import homes

    private_folder(out)  # so that a folder that cannot be made is known before the long work
    options = {"own": own, "general": general, "check": check, "seed": seed}
    options |= {"verdict": verdict, "stillness": stillness}
    run = partial(homes.train, files, home=home, date_order=date_order, encoding=encoding)
    trained = inputs.asking_for_zone(partial(run, **options), timezone)
    trained.write(out)
    show_notes(trained.notes)
    for recogniser in trained.own:
        show(f"{recogniser.home}: the labels learned, by the activity that their words name:")
        for activity, labels in groupby(sorted(recogniser.labels, key=activity_of), activity_of):
            show(f"  {activity.name.lower():9}{', '.join(sorted(labels))}")
    if trained.general:
        show("Fitted a general recogniser, which takes the place of the shipped one.")
    if trained.verdict:
        show(f"Fitted the verdict on {len(trained.verdict.homes)} homes.")
    if trained.stillness:
        show(f"Fitted the limits of stillness on {len(trained.stillness.homes)} homes.")
    if trained.checks is not None:
        show("Fitted on the first 70% of days and scored on the rest (1 is perfect):")
        for name, model, f1, balanced in trained.checks.rows():
            show(f"  {name}, {model}: weighted F1 {f1:.2f}, balanced accuracy {balanced:.2f}")
    show(f"To use them, add to analyze: --models {out}")
