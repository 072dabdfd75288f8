"""Independent pieces of work: in this process, or on every core."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from hearthbeat.progress import Progress

Result = TypeVar("Result")


class Workers:
    """In this process."""

    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """In order, and only a few ahead of the one that is asked for."""
        return (task() for task in tasks)

    def shown(
        self, description: str, tasks: Sequence[Callable[[], Result]], progress: bool
    ) -> Iterator[Result]:
        with Progress(description, len(tasks), shown=progress) as bar:
            for result in self.each(tasks):
                yield result
                bar.advance()


class Cores(Workers):
    def each(self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        from joblib import Parallel, delayed, parallel_config

        # Where psutil is installed, a worker that has grown on a long history is replaced.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        with parallel_config("loky", inner_max_num_threads=1):
            parallel = Parallel(n_jobs=-1 if len(tasks) > 1 else 1, return_as="generator")
        yield from parallel(delayed(task)() for task in tasks)


def run_all(
    description: str,
    tasks: Sequence[Callable[[], Result]],
    progress: bool,
    in_parallel: bool = True,
) -> list[Result]:
    return list((Cores if in_parallel else Workers)().shown(description, tasks, progress))
