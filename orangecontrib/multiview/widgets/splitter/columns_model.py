"""View Splitter's list of columns, which can be filtered, ticked and dragged."""

from collections import Counter
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QMimeData, QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal

from ...core.views.detection import Proposal

#: A drag carries no content: what is dragged is the selection.
MIME_TYPE = "application/x-multiview-columns"
IN_VIEW = "In the selected view"
#: Which columns to list, by the number of views that they are in.
KINDS = {
    "All columns": lambda _: True,
    "In no view": lambda n: n == 0,
    "In several views": lambda n: n > 1,
    IN_VIEW: lambda n: n > 0,
}
_NO_PARENT = QModelIndex()


class ColumnsModel(QAbstractTableModel):
    """A row for each column: a tick for whether it is in the current view, and all its views."""

    ticked = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[str] = []
        self.listed: list[str] = []
        self.views_of: dict[str, list[str]] = {}
        self.view: str | None = None
        self._tally: Counter[int] = Counter()  # the columns by their number of views
        self.colours: dict[str, Any] = {}

    def show_views(self, columns: list[str], views_of: Proposal, colours: dict[str, Any]) -> None:
        """Take new views. `list_only` must follow."""
        self.columns, self.views_of, self.colours = columns, views_of, colours
        self._tally = Counter(map(len, views_of.values()))
        self._tally[0] = len(columns) - len(views_of)

    def count(self, kind: str) -> int:
        """The number of columns of one of `KINDS`."""
        return sum(count for n_views, count in self._tally.items() if KINDS[kind](n_views))

    def list_only(self, text: str, kind: str, view: str | None) -> None:
        """Filter the rows, and tick those in `view`. The selection stays if the rows do."""
        text, self.view = text.casefold(), view
        listed = [
            c for c in self.columns if text in c.casefold() and KINDS[kind](len(self.views_of.get(c, ())))
        ]
        if kind == IN_VIEW:
            listed = [column for column in listed if view in self.views_of[column]]
        if listed != self.listed:
            self.beginResetModel()
            self.listed = listed
            self.endResetModel()
        elif listed:
            self.dataChanged.emit(self.index(0, 0), self.index(len(listed) - 1, 1))

    def rowCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 2

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> str | None:
        return (
            ("Column", "Views")[section] if (orientation, role) == (Qt.Horizontal, Qt.DisplayRole) else None
        )

    def flags(self, index: QModelIndex) -> Any:
        flags = Qt.ItemIsEnabled | Qt.ItemIsSelectable | Qt.ItemIsDragEnabled
        return flags | Qt.ItemIsUserCheckable if index.column() == 0 else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        column = self.listed[index.row()]
        views = self.views_of.get(column, [])
        if role == Qt.DisplayRole:
            return column if index.column() == 0 else ", ".join(views)
        if role == Qt.CheckStateRole and index.column() == 0 and self.view is not None:
            return Qt.Checked if self.view in views else Qt.Unchecked
        if role == Qt.DecorationRole and index.column() == 1 and views:
            return self.colours[views[0]]
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        if role == Qt.CheckStateRole:
            self.ticked.emit(self.listed[index.row()], Qt.CheckState(value) == Qt.Checked)
        return role == Qt.CheckStateRole

    def supportedDragActions(self) -> Any:
        return Qt.CopyAction | Qt.MoveAction

    def mimeData(self, _indexes: Any) -> QMimeData:
        data = QMimeData()
        data.setData(MIME_TYPE, b"")
        return data
