"""A progress bar for terminals and notebooks, which appears only once work has proved long."""

import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.5


class Progress:
    def __init__(self, description: str, total: int, *, shown: bool = True) -> None:
        self._description, self._total, self._done = description, total, 0
        self._show_at = time.monotonic() + QUIET_SECONDS if shown else float("inf")
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        if self._bar is None and time.monotonic() >= self._show_at:
            import rich.console
            import rich.progress

            console = rich.console.Console(stderr=True)
            watched = console.is_terminal or console.is_jupyter
            self._bar = rich.progress.Progress(console=console, transient=True, disable=not watched)
            self._bar.add_task(self._description, total=self._total)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
