"""Values with their intervals: a row for each label, in panels side by side."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QBrush, QColor, QPen
from AnyQt.QtWidgets import QGraphicsRectItem
from matplotlib.ticker import MaxNLocator

from ..common.tables import number
from .view import Canvas

NARROWEST_PANEL = 200
DOT = 9


class Panel(NamedTuple):
    """A value and a margin for each row; NaN for none."""

    title: str
    values: np.ndarray
    margins: np.ndarray
    from_zero: bool = False
    as_bars: bool = False
    possible: tuple[float, float] = (-np.inf, np.inf)  # intervals end at these


class _Band(QGraphicsRectItem):
    """The ground of a row, which takes its clicks."""

    def __init__(self, label: str, extent: QRectF) -> None:
        super().__init__(extent)
        self.label = label
        self.setPen(QPen(Qt.NoPen))

    def choice_at(self, _point: QPointF) -> str:
        return self.label


def draw_intervals(
    labels: list[str],
    colours: Sequence[QColor],
    panels: Sequence[Panel],
    canvas: Canvas,
    selected: Collection[str] | None = None,
) -> None:
    """The axes are at the top, where they are seen however many rows there are.

    With `selected`, a click on a row chooses its label.
    """
    left = canvas.width_of(labels) + 12
    width = max(NARROWEST_PANEL, (canvas.width - left) / len(panels))
    heights = [(row + 2) * canvas.row_height for row in range(len(labels))]
    for label, y in zip(labels, heights, strict=True):
        if selected is not None:
            band = _Band(
                label, QRectF(0, y - canvas.row_height / 2, left + width * len(panels), canvas.row_height)
            )
            band.setBrush(canvas.faint if label in selected else QBrush())
            canvas.scene.addItem(band)
        canvas.text(label, 0, y)
    for place, panel in enumerate(panels):
        _draw_panel(panel, colours, heights, left + place * width, width, canvas)


def _draw_panel(
    panel: Panel, colours: Sequence[QColor], heights: list[float], left: float, width: float, canvas: Canvas
) -> None:
    known, margins = np.isfinite(panel.values), np.nan_to_num(panel.margins)
    if not known.any():
        return
    texts = [number(value, np.abs(panel.values[known]).max()) for value in panel.values]
    start, end = left + 18, left + width - canvas.width_of(texts) - 30
    lows, highs = np.clip([panel.values - margins, panel.values + margins], *panel.possible)
    reach = np.r_[lows[known], highs[known], [0] * panel.from_zero]
    ticks = np.array(
        MaxNLocator(max(2, int((end - start) / 80))).tick_values(
            reach.min(), reach.max() + 1e-6 * (np.ptp(reach) == 0)
        )
    )

    def x_of(value: float) -> float:
        return float(np.interp(value, ticks[[0, -1]], [start, end]))

    canvas.text(panel.title, (start + end) / 2, 0, 0.5, whole=True)
    for tick in ticks:
        canvas.text(f"{tick:.4g}", x_of(tick), canvas.row_height * 0.9, 0.5)
        colour = canvas.ink if panel.from_zero and tick == 0 else canvas.faint
        canvas.line(
            (x_of(tick), canvas.row_height * 1.4), (x_of(tick), heights[-1] + canvas.row_height / 2), colour
        )
    for row in np.flatnonzero(known):
        value, y = panel.values[row], heights[row]
        interval = (x_of(lows[row]), y), (x_of(highs[row]), y)
        if panel.as_bars:
            canvas.line((x_of(0), y), (x_of(value), y), colours[row], canvas.row_height - 9)
            canvas.line(*interval, canvas.ink)
        else:
            canvas.line(*interval, colours[row], 3)
            canvas.scene.addEllipse(
                x_of(value) - DOT / 2, y - DOT / 2, DOT, DOT, QPen(Qt.NoPen), colours[row]
            )
        canvas.text(texts[row], left + width - 14, y, 1)
