"""A combo box whose setting is a name, which outlasts changes to the list and its wording."""

from collections.abc import Callable, Mapping

from AnyQt.QtWidgets import QComboBox, QWidget


class ChoiceBox(QComboBox):
    """Shows the values of `choices`, and keeps the chosen key in the `setting` of `owner`."""

    def __init__(
        self,
        box: QWidget,
        owner: QWidget,
        setting: str,
        choices: Mapping[str, str],
        changed: Callable[[], None],
    ) -> None:
        super().__init__()
        self.owner, self.setting, self.changed = owner, setting, changed
        for key, text in choices.items():
            self.addItem(text, key)
        self.setCurrentIndex(self.findData(getattr(owner, setting)))
        self.currentIndexChanged.connect(self._store)
        box.layout().addWidget(self)

    def _store(self) -> None:
        setattr(self.owner, self.setting, self.currentData())
        self.changed()
