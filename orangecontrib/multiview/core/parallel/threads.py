"""Runs jobs on threads, and measures whether processes would do better."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from typing import Any

import joblib
import sklearn

from . import processes
from .cancelling import SECONDS_BETWEEN_REPORTS, Cancelled, checked_by, checkpoint
from .jobs import Job, Outcome, run_here

#: Shorter jobs are mostly Python, and on several threads they only fight over the GIL.
SHORTEST_SHARED_SECONDS = 0.02
SECONDS_BETWEEN_MEASUREMENTS = 0.04
#: Threads that keep this share of their cores busy are left alone.
BUSY_ENOUGH = 0.95


class Threads:
    """Takes jobs out of `waiting` and runs them, until none is left or processes are ready for the rest."""

    def __init__(self, waiting: dict[int, Job], n_workers: int) -> None:
        self.waiting = waiting
        self.jobs = dict(waiting)
        self.n_workers = n_workers
        self.config = sklearn.get_config()
        self.claiming = threading.Lock()
        self.stopped = threading.Event()  # no further job starts
        self.abandoned = False  # the running jobs end at their next checkpoint

    def run(self, may_hand_over: bool) -> Iterator[Outcome]:
        """The outcomes as they come. When it ends or is closed, no job is still running."""
        if may_hand_over:
            threading.Thread(target=self._watch, daemon=True).start()
        with ThreadPoolExecutor(self.n_workers) as pool:
            try:
                futures: list[Future[Outcome | None]] = []
                for _ in self.jobs:
                    if not futures and (outcome := self._try_alone(pool, futures)):
                        yield outcome
                    elif futures:
                        futures.append(pool.submit(self._run_next))
                for future in _as_completed(futures):
                    if outcome := future.result():
                        yield outcome
            finally:
                self.stopped.set()
                self.abandoned = True

    def _try_alone(self, pool: ThreadPoolExecutor, running: list[Future[Outcome | None]]) -> Outcome | None:
        """The next job's outcome if it is short. If not, it is left running, for others to join."""
        future = pool.submit(self._run_next)
        if wait([future], SHORTEST_SHARED_SECONDS).done:
            return future.result()
        running.append(future)
        return None

    def _run_next(self) -> Outcome | None:
        with self.claiming:
            if self.stopped.is_set() or not self.waiting:
                return None
            position = next(iter(self.waiting))
            job = self.waiting.pop(position)
        with checked_by(self._check):
            return run_here(position, job.work, job.data, self.config)

    def _check(self) -> None:
        if self.abandoned:
            raise Cancelled

    def _watch(self) -> None:
        started = now = time.perf_counter()
        cpu_at_start = time.process_time()
        n_cores = min(self.n_workers, joblib.cpu_count())
        while not self.stopped.wait(SECONDS_BETWEEN_MEASUREMENTS) and (n_waiting := len(self.waiting)) >= 2:
            before, now = now, time.perf_counter()
            idle = 1 - (time.process_time() - cpu_at_start) / ((now - started) * n_cores)
            seconds_left = (now - started) * n_waiting / max(1, len(self.jobs) - n_waiting)
            if idle > 1 - BUSY_ENOUGH and processes.are_worth_it(idle * (now - before), idle * seconds_left):
                if processes.prepare(list(self.jobs.values()), self.n_workers):
                    self.stopped.set()
                return


def _as_completed(futures: list[Future[Any]]) -> Iterator[Future[Any]]:
    """The futures as they end. The wait for them can be cancelled."""
    pending = set(futures)
    while pending:
        checkpoint()
        with suppress(TimeoutError):
            for future in as_completed(pending, SECONDS_BETWEEN_REPORTS):
                pending.remove(future)
                yield future
