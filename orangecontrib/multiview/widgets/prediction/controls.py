"""The controls for sets and intervals, and for survival."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget


def add_sets_box(widget: OWWidget, changed: Callable[[], None]) -> QWidget:
    """Add the controls of the settings `coverage` and `by_class`, and return their frame."""
    box = gui.vBox(widget.controlArea, "Sets and intervals")
    options = {"label": "Coverage:", "decimals": 1, "callback": changed, "alignment": Qt.AlignRight}
    spin = gui.doubleSpin(box, widget, "coverage", 50, 99.9, 1, **options)
    spin.setSuffix("%")
    spin.setToolTip(
        "How often the set of classes, or the interval, should include the true value.\n"
        "A higher coverage gives larger sets and wider intervals."
    )
    gui.checkBox(box, widget, "by_class", "Within each class", callback=changed).setToolTip(
        "Reaches the coverage for each class separately, so also for a rare one. The sets get larger."
    )
    return box


def add_time_box(widget: OWWidget, changed: Callable[[], None]) -> QWidget:
    """Add the control of the setting `time`, and return its frame."""
    box = gui.vBox(widget.controlArea, "Survival")
    options = {"label": "At time:", "decimals": 2, "callback": changed, "controlWidth": 110}
    spin = gui.doubleSpin(box, widget, "time", 0, 1e9, 1, **options)
    spin.setSpecialValueText("Median")
    spin.setToolTip(
        "The table shows the chance of having had no event by this time, in the unit of the duration.\n"
        "'Median' is the median duration in the training data."
    )
    return box
