"""Chooses where jobs run."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from typing import Any

import joblib
import sklearn
from joblib.parallel import get_active_backend

from . import processes
from .cancelling import checkpoint, reporting_at_checkpoints
from .jobs import Job, Outcome, Progress, inside_job, no_progress, run_here
from .threadpools import single_threaded_blas
from .threads import Threads

ATTEMPTS = 3


def run_jobs(jobs: Sequence[Job], n_jobs: int | None, progress: Progress = no_progress) -> list[Any]:
    """The jobs' results, in order. The first exception, of a job or of `progress`, stops the rest."""
    results: list[Any] = [None] * len(jobs)
    progress(share := 0.0)
    with (
        reporting_at_checkpoints(lambda: progress(share)),
        single_threaded_blas(),
        closing(_as_finished(jobs, n_jobs)) as finished,
    ):
        for count, (position, result) in enumerate(finished, start=1):
            results[position] = result
            progress(share := count / len(jobs))
            checkpoint()
    return results


def map_on_threads(
    function: Callable[..., Any], arguments: Sequence[Any], n_jobs: int | None, own: bool
) -> list[Any]:
    """`function(*each)` in this process, for work that is too short to send away. `own` is as below."""
    config, context = sklearn.get_config(), copy_context()  # the context holds the check for cancelling

    def call(each: Any) -> Any:
        with sklearn.config_context(**config), single_threaded_blas():
            return function(*each)

    n_threads = min(_count_workers(n_jobs, own), joblib.cpu_count(), len(arguments))
    with single_threaded_blas():
        if n_threads <= 1:
            return [function(*each) for each in arguments]
        with ThreadPoolExecutor(n_threads) as pool:
            return list(pool.map(lambda each: context.copy().run(call, each), arguments))


def _count_workers(n_jobs: int | None, own: bool) -> int:
    """Return the number of workers. By default, our `own` array code gets as many as NumPy would use."""
    if inside_job.get():
        return 1
    if own and n_jobs is None and get_active_backend()[1] is None and _configured_backend() is None:
        return min(joblib.cpu_count(), single_threaded_blas.usual_threads)
    return joblib.effective_n_jobs(n_jobs)


def _configured_backend() -> Any:
    backend = get_active_backend()[0]
    return backend if backend is get_active_backend()[0] else None  # the default is made anew for each call


def _as_finished(jobs: Sequence[Job], n_jobs: int | None) -> Generator[Outcome, None, None]:
    waiting = dict(sorted(enumerate(jobs), key=lambda item: item[1].priority, reverse=True))
    if _configured_backend() is not None and not inside_job.get():
        yield from _through_joblib(waiting, n_jobs)
        return
    n_workers = _count_workers(n_jobs, own=all(job.worker_payload is None for job in jobs))
    if min(n_workers, len(jobs)) <= 1:
        yield from (run_here(position, job.work, job.data, None) for position, job in waiting.items())
        return
    with processes.claimed() as were_free:
        yield from Threads(waiting, n_workers).run(may_hand_over=were_free)
        try:
            yield from _through_joblib(waiting, n_workers)
        except BaseException:
            processes.forget()
            raise


def _through_joblib(waiting: dict[int, Job], n_jobs: int | None) -> Iterator[Outcome]:
    return_as = "generator_unordered" if get_active_backend()[0].supports_return_generator else "list"
    config = sklearn.get_config()
    for attempts_left in reversed(range(ATTEMPTS if waiting else 0)):
        calls = [
            joblib.delayed(run_here)(position, job.work, job.data, config)
            for position, job in waiting.items()
        ]
        try:
            for position, result in processes.parallel(n_jobs, return_as=return_as)(calls):
                del waiting[position]
                yield position, result
            return
        except CancelledError:  # a cluster lost a worker, and with it data that the other jobs need
            if not attempts_left:
                raise
