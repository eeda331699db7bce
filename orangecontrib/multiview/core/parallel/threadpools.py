"""Holds the numerical libraries to one thread while our own jobs fill the cores.

Some libraries have one thread count for the process: OpenBLAS, Visual C++'s OpenMP, and MKL under an older
threadpoolctl. Others have one for each thread: the other OpenMPs, and MKL under a newer threadpoolctl.
threadpoolctl cannot see Apple's Accelerate, which is therefore left alone.
"""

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


def _set_count(library: Any, count: int) -> None:
    library.set_num_threads(count)
    # From 3.8 on, threadpoolctl heeds only the first thread that sets OpenBLAS's count, until it lets go.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


def _count_on_a_new_thread(library: Any) -> int:
    seen = []
    thread = threading.Thread(target=lambda: seen.append(library.get_num_threads()))
    thread.start()
    thread.join()
    return seen[0]


class _OneThread:
    """A context that every thread which computes must enter.

    A thread restores its own counts when it leaves. The last to leave also restores those of the process.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.lock = threading.Lock()
        self.users = 0
        self.usual_counts: list[int] = []
        self.counts_of_process: dict[Any, int] = {}
        self.is_process_wide: dict[Any, bool] = {}

    @property
    def usual_threads(self) -> int:
        """The number of threads that the libraries have when we do not limit them."""
        with self():
            return min(self.usual_counts, default=os.cpu_count() or 1)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            to_restore = self._limit()
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    to_restore |= self.counts_of_process
                    self.counts_of_process = {}
                for library, count in to_restore.items():
                    _set_count(library, count)

    def _limit(self) -> dict[Any, int]:
        """Set every count to 1, and return the former counts that are this thread's own."""
        libraries = _pools(self.kind).lib_controllers
        counts = {library: count for library in libraries if (count := library.get_num_threads())}
        if self.users == 0:
            self.usual_counts = list(counts.values())
        own: dict[Any, int] = {}
        for library, count in counts.items():
            if count > 1 and self._set_to_one(library):
                (self.counts_of_process if self.is_process_wide[library] else own).setdefault(library, count)
        return own

    def _set_to_one(self, library: Any) -> bool:
        """Return whether it took effect. The first time that it does, see whether other threads notice."""
        is_new = library not in self.is_process_wide
        elsewhere = _count_on_a_new_thread(library) if is_new else None
        _set_count(library, 1)
        if library.get_num_threads() != 1:
            return False
        if is_new:
            self.is_process_wide[library] = _count_on_a_new_thread(library) != elsewhere
        return True


#: It also holds with a single worker, since BLAS rounds differently with another number of threads.
single_threaded_blas = _OneThread("blas")
single_threaded_openmp = _OneThread("openmp")
