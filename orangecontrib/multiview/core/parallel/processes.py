"""When joblib's worker processes are worth starting, and which jobs they are known to suit."""

import pickle
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import joblib

from .jobs import Job

SECONDS_TO_START = 1.5
SECONDS_TO_HAND_OVER = 0.06
#: joblib ends its workers after five idle minutes.
SECONDS_ALIVE = 240


class _History:
    #: Many short runs, as in Test and Score, can together be worth the start that no single one is.
    seconds_lost = 0.0
    #: When jobs of each kind last went to the processes.
    last_used: dict[Any, float] = {}  # noqa: RUF012


_in_use = threading.Lock()


@contextmanager
def claimed() -> Iterator[bool]:
    """Whether they were free. One run has them at a time, as joblib kills them all if a run ends early."""
    were_free = _in_use.acquire(blocking=False)
    try:
        yield were_free
    finally:
        if were_free:
            _in_use.release()


def are_worth_it(seconds_just_lost: float, seconds_to_gain: float) -> bool:
    """Whether the cores' idle time so far, and that still to come, pays for starting them."""
    _History.seconds_lost += seconds_just_lost
    return seconds_to_gain > max(SECONDS_TO_HAND_OVER, SECONDS_TO_START - _History.seconds_lost)


def prepare(jobs: Sequence[Job], n_workers: int) -> bool:
    """Have each process load what the jobs need. False if they need none, or something cannot travel."""
    if not (needed := _payloads(jobs)):
        return False
    try:
        # A column computed by a lambda would travel, but would not come back as the same column.
        pickle.dumps([data for _, data in needed])
        calls = [joblib.delayed(len)(needed)] * n_workers
        joblib.Parallel(n_workers, backend="loky", batch_size=1)(calls)
    except Exception:  # no job has run there, so nothing is lost: the threads carry on
        return False
    _History.seconds_lost = max(_History.seconds_lost, SECONDS_TO_START)
    _History.last_used[_kind(jobs, n_workers)] = time.monotonic()
    return True


def are_ready_for(jobs: Sequence[Job], n_workers: int) -> bool:
    """Whether jobs like these went to the processes a moment ago, so that there is no need to measure."""
    last_used = _History.last_used.get(_kind(jobs, n_workers))
    return last_used is not None and time.monotonic() - last_used < SECONDS_ALIVE and prepare(jobs, n_workers)


def forget() -> None:
    """They were killed, so the next start must be worth its cost anew."""
    _History.seconds_lost = 0.0
    _History.last_used.clear()


def _payloads(jobs: Sequence[Job]) -> list[tuple[Any, Any]]:
    return list(
        {
            id(job.worker_payload): job.worker_payload for job in jobs if job.worker_payload is not None
        }.values()
    )


def _kind(jobs: Sequence[Job], n_workers: int) -> Any:
    """The learners, the number of jobs, and the size of the data to within a factor of two."""
    learners = frozenset(getattr(code, "name", None) for code, _ in _payloads(jobs))
    return learners, len(jobs), sum(sys.getsizeof(job.data) for job in jobs).bit_length(), n_workers
