"""Values with their intervals: a row for each label, in panels side by side."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QBrush, QColor, QPen
from AnyQt.QtWidgets import QGraphicsRectItem
from matplotlib.ticker import MaxNLocator

from ...core.evaluation.sentences import number
from .view import Canvas

NARROWEST_AXIS = 130
DOT = 9


class Panel(NamedTuple):
    """A value for each row, with a margin or with the two ends of its interval; NaN for none."""

    title: str
    values: np.ndarray
    intervals: np.ndarray  # shape (n_rows,) or (2, n_rows); ends are also written out
    from_zero: bool = False
    as_bars: bool = False
    guessing: float = np.nan  # gets a dashed line

    @property
    def ends(self) -> np.ndarray:
        """The intervals' lower and upper ends; the value itself where there is no interval."""
        ends = self.intervals if self.intervals.ndim == 2 else self.values + np.outer([-1, 1], self.intervals)
        return np.where(np.isfinite(ends), ends, self.values)

    @property
    def texts(self) -> list[str]:
        """What is written beside each row."""
        largest = np.fmax.reduce(np.abs(self.values))
        texts = [number(value, largest) for value in self.values]
        if self.intervals.ndim == 1:
            return texts
        return [
            text if np.isnan(low) else f"{text} ({number(low, largest)} to {number(high, largest)})"
            for text, low, high in zip(texts, *self.intervals, strict=True)
        ]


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
    numbers = max(canvas.metrics.horizontalAdvance(text) for panel in panels for text in [*panel.texts, ""])
    narrowest = NARROWEST_AXIS + 48 + numbers
    canvas.longest_label = max(canvas.longest_label, numbers + 1, canvas.width - len(panels) * narrowest - 12)
    left = canvas.width_of(labels) + 12
    width = max(narrowest, (canvas.width - left) / len(panels))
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
    known, texts, (lows, highs) = np.isfinite(panel.values), panel.texts, panel.ends
    if not known.any():
        return
    start, end = left + 18, left + width - canvas.width_of(texts) - 30
    guessing = [panel.guessing] if np.isfinite(panel.guessing) else []
    reach = np.r_[lows[known], highs[known], [0] * panel.from_zero, guessing]
    ticks = np.array(
        MaxNLocator(max(2, int((end - start) / 60)), steps=[1, 2, 2.5, 5, 10]).tick_values(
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
    for x in map(x_of, guessing):
        bottom = heights[-1] + canvas.row_height / 2
        canvas.scene.addLine(x, canvas.row_height * 1.4, x, bottom, QPen(canvas.ink, 1, Qt.DashLine))
        canvas.text("Guessing", x, bottom + canvas.row_height / 2, 0.5)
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
