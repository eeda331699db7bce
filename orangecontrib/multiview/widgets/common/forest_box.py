"""The control that the two widgets with a forest share."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QWidget
from Orange.widgets import gui


def add_attributes_spin(box: QWidget, owner: QWidget, changed: Callable[[], None]) -> None:
    """Add a spin box for the setting `attributes`. 0 stands for the square root of the number of features."""
    spin = gui.spin(
        box,
        owner,
        "attributes",
        0,
        100_000,
        label="Features per split:",
        callback=changed,
        alignment=Qt.AlignRight,
    )
    spin.setSpecialValueText("Square root")
    spin.setToolTip(
        "Each split of a tree chooses among this many random features.\n"
        "By default, that is the square root of the number of features."
    )
