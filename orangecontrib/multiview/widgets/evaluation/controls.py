"""The controls of Per-View Evaluation."""

from collections.abc import Callable, Sequence
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox
from Orange.widgets import gui

from ...core.evaluation.permutation import MOST_PERMUTATIONS
from ...learners.evaluation.fitting import Questions
from ...learners.evaluation.sampling import Sampling
from ..common.absent_box import add_absent_box
from ..common.choices import ChoiceBox

SAMPLINGS = {
    "kfold": "Cross validation",
    "repeated": "Repeated cross validation",
    "subject": "Leave one subject out",
    "time": "In time order",
    "test": "Test data",
}
#: The value of the setting `k` that leaves the number of folds to the size of the data.
AUTOMATIC = 1


class NameBox(QComboBox):
    """Chooses one of the data's names, or none. The setting outlasts data that lacks the name."""

    def __init__(
        self, owner: Any, title: str, setting: str, nothing: str, changed: Callable[[], None]
    ) -> None:
        super().__init__(minimumContentsLength=18)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.owner, self.setting, self.nothing, self.changed = owner, setting, nothing, changed
        self.activated.connect(self._store)
        self.frame = gui.vBox(owner.controlArea, title)
        self.frame.layout().addWidget(self)
        self.offer([])

    def offer(self, names: Sequence[str]) -> None:
        """List these names."""
        self.clear()
        self.addItem(self.nothing, None)
        for name in names:
            self.addItem(name, name)
        self.setCurrentIndex(max(0, self.findData(getattr(self.owner, self.setting))))
        self.setEnabled(bool(names))

    def _store(self) -> None:
        setattr(self.owner, self.setting, self.currentData())
        self.changed()


def add_sampling_controls(widget: Any, changed: Callable[[], None]) -> None:
    """Add the controls whose change needs new fits."""
    box, spin = gui.vBox(widget.controlArea, "Test by"), {"callback": changed, "alignment": Qt.AlignRight}
    widget.sampling_box = ChoiceBox(box, widget, "sampling", SAMPLINGS, changed)
    gui.spin(box, widget, "k", AUTOMATIC, 100, label="Folds:", **spin)
    widget.controls.k.setSpecialValueText("Auto")
    widget.controls.k.setToolTip("Auto makes ten folds, or fewer if there are more than 30,000 rows.")
    gui.spin(box, widget, "repeats", 2, 100, label="Repeats:", **spin)
    widget.absent_frame, widget.absent_box = add_absent_box(widget, changed)


def add_question_controls(widget: Any, changed: Callable[[], None]) -> None:
    """Add the controls whose change needs no new fit."""
    widget.class_box = NameBox(widget, "Target class", "target_class", "(Average over classes)", changed)
    widget.baseline_box = NameBox(widget, "Baseline view", "baseline", "(None)", changed)
    widget.baseline_box.setToolTip(
        "Choose a view that you would have anyway, such as the clinical data.\n"
        "The verdict then says whether the other views add anything to it."
    )
    box = gui.vBox(widget.controlArea, "Chance")
    tooltip = "Shuffle the targets many times, to see how good a result luck alone can give."
    gui.checkBox(box, widget, "test_chance", "Test against chance", callback=changed, tooltip=tooltip)
    spin = {"label": "Permutations:", "callback": changed, "alignment": Qt.AlignRight}
    gui.spin(box, widget, "permutations", 20, MOST_PERMUTATIONS, 100, **spin)


def show_controls(widget: Any) -> None:
    """Hide the controls that do not apply."""
    widget.controls.k.box.setVisible(widget.sampling not in ("test", "subject"))
    widget.controls.repeats.box.setVisible(widget.sampling == "repeated")
    widget.absent_frame.setVisible(widget.sampling == "test")
    widget.controls.permutations.box.setEnabled(widget.test_chance)


def asked(widget: Any) -> tuple[Sampling, Questions]:
    """Return what the settings ask for."""
    sampling = Sampling(
        None if widget.k == AUTOMATIC else widget.k,
        widget.repeats if widget.sampling == "repeated" else 1,
        widget.sampling == "time",
        widget.sampling == "subject",
        widget.test_data if widget.sampling == "test" else None,
        widget.absent,
    )
    baseline = [] if widget.baseline is None else [widget.baseline]
    return sampling, Questions(widget.target_class, baseline, widget.permutations * widget.test_chance)
