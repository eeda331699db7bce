"""The choice of what to do with new data in which a view lacks some columns."""

from collections.abc import Callable

from AnyQt.QtWidgets import QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from .choices import ChoiceBox

ABSENT_TITLES = {"error": "Stop with an error", "zero": "Count as zero", "missing": "Count as missing"}


def add_absent_box(widget: OWWidget, changed: Callable[[], None]) -> tuple[QWidget, ChoiceBox]:
    """Add the control of the widget's setting `absent`. Returns its frame and itself."""
    frame = gui.vBox(widget.controlArea, "Absent columns")
    frame.setToolTip(
        "What to do if new data has only some of a view's columns.\n"
        "Count them as zero if they are counts or abundances, and the file omits what was not found.\n"
        "Count them as missing if they were not measured."
    )
    return frame, ChoiceBox(frame, widget, "absent", ABSENT_TITLES, changed)
