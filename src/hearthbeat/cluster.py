"""Workers on other machines, through a Dask scheduler."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from hearthbeat.errors import InputError
from hearthbeat.workers import KILLED, Lost, Result, Workers

WAIT_SECONDS = 30
AHEAD_A_THREAD = 4


def _seen_by_a_worker(folder: Path) -> tuple[str, bool]:
    return version("hearthbeat"), folder.is_dir()


class Cluster(Workers):
    def __init__(self, client: Any) -> None:
        self._client = client

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                return future.result(WAIT_SECONDS)
            except KilledWorker:
                return Lost(KILLED)
            except TimeoutError:
                self._client.wait_for_workers(1, WAIT_SECONDS)

    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result | Lost]:
        """Dask gives the work of a worker that dies to another."""
        client, waiting, running = self._client, iter(tasks), deque[Any]()
        try:
            for _ in tasks:
                room = AHEAD_A_THREAD * max(sum(client.nthreads().values()), 1) - len(running)
                running += (client.submit(own, pure=False) for own in islice(waiting, max(room, 0)))
                yield self._result(running.popleft())
        except (CancelledError, OSError) as error:
            raise InputError(
                "The scheduler, or all of its workers, went away; run it again."
            ) from error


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
