"""Slow work that a page has asked for. It runs in another process, so no alert waits for it."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import Any, TypeVar

from hearthbeat.errors import InputError
from hearthbeat.wording import say

RESULTS_KEPT, WAITING_AT_MOST = 200, 20
IDLE_SECONDS = 60  # after which the process, with JAX in it, gives its memory back
Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Workshop:
    def __init__(self) -> None:
        self._jobs: dict[Hashable, Future[Any]] = {}
        self._lock, self._clerk = Lock(), ThreadPoolExecutor(1, "workshop")
        self._process: Any = None

    def _run(self, prepare: Callable[[], Callable[[], Result]]) -> Result:
        from joblib.externals.loky import ProcessPoolExecutor

        self._process = self._process or ProcessPoolExecutor(1, timeout=IDLE_SECONDS)
        try:
            result: Result = self._process.submit(prepare()).result()
        except Exception:
            log.exception("Work for a page failed.")
            self._stop_process()
            raise
        return result

    def result(self, key: Hashable, prepare: Callable[[], Callable[[], Result]]) -> Result | None:
        """None until it is ready. `prepare` runs here, and gives what is to run there."""
        with self._lock:
            if key not in self._jobs:
                if sum(not job.done() for job in self._jobs.values()) >= WAITING_AT_MOST:
                    return None
                self._jobs[key] = self._clerk.submit(self._run, prepare)
                self._jobs = dict(list(self._jobs.items())[-RESULTS_KEPT:])
            if (job := self._jobs[key]).done() and job.exception():
                del self._jobs[key]
                raise InputError(say("dash.work_failed"))
        return job.result() if job.done() else None

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.shutdown(kill_workers=True)

    def close(self) -> None:
        self._clerk.shutdown(wait=False, cancel_futures=True)
        self._stop_process()
