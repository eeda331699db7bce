"""The controls for where View Splitter takes its views from."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtWidgets import QComboBox, QLineEdit, QSpinBox
from Orange.widgets import gui

from ..common.choices import ChoiceBox

SOURCES = {
    "names": "Column names (automatic)",
    "words": "First two words",
    "prefix": "Prefix",
    "suffix": "Suffix",
    "pattern": "Pattern",
    "ranges": "Ranges of columns",
    "annotation": "Column annotation",
    "mapping": "Mapping table",
    "all": "All columns as one",
    "correlation": "Clusters of correlated columns",
    "random": "Random subspaces",
}
_PROMPTS = {
    "prefix": "separator (optional)",
    "suffix": "separator (optional)",
    "pattern": r"such as ^([a-z]+)\d",
    "ranges": "audio: 1-36; motion: 37-52",
}
_COUNTED = ("correlation", "random")
_PICKED = {"annotation": "pick an annotation", "mapping": "column of views (automatic)"}
DEFAULT_COUNT = 3


class SourceBox:
    """Edits the `owner`'s settings `source`, and `arguments`, which holds one for each source."""

    def __init__(self, owner: Any, changed: Callable[[], None], new_source: Callable[[], None]) -> None:
        self.owner, self.changed, self.new_source = owner, changed, new_source
        box = gui.vBox(owner.controlArea, "Views from")
        self.source_box = ChoiceBox(box, owner, "source", SOURCES, self._on_source)
        self.text_edit = QLineEdit()
        self.text_edit.editingFinished.connect(lambda: self._store(self.text_edit.text()))
        self.count_box = QSpinBox(minimum=1, maximum=1000, suffix=" views", keyboardTracking=False)
        self.count_box.valueChanged.connect(self._store)
        self.key_box = QComboBox()
        self.key_box.activated.connect(lambda: self._store(self.key_box.currentText()))
        for control in (self.text_edit, self.count_box, self.key_box):
            box.layout().addWidget(control)
        self._show()

    @property
    def argument(self) -> Any:
        """The chosen source's."""
        default = (
            DEFAULT_COUNT if self.owner.source in _COUNTED else None if self.owner.source == "words" else ""
        )
        return self.owner.arguments.get(self.owner.source, default)

    def show_keys(self, keys: list[str]) -> None:
        """Offer the annotations that the data has, or the mapping table's columns."""
        self.key_box.clear()
        self.key_box.addItems(keys)
        self.key_box.setCurrentIndex(
            self.key_box.findText(
                self.owner.arguments.get(self.owner.source, "") if self.owner.source in _PICKED else ""
            )
        )

    def _show(self) -> None:
        source = self.owner.source
        self.text_edit.setVisible(source in _PROMPTS)
        self.count_box.setVisible(source in _COUNTED)
        self.key_box.setVisible(source in _PICKED)
        self.key_box.setPlaceholderText(_PICKED.get(source, ""))
        if source in _PROMPTS:
            self.text_edit.setPlaceholderText(_PROMPTS[source])
            self.text_edit.setText(self.argument)
        elif source in _COUNTED:
            self.count_box.setValue(self.argument)

    def _on_source(self) -> None:
        self._show()
        self.new_source()

    def _store(self, argument: Any) -> None:
        # A control that loses its focus by being hidden must not store its value for the next source.
        fits = self.owner.source != "words" and isinstance(argument, int) == (self.owner.source in _COUNTED)
        if fits and argument != self.argument:
            self.owner.arguments[self.owner.source] = argument
            self.changed()
