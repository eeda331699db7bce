"""Runs jobs on all cores, with progress and cancelling.

Jobs start on threads, which cost nothing to start. If they turn out to wait for one another, and enough
work is left, worker processes start in the background and take over once they are ready.
"""

import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias

import joblib
import sklearn
from joblib.parallel import get_active_backend

from .threadpools import single_threaded_blas, single_threaded_openmp

#: Called with the share of the work that is done. It cancels by raising.
Progress: TypeAlias = Callable[[float], object]

SECONDS_TO_START_PROCESSES = 1.5
SECONDS_TO_HAND_OVER = 0.15
SECONDS_BETWEEN_MEASUREMENTS = 0.1
#: Threads that keep this share of their cores busy are left alone.
BUSY_ENOUGH = 0.85
ATTEMPTS = 3

_inside_job = ContextVar("inside_job", default=False)


class Job(NamedTuple):
    """`work(data)`, whose result does not depend on where or when it runs."""

    work: Callable[[Any], Any]
    data: Any = None  # jobs that share it send it to a cluster once
    #: Its code and a sample of its data, for a process to load. None if threads serve it as well.
    luggage: tuple[Any, Any] | None = None
    priority: Any = 0  # the highest starts first


def no_progress(_share: float) -> None:
    """Ignore progress."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress within a step that takes the work from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def run_jobs(jobs: Sequence[Job], n_jobs: int | None, progress: Progress = no_progress) -> list[Any]:
    """The jobs' results, in order. The first exception, of a job or of `progress`, stops the rest."""
    results: list[Any] = [None] * len(jobs)
    progress(0)
    with single_threaded_blas(), closing(_as_finished(jobs, n_jobs)) as finished:
        for count, (position, result) in enumerate(finished, start=1):
            results[position] = result
            progress(count / len(jobs))
    return results


def map_on_threads(
    function: Callable[..., Any], arguments: Sequence[Any], n_jobs: int | None, own: bool
) -> list[Any]:
    """`function(*each)` in this process, for work that is too short to send away. `own` is as below."""
    with joblib.parallel_config(backend="threading", n_jobs=_count_workers(n_jobs, own)):
        return run_jobs([Job(lambda each: function(*each), each) for each in arguments], None)


def _count_workers(n_jobs: int | None, own: bool) -> int:
    """`own` work is our array code. Unless told otherwise, it takes the threads that NumPy would have."""
    backend, configured_n_jobs = get_active_backend()
    if _inside_job.get():
        return 1
    if n_jobs is None and configured_n_jobs is None and own and not _is_configured(backend):
        return min(joblib.cpu_count(), single_threaded_blas.usual_threads)
    return joblib.effective_n_jobs(n_jobs)


def _is_configured(backend: Any) -> bool:
    return backend is get_active_backend()[0]  # joblib makes its default anew for each call


def _as_finished(jobs: Sequence[Job], n_jobs: int | None) -> Any:
    backend = get_active_backend()[0]
    n_workers = _count_workers(n_jobs, own=all(job.luggage is None for job in jobs))
    waiting = dict(sorted(enumerate(jobs), key=lambda item: item[1].priority, reverse=True))
    if _is_configured(backend) and not _inside_job.get():
        yield from _on_backend(waiting, n_jobs, backend)
    elif min(n_workers, len(jobs)) <= 1:
        yield from (_run(position, job.work, job.data, None) for position, job in waiting.items())
    else:
        yield from _Threads(waiting, n_workers).run()
        yield from _on_backend(waiting, n_workers, backend)


def _on_backend(waiting: dict[int, Job], n_jobs: int | None, backend: Any) -> Iterator[tuple[int, Any]]:
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    config = sklearn.get_config()
    for attempts_left in reversed(range(ATTEMPTS if waiting else 0)):
        calls = [
            joblib.delayed(_run)(position, job.work, job.data, config) for position, job in waiting.items()
        ]
        try:
            for position, result in joblib.Parallel(n_jobs, return_as=return_as, batch_size=1)(calls):
                del waiting[position]
                yield position, result
            return
        except CancelledError:  # a cluster lost a worker, and with it data that the other jobs need
            if not attempts_left:
                raise


def _run(position: int, work: Any, data: Any, caller_config: dict[str, Any] | None) -> tuple[int, Any]:
    """Run a job here. `caller_config` is scikit-learn's, and None if this is the caller's own thread."""
    token = _inside_job.set(True)
    try:
        if caller_config is None:
            return position, work(data)
        with sklearn.config_context(**caller_config), single_threaded_blas(), single_threaded_openmp():
            return position, work(data)
    finally:
        _inside_job.reset(token)


class _Threads:
    """Takes jobs out of `waiting` and runs them, until none is left or processes are ready for the rest."""

    # Many short runs, as in Test and Score, can together be worth the start that no single one is.
    seconds_lost = 0.0

    def __init__(self, waiting: dict[int, Job], n_workers: int) -> None:
        self.waiting = waiting
        self.jobs = list(waiting.items())
        self.n_workers = n_workers
        self.stopped = threading.Event()

    def run(self) -> Iterator[tuple[int, Any]]:
        threading.Thread(target=self._watch, daemon=True).start()
        config = sklearn.get_config()
        n_threads = min(self.n_workers, len(self.jobs))
        parallel = joblib.Parallel(n_threads, backend="threading", return_as="generator_unordered")
        outcomes = parallel(joblib.delayed(self._attempt)(*item, config) for item in self.jobs)
        try:
            # Not `yield from`, which would close joblib's generator and leave its threads running.
            for outcome in outcomes:
                if outcome is not None:
                    yield outcome
        finally:
            self.stopped.set()
            for _ in outcomes:
                pass

    def _attempt(self, position: int, job: Job, config: dict[str, Any]) -> tuple[int, Any] | None:
        if self.stopped.is_set():
            return None
        del self.waiting[position]
        return _run(position, job.work, job.data, config)

    def _watch(self) -> None:
        started = wall = time.perf_counter()
        cpu_at_start = time.process_time()
        n_cores = min(self.n_workers, joblib.cpu_count())
        while not self.stopped.wait(SECONDS_BETWEEN_MEASUREMENTS) and len(self.waiting) >= 2:
            previous, wall = wall, time.perf_counter()
            busy = (time.process_time() - cpu_at_start) / ((wall - started) * n_cores)
            if busy >= BUSY_ENOUGH:
                continue
            _Threads.seconds_lost += (1 - busy) * (wall - previous)
            seconds_left = (wall - started) * len(self.waiting) / max(1, len(self.jobs) - len(self.waiting))
            gain = (1 - busy) * seconds_left
            if gain > max(SECONDS_TO_HAND_OVER, SECONDS_TO_START_PROCESSES - _Threads.seconds_lost):
                if self._prepare_processes():
                    self.stopped.set()
                return

    def _prepare_processes(self) -> bool:
        """Have each process load what the jobs need. False if something cannot travel."""
        luggage = [job.luggage for job in list(self.waiting.values())]
        needed = list({id(item[0]): item for item in luggage if item is not None}.values())
        if not needed:
            return False
        try:
            # A column computed by a lambda would travel, but would not come back as the same column.
            pickle.dumps([data for _, data in needed])
            joblib.Parallel(self.n_workers, backend="loky", batch_size=1)(
                joblib.delayed(len)(needed) for _ in range(self.n_workers)
            )
        except Exception:  # no job has run there, so nothing is lost: the threads carry on
            return False
        _Threads.seconds_lost = max(_Threads.seconds_lost, SECONDS_TO_START_PROCESSES)
        return True
