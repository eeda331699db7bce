"""When joblib's worker processes are worth starting."""

import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import joblib

from .jobs import Job

SECONDS_TO_START = 1.5
SECONDS_TO_HAND_OVER = 0.06


class _History:
    #: Many short runs, as in Test and Score, can together be worth the start that no single one is.
    seconds_lost = 0.0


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
    distinct = {id(job.worker_payload): job.worker_payload for job in jobs}
    if not (needed := [payload for payload in distinct.values() if payload is not None]):
        return False
    try:
        # A column computed by a lambda would travel, but would not come back as the same column.
        pickle.dumps([data for _, data in needed])
        calls = [joblib.delayed(len)(needed)] * n_workers
        joblib.Parallel(n_workers, backend="loky", batch_size=1)(calls)
    except Exception:  # no job has run there, so nothing is lost: the threads carry on
        return False
    _History.seconds_lost = max(_History.seconds_lost, SECONDS_TO_START)
    return True


def forget() -> None:
    """They were killed, so the next start must be worth its cost anew."""
    _History.seconds_lost = 0.0
