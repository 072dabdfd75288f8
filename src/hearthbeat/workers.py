"""Independent pieces of work: in this process, or on every core."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from hearthbeat.errors import InputError
from hearthbeat.progress import Progress

Result = TypeVar("Result")
KILLED = "The process that worked on it died, perhaps short of memory."


class Lost(str):
    """In place of a task's result: why there is none."""


class Workers:
    """In this process."""

    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result | Lost]:
        """In order, and only a few ahead of the one that is asked for."""
        return (task() for task in tasks)

    def shown(
        self, description: str, tasks: Sequence[Callable[[], Result]], progress: bool
    ) -> Iterator[Result | Lost]:
        with Progress(description, len(tasks), shown=progress) as bar:
            for result in self.each(tasks):
                yield result
                bar.advance()


class Cores(Workers):
    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result | Lost]:
        """After a worker has died, the next task runs alone, to see whether it was the cause."""
        from joblib import Parallel, delayed, parallel_config

        # Where psutil is installed, a worker that has grown on a long history is replaced.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        done, is_suspect = 0, False
        while batch := tasks[done : done + 1 if is_suspect else None]:
            with parallel_config("loky", inner_max_num_threads=1):
                parallel = Parallel(n_jobs=-1 if len(tasks) > 1 else 1, return_as="generator")
            try:
                for result in parallel(delayed(task)() for task in batch):
                    done += 1
                    yield result
                is_suspect = False
            except BrokenProcessPool:
                if is_suspect:
                    done += 1
                    yield Lost(KILLED)
                is_suspect = not is_suspect


def whole(results: Iterable[Result | Lost]) -> Iterator[Result]:
    for result in results:
        if isinstance(result, Lost):
            raise InputError(result)
        yield result


def run_all(
    description: str,
    tasks: Sequence[Callable[[], Result]],
    progress: bool,
    in_parallel: bool = True,
) -> list[Result]:
    return list(whole((Cores if in_parallel else Workers)().shown(description, tasks, progress)))
