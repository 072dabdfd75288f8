"""Workers on other machines, through a Dask scheduler."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, cast

from hearthbeat.errors import InputError
from hearthbeat.workers import Result, Workers

WAIT_SECONDS = 30
AHEAD_A_THREAD = 4


class Lost(str):
    """In place of the result of a task on which worker after worker died."""


def _seen_by_a_worker(folder: Path) -> tuple[str, bool]:
    return version("hearthbeat"), folder.is_dir()


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client

    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """Dask gives the work of a worker that dies to another."""
        from distributed import KilledWorker

        client, waiting, running = self._client, iter(tasks), deque[Any]()
        for _ in tasks:
            room = max(AHEAD_A_THREAD * max(sum(client.nthreads().values()), 1) - len(running), 0)
            running += (client.submit(task, pure=False) for task in islice(waiting, room))
            try:
                yield running.popleft().result()
            except KilledWorker:
                yield cast(Result, Lost("The workers that took it died, perhaps short of memory."))


@contextmanager
def cluster(address: str, shared: Path) -> Iterator[Cluster]:
    """Checks that its workers can take part."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask; in the clone, run: pip install ".[fleet]"'
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS / 3, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}; give one such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers.") from None
        for worker, seen in client.run(_seen_by_a_worker, shared, on_error="return").items():
            if isinstance(seen, Exception) or seen[0] != version("hearthbeat"):
                raise InputError(f"The worker {worker} needs Hearthbeat {version('hearthbeat')}.")
            if not seen[1]:
                raise InputError(
                    f"The worker {worker} cannot see {shared.parent}; choose a folder that all "
                    "machines have at the same path."
                )
        yield Cluster(client)
