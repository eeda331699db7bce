"""The list of View Splitter's tables: each one's key, how its rows matched, and whether it is turned."""

from collections.abc import Callable
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFrame, QGridLayout, QLabel, QScrollArea, QWidget

from ...core.exceptions import quoted
from ...learners.joining.join import Source
from ..common.column_picker import ColumnPicker
from .splitting import EVERY_TABLE

AUTOMATIC, POSITION, SEVERAL = "(automatic)", "(position)", "Several columns..."
MOST_ROWS_SHOWN, LONGEST_TEXT = 5, 60


def describe_key(source: Source) -> str:
    """The key's columns, as the user knows them."""
    return "(not found)" if source.key is None else " + ".join(source.key) or POSITION


def describe_rows(source: Source) -> str:
    """How many of the table's rows matched, and which did not."""
    if source.key is None:
        return ""
    text = f"{source.n_rows - len(source.unmatched)} of {source.n_rows}"
    return f"{text}; not {quoted(source.unmatched)}" if source.unmatched else text


class TablesBox(QScrollArea):
    """Edits `keys` and `turns`, which hold the user's choices by the table's name."""

    def __init__(
        self, keys: dict[str, list[str]], turns: dict[str, bool], changed: Callable[[], None]
    ) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.keys, self.turns, self.changed = keys, turns, changed
        self.key_boxes: dict[str, QComboBox] = {}
        self.turn_boxes: dict[str, QCheckBox] = {}
        self.row_labels: dict[str, QLabel] = {}

    def show_sources(self, sources: list[Source]) -> None:
        """Show a row for each table. A lone table needs no key."""
        self.key_boxes, self.turn_boxes, self.row_labels = {}, {}, {}
        content = QWidget()
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(3, 1)
        if len(sources) > 1:
            for column, title in ((0, "Table"), (2, "Match rows by"), (3, "Rows matched")):
                grid.addWidget(QLabel(f"<b>{title}</b>"), 0, column)
        for row, source in enumerate(sources, start=1):
            switch = self.turn_boxes[source.name] = QCheckBox("Samples in columns", checked=source.turned)
            switch.clicked.connect(partial(self._on_turn, source.name))
            grid.addWidget(_label(source.name), row, 0)
            grid.addWidget(switch, row, 1)
            if len(sources) > 1:
                self.key_boxes[source.name] = self._key_box(source)
                self.row_labels[source.name] = _label(describe_rows(source))
                grid.addWidget(self.key_boxes[source.name], row, 2)
                grid.addWidget(self.row_labels[source.name], row, 3)
        if old := self.takeWidget():
            old.deleteLater()  # one of its controls may be the sender of the change
        self.setWidget(content)
        height = content.sizeHint().height()
        self.setFixedHeight(min(height, height * (MOST_ROWS_SHOWN + 1) // (len(sources) + 1)))
        self.setVisible(bool(sources))

    def _key_box(self, source: Source) -> QComboBox:
        chosen = self.keys.get(source.name, self.keys.get(EVERY_TABLE))
        box = QComboBox(minimumContentsLength=20, toolTip="The columns that name the same row in each table.")
        box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        box.addItem(
            f"{describe_key(source)} {AUTOMATIC}" if chosen is None and source.key else AUTOMATIC, None
        )
        keys = [[], *([option] for option in source.options)]
        keys += [chosen] if chosen and chosen not in keys else []
        for key in keys:
            box.addItem(" + ".join(key) or POSITION)
        box.addItem(SEVERAL)
        box.setCurrentIndex(0 if chosen is None else 1 + keys.index(chosen))
        box.activated.connect(partial(self._on_key, source, [None, *keys]))
        return box

    def _on_key(self, source: Source, keys: list[list[str] | None], index: int) -> None:
        if index < len(keys):
            key = keys[index]
        else:
            picker = ColumnPicker(self, "Match rows by", source.options, source.key or [])
            key = picker.picked if picker.exec() and picker.picked else self.keys.get(source.name)
        if (common := self.keys.pop(EVERY_TABLE, None)) is not None:
            self.keys.update({name: common for name in self.key_boxes if name not in self.keys})
        # The position is every table's key or none's.
        for name in [name for name, old in self.keys.items() if key == [] or not old or name == source.name]:
            del self.keys[name]
        if key is not None:
            self.keys[source.name if key else EVERY_TABLE] = key
        self.changed()

    def _on_turn(self, name: str, turned: bool) -> None:
        self.turns[name] = turned
        self.keys.pop(name, None)
        self.changed()


def _label(text: str) -> QLabel:
    shown = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return QLabel(shown, textFormat=Qt.PlainText)
