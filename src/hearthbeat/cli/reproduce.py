"""`hearthbeat reproduce`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show, show_notes
from hearthbeat.options import Paper


def reproduce(
    paper: Annotated[Paper, typer.Argument(help="Whose method to run.")],
    files: inputs.Files,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default hearthbeat-out/PAPER.")
    ] = None,
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    seed: Annotated[int, typer.Option(help="For everything that is random.")] = 0,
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
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
) -> None:
    """Run a paper's whole method, and write its tables and figures beside corrected ones."""
    from hearthbeat.evaluation import reproduction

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
        date_order=date_order,
        encoding=encoding,
    )
    study, out = inputs.asking_for_zone(run, timezone), out or Path("hearthbeat-out", paper)
    written = (out / f"{name}.csv" for name in (*study.tables, *study.omitted))
    inputs.keep_inputs([*files, *filter(None, [labels])], written)
    study.write(out)
    show_notes(study.notes)
    show()
    for finding in study.findings:
        show(finding)
    show()
    show(f"Tables: {out.resolve()} ({', '.join(study.tables)})")
    show(f"Report: {out.resolve() / 'report.html'}")
