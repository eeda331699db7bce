"""Labelled bars with columns of text beside them, and a legend for their colours."""

from collections.abc import Collection, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QBrush, QColor, QPen
from AnyQt.QtWidgets import QGraphicsRectItem
from matplotlib.ticker import MaxNLocator

from .view import Canvas

NARROWEST, GAP = 180, 20
#: However narrow the window is, names and bars each get this much room.
LEAST_ROOM = 120
#: Features' names often differ only in the middle, so only a very long one is cut.
LONGEST_NAME = 70
MOST_IN_A_LEGEND = 24


class _Row(QGraphicsRectItem):
    """The ground of a row, which takes its clicks."""

    choice = ""

    def choice_at(self, _point: QPointF) -> str:
        return self.choice


def draw_ground(choice: str, is_selected: bool, y: float, width: float, canvas: Canvas) -> None:
    """Make the row at this height clickable."""
    ground = _Row(QRectF(0, y - canvas.row_height / 2, width, canvas.row_height))
    ground.choice = choice
    ground.setPen(QPen(Qt.NoPen))
    ground.setBrush(canvas.faint if is_selected else QBrush())
    canvas.scene.addItem(ground)


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """Return the name on one line, and without its middle if it is very long."""
    name, half = " ".join(name.splitlines()), longest // 2
    return name if len(name) <= longest else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"


def widest(texts: Sequence[str], canvas: Canvas) -> float:
    """Return the width of the longest text."""
    return max(map(canvas.metrics.horizontalAdvance, texts), default=0)


def fitted(name: str, room: float, canvas: Canvas) -> str:
    """Return the name on one line. On the screen, its middle is cut out if it is wider than `room`."""
    name = " ".join(name.splitlines())
    room = max(room, LEAST_ROOM)
    return canvas.metrics.elidedText(name, Qt.ElideMiddle, room) if canvas.shorten else name


def draw_name(label: str, name: str, x: float, y: float, canvas: Canvas) -> Any:
    """Draw the label. If it is a shortened name, the whole name is its tooltip."""
    item = canvas.text(label, x, y, whole=True)
    if label != name:
        item.setToolTip(f"<span>{escape(name)}</span>")
    return item


class Axis:
    """A horizontal axis at the top, with a faint line down from each tick."""

    def __init__(
        self, title: str, reach: np.ndarray, left: float, right: float, n_rows: int, canvas: Canvas
    ) -> None:
        size = np.abs(reach).max()
        margin = 0 if np.ptp(reach) > 1e-9 * size else 1e-3 * size or 1
        locator = MaxNLocator(max(2, int((right - left) / 70)), steps=[1, 2, 5, 10])
        ticks = np.array(locator.tick_values(reach.min() - margin, reach.max() + margin))
        self.ends, self.places, height = ticks[[0, -1]], (left, right), canvas.row_height
        canvas.text(title, (left + right) / 2, 0, 0.5, whole=True)
        for tick in ticks:
            canvas.text(f"{tick:z.5g}", self.x(tick), 0.9 * height, 0.5)
            canvas.line((self.x(tick), 1.4 * height), (self.x(tick), (n_rows + 1.5) * height), canvas.faint)

    def x(self, value: float) -> float:
        """Return the value's place."""
        return float(np.interp(value, self.ends, self.places))


def draw_bars(
    title: str,
    names: Sequence[str],
    values: np.ndarray,
    colours: Sequence[QColor],
    columns: Mapping[str, Sequence[str]],
    selected: Collection[str],
    canvas: Canvas,
) -> None:
    """A click on a row chooses its name. The keys of `columns` are their titles."""
    height = canvas.row_height
    widths = [widest([heading, *texts], canvas) + GAP for heading, texts in columns.items()]
    labels = [fitted(name, canvas.width - sum(widths) - NARROWEST - 2 * GAP, canvas) for name in names]
    left = widest(labels, canvas) + GAP
    right = max(left + (LEAST_ROOM if canvas.shorten else NARROWEST), canvas.width - sum(widths) - GAP)
    starts = right + GAP + np.cumsum([0, *widths])
    axis = Axis(title, np.r_[0, values], left, right, len(names), canvas)
    for heading, start in zip(columns, starts, strict=False):
        canvas.text(heading, start, 0.9 * height, whole=True)
    for row, name in enumerate(names):
        y = (row + 2) * height
        draw_ground(name, name in selected, y, starts[-1], canvas)
        draw_name(labels[row], name, 0, y, canvas)
        canvas.line((axis.x(0), y), (axis.x(values[row]), y), colours[row], height - 9)
        for texts, start in zip(columns.values(), starts, strict=False):
            canvas.text(texts[row], start, y, whole=True)


def draw_legend(colours: Mapping[str, QColor], canvas: Canvas) -> None:
    """Name the colours below whatever has been drawn, so that a saved figure explains itself."""
    x, y = 0.0, canvas.scene.itemsBoundingRect().bottom() + canvas.row_height * 0.8
    for name, colour in list(colours.items())[: MOST_IN_A_LEGEND if canvas.shorten else None]:
        label = fitted(name, canvas.width - 15, canvas)
        width = widest([label], canvas) + 15 + GAP
        if x and x + width > canvas.width:
            x, y = 0, y + canvas.row_height
        canvas.scene.addRect(x, y - 5, 10, 10, QPen(Qt.NoPen), colour)
        draw_name(label, name, x + 15, y, canvas)
        x += width
