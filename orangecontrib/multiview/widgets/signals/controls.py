"""The controls for windows, time and labels."""

from collections.abc import Callable, Mapping
from typing import Any

from Orange.widgets import gui

from ...core.signals.settings import Settings
from ...learners.signals.recipe import completed_settings
from ..common.choices import ChoiceBox

AUTOMATIC, AS_IN_TRAINING = "Automatic", "As in training"
#: What each list offers after its first entry, which leaves the choice open.
CHOICES = {
    "views": {"device": "Device"},
    "unit": {
        "s": "Seconds",
        "ms": "Milliseconds",
        "us": "Microseconds",
        "ns": "Nanoseconds",
        "min": "Minutes",
        "hhmmss": "HHMMSS",
        "hhmmssmmm": "HHMMSSmmm",
    },
    "target": {"classes": "Classes", "numbers": "Numbers"},
}
#: What a control reads while it is left open, and no model is connected.
OPEN = {
    "window_step": "Half the size",
    "views": "Sensor",
    "unit": AUTOMATIC,
    "rate": "From the times",
    "target": AUTOMATIC,
    "purity": "Any share",
}
TIPS = {
    "window_size": "How long each window is. It becomes one row of the table.",
    "window_step": "The time from the start of one window to the start of the next.",
    "views": "A watch is a device, and its accelerometer and its gyroscope are two sensors.\n"
    "Choose Device to find out whether you can do without the whole watch.",
    "unit": "The unit of times that are plain numbers. In HHMMSS, 143059 means 14:30:59.",
    "rate": "The samples per second, for files that have no time column.",
    "target": "Whether labels that are numbers name classes, or measure something.",
    "purity": "A window takes its most common label.\n"
    "If that label fills less of the window than this, the window gets no label.",
}
WIDTH, LARGEST = 130, 1e6


class WindowControls:
    """Adds the controls to a widget's control area, and reads its settings."""

    def __init__(self, widget: Any, changed: Callable[[], None]) -> None:
        self.widget, self.changed = widget, changed
        self.parts: dict[str, Any] = {}
        box = gui.vBox(widget.controlArea, "Windows")
        self._spin(box, "window_size", "Size:", 0.001, " s")
        self._spin(box, "window_step", "Step:", 0, " s")
        self._choice(box, "views", "A view for each:")
        box = gui.vBox(widget.controlArea, "Time")
        self._choice(box, "unit", "Unit:")
        self._spin(box, "rate", "Rate:", 0, " Hz")
        box = gui.vBox(widget.controlArea, "Labels")
        self._choice(box, "target", "Kind:")
        self._spin(box, "purity", "Label must fill:", 0, " %")
        for setting, tip in TIPS.items():
            self.parts[setting].setToolTip(tip)
        self.follow(None)

    def _spin(self, box: Any, setting: str, label: str, least: float, suffix: str) -> None:
        options = {"label": label, "callback": self.changed, "controlWidth": WIDTH}
        if setting == "purity":
            control = gui.spin(box, self.widget, setting, least, 100, 5, **options)
        else:
            control = gui.doubleSpin(box, self.widget, setting, least, LARGEST, 0.5, decimals=3, **options)
        control.setKeyboardTracking(False)  # or each digit would start the work again
        control.setSuffix(suffix)
        self.parts[setting] = control

    def _choice(self, box: Any, setting: str, label: str) -> None:
        row = gui.hBox(box)
        gui.widgetLabel(row, label)
        self.parts[setting] = ChoiceBox(row, self.widget, setting, {"": "", **CHOICES[setting]}, self.changed)
        self.parts[setting].setFixedWidth(WIDTH)

    def follow(self, recipe: Mapping[str, Any] | None) -> None:
        """Show which controls a model's `recipe` decides. Its size cannot be overruled."""
        for setting, text in OPEN.items():
            shown = AS_IN_TRAINING if recipe and setting.removeprefix("window_") in recipe else text
            if setting in CHOICES:
                self.parts[setting].setItemText(0, shown)
            else:
                self.parts[setting].setSpecialValueText(shown)
        self.parts["window_size"].setEnabled(not recipe)
        if recipe:
            self.widget.window_size = recipe["size"]

    def settings(self) -> Settings:
        """Return the widget's settings. Zero and empty text leave a choice open."""
        widget = self.widget
        chosen = {
            "size": widget.model is None and widget.window_size,
            "step": widget.window_step,
            "pattern": widget.pattern.strip(),
            "columns": dict(widget.columns),
            "rate": widget.rate,
            "unit": widget.unit,
            "purity": widget.purity / 100,
            "target": widget.target,
            "views": widget.views,
        }
        return completed_settings(widget.model, **{name: value or None for name, value in chosen.items()})
