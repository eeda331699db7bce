"""The choice to count a word in a column of numbers, such as "x", as a missing value."""

from collections.abc import Callable, Sequence

from AnyQt.QtWidgets import QCheckBox, QWidget

from ...core.exceptions import quoted

LONGEST_TEXT = 18


class StrayWordsBox(QCheckBox):
    """Edits `accepted`. It is shown only while there is a word to accept, or one has been accepted."""

    def __init__(self, parent: QWidget, accepted: list[str], changed: Callable[[], None]) -> None:
        super().__init__(toolTip="Applies to every column that otherwise holds numbers.")
        self.accepted, self.changed = accepted, changed
        self.words: list[str] = []
        self.clicked.connect(self._on_clicked)
        parent.layout().addWidget(self)

    def offer(self, found: Sequence[str]) -> None:
        """Show the accepted words, and those that have just stopped the widget."""
        self.words = list(dict.fromkeys([*found, *self.accepted]))
        text = quoted(self.words)
        if len(text) > LONGEST_TEXT:
            text = text[:LONGEST_TEXT] + "\N{HORIZONTAL ELLIPSIS}"
        self.setText(f"Count {text} as missing".replace("&", "&&"))
        self.setChecked(not found)
        self.setVisible(bool(self.words))

    def _on_clicked(self, checked: bool) -> None:
        self.accepted[:] = self.words if checked else []
        self.changed()
