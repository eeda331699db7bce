"""Worker processes under Orange's Windows launcher, simulated."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import joblib
import pytest
from joblib.externals.loky.process_executor import ShutdownExecutorError, TerminatedWorkerError

from orangecontrib.multiview.core.parallel import Job, processes

NO_STREAMS = """
import sys
sys.stdin = sys.stdout = sys.stderr = sys.__stdin__ = sys.__stdout__ = sys.__stderr__ = None
"""
RUN_IN_PROCESSES = """
import io, os, sys, numpy as np
sys.stdout = sys.stderr = io.StringIO()  # as Orange's log window does, in this process only
from orangecontrib.multiview.core.parallel import Job, processes
large = np.ones(200_000)  # joblib would send it through a file
assert processes.prepare([Job(len, worker_payload=(len, large))], 2)
assert processes.parallel(2)([(os.getpid, (), {})]) != [os.getpid()]
"""
JOBS = [Job(len, worker_payload=("code", "data"))]


def test_they_start_under_pythonw_with_a_temporary_folder_that_is_not_ascii(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_STREAMS)
    (temporary := tmp_path / "Žiga 李").mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONFAULTHANDLER"}
    environment |= dict.fromkeys(("TMPDIR", "JOBLIB_TEMP_FOLDER"), str(temporary))
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[3])])
    assert subprocess.call([sys.executable, "-c", RUN_IN_PROCESSES], env=environment, timeout=120) == 0


@pytest.fixture
def fail_with(monkeypatch):
    """Make every start fail, and return the list of attempts."""
    monkeypatch.setattr(processes._History, "cannot_start", False)
    attempts = []

    def fail_with(error):
        def fail(*_):
            attempts.append(error)
            raise error

        with processes._preparing:  # an earlier test's start may still be under way
            monkeypatch.setattr(joblib.Parallel, "__call__", fail)
        return attempts

    return fail_with


@pytest.mark.parametrize("error", [TerminatedWorkerError("it died"), PermissionError("it died")])
def test_a_failed_start_is_reported_once_and_not_tried_again(fail_with, error):
    attempts = fail_with(error)
    with pytest.warns(RuntimeWarning, match="cannot start.*it died") as warned:
        assert [processes.prepare(JOBS, 2) for _ in range(3)] == [False] * 3
    assert len(warned) == len(attempts) == 1


def test_a_start_that_another_run_cut_short_is_tried_again(fail_with):
    attempts = fail_with(ShutdownExecutorError())
    assert [processes.prepare(JOBS, 2) for _ in range(2)] == [False] * 2
    assert len(attempts) == 2


def test_data_that_cannot_travel_starts_nothing(fail_with):
    attempts = fail_with(PermissionError())
    assert not processes.prepare([Job(len, worker_payload=("code", threading.Lock()))], 2)
    assert not attempts
