"""The numerical libraries of other systems, simulated."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from orangecontrib.multiview.core.parallel import Job, map_on_threads, run_jobs, threadpools

USUAL = 8


class Library:
    def __init__(self, counts):
        self.counts = counts

    def get_num_threads(self):
        return getattr(self.counts, "count", USUAL)

    def set_num_threads(self, count):
        self.counts.count = count


@pytest.fixture(params=[SimpleNamespace, threading.local], ids=["as Visual C++'s OpenMP", "as MKL"])
def libraries(request, monkeypatch):
    """With one count for the process, or with one for each thread."""
    by_kind = {kind: Library(request.param()) for kind in ("blas", "openmp")}
    monkeypatch.setattr(threadpools, "_pools", lambda kind: SimpleNamespace(lib_controllers=[by_kind[kind]]))
    return by_kind


def test_workers_have_one_thread_and_leave_the_usual_number(libraries):
    all_started = threading.Barrier(4, timeout=30)

    def counts(_=None):
        return [library.get_num_threads() for library in libraries.values()]

    assert run_jobs([Job(lambda _: (all_started.wait(), counts())[1])] * 8, 4) == [[1, 1]] * 8
    assert counts() == [USUAL, USUAL]
    assert map_on_threads(libraries["blas"].get_num_threads, [()] * 4, 2, own=True) == [1] * 4
    assert counts() == [USUAL, USUAL]


@pytest.mark.parametrize("kind", ["blas", "openmp"])
def test_the_first_to_come_may_be_the_first_to_go(libraries, kind):
    limit, count = getattr(threadpools, f"single_threaded_{kind}"), libraries[kind].get_num_threads
    first, second = limit(), limit()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        while_inside = other.submit(count).result()
        other.submit(second.__exit__, None, None, None).result()
        assert (while_inside, count(), other.submit(count).result()) == (1, USUAL, USUAL)


def test_the_usual_number_is_known_inside_the_limit(libraries):
    with threadpools.single_threaded_blas():
        assert threadpools.single_threaded_blas.usual_threads == USUAL


def test_with_accelerate_no_library_is_seen_and_all_cores_count(monkeypatch):
    monkeypatch.setattr(threadpools, "_pools", lambda _kind: SimpleNamespace(lib_controllers=[]))
    assert threadpools.single_threaded_blas.usual_threads == os.cpu_count()
    assert run_jobs([Job(abs, -1)] * 3, None) == [1] * 3
