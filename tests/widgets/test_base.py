"""What all widgets that compute share."""

import gc
import threading
import time
import weakref

import pytest

from orangecontrib.multiview.core.parallel import checkpoint
from orangecontrib.multiview.widgets.common import base


class Widget(base.ComputingWidget):
    name = "Computing"

    def on_done(self, result):
        self.result_so_far = result


class Result:
    pass


def test_only_the_latest_result_stays_alive(canvas):
    widget, results = canvas.open(Widget), []
    for _ in range(3):
        widget.compute(lambda _progress: Result())
        canvas.settle(widget)
        results.append(weakref.ref(widget.result_so_far))
    gc.collect()
    assert [result() is not None for result in results] == [False, False, True]


@pytest.mark.parametrize("has_checkpoints", [True, False])
def test_deleting_does_not_wait_for_the_work_to_finish(qtbot, monkeypatch, has_checkpoints):
    monkeypatch.setattr(base, "SECONDS_TO_WAIT_ON_DELETING", 10 if has_checkpoints else 0.05)
    started, released, ended = threading.Event(), threading.Event(), threading.Event()

    def work(_progress):
        started.set()
        deadline = time.monotonic() + 20
        try:
            while not released.wait(0.005) and time.monotonic() < deadline:
                if has_checkpoints:
                    checkpoint()
        finally:
            ended.set()

    widget = Widget()
    qtbot.addWidget(widget)
    widget.compute(work)
    assert started.wait(10)
    widget.onDeleteWidget()
    assert ended.is_set() == has_checkpoints
    released.set()
    assert ended.wait(10)
    assert not hasattr(widget, "result_so_far")
