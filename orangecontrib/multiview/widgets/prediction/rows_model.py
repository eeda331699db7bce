"""The table of predictions. It reads its cells as they are shown, so long data costs nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtGui import QColor
from Orange.widgets.utils.itemmodels import AbstractSortTableModel

from ..common.tables import BAR_ROLE, number
from .columns import Column

UNUSUAL, WRONG = QColor(240, 128, 60, 70), QColor(215, 50, 45)
CROSS = "\N{MULTIPLICATION SIGN} "
LONGEST_TEXT = 40


class RowsModel(AbstractSortTableModel):
    """A row for each prediction. Unusual rows are shaded, and wrong answers have a red cross."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] = []
        self.unusual = np.zeros(0, dtype=bool)

    def show(self, columns: Sequence[Column] = (), unusual: np.ndarray | None = None) -> None:
        """Replace the content. `unusual` is a mask of the rows."""
        self.beginResetModel()
        self.columns = list(columns)
        self.unusual = np.zeros(0, dtype=bool) if unusual is None else unusual
        self.resetSorting()
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.unusual)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation != Qt.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        return column.title if role == Qt.DisplayRole else column.tip if role == Qt.ToolTipRole else None

    def sortColumnData(self, column: int) -> np.ndarray:
        cells = self.columns[column].cells
        return np.unique(cells.astype(str), return_inverse=True)[1] if cells.dtype == object else cells

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        row, column = self.mapToSourceRows(index.row()), self.columns[index.column()]
        if role == Qt.DisplayRole:
            return self.text(row, index.column())
        if role == Qt.BackgroundRole and self.unusual[row]:
            return UNUSUAL
        if role == Qt.ForegroundRole and _is_wrong(column, row):
            return WRONG
        if role == BAR_ROLE and column.bar:
            shares, colour = column.bar
            return None if np.isnan(shares[row]) else (float(shares[row]), colour)
        return None

    def text(self, row: int, position: int) -> str:
        """The cell, for a row of the data."""
        column = self.columns[position]
        return CROSS * _is_wrong(column, row) + _written(column, column.cells[row])


def _is_wrong(column: Column, row: int) -> bool:
    return column.wrong is not None and bool(column.wrong[row])


def _written(column: Column, value: Any) -> str:
    variable = column.variable
    if variable is None or variable.is_string:
        text = str(value) or ("(none)" if column.title == "Set" and not column.is_own else "")
        return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}\N{HORIZONTAL ELLIPSIS}"
    if np.isnan(value):
        return ""
    if variable.is_discrete or column.is_own:
        return variable.str_val(value)
    return number(value, 1 if column.bar else None)
