"""The controls for how the views are combined: a built-in combiner, or what a connected learner is given."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from Orange.base import Learner
from Orange.widgets import gui

from ...core.adapters.class_weight import BALANCED
from ...core.exceptions import counted
from ...core.survival.stacking import SURVIVAL_COMBINERS
from ..common.choices import ChoiceBox
from ..common.column_picker import ColumnPicker

COMBINERS = {
    "pool": "Pool (recommended)",
    "average": "Plain average",
    "weights": "Weights",
    "class-weights": "Weights by class",
    "calibrated-weights": "Calibrated weights",
    "calibrated-class-weights": "Calibrated weights by class",
    "layered": "Layered (mixes the four above)",
    "sparse": "Sparse (drops useless views)",
}
META_FEATURES = {
    "probabilities": "Each view's probabilities",
    "labels": "Each view's label",
    "paper": "Mean probabilities and labels",
}


class CombinerBox:
    """Edits the `owner`'s `combiner`, `meta_features`, `pass_through`, `all_views` and `balanced`."""

    def __init__(self, owner: Any, changed: Callable[[], None]) -> None:
        self.owner, self.changed = owner, changed
        self.meta_learner: Learner | None = None
        self.features: list[str] = []
        self.has_classes, self.is_survival = True, False  # as far as is known
        box = gui.vBox(owner.controlArea, "Combine the views by")
        self.combiner_box = ChoiceBox(box, owner, "combiner", COMBINERS, changed)
        self.meta_label = QLabel(textFormat=Qt.PlainText)
        box.layout().addWidget(self.meta_label)
        self.meta_features_box = ChoiceBox(box, owner, "meta_features", META_FEATURES, changed)
        self.pass_button = gui.button(box, owner, "", callback=self._pick_columns, autoDefault=False)
        tooltip = "Adds a learner that sees the columns of every view, and so can learn how views interact."
        title = "Also run Auto on all views together"
        gui.checkBox(box, owner, "all_views", title, callback=changed, tooltip=tooltip)
        tooltip = "Decide as if all classes were equally common. A rare class is then found more often."
        self.balance_check = gui.checkBox(
            box, owner, "balanced", "Balance the classes", callback=changed, tooltip=tooltip
        )

    def show(self) -> None:
        """Show the controls that apply."""
        connected = self.meta_learner is not None
        self.combiner_box.setVisible(not connected)
        for row, name in enumerate(COMBINERS):
            self.combiner_box.model().item(row).setEnabled(not self.is_survival or name in SURVIVAL_COMBINERS)
        self.meta_label.setText(f"{self.meta_learner}, which learns from")
        self.pass_button.setText(f"and {counted(len(self.passed), 'original column')}...")
        self.pass_button.setEnabled(bool(self.features))
        self.balance_check.setEnabled(self.has_classes)
        for control in (self.meta_label, self.meta_features_box, self.pass_button):
            control.setVisible(connected)

    @property
    def passed(self) -> list[str]:
        """The chosen pass-through columns that this data has. Only a connected meta-learner takes any."""
        chosen = set(self.owner.pass_through if self.meta_learner is not None else ())
        return [name for name in self.features if name in chosen] if chosen else []

    @property
    def class_weight(self) -> str | None:
        """The learner's parameter of this name."""
        return BALANCED if self.owner.balanced and self.has_classes else None

    @property
    def title(self) -> str:
        """The combiner's name."""
        return str(self.meta_learner or COMBINERS[self.owner.combiner].partition(" (")[0])

    @property
    def parameters(self) -> dict[str, Any]:
        """The learner's parameters that say how the views are combined."""
        if self.meta_learner is None:
            return {"meta_learner": self.owner.combiner}
        return {
            "meta_learner": self.meta_learner,
            "meta_features": self.owner.meta_features,
            "pass_through": self.passed or None,
        }

    def report_items(self) -> list[tuple[str, Any]]:
        """The settings that apply."""
        given = self.meta_learner is not None and META_FEATURES[self.owner.meta_features]
        return [
            ("Combined by", self.title),
            ("Meta-features", given),
            ("Classes", self.class_weight and "Balanced"),
            ("Original columns given to the meta-learner", ", ".join(self.passed)),
        ]

    def _pick_columns(self) -> None:
        picker = ColumnPicker(self.owner, "Columns for the meta-learner", self.features, self.passed)

        def accept() -> None:
            self.owner.pass_through = picker.picked
            self.changed()

        picker.accepted.connect(accept)
        picker.finished.connect(picker.deleteLater)
        picker.open()
