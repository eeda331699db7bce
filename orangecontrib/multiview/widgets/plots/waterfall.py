"""A waterfall: bars that each begin where the one before ended."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QColor, QFont, QPen, QPolygonF

from .bars import GAP, NARROWEST, Axis, draw_ground, draw_name, fitted, widest
from .view import Canvas

INDENT, TIP, DOT = 16, 5, 9
BOLD_IS_WIDER = 1.15


class Step(NamedTuple):
    """One row. Without a `start` it is a point."""

    label: str
    start: float | None
    end: float
    text: str
    colour: QColor
    is_heading: bool = True
    choice: str | None = None  # what a click on it chooses


def draw_waterfall(title: str, steps: Sequence[Step], selected: Collection[str], canvas: Canvas) -> None:
    """A heading's bar spans the indented steps below it."""
    height, bold = canvas.row_height, QFont(canvas.font)
    bold.setBold(True)
    texts = widest([step.text for step in steps], canvas) + GAP
    narrowest = max(NARROWEST, widest([title], canvas))
    room = (canvas.width - texts - narrowest - GAP) / BOLD_IS_WIDER
    labels = [fitted(step.label, room, canvas) for step in steps]
    headings = [label for label, step in zip(labels, steps, strict=True) if step.is_heading]
    left = max(widest(headings, canvas) * BOLD_IS_WIDER, widest(labels, canvas) + INDENT) + GAP
    right = max(left + narrowest, canvas.width - texts)
    reach = np.array([value for step in steps for value in (step.start, step.end) if value is not None])
    axis = Axis(title, reach, left, right, len(steps), canvas)
    for row, step in enumerate(steps):
        x, y = axis.x(step.end), (row + 2) * height
        if step.choice is not None:
            draw_ground(step.choice, step.choice in selected, y, right + texts, canvas)
        label = draw_name(labels[row], step.label, 0 if step.is_heading else INDENT, y, canvas)
        label.setFont(bold if step.is_heading else canvas.font)
        canvas.text(step.text, right + texts, y, 1)
        if step.start is None:
            canvas.scene.addEllipse(x - DOT / 2, y - DOT / 2, DOT, DOT, QPen(Qt.NoPen), canvas.ink)
        else:
            half = (height - 7) / (2 if step.is_heading else 3.2)
            _draw_arrow(axis.x(step.start), x, y, half, step.colour, canvas)


def _draw_arrow(start: float, end: float, y: float, half: float, colour: QColor, canvas: Canvas) -> None:
    neck = end - float(np.clip(end - start, -TIP, TIP))
    corners = [(start, y - half), (neck, y - half), (end, y), (neck, y + half), (start, y + half)]
    canvas.scene.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]), QPen(colour, 0.8), colour)
