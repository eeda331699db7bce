"""What our widgets share: work off the GUI thread, and reports in which users' text stays text."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from functools import partial
from html import escape
from typing import Any
from weakref import WeakSet

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtWidgets import QGraphicsScene
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.widget import Msg, OWWidget

from ...core.exceptions import counted
from ...core.parallel import Cancelled, Progress, checked_by
from ..plots.view import Drawing, drawn
from .messages import escape_summary, keep_messages_plain

REPORT_WIDTH = 700
#: Another library's learner cannot be interrupted. After this long, it is left to end on its own.
SECONDS_TO_WAIT_ON_DELETING = 1


def _run(work: Callable[[Progress], Any], state: TaskState) -> Any:
    def check() -> None:
        if state.is_interruption_requested():
            raise Cancelled

    def progress(share: float) -> None:
        check()
        state.set_progress_value(100 * share)

    with checked_by(check):
        outcome = work(progress)
        if not isinstance(outcome, Generator):
            return outcome
        for result in outcome:  # each is shown as it comes, and the last is the final one
            state.set_partial_result(result)
        return result


class ComputingWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):  # type: ignore[call-arg]
    """A widget with one piece of work at a time, whose result arrives in `on_done`."""

    settings_version = 1

    class Error(OWWidget.Error):
        failed = Msg("{}")

    class Information(OWWidget.Information):
        missing_views = Msg("{}")

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        keep_messages_plain(self)
        self._futures: WeakSet[Future[Any]] = WeakSet()  # abandoned work may still be running

    def compute(self, work: Callable[[Progress], Any] | None) -> None:
        """Abandon the running work, and start `work` if there is any."""
        self.cancel()
        self.Error.failed.clear()
        if work is not None:
            self.start(partial(_run, work))
            self._futures.add(self.task.future)
            # As the widget's child, the task would keep its result and its data for as long as the widget.
            self.task.setParent(None)

    def continue_in_background(self, status: str) -> None:
        """Let the widgets downstream start while the work goes on.

        The canvas runs one widget at a time, and takes a progress bar to mean that the widget is running.
        """
        self.progressBarFinished()
        self.setInvalidated(False)
        self.setStatusMessage(status)

    def progressBarSet(self, value: float) -> None:
        if self.processingState:  # or work in the background would bring the bar back
            super().progressBarSet(value)

    def on_partial_result(self, result: Any) -> None:
        """Show a result that the work yielded before its end."""

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, ValueError):
            self.Error.failed(str(ex))
        else:
            self.Error.failed(f"{type(ex).__name__}: {ex}", exc_info=ex)

    def update_message_state(self) -> None:
        super().update_message_state()
        escape_summary(self.message_bar)

    def show_missing_views(self, lacking: Mapping[str, int]) -> None:
        """Say how many rows lack which view."""
        parts = [
            f"'{view}' is missing in {counted(count, 'row')}" for view, count in lacking.items() if count
        ]
        self.Information.missing_views(
            f"{'; '.join(parts)}. Such rows are predicted from their other views.", shown=bool(parts)
        )

    def onDeleteWidget(self) -> None:
        self.cancel()
        if not wait(self._futures, SECONDS_TO_WAIT_ON_DELETING).not_done:
            self.shutdown()
        super().onDeleteWidget()

    def report_text_items(self, title: str, items: Iterable[tuple[str, Any]]) -> None:
        """Report named values; those that are None or empty are left out."""
        self.report_items(title, [(escape(name), escape(str(value))) for name, value in items if value])

    def report_drawing(self, title: str, drawing: Drawing, caption: str = "") -> None:
        """Report a plot, dark on white like the rest of the report."""
        scene = drawn(drawing, QPalette(QColor(Qt.white)), self.font(), REPORT_WIDTH, QGraphicsScene())
        if (factor := REPORT_WIDTH / scene.width()) < 0.95:  # or a printed page would cut it off
            scene.createItemGroup(scene.items(Qt.AscendingOrder)).setScale(factor)
            scene.setSceneRect(scene.itemsBoundingRect())
        self.report_plot(escape(title), scene)
        self.report_caption(escape(caption))

    def report_text_table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        """Report a table of texts."""
        self.report_table(title, [[escape(cell) for cell in row] for row in (header, *rows)], header_rows=1)
