"""`hearthbeat reproduce`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show_study
from hearthbeat.options import Grid, Paper


def reproduce(
    paper: Annotated[Paper, typer.Argument(help="Whose method to run.")],
    files: inputs.Files,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default hearthbeat-out/PAPER.")
    ] = None,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    seed: inputs.Seed = 0,
    development_days: Annotated[int, typer.Option(help="gru: the days to train on.")] = 21,
    test_days: Annotated[int, typer.Option(help="gru: the last days, held out.")] = 7,
    select_on: Annotated[
        str | None, typer.Option(metavar="HOME", help="markers: the home to choose a model on.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="forest: a CSV of home,date[,label].")
    ] = None,
    label_type: Annotated[
        str | None, typer.Option(metavar="LABEL", help="forest: the one label that is anomalous.")
    ] = None,
    grid: Annotated[
        Grid, typer.Option(help="activities: quick takes minutes; full, days without a GPU.")
    ] = Grid.QUICK,
    gap_minutes: Annotated[
        float, typer.Option(help="habits: the longest wait between a rule's steps.")
    ] = 60,
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
) -> None:
    """Run a paper's whole method, and write its tables and figures beside corrected ones."""
    from hearthbeat.evaluation import reproduction

    out = out or Path("hearthbeat-out", paper)
    run = partial(
        reproduction.reproduce,
        paper,
        files,
        home=home,
        seed=seed,
        development_days=development_days,
        test_days=test_days,
        select_on=select_on,
        labels=labels,
        label_type=label_type,
        grid=grid,
        resume=out / "fits",
        gap_minutes=gap_minutes,
        date_order=date_order,
        encoding=encoding,
    )
    study = inputs.asking_for_zone(run, timezone)
    inputs.write_study(study, out, [*files, *filter(None, [labels])])
    show_study(study, out)
