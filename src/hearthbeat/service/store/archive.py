"""All that was made of each day, for the charts. Like the checkpoints, it is a private cache."""

import logging
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

import zstandard

from hearthbeat.folders import private_folder, write_whole
from hearthbeat.judge import JudgedDay
from hearthbeat.service.store.database import Store
from hearthbeat.service.store.digests import code_digest
from hearthbeat.service.store.packing import packed, unpacked

EARLIEST = date(1900, 1, 1)
Month = dict[date, bytes]
log = logging.getLogger(__name__)


def _read(path: Path) -> Month:
    try:
        month: Month = unpacked(path.read_bytes())
    except (OSError, zstandard.ZstdError):
        return {}
    return month


class Archive:
    """A file a month."""

    def __init__(self, store: Store, home: int) -> None:
        self._folders = store.checkpoints, store.checkpoints / str(home)
        self._folder = self._folders[-1] / "days"

    def _path(self, day: date) -> Path:
        return self._folder / f"{day:%Y-%m}.{code_digest()}"

    def _paths(self, first: date, last: date) -> list[Path]:
        paths = sorted(self._folder.glob(f"*.{code_digest()}"))
        return [path for path in paths if self._path(first) <= path <= self._path(last)]

    def has(self, day: date) -> bool:
        return self._path(day).exists()

    def version(self) -> int:
        """Changes whenever a day does."""
        return max((path.stat().st_mtime_ns for path in self._paths(EARLIEST, date.max)), default=0)

    def keep(self, days: Sequence[JudgedDay]) -> None:
        try:
            for path, own in groupby(days, lambda item: self._path(item.day.date)):
                for folder in (*self._folders, self._folder):
                    private_folder(folder)
                month = _read(path) | {item.day.date: packed(item) for item in own}
                for outdated in set(self._folder.glob(f"{path.stem}.*")) - {path}:
                    outdated.unlink()
                write_whole(path, packed(month))
        except OSError as error:
            log.warning("A day's charts could not be saved: %s.", error.strerror)

    def days(self, first: date = EARLIEST, last: date = date.max) -> list[JudgedDay]:
        months = map(_read, self._paths(first, last))
        return [unpacked(m[day]) for m in months for day in sorted(m) if first <= day <= last]

    def forget_before(self, first: date) -> None:
        for path in self._folder.glob("*.*"):
            if path.stem < self._path(first).stem:
                path.unlink()
        if kept := {d: own for d, own in _read(self._path(first)).items() if d >= first}:
            write_whole(self._path(first), packed(kept))
