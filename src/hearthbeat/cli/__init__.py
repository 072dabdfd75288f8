"""The `hearthbeat` command. Each subcommand imports the library only when it runs."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from hearthbeat.cli.analyze import analyze, inspect
from hearthbeat.cli.copies import backup, erase, export, restore
from hearthbeat.cli.evaluate import evaluate
from hearthbeat.cli.people import invite, recipient, settings
from hearthbeat.cli.reproduce import reproduce
from hearthbeat.cli.serve import import_, serve, status
from hearthbeat.cli.setup import setup
from hearthbeat.cli.simulate import demo, simulate
from hearthbeat.cli.train import train
from hearthbeat.errors import InputError, StoreError

app = typer.Typer(
    help="Learn a person's routine from ambient sensors, and say which days were unusual.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
PANELS: dict[str, list[Callable[..., None]]] = {
    "Files": [demo, analyze, inspect, evaluate, train, simulate, reproduce],
    "The live service": [setup, serve, status, import_, recipient, invite, settings],
    "Its store": [backup, restore, export, erase],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(version("hearthbeat"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except StoreError as error:
        sys.exit(f"Error: the store cannot be used: {error}.")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'a file'} cannot be written: {error.strerror}.")
