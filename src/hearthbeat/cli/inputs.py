"""The options with which every command reads its files."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from hearthbeat.errors import InputError, TimezoneNeededError
from hearthbeat.options import DateOrder, Sensitivity

if TYPE_CHECKING:
    from hearthbeat.evaluation.study import Study
    from hearthbeat.sources.reading import Reading

Result = TypeVar("Result")

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="CSV, Excel, Parquet, JSON, Home Assistant's history or database, "
        "Zigbee2MQTT logs, TIHM or CASAS; or a folder or zip of them.",
    ),
]
Timezone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The home's time zone, such as Europe/London.")
]
HomeFile = Annotated[
    Path | None, typer.Option(metavar="home.toml", help="Corrections to rooms and sensor kinds.")
]
Order = Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2026.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The files' text encoding.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
HowSensitive = Annotated[
    Sensitivity, typer.Option(help="High notices more and sooner, with more false alarms.")
]
ModelsFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Models from `hearthbeat train`.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers can see --out."),
]
Seed = Annotated[int, typer.Option(help="For everything that is random.")]


def read_files(
    files: list[Path],
    timezone: str | None,
    home: Path | None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> "Reading":
    from hearthbeat.sources.reading import read

    read_in = partial(read, files, home=home, date_order=date_order, encoding=encoding)
    return asking_for_zone(read_in, timezone)


def asking_for_zone(run: Callable[..., Result], timezone: str | None) -> Result:
    """Asks for the time zone if it turns out to be needed and somebody is there to answer."""
    try:
        return run(timezone=timezone)
    except TimezoneNeededError:
        if not sys.stdin.isatty():
            raise
    question = "The times are not on the home's clock. Its time zone (such as Europe/London)"
    return run(timezone=typer.prompt(question, err=True))


def keep_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    written = {path.resolve() for path in outputs}
    for path in inputs:
        if path.resolve() in {output.parent for output in written}:
            raise InputError(f"{path} would hold both data and results; choose another --out.")
        if path.resolve() in written:
            raise InputError(f"{path} would be overwritten; choose another place with --out.")


def write_study(study: "Study", out: Path, inputs: Iterable[Path]) -> None:
    keep_inputs(inputs, (out / f"{name}.csv" for name in (*study.tables, *study.omitted)))
    study.write(out)
