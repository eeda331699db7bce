"""The fitted stack: views, their learners, and the combiner, with the weights as line widths."""

from collections.abc import Mapping, Sequence

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QPainterPath, QPen

from ...core.stacking.inspection import FittedMember
from ..common.colours import NEUTRAL
from .view import Canvas

PADDING = 9
THICKEST = 13


def draw_stack(
    members: Sequence[FittedMember], combiner: str, colours: Mapping[str, QColor], canvas: Canvas
) -> None:
    """Left to right. A member that has no weight gets a dotted line."""
    views = list(dict.fromkeys(member.view for member in members))
    view_width, learner_width, combiner_width = (
        canvas.width_of(labels) + 2 * PADDING
        for labels in (views, [member.learner for member in members], [combiner])
    )
    gap = float(np.clip((canvas.width - view_width - learner_width - combiner_width) / 4, 28, 70))
    learners_x = view_width + gap
    combiner_x = learners_x + learner_width + 3 * gap
    heights = np.arange(len(members)) * (canvas.row_height + 7)
    combiner_y = min(heights.mean(), 3 * canvas.row_height)  # in sight, however many views there are
    greatest = max(member.weight for member in members) or 1

    for view in views:
        colour, own = (
            colours.get(view, NEUTRAL),
            [i for i, member in enumerate(members) if member.view == view],
        )
        view_y = heights[own].mean()
        _box(view, 0, view_y, view_width, colour, canvas, filled=True)
        for position in own:
            y, weight = heights[position], members[position].weight
            _curve((view_width, view_y), (learners_x, y), QPen(colour, 1.5), canvas)
            _box(members[position].learner, learners_x, y, learner_width, colour, canvas)
            label = canvas.text(f"{weight:.2f}", learners_x + learner_width + 5, y)
            pen = QPen(
                colour,
                max(1, THICKEST * weight / greatest),
                Qt.SolidLine if weight else Qt.DotLine,
                Qt.FlatCap,
            )
            _curve((label.sceneBoundingRect().right() + 5, y), (combiner_x, combiner_y), pen, canvas)
    _box(combiner, combiner_x, combiner_y, combiner_width, canvas.ink, canvas)


def _box(
    label: str, x: float, y: float, width: float, colour: QColor, canvas: Canvas, filled: bool = False
) -> None:
    outline = QPainterPath()
    outline.addRoundedRect(x, y - canvas.row_height / 2, width, canvas.row_height, 5, 5)
    tint = QColor(colour)
    tint.setAlpha(70 if filled else 0)
    canvas.scene.addPath(outline, QPen(colour, 1.5), tint)
    canvas.text(label, x + width / 2, y, 0.5)


def _curve(start: tuple[float, float], end: tuple[float, float], pen: QPen, canvas: Canvas) -> None:
    path, middle = QPainterPath(), (start[0] + end[0]) / 2
    path.moveTo(*start)
    path.cubicTo(middle, start[1], middle, end[1], *end)
    line = canvas.scene.addPath(path, pen)
    line.setOpacity(0.85)
    line.setZValue(-pen.widthF())  # thin lines lie over thick ones
