"""The list of views beside the list of columns, in which the user edits them."""

from collections.abc import Mapping
from typing import Any

from AnyQt.QtCore import QEvent, QObject, Qt, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QLabel, QLineEdit, QPushButton, QWidget

from ...core.exceptions import numbered
from ...core.views.detection import Proposal
from ...learners.views.marks import views_by_column
from ..common.colours import view_colours
from ..common.tables import cell, table_view
from .columns_model import IN_VIEW, KINDS, MIME_TYPE, ColumnsModel
from .edits import Edits
from .splitting import Split

MISSING_COLUMN = 2


class ViewEditor(QWidget):
    """Shows the proposal with its edits, and adds to those edits."""

    edited = Signal()
    view_chosen = Signal()

    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self.edits = edits
        self.proposal: Proposal = {}
        self.columns: list[str] = []
        self.views: Proposal = {}
        self.absent: list[str] = []
        self._refreshing = False

        self.views_model = QStandardItemModel(0, 3)
        self.views_model.setHorizontalHeaderLabels(["View", "Columns", "Rows missing"])
        self.views_model.itemChanged.connect(self._on_renamed)
        self.views_table = table_view(self.views_model)
        self.views_table.setToolTip("Double-click a name to change it.")
        self.views_table.viewport().setAcceptDrops(True)
        self.views_table.viewport().installEventFilter(self)
        self.views_table.selectionModel().currentRowChanged.connect(self._on_current_view)

        self.columns_model = ColumnsModel()
        self.columns_model.ticked.connect(self._on_ticked)
        self.columns_table = table_view(self.columns_model)
        self.columns_table.setDragEnabled(True)
        self.filter_edit = QLineEdit(placeholderText="Filter...", clearButtonEnabled=True)
        self.filter_edit.textChanged.connect(self._show_columns)
        self.kind_box = QComboBox(sizeAdjustPolicy=QComboBox.AdjustToContents)
        self.kind_box.addItems(KINDS)
        self.kind_box.currentIndexChanged.connect(self._show_columns)
        self.hint = QLabel(textFormat=Qt.PlainText, wordWrap=True)

        buttons, filters = QHBoxLayout(), QHBoxLayout()
        self.new_button = _button(buttons, "New View", "Move the selected columns to a new view.", self._new)
        self.merge_button = _button(buttons, "Merge", "Make the selected views one.", self._merge)
        self.delete_button = _button(
            buttons, "Delete", "Leave the selected views' columns out.", self._delete
        )
        self.reset_button = _button(buttons, "Reset", "Go back to the proposed views.", self._reset)
        for table in (self.views_table, self.columns_table):
            table.selectionModel().selectionChanged.connect(self._enable_buttons)
        filters.addWidget(self.filter_edit)
        filters.addWidget(self.kind_box)
        self.forget_button = _button(
            filters,
            "Forget Absent Columns",
            "Go on without the unticked columns that are gone.",
            self._forget,
        )
        self.forget_button.hide()

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.views_table, 0, 0, 2, 1)
        layout.addLayout(buttons, 2, 0)
        layout.addLayout(filters, 0, 1)
        layout.addWidget(self.columns_table, 1, 1)
        layout.addWidget(self.hint, 2, 1)
        layout.setColumnStretch(1, 1)
        self.refresh(None)

    @property
    def current_view(self) -> str | None:
        """The view whose columns are ticked."""
        return self.views_table.currentIndex().siblingAtColumn(0).data(Qt.UserRole)

    def show_split(self, split: Split, current: str | None) -> None:
        """Show views for other data, or for other choices."""
        self.edits.respell(split.respellings)
        self.absent = split.absent
        self.forget_button.setVisible(bool(self.absent))
        if (split.proposal, split.columns) != (self.proposal, self.columns):
            self.proposal, self.columns = split.proposal, split.columns
            self._show_views(split.views, split.views_of, current)

    def show_missing(self, lacking: Mapping[str, int]) -> None:
        """Fill in how many rows lack each view."""
        for row, view in enumerate(self.views):
            self.views_model.item(row, MISSING_COLUMN).setText(str(lacking.get(view, "")))

    def refresh(self, current: str | None) -> None:
        """Apply the edits anew."""
        views = self.edits.apply(self.proposal, self.columns)
        self._show_views(views, views_by_column(views), current)

    def _show_views(self, views: Proposal, views_of: Proposal, current: str | None) -> None:
        self.views = views
        colours = view_colours(self.views)
        self._refreshing = True
        self.views_model.setRowCount(0)
        for view, columns in self.views.items():
            name = cell(view, colour=colours[view])
            name.setEditable(True)
            name.setData(view, Qt.UserRole)
            self.views_model.appendRow([name, cell(str(len(columns))), cell()])
        self.views_table.setCurrentIndex(
            self.views_model.index(list(self.views).index(current) if current in self.views else 0, 0)
        )
        self._refreshing = False
        self.columns_model.show_views(self.columns, views_of, colours)
        for position, kind in enumerate(KINDS):
            if kind != IN_VIEW:
                self.kind_box.setItemText(position, f"{kind} ({self.columns_model.count(kind)})")
        self._show_columns()

    def _on_current_view(self) -> None:
        if not self._refreshing:
            self._show_columns()
            self.view_chosen.emit()

    def _show_columns(self) -> None:
        view = self.current_view
        self.columns_model.list_only(self.filter_edit.text(), list(KINDS)[self.kind_box.currentIndex()], view)
        self.hint.setText("" if view is None else f"Tick columns for '{view}', or drag them onto a view.")
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.new_button.setEnabled(self.columns_table.selectionModel().hasSelection())
        self.merge_button.setEnabled(len(self._selected_views()) > 1)
        self.delete_button.setEnabled(bool(self._selected_views()))
        self.reset_button.setEnabled(bool(self.edits.moved or self.edits.renamed))

    def _selected_views(self) -> list[str]:
        return [index.data(Qt.UserRole) for index in sorted(self.views_table.selectionModel().selectedRows())]

    def _selected_columns(self) -> list[str]:
        ranges, listed = self.columns_table.selectionModel().selection(), self.columns_model.listed
        return [column for each in ranges for column in listed[each.top() : each.bottom() + 1]]

    def _finish(self, current: str | None) -> None:
        self.refresh(current)
        self.edited.emit()

    def _place(
        self, columns: list[str], view: str | None, *, member: bool = True, only: bool = False
    ) -> None:
        """Put columns into a view or take them out. `only` takes them out of their other views."""
        for column in columns:
            others = (
                [] if only else [each for each in self.columns_model.views_of.get(column, []) if each != view]
            )
            self.edits.moved[column] = [*others, view] if member and view else others
        self._finish(view)

    def _on_ticked(self, column: str, member: bool) -> None:
        selected = self._selected_columns()
        self._place(selected if column in selected else [column], self.current_view, member=member)

    def eventFilter(self, _viewport: QObject, event: Any) -> bool:
        """Dropped columns move to a view, or with Ctrl are added. Below the views they make a new one."""
        if event.type() not in (
            QEvent.DragEnter,
            QEvent.DragMove,
            QEvent.Drop,
        ) or not event.mimeData().hasFormat(MIME_TYPE):
            return False
        event.accept()
        if event.type() == QEvent.Drop:
            point = event.position().toPoint() if hasattr(event, "position") else event.pos()
            view = self.views_table.indexAt(point).siblingAtColumn(0).data(Qt.UserRole)
            modifiers = event.modifiers() if hasattr(event, "modifiers") else event.keyboardModifiers()
            self._place(
                self._selected_columns(), view or self._new_name(), only=not modifiers & Qt.ControlModifier
            )
        return True

    def _on_renamed(self, item: QStandardItem) -> None:
        if item.column() > 0:
            return
        old = item.data(Qt.UserRole)
        new = item.text().strip() or old
        self.edits.rename(self.proposal, old, new)
        # The item is still in use by its editor, so the rows are rebuilt afterwards.
        QTimer.singleShot(0, lambda: self._finish(new))

    def _new_name(self) -> str:
        return numbered([*self.views, "view"])[-1]

    def _new(self) -> None:
        self._place(self._selected_columns(), self._new_name(), only=True)
        self.views_table.edit(self.views_table.currentIndex())

    def _rename_selected(self, new: str) -> None:
        for view in self._selected_views():
            self.edits.rename(self.proposal, view, new)
        self._finish(new)

    def _merge(self) -> None:
        self._rename_selected(" + ".join(self._selected_views()))

    def _delete(self) -> None:
        self._rename_selected("")

    def _forget(self) -> None:
        for column in self.absent:
            self.edits.moved.pop(column, None)
        self._finish(self.current_view)

    def _reset(self) -> None:
        self.edits.clear()
        self._finish(None)


def _button(layout: QHBoxLayout, text: str, tip: str, action: Any) -> QPushButton:
    button = QPushButton(text, toolTip=tip, autoDefault=False)
    button.clicked.connect(action)
    layout.addWidget(button)
    return button
