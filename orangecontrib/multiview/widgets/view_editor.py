"""The list of views beside the list of columns, in which the user edits them."""

from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QSortFilterProxyModel, Qt, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import (
    QAbstractItemView,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from ..core.messages import numbered
from ..core.naming import Proposal
from ..learners.marks import views_by_column
from .splitting import Edits
from .tables import cell, table_view

_NO_PARENT = QModelIndex()


class ColumnsModel(QAbstractTableModel):
    """A row for each column: a tick for whether it is in the current view, and all its views."""

    ticked = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[str] = []
        self.views_of: dict[str, list[str]] = {}
        self.view: str | None = None

    def show(self, columns: list[str], views: Proposal, view: str | None) -> None:
        """Update the rows. The selection stays if the columns do."""
        self.views_of, self.view = views_by_column(views), view
        if columns != self.columns:
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()
        elif columns:
            self.dataChanged.emit(self.index(0, 0), self.index(len(columns) - 1, 1))

    def rowCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: QModelIndex = _NO_PARENT) -> int:
        return 2

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> str | None:
        return (
            ("Column", "Views")[section] if (orientation, role) == (Qt.Horizontal, Qt.DisplayRole) else None
        )

    def flags(self, index: QModelIndex) -> Any:
        flags = Qt.ItemIsEnabled | Qt.ItemIsSelectable
        return flags | Qt.ItemIsUserCheckable if index.column() == 0 else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Qt.DisplayRole:
            return column if index.column() == 0 else ", ".join(self.views_of.get(column, []))
        if role == Qt.CheckStateRole and index.column() == 0 and self.view is not None:
            return Qt.Checked if self.view in self.views_of.get(column, []) else Qt.Unchecked
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        if role == Qt.CheckStateRole:
            self.ticked.emit(self.columns[index.row()], Qt.CheckState(value) == Qt.Checked)
        return role == Qt.CheckStateRole


class ViewEditor(QWidget):
    """Shows the proposal with its edits, and adds to those edits."""

    edited = Signal()

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self.edits = edits
        self.proposal: Proposal = {}
        self.columns: list[str] = []
        self.views: Proposal = {}

        self.views_model = QStandardItemModel(0, 2)
        self.views_model.setHorizontalHeaderLabels(["View", "Columns"])
        self.views_model.itemChanged.connect(self._on_renamed)
        self.views_table = table_view(self.views_model)
        self.views_table.setSelectionMode(QAbstractItemView.SingleSelection)
        self.views_table.setToolTip("Double-click a name to change it.")
        self.views_table.selectionModel().currentRowChanged.connect(self._show_columns)

        self.columns_model = ColumnsModel()
        self.columns_model.ticked.connect(self._on_ticked)
        self.filtered = QSortFilterProxyModel(
            filterCaseSensitivity=Qt.CaseInsensitive, dynamicSortFilter=False
        )
        self.filtered.setSourceModel(self.columns_model)
        self.columns_table = table_view(self.filtered)
        self.filter_edit = QLineEdit(placeholderText="Filter columns...", clearButtonEnabled=True)
        self.filter_edit.textChanged.connect(self.filtered.setFilterFixedString)
        self.hint = QLabel(textFormat=Qt.PlainText, wordWrap=True)

        buttons = QHBoxLayout()
        self.new_button = self._button(
            buttons, "New View", "Move the selected columns to a new view.", self._new
        )
        self.delete_button = self._button(buttons, "Delete", "Leave this view's columns out.", self._delete)
        self.reset_button = self._button(buttons, "Reset", "Go back to the proposed views.", self._reset)
        self.columns_table.selectionModel().selectionChanged.connect(self._enable_buttons)

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.views_table, 0, 0, 2, 1)
        layout.addLayout(buttons, 2, 0)
        layout.addWidget(self.filter_edit, 0, 1)
        layout.addWidget(self.columns_table, 1, 1)
        layout.addWidget(self.hint, 2, 1)
        layout.setColumnStretch(1, 1)
        self.show_proposal({}, [])

    @staticmethod
    def _button(layout: QHBoxLayout, text: str, tip: str, action: Any) -> QPushButton:
        button = QPushButton(text, toolTip=tip, autoDefault=False)
        button.clicked.connect(action)
        layout.addWidget(button)
        return button

    @property
    def current_view(self) -> str | None:
        """The view whose columns are ticked."""
        return self.views_table.currentIndex().siblingAtColumn(0).data(Qt.UserRole)

    def show_proposal(self, proposal: Proposal, columns: list[str]) -> None:
        """Show views for other data, or for other roles."""
        if (proposal, columns) != (self.proposal, self.columns) or not columns:
            self.proposal, self.columns = proposal, columns
            self._refresh(self.current_view)

    def _refresh(self, current: str | None) -> None:
        self.views = self.edits.apply(self.proposal, self.columns)
        self.views_model.setRowCount(0)
        for view, columns in self.views.items():
            name = QStandardItem(view)
            name.setData(view, Qt.UserRole)
            self.views_model.appendRow([name, cell(str(len(columns)))])
        row = list(self.views).index(current) if current in self.views else 0
        self.views_table.setCurrentIndex(self.views_model.index(row, 0))
        self._show_columns()

    def _show_columns(self) -> None:
        view = self.current_view
        self.columns_model.show(self.columns, self.views, view)
        self.hint.setText("" if view is None else f"Ticked columns are in '{view}'.")
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.new_button.setEnabled(self.columns_table.selectionModel().hasSelection())
        self.delete_button.setEnabled(self.current_view is not None)
        self.reset_button.setEnabled(bool(self.edits.moved or self.edits.renamed))

    def _selected_columns(self) -> list[str]:
        ranges = self.columns_table.selectionModel().selection()
        return [self.filtered.index(row, 0).data() for r in ranges for row in range(r.top(), r.bottom() + 1)]

    def _finish(self, current: str | None) -> None:
        self._refresh(current)
        self.edited.emit()

    def _on_ticked(self, column: str, member: bool) -> None:
        view, selected = self.current_view, self._selected_columns()
        for name in selected if column in selected else [column]:
            others = [other for other in self.columns_model.views_of.get(name, []) if other != view]
            self.edits.moved[name] = [*others, view] if member and view else others
        self._finish(view)

    def _on_renamed(self, item: QStandardItem) -> None:
        old = item.data(Qt.UserRole)
        new = item.text().strip() or old
        self.edits.rename(self.proposal, old, new)
        # The item is still in use by its editor, so the rows are rebuilt afterwards.
        QTimer.singleShot(0, lambda: self._refresh(new))
        self.edited.emit()

    def _new(self) -> None:
        view = numbered([*self.views, "view"])[-1]
        self.edits.moved.update({column: [view] for column in self._selected_columns()})
        self._finish(view)
        self.views_table.edit(self.views_table.currentIndex())

    def _delete(self) -> None:
        self.edits.rename(self.proposal, self.current_view or "", "")
        self._finish(None)

    def _reset(self) -> None:
        self.edits.moved.clear()
        self.edits.renamed.clear()
        self._finish(None)
