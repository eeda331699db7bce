"""The look that our tables share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from AnyQt.QtCore import QModelIndex, QSize, Qt
from AnyQt.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QHeaderView, QStyledItemDelegate, QTableView
from Orange.data import Table

from ...core.evaluation.sentences import number
from ...core.targets import LOWER_IS_BETTER
from .colours import NEUTRAL

#: A cell with a number from 0 to 1 and a colour in this role gets a bar under its text.
BAR_ROLE = Qt.UserRole + 1


class _BarDelegate(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(12, 0)

    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        if bar := index.data(BAR_ROLE):
            share, colour = bar
            cell = option.rect.adjusted(4, 0, -4, 0)
            painter.fillRect(cell.left(), cell.bottom() - 3, round(cell.width() * share), 3, colour)


def table_view(model: Any) -> QTableView:
    """A plain table with a row per item."""
    view = QTableView(showGrid=False, alternatingRowColors=True, wordWrap=False)
    view.setModel(model)
    view.setIconSize(QSize(10, 10))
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


def cell(
    text: str = "",
    *,
    bar: tuple[float, QColor] | None = None,
    colour: QColor | None = None,
    bold: bool = False,
) -> QStandardItem:
    """A cell that cannot be edited."""
    item = QStandardItem(text)
    item.setEditable(False)
    item.setData(bar, BAR_ROLE)
    item.setData(colour, Qt.DecorationRole)
    if bold:
        font = item.font()
        font.setBold(True)
        item.setFont(font)
    return item


def show_scores(
    model: QStandardItemModel,
    scores: Table,
    colours: Mapping[str, QColor] | None,
    titles: Mapping[str, str] | None = None,
) -> None:
    """Fill a model from a table of scores, with the best of each column in bold."""
    names = [variable.name for variable in scores.domain.attributes]
    values, largest = scores.X, np.fmax.reduce(np.abs(scores.X))
    lower = [name in LOWER_IS_BETTER for name in names]
    best = np.where(lower, np.fmin.reduce(values), np.fmax.reduce(values))
    model.setHorizontalHeaderLabels([scores.domain.metas[0].name, *names])
    for name, row in zip(scores.metas[:, 0], values, strict=True):
        label = cell((titles or {}).get(name, name), colour=colours and colours.get(name, NEUTRAL))
        texts = zip(map(number, row, largest), map(number, best, largest), strict=True)
        model.appendRow([label, *(cell(text, bold=text == top) for text, top in texts)])


def texts_of(model: QStandardItemModel) -> tuple[list[str], list[list[str]]]:
    """The header and the rows as they read, for a report."""
    columns = range(model.columnCount())

    def text(item: QStandardItem) -> str:
        return "\N{CHECK MARK}" if item.checkState() == Qt.Checked else item.text()

    header = [str(model.headerData(column, Qt.Horizontal)) for column in columns]
    return header, [[text(model.item(row, column)) for column in columns] for row in range(model.rowCount())]
