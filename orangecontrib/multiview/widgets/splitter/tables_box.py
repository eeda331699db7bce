"""View Splitter's list of tables: each one's use and key, how its rows matched, and whether it is turned."""

from collections.abc import Callable
from functools import partial
from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFrame, QGridLayout, QLabel, QScrollArea, QWidget

from ...core.exceptions import quoted
from ...learners.joining.joiner import Source
from ..common.column_picker import ColumnPicker
from .uses import DETAILS, EVERY_TABLE, MAPPING, VIEW, Inputs

AUTOMATIC, POSITION, SEVERAL = "(automatic)", "(position)", "Several columns..."
MOST_ROWS_SHOWN, LONGEST_NAME, LONGEST_TEXT = 5, 30, 60
USES = {VIEW: "View", DETAILS: "Details", MAPPING: "Mapping"}
USES_TIP = (
    "View: measurements, from which the model predicts.\n"
    "Details: the samples' target, subject and other notes. The model does not predict from them.\n"
    "Mapping: a list that gives each feature's view."
)


def describe_key(source: Source) -> str:
    """The key's columns, as the user knows them."""
    return "(not found)" if source.key is None else " + ".join(source.key) or POSITION


def describe_rows(source: Source) -> str:
    """How many of the table's rows matched, and which did not."""
    if source.key is None:
        return ""
    text = f"{source.n_rows - len(source.unmatched)} of {source.n_rows}"
    return f"{text}; no match for {quoted(source.unmatched)}" if source.unmatched else text


class TablesBox(QScrollArea):
    """Edits `keys`, `turns` and `uses`, which hold the user's choices by the table's name."""

    def __init__(
        self,
        keys: dict[str, list[str]],
        turns: dict[str, bool],
        uses: dict[str, str],
        changed: Callable[[], None],
    ) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.keys, self.turns, self.uses, self.changed = keys, turns, uses, changed
        self.use_boxes: dict[str, QComboBox] = {}
        self.key_boxes: dict[str, QComboBox] = {}
        self.turn_boxes: dict[str, QCheckBox] = {}
        self.row_labels: dict[str, QLabel] = {}

    def show_sources(self, inputs: Inputs, sources: list[Source]) -> None:
        """Show a row for each table. A lone table needs no key."""
        self.use_boxes, self.key_boxes, self.turn_boxes, self.row_labels = {}, {}, {}, {}
        content = QWidget()
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(4, 1)
        titles = {0: "Table", 1: "Use as"} if len(inputs.tables) > 1 else {}
        titles |= {3: "Match rows by", 4: "Rows matched"} if len(sources) > 1 else {}
        for column, title in titles.items():
            grid.addWidget(QLabel(f"<b>{title}</b>"), 0, column)
        by_name = {source.name: source for source in sources}
        for row, name in enumerate(inputs.tables, start=1):
            grid.addWidget(_label(name, LONGEST_NAME), row, 0)
            if len(inputs.tables) > 1:
                self.use_boxes[name] = self._use_box(inputs, name)
                grid.addWidget(self.use_boxes[name], row, 1)
            if source := by_name.get(name):
                switch = self.turn_boxes[name] = QCheckBox("Samples in columns", checked=source.turned)
                switch.clicked.connect(partial(self._on_turn, name))
                grid.addWidget(switch, row, 2)
            if source and len(sources) > 1:
                self.key_boxes[name] = self._key_box(source)
                self.row_labels[name] = _label(describe_rows(source), LONGEST_TEXT)
                grid.addWidget(self.key_boxes[name], row, 3)
                grid.addWidget(self.row_labels[name], row, 4)
        if old := self.takeWidget():
            old.deleteLater()  # one of its controls may be the sender of the change
        self.setWidget(content)
        height = content.sizeHint().height()
        self.setFixedHeight(min(height, height * (MOST_ROWS_SHOWN + 1) // (len(inputs.tables) + 1)))
        self.setVisible(bool(inputs.tables))

    def _use_box(self, inputs: Inputs, name: str) -> QComboBox:
        box = QComboBox(toolTip=USES_TIP, enabled=name not in inputs.linked)
        taken = [inputs.uses[other] for other in inputs.linked if other != name]
        for use, title in USES.items():
            if use not in taken:
                box.addItem(title, use)
        box.setCurrentIndex(box.findData(inputs.uses[name]))
        box.activated.connect(lambda: self._on_use(inputs, name, box.currentData()))
        return box

    def _on_use(self, inputs: Inputs, name: str, use: str) -> None:
        if use != VIEW:  # only one table can be the details, and only one the mapping
            self.uses.update(dict.fromkeys(inputs.used_as(use), VIEW))
        self.uses[name] = use
        self.changed()

    def _key_box(self, source: Source) -> QComboBox:
        chosen = self.keys.get(source.name, self.keys.get(EVERY_TABLE))
        box = QComboBox(minimumContentsLength=16, toolTip="The columns that name the same row in each table.")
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


def _label(text: str, longest: int) -> QLabel:
    shown = text if len(text) <= longest else text[: longest - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return QLabel(shown, textFormat=Qt.PlainText, toolTip=f"<span>{escape(text)}</span>")
