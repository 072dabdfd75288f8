"""Independent pieces of work, on every core."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config

from hearthbeat.progress import Progress

Result = TypeVar("Result")


def run_all(
    description: str,
    tasks: Sequence[Callable[[], Result]],
    progress: bool,
    in_parallel: bool = True,
) -> list[Result]:
    """The results, in the order of the tasks."""
    results = []
    with (
        parallel_config("loky", inner_max_num_threads=1),
        Progress(description, len(tasks), shown=progress) as bar,
    ):
        parallel = Parallel(
            n_jobs=-1 if in_parallel and len(tasks) > 1 else 1, return_as="generator"
        )
        for result in parallel(delayed(task)() for task in tasks):
            results.append(result)
            bar.advance()
    return results
