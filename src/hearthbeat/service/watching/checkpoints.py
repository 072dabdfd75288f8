"""A home's learned state at the end of recent days, so that a restart or a late event costs a day.

They are a cache: without them the same state is learned again from the stored events. They are
pickles, so they stay in the private data folder and are no part of a backup.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

from hearthbeat.folders import private_folder, write_whole
from hearthbeat.service.store.digests import code_digest, digest
from hearthbeat.service.store.packing import packed, unpacked

KEPT = 3
log = logging.getLogger(__name__)


class Checkpoints:
    def __init__(self, folder: Path, models: Sequence[object], *learned_under: object) -> None:
        """One is good only for the same code, and the same `learned_under`."""
        self._models = models  # which all homes share
        self._folder, self.key = folder, digest(repr((code_digest(), learned_under)).encode())

    def _paths(self) -> dict[int, Path]:
        """Newest first."""
        paths = {int(path.stem): path for path in self._folder.glob(f"*.{self.key}")}
        return dict(sorted(paths.items(), reverse=True))

    def forget_after(self, time_us: int) -> None:
        for path in self._folder.glob("*.*"):
            if int(path.stem) > time_us:
                path.unlink()

    def newest(self) -> object | None:
        for path in self._paths().values():
            try:
                state: object = unpacked(path.read_bytes(), self._models)
            except Exception:  # a power cut can leave any bytes, and so any error
                log.warning("The checkpoint %s is damaged, and was passed over.", path.name)
            else:
                return state
        return None

    def save(self, time_us: int, state: object) -> None:
        try:
            private_folder(self._folder.parent)
            write_whole(
                private_folder(self._folder) / f"{time_us}.{self.key}", packed(state, self._models)
            )
        except OSError as error:
            log.warning("A checkpoint could not be saved: %s.", error.strerror)
        for path in {*self._folder.glob("*.*")} - {*list(self._paths().values())[:KEPT]}:
            path.unlink(missing_ok=True)
