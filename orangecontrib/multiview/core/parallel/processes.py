"""When joblib's worker processes are worth starting, and how they start."""

import os
import pickle
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
from joblib.externals.loky.process_executor import ShutdownExecutorError

from .jobs import Job

SECONDS_TO_START = 1.5
SECONDS_TO_HAND_OVER = 0.06


class _History:
    #: Many short runs, as in Test and Score, can together be worth the start that no single one is.
    seconds_lost = 0.0
    cannot_start = False


_in_use = threading.Lock()
#: A run may end while its processes are still starting. The next waits, so as not to receive their errors.
_preparing = threading.Lock()


@contextmanager
def claimed() -> Iterator[bool]:
    """Claim the processes, and yield whether they were free.

    Only one run may use them at a time, because joblib kills them all if a run ends early.
    """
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


def parallel(n_jobs: int | None, **options: Any) -> joblib.Parallel:
    """Return joblib's runner, set up so that its processes also start under Orange's Windows launcher."""
    if None in (sys.stderr, sys.__stderr__) or Path(sys.executable).stem.lower() == "pythonw":
        # Under pythonw, workers die when they turn on faulthandler. They leave it off if this is set at all.
        os.environ.setdefault("PYTHONFAULTHANDLER", "")
    if not os.environ.get("JOBLIB_TEMP_FOLDER", tempfile.gettempdir()).isascii():
        # joblib encodes its folder's name as ASCII. With arrays sent through pipes, it never writes there.
        options |= {"max_nbytes": None, "temp_folder": os.sep}
    return joblib.Parallel(n_jobs, batch_size=1, **options)


def prepare(jobs: Sequence[Job], n_workers: int) -> bool:
    """Have each process load what the jobs need. If False, no job has run there, and the threads carry on."""
    distinct = {id(job.worker_payload): job.worker_payload for job in jobs}
    if not (needed := [payload for payload in distinct.values() if payload is not None]):
        return False
    with _preparing:
        try:
            # joblib could send a column that a lambda computes, but it would return as a different column.
            pickle.dumps([data for _, data in needed])
        except Exception:
            return False
        if not _start(n_workers):
            return False
        try:
            _send_to_each(needed, n_workers)
        except Exception:  # this learner cannot be sent to a process, but another may be
            forget()
            return False
    _History.seconds_lost = max(_History.seconds_lost, SECONDS_TO_START)
    return True


def _start(n_workers: int) -> bool:
    """Whether processes run. If this computer cannot start them, say why, once, and never try again."""
    if _History.cannot_start:
        return False
    try:
        _send_to_each([], n_workers)
    except Exception as error:
        # These mean that another run shut them down, or that Python is exiting.
        if type(error) not in (ShutdownExecutorError, CancelledError, RuntimeError):
            _History.cannot_start = True
            warnings.warn(
                "Worker processes cannot start, so fits will run on threads, which gives the same results "
                f"but may be slower. The cause was {type(error).__name__}: {error}",
                RuntimeWarning,
                stacklevel=1,
            )
        return False
    return True


def _send_to_each(payloads: list[Any], n_workers: int) -> None:
    parallel(n_workers, backend="loky")([joblib.delayed(len)(payloads)] * n_workers)


def forget() -> None:
    """Reset the idle time after the processes were killed, because starting them has its cost again."""
    _History.seconds_lost = 0.0
