"""One recording: a panel for each sensor, and under them the windows in their labels' colours."""

from collections.abc import Mapping

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QPen
from matplotlib.ticker import MaxNLocator
from pyqtgraph import arrayToQPath

from ...core.signals.preview import Preview
from ..common.colours import MOST_IN_A_LEGEND, NEUTRAL
from ..plots.view import Canvas

PANEL, SPACE, NARROWEST = 44, 8, 300
LANE, MOST_LANES, MOST_BARS = 7, 4, 400
#: The signals are in shades of the text's colour, so that a colour always stands for a label.
_OPACITIES = (230, 140, 80, 185)


def draw_preview(preview: Preview, classes: Mapping[str, QColor], canvas: Canvas) -> None:
    """Draw the recording. `classes` has the labels' colours, and is empty if there are no classes."""
    left = canvas.width_of([*preview.lines, "Windows"]) + 10
    right = max(left + NARROWEST, canvas.width - 10)

    def x_of(seconds: np.ndarray | float) -> np.ndarray:
        return left + np.asarray(seconds) * (right - left) / preview.end

    canvas.text(f"Recording: {canvas.short(preview.name)}", left, 0, whole=True)
    top = canvas.row_height / 2
    for name, lines in preview.lines.items():
        canvas.text(name, left - 8, top + PANEL / 2, 1)
        canvas.scene.addRect(left, top, right - left, PANEL, QPen(canvas.faint))
        every = np.concatenate([values for _, values in lines])
        low, high = np.nanmin(every), np.nanmax(every)
        for (times, values), opacity in zip(lines, _OPACITIES, strict=False):
            heights = (values - low) / (high - low) if high > low else values * 0 + 0.5
            path = arrayToQPath(x_of(times), top + PANEL - 2 - heights * (PANEL - 4), connect="finite")
            shade = QColor(canvas.ink)
            shade.setAlpha(opacity)
            canvas.scene.addPath(path, QPen(shade, 1))
        top += PANEL + SPACE

    starts = preview.starts
    lanes = (
        int(np.clip(starts.searchsorted(starts[0] + preview.size - 1e-6), 1, MOST_LANES))
        if len(starts)
        else 1
    )
    canvas.text("Windows", left - 8, top + lanes * LANE / 2, 1)
    stride = len(starts) // MOST_BARS + 1  # in a long recording, a bar stands for several windows
    for number, row in enumerate(range(0, len(starts), stride)):
        colour = classes.get(preview.labels[row], NEUTRAL) if preview.labels is not None else NEUTRAL
        begin, end = x_of(starts[row]), x_of(starts[row] + preview.size)
        y = top + number % lanes * LANE
        canvas.scene.addRect(float(begin), y, max(2.0, end - begin - 1), LANE - 1, QPen(Qt.NoPen), colour)
    top += lanes * LANE + canvas.row_height / 2
    for tick in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, preview.end):
        if 0 <= tick <= preview.end:
            canvas.text(f"{tick:g} s", float(x_of(tick)), top, 0.5)

    present = set(() if preview.labels is None else preview.labels)
    x, top = left, top + canvas.row_height
    for name in [name for name in classes if name in present][:MOST_IN_A_LEGEND]:
        if x + (width := canvas.width_of([name]) + 28) > right:
            x, top = left, top + canvas.row_height
        canvas.scene.addRect(x, top - 5, 10, 10, QPen(Qt.NoPen), classes[name])
        canvas.text(name, x + 14, top)
        x += width
