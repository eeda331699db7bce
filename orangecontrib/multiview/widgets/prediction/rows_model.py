"""The table of predictions. It reads its cells as they are shown, so long data costs nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtGui import QColor
from Orange.data import Variable
from Orange.widgets.utils.itemmodels import AbstractSortTableModel

from ...learners.prediction.report import Answers
from ..common.colours import NEUTRAL, PLAIN
from ..common.tables import BAR_ROLE, number

WARNING = QColor(240, 128, 60, 70)
LONGEST_TEXT = 40
_FIRST = ("Prediction", "Set", "Lower", "Upper", "Unusual views", "Views used")


class RowsModel(AbstractSortTableModel):
    """A row's name and target, the stack's answer, and what each view said."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[tuple[str, Variable | None, np.ndarray]] = []
        self.bars: dict[int, tuple[np.ndarray, QColor]] = {}
        self.unusual = np.zeros(0, dtype=bool)

    def show(
        self,
        answers: Answers | None,
        targets: Sequence[str] = (),
        colours: Mapping[str, QColor] | None = None,
    ) -> None:
        """Replace the content. `targets` name the data's columns of true values."""
        self.beginResetModel()
        self.columns, self.bars, self.unusual = [], {}, np.zeros(0, dtype=bool)
        if answers is not None:
            self._fill(answers, targets, colours or {})
        self.resetSorting()
        self.endResetModel()

    def _fill(self, answers: Answers, targets: Sequence[str], colours: Mapping[str, QColor]) -> None:
        table, added = answers.table, answers.added
        own = [v for v in table.domain.metas[: -len(added)] if v.is_string and v.name not in targets][:1]
        own += [table.domain[name] for name in targets if name in table.domain]
        flags = added.get("Unusual views")
        self.unusual = np.zeros(len(table), dtype=bool) if flags is None else table.get_column(flags) != ""
        titles = [
            title for title in _FIRST if title in added and (title != "Unusual views" or self.unusual.any())
        ]
        titles += [
            title
            for title in added
            if title not in (*_FIRST, "Set size") and not title.endswith(": confidence")
        ]
        titles.sort(key=lambda title: title.startswith("P(") - title.startswith(("Risk", "Survival at")))
        self.columns = [("Row", None, np.arange(len(table)) + 1)]
        self.columns += [(variable.name, variable, table.get_column(variable)) for variable in own]
        for title in titles:
            cells, view = table.get_column(added[title]), title.removesuffix(" says")
            if view != title and (confidence := added.get(f"{view}: confidence")):
                self.bars[len(self.columns)] = table.get_column(confidence), colours.get(view, NEUTRAL)
            elif view == title and title.startswith("P("):
                self.bars[len(self.columns)] = cells, PLAIN
            self.columns.append((title, added[title], cells))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.unusual)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        is_title = orientation == Qt.Horizontal and role == Qt.DisplayRole and section < len(self.columns)
        return self.columns[section][0] if is_title else None

    def sortColumnData(self, column: int) -> np.ndarray:
        cells = self.columns[column][2]
        return np.unique(cells.astype(str), return_inverse=True)[1] if cells.dtype == object else cells

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        row = self.mapToSourceRows(index.row())
        if role == Qt.DisplayRole:
            return self.text(row, index.column())
        if role == Qt.BackgroundRole and self.unusual[row]:
            return WARNING
        if role == BAR_ROLE and index.column() in self.bars:
            shares, colour = self.bars[index.column()]
            return None if np.isnan(shares[row]) else (float(shares[row]), colour)
        return None

    def text(self, row: int, column: int) -> str:
        """The cell, for a row of the data."""
        title, variable, cells = self.columns[column]
        value = cells[row]
        if variable is None or variable.is_string:
            text = str(value) or ("(none)" if title in ("Set", "Views used") else "")
            return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}\N{HORIZONTAL ELLIPSIS}"
        if np.isnan(value):
            return ""
        return (
            variable.values[int(value)]
            if variable.is_discrete
            else number(value, 1 if column in self.bars else None)
        )
