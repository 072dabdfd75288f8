"""Where homes' rows wait for their turn: in memory while they are few, and then in files."""

import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

Thing = TypeVar("Thing")
ROWS_IN_MEMORY = 1_000_000


def _itself(thing: Thing) -> Thing:
    return thing


def _stored(path: str, offset: int) -> Any:
    with Path(path).open("rb") as file:
        file.seek(offset)
        return pickle.load(file)


@dataclass
class Shelf:
    """`folder` must be private, since pickles are read from it. Without one, none is used."""

    folder: Path | None = None
    rows_left: int = ROWS_IN_MEMORY

    def put(self, things: Iterable[Thing], rows: int = 0) -> list[Callable[[], Thing]]:
        """For each, a way to fetch it that can be sent to another process."""
        self.rows_left -= rows
        if self.folder is None or self.rows_left > 0:
            return [partial(_itself, thing) for thing in things]
        fetches: list[Callable[[], Thing]] = []
        with NamedTemporaryFile(dir=self.folder, delete=False) as file:
            for thing in things:
                fetches.append(partial(_stored, file.name, file.tell()))
                pickle.dump(thing, file, pickle.HIGHEST_PROTOCOL)
        return fetches
