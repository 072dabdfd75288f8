"""The options with which the service's commands find their store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearthbeat.errors import InputError

if TYPE_CHECKING:
    from hearthbeat.service.store.database import Store

WHO = "the command line"

Data = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        envvar="HEARTHBEAT_DATA",
        help="The service's folder. By default, hearthbeat in your configuration folder.",
    ),
]
Database = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="HEARTHBEAT_DATABASE", help="PostgreSQL, in place of SQLite."
    ),
]
HomeName = Annotated[
    str | None, typer.Option("--name", help="The home's name. The only one needs none.")
]


@contextmanager
def opened(data: Path | None, database: str | None, *, create: bool = False) -> Iterator["Store"]:
    from pydantic import ValidationError

    from hearthbeat.service.store.database import FILE_NAME, Store
    from hearthbeat.sources.settings import explain_invalid

    folder = data or Path(typer.get_app_dir("hearthbeat"))
    if not (create or database or (folder / FILE_NAME).exists()):
        raise InputError(f"There is no store in {folder}; run `hearthbeat setup`, or give --data.")
    try:
        with closing(Store(folder, database)) as store:
            yield store
    except ValidationError as error:
        raise InputError(f"That cannot be used: {explain_invalid(error.errors()[0])}.") from None
