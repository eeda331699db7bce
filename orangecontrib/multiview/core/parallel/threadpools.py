"""Holds the numerical libraries to one thread while our own jobs fill the cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def single_threaded_openmp() -> Any:
    """A context that limits the calling thread only."""
    return _pools("openmp").limit(limits=1)


def _let_other_threads_set_limits() -> None:
    """From 3.8 on, threadpoolctl heeds only the first thread that sets OpenBLAS's count, until it lets go."""
    for library in _pools("blas").lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()


class _SharedBlasLimit:
    """BLAS has one thread count for the process: the first to come limits it, the last to go restores it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limit: Any = None

    @property
    def usual_threads(self) -> int:
        """The number of threads that BLAS has when we do not limit it."""
        with self():
            return self.limit.get_original_num_threads().get("blas") or os.cpu_count() or 1

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            if self.users == 0:
                self.limit = _pools("blas").limit(limits=1, user_api="blas")
                _let_other_threads_set_limits()
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    self.limit.restore_original_limits()
                    _let_other_threads_set_limits()


#: It also holds with a single worker, since BLAS rounds differently with another number of threads.
single_threaded_blas = _SharedBlasLimit()
