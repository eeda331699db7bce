"""The controls for how rows are held out. Only those of the chosen way are shown."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget
from Orange.widgets import gui

from ...core.splitters import Holdout, Repeated, TimeSeries
from ..common.choices import ChoiceBox

WAYS = {
    "auto": "Automatic",
    "kfold": "Cross validation",
    "repeated": "Repeated cross validation",
    "holdout": "Holdout",
    "time": "Time series",
}
#: The owner's setting: its label, its least and greatest values, what the least means, and its ways.
_NUMBERS = {
    "k": ("Folds:", 2, 100, "", ("auto", "kfold", "repeated", "time")),
    "repeats": ("Repeats:", 2, 100, "", ("repeated",)),
    "holdout_percent": ("Rows held out (%):", 1, 99, "", ("holdout",)),
    "min_train_size": ("Min. training rows:", 0, 10**8, "auto", ("time",)),
    "max_train_size": ("Max. training rows:", 0, 10**8, "all", ("time",)),
    "test_set_size": ("Rows in a fold:", 0, 10**8, "auto", ("time",)),
    "offset": ("Rows skipped:", 0, 10**8, "", ("time",)),
}


class BlendingBox:
    """Edits the settings `blending`, `refit` and those in `_NUMBERS`, which `owner` declares."""

    def __init__(self, owner: Any, changed: Callable[[], None]) -> None:
        self.owner, self.changed = owner, changed
        box = gui.vBox(owner.controlArea, "Hold rows out by")
        self.way_box = ChoiceBox(box, owner, "blending", WAYS, self._on_changed)
        self.way_box.setToolTip(
            "The combiner learns from predictions for rows that the views' learners did not train on.\n"
            "Automatic keeps subjects whole, follows a time column, and makes as few fits as it can."
        )
        self.needs_folds = True
        self.controls: dict[str, Any] = {}
        self.rows: list[tuple[QWidget, tuple[str, ...]]] = []
        for setting, (label, least, greatest, special, ways) in _NUMBERS.items():
            spin = QSpinBox(minimum=least, maximum=greatest, specialValueText=special, keyboardTracking=False)
            spin.setValue(getattr(owner, setting))
            self._add(box, setting, spin, spin.valueChanged, (label, spin), ways)
        check = QCheckBox("Then refit the views on all rows", checked=owner.refit)
        self._add(box, "refit", check, check.toggled, (check,), ("holdout",))
        self._show_rows()

    def _add(
        self, box: QWidget, setting: str, control: Any, signal: Any, cells: Any, ways: tuple[str, ...]
    ) -> None:
        def store(value: Any) -> None:
            setattr(self.owner, setting, value)
            self.changed()

        signal.connect(store)
        row = QWidget()
        form = QFormLayout(row)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(*cells)
        box.layout().addWidget(row)
        self.controls[setting] = control
        self.rows.append((row, ways))

    def _show_rows(self) -> None:
        for row, ways in self.rows:
            row.setVisible(self.owner.blending in ways)

    def show_need_for_folds(self, needs_folds: bool) -> None:
        """Disable Folds while every learner holds rows out by itself."""
        self.needs_folds = needs_folds or self.owner.blending != "auto"
        row = self.controls["k"].parentWidget()
        row.setEnabled(self.needs_folds)
        row.setToolTip(
            "" if self.needs_folds else "These learners hold rows out by themselves, without folds."
        )

    def _on_changed(self) -> None:
        self._show_rows()
        self.show_need_for_folds(True)
        self.changed()

    @property
    def blending(self) -> Any:
        """The learner's parameter."""
        owner = self.owner
        sizes = (
            owner.min_train_size or None,
            owner.test_set_size or None,
            owner.offset,
            owner.max_train_size or None,
        )
        return {
            "repeated": Repeated(owner.repeats),
            "holdout": Holdout(owner.holdout_percent / 100, owner.refit),
            "time": TimeSeries(*sizes),
        }.get(owner.blending, owner.blending)

    def report_items(self) -> list[tuple[str, Any]]:
        """The chosen way and its settings."""
        way = self.owner.blending
        numbers = [
            (entry[0].rstrip(":") + ", where needed" * (way == "auto"), self.controls[name].text())
            for name, entry in _NUMBERS.items()
            if way in entry[-1] and self.needs_folds
        ]
        return [
            ("Held out by", WAYS[way]),
            *numbers,
            ("Refitted", way == "holdout" and ("yes" if self.owner.refit else "no")),
        ]
