"""`hearthbeat backup`, `restore`, `export` and `erase`."""

from pathlib import Path
from typing import Annotated

import typer

from hearthbeat.cli import inputs
from hearthbeat.cli.printing import show
from hearthbeat.cli.storing import WHO, Data, Database, HomeName, opened


def backup(file: Path, data: Data = None, database: Database = None) -> None:
    """Copy the whole store to one file, while the service runs."""
    from hearthbeat.service.store.copies import back_up

    with opened(data, database) as store:
        back_up(store, file, WHO)
    show(f"Backed up to {file}. It holds the secrets of sources and recipients: keep it safe.")


def restore(file: Path, data: Data = None, database: Database = None) -> None:
    """Fill a new store from a backup."""
    from hearthbeat.service.store import copies

    with opened(data, database, create=True) as store:
        copies.restore(store, file, WHO)
    show(f"Restored {file}.")


def export(
    name: HomeName = None,
    out: inputs.Out = Path("hearthbeat-export"),
    data: Data = None,
    database: Database = None,
) -> None:
    """Write all that is kept of a home as CSV files."""
    from hearthbeat.service.export import export_home
    from hearthbeat.service.store.homes import chosen_home

    with opened(data, database) as store:
        with store.reading() as records:
            home = chosen_home(records, name)
        export_home(store, home.id, out, WHO)
    show(f"Exported {home.name} to {out.resolve()}")


def erase(
    name: Annotated[str, typer.Argument(help="The home's name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    data: Data = None,
    database: Database = None,
) -> None:
    """Erase a home and all that is kept of it."""
    from hearthbeat.service.store.erasure import erase_home
    from hearthbeat.service.store.homes import chosen_home

    with opened(data, database) as store:
        with store.reading() as records:
            home = chosen_home(records, name or " ")
        if not yes:
            typer.confirm(f"Stop watching {home.name}, and erase all of it for good?", abort=True)
        erase_home(store, home.id, WHO)
    show(f"{home.name} is erased. Backups that were made earlier still hold it.")
