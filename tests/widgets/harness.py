"""Drives a widget as the canvas and a user would."""

import ast

from AnyQt.QtCore import QPoint, QPointF, Qt
from AnyQt.QtGui import QDragEnterEvent, QDropEvent
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.widgets.tests.base import WidgetTest


class Harness:
    """Orange's WidgetTest, for tests that are plain functions."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.case = WidgetTest()

    def open(self, kind, settings=None):
        return self.case.create_widget(kind, stored_settings=settings)

    def reopen(self, widget):
        """As from a saved workflow, which must hold only literals."""
        return self.open(
            type(widget).__base__, ast.literal_eval(repr(widget.settingsHandler.pack_data(widget)))
        )

    def send(self, signal, value, *link, wait=True):
        self.case.send_signal(signal, value, *link, widget=signal.widget)
        if wait:
            self.settle(signal.widget)

    def settle(self, widget):
        self.qtbot.waitUntil(lambda: not widget.isInvalidated(), timeout=60_000)

    def output(self, signal, wait=True):
        if wait:
            self.settle(signal.widget)
        return self.case.signal_manager.outputs.get((signal.widget, signal.name))

    def tick(self, view, row, column):
        view.window().show()
        cell = view.visualRect(view.model().index(row, column))
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=QPoint(cell.left() + 10, cell.center().y()))

    @staticmethod
    def drop(source, rows, target, point, modifiers=Qt.NoModifier):
        """Select rows with the mouse and drop them. Without a screen, Qt cannot carry a drag across."""
        source.window().show()
        source.clearSelection()
        for row in rows:
            cell = source.visualRect(source.model().index(row, 1))
            QTest.mouseClick(source.viewport(), Qt.LeftButton, Qt.ControlModifier, cell.center())
        assert source.dragEnabled()
        content = source.model().mimeData(source.selectedIndexes())
        details = source.model().supportedDragActions(), content, Qt.LeftButton, modifiers
        for event in (QDragEnterEvent(point, *details), QDropEvent(QPointF(point), *details)):
            QApplication.sendEvent(target.viewport(), event)

    @staticmethod
    def choose(combo, text):
        combo.setCurrentIndex(combo.findText(text))
        combo.activated.emit(combo.currentIndex())

    @staticmethod
    def report(widget):
        widget.create_report_html()
        return widget.report_html
