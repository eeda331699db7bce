"""The controls for which columns are the target or the survival, the subject and the time."""

from collections.abc import Callable
from functools import partial
from typing import Any

from AnyQt.QtCore import QStringListModel
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget
from Orange.widgets import gui
from orangewidget.utils.combobox import ComboBoxSearch

from .roles import ROLES
from .splitting import Split

NO_COLUMN = "(none)"
SURVIVAL = ("duration", "event")


class RolesBox:
    """Edits `chosen`, which holds what the user chose and none of the guesses."""

    def __init__(self, parent: QWidget, chosen: dict[str, Any], changed: Callable[[], None]) -> None:
        self.chosen, self.changed = chosen, changed
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(parent, "Column roles", orientation=form)
        self.as_classes_box = QCheckBox(
            "Its numbers are classes",
            toolTip="Tick this if the target's 1, 2 and 3 are labels, and not amounts.",
        )
        self.as_classes_box.clicked.connect(self._on_as_classes)
        self.day_box = QComboBox(placeholderText="day or month first?")
        self.day_box.addItems(["Day first (31/12)", "Month first (12/31)"])
        self.day_box.activated.connect(self._on_day_first)
        self.value_box = QComboBox(placeholderText="which value is the event?", minimumContentsLength=12)
        self.value_box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.value_box.activated.connect(self._on_event_value)
        below = {"target": self.as_classes_box, "event": self.value_box, "time": self.day_box}
        self.combos: dict[str, QComboBox] = {}
        for name, role in ROLES.items():
            combo = self.combos[name] = ComboBoxSearch(toolTip=role.tip, minimumContentsLength=12)
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            combo.setModel(QStringListModel(combo))
            combo.activated.connect(partial(self._on_role, name))
            form.addRow(f"{role.title}:", combo)
            if name in below:
                form.addRow("", below[name])

    def show_split(self, split: Split) -> None:
        """Show the roles as they apply to the data."""
        for role, combo in self.combos.items():
            options, name = [NO_COLUMN, *split.options.get(role, ())], split.roles.get(role)
            if name and name not in options[1:]:
                options.append(name)  # it is absent, and the widget says so
            if options != combo.model().stringList():
                combo.model().setStringList(options)
            combo.setCurrentIndex(options.index(name, 1) if name else 0)
        self.as_classes_box.setChecked(split.roles.get("as_classes", False))
        self.as_classes_box.setEnabled(split.target_is_numeric)
        self.value_box.clear()
        for value in split.event_values:
            self.value_box.addItem(f"happened if {value}", value)
        self.value_box.setCurrentIndex(self.value_box.findData(split.roles.get("event_value")))
        self.value_box.setVisible(bool(split.event_values))
        self.day_box.setVisible(split.asks_for_day)
        self.day_box.setCurrentIndex({True: 0, False: 1, None: -1}[self.chosen.get("day_first")])

    def _on_role(self, role: str, index: int) -> None:
        name = self.combos[role].itemText(index) if index else ""
        for other in ROLES:
            if name and other in self.chosen and self.combos[other].currentText() == name:
                del self.chosen[other]
        self.chosen[role] = name
        if role == "time":
            self.chosen.pop("day_first", None)
        if role in SURVIVAL:
            self._on_survival(role, name)
        if role == "target":
            for key in (*SURVIVAL, "event_value"):
                self.chosen.pop(key, None)
            self.chosen.pop("as_classes", None)
            if not name:
                del self.chosen[role]  # a stack needs a target, so go back to the guess
        self.changed()

    def _on_survival(self, role: str, name: str) -> None:
        """Survival takes the target's place. Without one of its columns, there is no use for the other."""
        if role == "event":
            self.chosen.pop("event_value", None)
        if not name:
            self.chosen.update(dict.fromkeys(SURVIVAL, ""))
            return
        for key in ("target", "as_classes", *(other for other in SURVIVAL if not self.chosen.get(other))):
            self.chosen.pop(key, None)

    def _on_event_value(self) -> None:
        self.chosen.update(event=self.combos["event"].currentText(), event_value=self.value_box.currentData())
        self.changed()

    def _on_as_classes(self, checked: bool) -> None:
        self.chosen.update(target=self.combos["target"].currentText(), as_classes=checked)
        self.changed()

    def _on_day_first(self, index: int) -> None:
        self.chosen["day_first"] = index == 0
        self.changed()
