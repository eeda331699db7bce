"""The controls for windows, time and labels."""

from collections.abc import Callable, Mapping
from typing import Any

from Orange.widgets import gui

from ...core.signals.settings import Settings
from ..common.choices import ChoiceBox

UNITS = {
    "": "Find it",
    "s": "Seconds",
    "ms": "Milliseconds",
    "us": "Microseconds",
    "ns": "Nanoseconds",
    "min": "Minutes",
}
TARGETS = {"": "Find it", "classes": "Classes", "numbers": "Numbers"}
WIDTH, LARGEST = 130, 1e6


def add_controls(widget: Any, changed: Callable[[], None]) -> None:
    """Add the controls to the widget's control area."""

    def spin(box: Any, setting: str, label: str, least: float, suffix: str, at_least: str = "") -> None:
        options = {"label": label, "callback": changed, "controlWidth": WIDTH}
        if setting == "purity":
            control = gui.spin(box, widget, setting, least, 100, 5, **options)
        else:
            control = gui.doubleSpin(box, widget, setting, least, LARGEST, 0.5, decimals=3, **options)
        control.setKeyboardTracking(False)  # or each digit would start the work again
        control.setSuffix(suffix)
        control.setSpecialValueText(at_least)

    def choice(box: Any, setting: str, label: str, choices: Mapping[str, str]) -> None:
        row = gui.hBox(box)
        gui.widgetLabel(row, label)
        ChoiceBox(row, widget, setting, choices, changed).setFixedWidth(WIDTH)

    box = gui.vBox(widget.controlArea, "Windows")
    spin(box, "window_size", "Size:", 0.001, " s")
    spin(box, "window_step", "Step:", 0, " s", "Half the size")
    box = gui.vBox(widget.controlArea, "Time")
    choice(box, "unit", "Unit:", UNITS)
    spin(box, "rate", "Rate, if no column:", 0, " Hz", "Not stated")
    box = gui.vBox(widget.controlArea, "Labels")
    choice(box, "target", "Kind:", TARGETS)
    spin(box, "purity", "Least purity:", 0, " %")
    tip = "A model is scored fairly on new recordings only if their table knows all its classes."
    gui.checkBox(box, widget, "keep_classes", "Keep the last folder's classes", callback=changed, tooltip=tip)


def settings_of(widget: Any) -> Settings:
    """Return the widget's settings. Zero and empty text stand for the defaults."""
    return Settings(
        widget.window_size,
        widget.window_step or widget.window_size / 2,
        widget.pattern.strip() or None,
        dict(widget.columns),
        widget.rate or None,
        widget.unit or None,
        widget.purity / 100,
        widget.target or None,
        tuple(widget.earlier_classes) if widget.keep_classes else (),
    )
