"""A table of coloured cells, which can be clicked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPen
from AnyQt.QtWidgets import QGraphicsItem

from ...learners.evaluation.breakdowns import Breakdown
from .view import Canvas

WORST, BEST = np.array([252, 243, 222]), np.array([22, 92, 150])
CHOSEN = QColor("#F0503C")
HEADER_ANGLE = 45


class HeatMap(QGraphicsItem):
    """One item that paints only the cells in sight, since there may be thousands of subjects."""

    def __init__(
        self, breakdown: Breakdown, chosen: tuple[int, int] | None, room: float, canvas: Canvas
    ) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.ItemUsesExtendedStyleOption)
        self.setCursor(Qt.PointingHandCursor)
        self.breakdown, self.chosen, self.canvas = breakdown, chosen, canvas
        values, headers = breakdown.values, canvas.width_of(breakdown.columns)
        self.format = "{:.2f}" if values.max() < 100 else "{:.3g}"
        narrowest = canvas.width_of([self.format.format(values.max())]) + 12
        self.upright = (headers + 12) * values.shape[1] <= room
        self.cell_width = max(narrowest, headers + 12) if self.upright else narrowest
        self.header_height = canvas.row_height + (
            0 if self.upright else headers * np.sin(np.radians(HEADER_ANGLE))
        )
        goodness = (values - values.min()) / (np.ptp(values) or 1)
        self.goodness = goodness if breakdown.higher_is_better else 1 - goodness

    def cell(self, row: int, column: int) -> QRectF:
        """Where a cell is."""
        return QRectF(
            column * self.cell_width, row * self.canvas.row_height, self.cell_width, self.canvas.row_height
        )

    def choice_at(self, point: QPointF) -> tuple[int, int] | None:
        """The row and the column of the cell at a point."""
        row, column = int(point.y() // self.canvas.row_height), int(point.x() // self.cell_width)
        n_rows, n_columns = self.goodness.shape
        return (row, column) if 0 <= row < n_rows and 0 <= column < n_columns else None

    def boundingRect(self) -> QRectF:
        n_rows, n_columns = self.goodness.shape
        overhang = 0 if self.upright else self.header_height - self.cell_width / 2
        return (
            self.cell(0, 0)
            .united(self.cell(n_rows - 1, n_columns - 1))
            .adjusted(-1, -self.header_height, max(1, overhang), 1)
        )

    def paint(self, painter: QPainter, option: Any, _widget: Any = None) -> None:
        painter.setFont(self.canvas.font)
        seen, (n_rows, n_columns) = option.exposedRect, self.goodness.shape
        first = max(0, int((seen.left() - self.header_height) // self.cell_width))
        for column in range(first, min(n_columns, int(seen.right() // self.cell_width) + 1)):
            self._paint_header(painter, column)
            for row in range(n_rows):
                goodness, cell = self.goodness[row, column], self.cell(row, column)
                if cell.intersects(seen):
                    painter.fillRect(
                        cell.adjusted(0, 0, -1, -1),
                        QColor(*(WORST + goodness * (BEST - WORST)).astype(int).tolist()),
                    )
                    painter.setPen(Qt.white if goodness > 0.62 else Qt.black)
                    painter.drawText(
                        cell, Qt.AlignCenter, self.format.format(self.breakdown.values[row, column])
                    )
        if self.chosen is not None:
            painter.setPen(QPen(CHOSEN, 3))
            painter.drawRect(self.cell(*self.chosen).adjusted(1, 1, -2, -2))

    def _paint_header(self, painter: QPainter, column: int) -> None:
        label = self.canvas.short(self.breakdown.columns[column])
        painter.setPen(self.canvas.ink)
        if self.upright:
            painter.drawText(self.cell(-1, column), Qt.AlignCenter, label)
            return
        painter.save()
        painter.translate((column + 0.5) * self.cell_width, -5)
        painter.rotate(-HEADER_ANGLE)
        painter.drawText(0, 0, label)
        painter.restore()


def draw_heat_map(
    breakdown: Breakdown, colours: Sequence[QColor], chosen: tuple[int, int] | None, canvas: Canvas
) -> None:
    """Draw a row for each model beside its name and colour, under a heading that names the values."""
    labels = breakdown.results.learner_names
    left = canvas.width_of(labels) + 26
    for row, (label, colour) in enumerate(zip(labels, colours, strict=True)):
        y = (row + 0.5) * canvas.row_height
        canvas.scene.addRect(0, y - 5, 10, 10, QPen(Qt.NoPen), colour)
        canvas.text(label, 16, y)
    item = HeatMap(breakdown, chosen, canvas.width - left, canvas)
    item.setPos(left, 0)
    canvas.scene.addItem(item)
    canvas.text(breakdown.heading, left, -item.header_height - canvas.row_height / 2, whole=True)
