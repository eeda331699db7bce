"""The look that our tables share."""

from typing import Any

from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QHeaderView, QStyledItemDelegate, QTableView

#: A cell with a number from 0 to 1 in this role gets a bar under its text.
BAR_ROLE = Qt.UserRole + 1
BAR_COLOUR = QColor(70, 190, 250)


class _BarDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        if share := index.data(BAR_ROLE):
            cell = option.rect.adjusted(4, 0, -4, 0)
            painter.fillRect(cell.left(), cell.bottom() - 3, round(cell.width() * share), 3, BAR_COLOUR)


def table_view(model: Any) -> QTableView:
    """A plain table with a row per item."""
    view = QTableView(showGrid=False, alternatingRowColors=True, wordWrap=False)
    view.setModel(model)
    view.setItemDelegate(_BarDelegate(view))
    view.setSelectionBehavior(QAbstractItemView.SelectRows)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
    header = view.horizontalHeader()
    header.setSectionResizeMode(QHeaderView.ResizeToContents)
    header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
    header.setMinimumSectionSize(64)
    header.setHighlightSections(False)
    header.setResizeContentsPrecision(100)
    header.setStretchLastSection(True)
    return view


def cell(text: str = "", *, bar: float | None = None, bold: bool = False) -> QStandardItem:
    """A cell that cannot be edited."""
    item = QStandardItem(text)
    item.setEditable(False)
    item.setData(bar, BAR_ROLE)
    if bold:
        font = item.font()
        font.setBold(True)
        item.setFont(font)
    return item


def texts_of(model: QStandardItemModel) -> tuple[list[str], list[list[str]]]:
    """The header and the rows as they read, for a report."""
    columns = range(model.columnCount())

    def text(item: QStandardItem) -> str:
        return "\N{CHECK MARK}" if item.checkState() == Qt.Checked else item.text()

    header = [str(model.headerData(column, Qt.Horizontal)) for column in columns]
    return header, [[text(model.item(row, column)) for column in columns] for row in range(model.rowCount())]
