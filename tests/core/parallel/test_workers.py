import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from orangecontrib.multiview.core.parallel import Job, processes, run_jobs


def call(function, worker_payload=None):
    return Job(lambda _: function(), worker_payload=worker_payload)


def test_jobs_run_side_by_side_and_results_keep_their_order():
    both_started = threading.Barrier(2, timeout=30)
    jobs = [call(lambda number=number: (both_started.wait(), number)[1]) for number in range(6)]
    shares = []
    assert run_jobs(jobs, 2, shares.append) == [*range(6)]
    np.testing.assert_allclose([*dict.fromkeys(shares)], np.arange(7) / 6)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_cancelling_stops_the_waiting_jobs(n_jobs):
    started = []

    def cancel(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([call(lambda: (started.append(1), time.sleep(0.03)))] * 500, n_jobs, cancel)
    when_cancelled = len(started)
    time.sleep(0.1)
    assert len(started) == when_cancelled < 250


def waits_then_tells_where(marker):
    """Dawdles here, and only until another process has run a job."""
    home = os.getpid()

    def job():
        if os.getpid() != home:
            marker.touch()
        elif not marker.exists():
            time.sleep(0.1)
        return os.getpid()

    return job


def test_processes_take_over_from_idle_threads(tmp_path):
    places = run_jobs([call(waits_then_tells_where(tmp_path / "moved"), ("code", "data"))] * 600, 2)
    assert places[0] == os.getpid()
    assert places[-1] != os.getpid()


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_a_run_that_ends_early_leaves_another_in_the_processes_alone(tmp_path, ending):
    moved, over = tmp_path / "moved", tmp_path / "over"
    tell_where = waits_then_tells_where(moved)

    def job():
        if not over.exists():
            time.sleep(0.03)
        return tell_where()

    def fail(share=1):
        if share:
            raise ZeroDivisionError

    def end_another_run(_share):
        if moved.exists() and not over.exists():
            with pytest.raises(ZeroDivisionError):
                run_jobs([call(fail if ending == "failed" else os.getpid, ("code", "data"))] * 600, 2, fail)
            over.touch()

    places = run_jobs([call(job, ("code", "data"))] * 600, 2, end_another_run)
    assert over.exists()
    assert places[-1] != os.getpid()


def test_short_jobs_do_not_wait_for_processes_that_were_killed(tmp_path):
    def cancel(_share):
        if (tmp_path / "moved").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([call(waits_then_tells_where(tmp_path / "moved"), ("code", "data"))] * 600, 2, cancel)
    assert run_jobs([call(os.getpid, ("code", "data"))] * 600, 2)[0] == os.getpid()


def test_jobs_that_cannot_travel_stay_on_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "SECONDS_TO_START", 0)
    job = call(waits_then_tells_where(tmp_path / "moved"), (threading.Lock(), "data"))
    assert set(run_jobs([job] * 12, 2)) == {os.getpid()}


def test_short_jobs_start_no_process(monkeypatch):
    monkeypatch.setattr(processes._History, "seconds_lost", 0)
    assert set(run_jobs([call(os.getpid, ("code", "data"))] * 20, 2)) == {os.getpid()}


def test_short_runs_together_are_worth_the_start_that_none_is_alone(monkeypatch):
    monkeypatch.setattr(processes._History, "seconds_lost", 0)
    short = processes.SECONDS_TO_START * 0.3
    assert [processes.are_worth_it(short, short) for _ in range(3)] == [False, False, True]


def test_a_configured_backend_is_obeyed():
    with joblib.parallel_config(backend="sequential"):
        assert set(run_jobs([call(threading.get_ident)] * 4, 2)) == {threading.get_ident()}
    with joblib.parallel_config(backend="threading", n_jobs=2):
        assert threading.get_ident() not in run_jobs([call(threading.get_ident)] * 4, None)


def test_nested_jobs_add_no_workers():
    def threads_of_inner_jobs():
        return set(run_jobs([call(threading.get_ident)] * 4, 2)) - {threading.get_ident()}

    assert run_jobs([call(threads_of_inner_jobs)] * 2, 2) == [set(), set()]


def test_blas_has_one_thread_inside_and_its_own_number_after():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before = blas_threads()
    assert all(inside <= {1} for inside in run_jobs([call(blas_threads)] * 3, 2))
    with ThreadPoolExecutor(1) as second_widget:
        assert second_widget.submit(run_jobs, [call(blas_threads)], 1).result()[0] <= {1}
    assert blas_threads() == before
