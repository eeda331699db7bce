"""A job, and how one is run wherever it lands."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import sklearn

from .threadpools import single_threaded_blas, single_threaded_openmp

#: Called with the share of the work that is done. It cancels by raising.
Progress: TypeAlias = Callable[[float], object]
#: A job's position in the list, and its result.
Outcome: TypeAlias = tuple[int, Any]

#: True while a job runs. A stack inside a stack then starts no workers, because the cores are in use.
inside_job = ContextVar("inside_job", default=False)


class Job(NamedTuple):
    """`work(data)`, whose result does not depend on where or when it runs."""

    work: Callable[[Any], Any]
    data: Any = None  # jobs that share it send it to a cluster once
    #: Its code and a sample of its data, for a process to load. None if threads serve it as well.
    worker_payload: tuple[Any, Any] | None = None
    priority: Any = 0  # the highest starts first


def no_progress(_share: float) -> None:
    """Ignore progress."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress within a step that takes the work from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def shared(progress: Progress, n_parts: int) -> list[Progress]:
    """Progress for each of several equal parts that run side by side."""
    shares, reporting = [0.0] * n_parts, threading.Lock()

    def report(part: int, share: float) -> None:
        with reporting:
            shares[part] = share
            progress(sum(shares) / n_parts)

    return [partial(report, part) for part in range(n_parts)]


def run_here(position: int, work: Any, data: Any, config: dict[str, Any] | None) -> Outcome:
    """Run a job. `config` is the caller's scikit-learn settings; None if the job has the cores to itself."""
    with as_a_job():
        if config is None:
            return position, work(data)
        with sklearn.config_context(**config), single_threaded_blas(), single_threaded_openmp():
            return position, work(data)


@contextmanager
def as_a_job() -> Iterator[None]:
    """Make the jobs that start in this context run one after another, on this thread."""
    token = inside_job.set(True)
    try:
        yield
    finally:
        inside_job.reset(token)
