"""Kaplan-Meier curves, with the numbers at risk below them."""

from collections.abc import Mapping, Sequence

import numpy as np
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QColor, QPainterPath, QPen
from matplotlib.ticker import MaxNLocator

from ...core.survival.curves import kaplan_meier
from .view import Canvas

HEIGHT, NARROWEST = 260, 380
TICK = 4
#: A curve is drawn at no more times than a screen or a page can tell apart.
MOST_STEPS = 1000


def draw_survival(
    groups: Mapping[str, np.ndarray], colours: Sequence[QColor], unit: str, note: str, canvas: Canvas
) -> None:
    """Draw a curve for each named group of outcomes. A tick on it is a censored row."""
    end = max(y["duration"].max() for y in groups.values()) or 1
    left = canvas.width_of([*groups]) + 50
    right, top = max(NARROWEST, canvas.width - 20), canvas.row_height * 1.2
    bottom = top + HEIGHT

    def point(time: float, survival: float) -> QPointF:
        return QPointF(left + (right - left) * time / end, bottom - HEIGHT * survival)

    canvas.text("Survival probability", left, 0, whole=True)
    canvas.text(note, right, 0, 1, whole=True)
    for share in np.linspace(0, 1, 6):
        height = point(0, share).y()
        canvas.text(f"{share:.1f}", left - 8, height, 1)
        canvas.line((left, height), (right, height), canvas.faint if share else canvas.ink)
    ticks = [tick for tick in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= tick <= end]
    for tick in ticks:
        canvas.text(f"{tick:g}", point(tick, 0).x(), bottom + canvas.row_height * 0.6, 0.5)
    canvas.text(unit, (left + right) / 2, bottom + canvas.row_height * 1.4, 0.5)
    canvas.text("Number at risk", 0, bottom + canvas.row_height * 1.9)

    for number, ((name, y), colour) in enumerate(zip(groups.items(), colours, strict=True)):
        curve, path, marks = kaplan_meier(y), QPainterPath(point(0, 1)), QPainterPath()
        times = _thinned(curve.times)
        for time, survival in zip(times, curve(times), strict=True):
            path.lineTo(point(time, 0).x(), path.currentPosition().y())
            path.lineTo(point(time, survival))
        times = _thinned(np.unique(y["duration"][~y["event"]]))
        for time, survival in zip(times, curve(times), strict=True):
            marks.moveTo(point(time, survival) - QPointF(0, TICK))
            marks.lineTo(point(time, survival) + QPointF(0, TICK))
        canvas.scene.addPath(path, QPen(colour, 2, join=Qt.MiterJoin))
        canvas.scene.addPath(marks, QPen(colour, 1))

        height = bottom + canvas.row_height * (2.7 + 0.8 * number)
        canvas.line((0, height), (14, height), colour, 3)
        canvas.text(name, 20, height)
        for tick in ticks:
            canvas.text(str(np.count_nonzero(y["duration"] >= tick)), point(tick, 0).x(), height, 0.5)


def _thinned(times: np.ndarray) -> np.ndarray:
    return times[np.linspace(0, len(times) - 1, min(len(times), MOST_STEPS)).round().astype(int)]
