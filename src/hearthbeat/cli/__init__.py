"""The `hearthbeat` command. Each subcommand imports the library only when it runs."""

import sys

import typer

from hearthbeat.cli.analyze import analyze, inspect
from hearthbeat.cli.evaluate import evaluate
from hearthbeat.cli.reproduce import reproduce
from hearthbeat.cli.simulate import demo, simulate
from hearthbeat.cli.train import train
from hearthbeat.errors import InputError

app = typer.Typer(
    help="Learn a person's routine from ambient sensors, and say which days were unusual.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, analyze, inspect, evaluate, train, simulate, reproduce):
    app.command()(command)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'a file'} cannot be written: {error.strerror}.")
