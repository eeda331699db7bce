"""A progress callback that raises ends the fits that are running, and not only those that wait."""

import threading
import time

import numpy as np
import pytest

from orangecontrib.multiview import MultiViewStackingLearner, assign_views
from orangecontrib.multiview.core.parallel import (
    Cancelled,
    Job,
    cancelling,
    checked_by,
    checkpoint,
    map_on_threads,
    run_jobs,
)

from ...apis import as_table, two_views


class StopError(Exception):
    pass


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_running_jobs_end_at_their_next_checkpoint(n_jobs, nested):
    started, finished = threading.Event(), []

    def work(_data):
        started.set()
        for _ in range(2000):
            checkpoint()
            time.sleep(0.005)
        finished.append(1)

    def progress(_share):
        if started.is_set():
            raise StopError

    job = Job(lambda _: run_jobs([Job(work)], 1)) if nested else Job(work)
    with pytest.raises(StopError):
        run_jobs([job, job], n_jobs, progress)
    assert not finished


def test_a_callbacks_error_from_inside_auto_is_not_blamed_on_the_learner(monkeypatch):
    monkeypatch.setattr(cancelling, "SECONDS_BETWEEN_REPORTS", 0)
    shares = []

    def progress(share):
        shares.append(share)
        if len(shares) == 10:
            raise StopError

    with pytest.raises(StopError):
        MultiViewStackingLearner(n_jobs=1)(assign_views(as_table(*two_views())), progress)
    assert np.ptp(shares) == 0  # no fit had ended


def test_threads_that_predict_are_cancelled_too():
    def check():
        raise Cancelled

    with checked_by(check), pytest.raises(Cancelled):
        map_on_threads(checkpoint, [(), ()], 2, own=True)
