"""`hearthbeat evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import end_if_broken, show_study
from hearthbeat.options import Sensitivity


def evaluate(
    files: inputs.Files,
    out: inputs.Out = Path("hearthbeat-out/evaluation"),
    timezone: inputs.Timezone = None,
    home: inputs.HomeFile = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of home,date[,label].")
    ] = None,
    label_type: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The one label that is anomalous.")
    ] = None,
    rounds: Annotated[
        int, typer.Option(help="Copies of each home, with every third day changed.")
    ] = 3,
    folds: Annotated[
        int | None, typer.Option(help="Fit the verdict anew, without the homes being scored.")
    ] = None,
    sensitivity: inputs.HowSensitive = Sensitivity.NORMAL,
    models: inputs.ModelsFolder = None,
    seed: inputs.Seed = 0,
    date_order: inputs.Order = None,
    encoding: inputs.Encoding = "utf-8",
    scheduler: inputs.Scheduler = None,
) -> None:
    """Replay your homes with changes written in, and compare every method at one alert rate."""
    from hearthbeat.evaluation import verdicts
    from hearthbeat.folders import private_folder

    private_folder(out)  # so that a folder that cannot be made is known before the long work
    run = partial(
        verdicts.evaluate,
        files,
        home=home,
        labels=labels,
        label_type=label_type,
        rounds=rounds,
        folds=folds,
        sensitivity=sensitivity,
        models=models,
        seed=seed,
        date_order=date_order,
        encoding=encoding,
        scheduler=scheduler,
        scratch=out if scheduler else None,
    )
    study = inputs.asking_for_zone(run, timezone)
    inputs.write_study(study, out, [*files, *filter(None, [labels])])
    show_study(study, out)
    end_if_broken(list(study.broken))
