"""Lets a long fit be cancelled before it ends."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: While no job ends, the progress is reported again this often, so that its callback can cancel.
SECONDS_BETWEEN_REPORTS = 0.2

_check: ContextVar[Callable[[], object] | None] = ContextVar("check", default=None)


class Cancelled(BaseException):
    """Not an Exception, so that nothing on the way mistakes it for a learner's failure."""


def checkpoint() -> None:
    """Raise if the work has been cancelled. It is cheap, and long loops call it at every step."""
    if (check := _check.get()) is not None:
        check()


@contextmanager
def checked_by(check: Callable[[], object]) -> Iterator[None]:
    """Make the checkpoints on this thread call `check`, which cancels by raising."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


@contextmanager
def reporting_at_checkpoints(report: Callable[[], object]) -> Iterator[None]:
    """Make the checkpoints on this thread also call `report` now and then. What it raises comes out here."""
    outer, last_report, cancelled = _check.get(), time.monotonic(), Cancelled()

    def check() -> None:
        nonlocal last_report
        if outer is not None:
            outer()
        if time.monotonic() - last_report >= SECONDS_BETWEEN_REPORTS:
            last_report = time.monotonic()
            try:
                report()
            except Exception as error:
                raise cancelled from error

    try:
        with checked_by(check):
            yield
    except Cancelled as raised:
        if raised is cancelled and raised.__cause__ is not None:
            raise raised.__cause__ from None
        raise
