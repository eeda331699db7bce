"""The view that shows a plot, and the pen that plots draw with."""

from collections.abc import Callable
from html import escape
from typing import Any, TypeAlias

from AnyQt.QtCore import QEvent, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPalette, QPen
from AnyQt.QtWidgets import QFrame, QGraphicsScene, QGraphicsView

MARGIN = 10
LONGEST_LABEL = 230  # on the screen, unless a plot has more room; saved plots have whole labels
SAVED_WIDTH = 800


class Canvas:
    """A scene, with the colours, the font and the width to draw in."""

    def __init__(
        self, scene: QGraphicsScene, palette: QPalette, font: QFont, width: float, shorten: bool
    ) -> None:
        self.scene, self.font, self.width, self.shorten = scene, font, width, shorten
        self.ink = palette.color(QPalette.Text)
        self.faint = QColor(self.ink)
        self.faint.setAlpha(45)
        self.metrics = QFontMetricsF(font)
        self.row_height = self.metrics.height() + 9
        self.longest_label: float = LONGEST_LABEL

    def short(self, label: str) -> str:
        """The label, cut to a width that leaves room for the plot."""
        return self.metrics.elidedText(label, Qt.ElideMiddle, self.longest_label) if self.shorten else label

    def width_of(self, labels: list[str]) -> float:
        """The width of the longest label, once it is shortened."""
        return max((self.metrics.horizontalAdvance(self.short(label)) for label in labels), default=0)

    def text(self, label: str, x: float, y: float, anchor: float = 0, *, whole: bool = False) -> Any:
        """Plain text, centred on `y`. `anchor` is 0 to begin at `x`, 0.5 to centre, 1 to end there."""
        item = self.scene.addSimpleText(label if whole else self.short(label), self.font)
        item.setBrush(self.ink)
        if item.text() != label:
            item.setToolTip(f"<span>{escape(label)}</span>")
        item.setPos(x - anchor * item.boundingRect().width(), y - item.boundingRect().height() / 2)
        return item

    def line(
        self, start: tuple[float, float], end: tuple[float, float], colour: QColor, width: float = 1
    ) -> Any:
        """A straight line."""
        return self.scene.addLine(*start, *end, QPen(colour, width, cap=Qt.FlatCap))


Drawing: TypeAlias = Callable[[Canvas], None]


def drawn(
    drawing: Drawing,
    palette: QPalette,
    font: QFont,
    width: float,
    scene: QGraphicsScene,
    shorten: bool = False,
) -> QGraphicsScene:
    """The scene, with nothing on it but this drawing."""
    scene.clear()
    scene.setPalette(palette)
    scene.setBackgroundBrush(palette.brush(QPalette.Base))
    drawing(Canvas(scene, palette, font, width - 2 * MARGIN, shorten))
    scene.setSceneRect(QRectF(scene.itemsBoundingRect()).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN))
    return scene


class PlotView(QGraphicsView):
    """Redraws its plot when its width or its theme changes."""

    #: What the clicked item's `choice_at` returned; None for a click on nothing.
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignLeft | Qt.AlignTop, frameShape=QFrame.StyledPanel)
        self.drawing: Drawing = lambda _canvas: None
        self.modifiers = Qt.NoModifier  # of the last click
        self.plot = QGraphicsScene(self)
        self.setScene(self.plot)
        self.setRenderHint(QPainter.Antialiasing)

    def show_drawing(self, drawing: Drawing | None, *, keep_place: bool = False) -> None:
        """Replace the plot, and go back to its corner."""
        self.drawing = drawing or (lambda _canvas: None)
        self._redraw()
        for bar in () if keep_place else (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setValue(bar.minimum())

    def _redraw(self) -> None:
        # Leaving room for a scroll bar keeps its coming and going from changing the width.
        width = self.width() - self.verticalScrollBar().sizeHint().width() - 6
        drawn(self.drawing, self.palette(), self.font(), width, self.plot, shorten=True)

    @property
    def for_saving(self) -> QGraphicsScene:
        """The plot with whole labels, dark on white, and of one width whatever the window's."""
        return drawn(self.drawing, QPalette(QColor(Qt.white)), self.font(), SAVED_WIDTH, QGraphicsScene())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._redraw()

    def changeEvent(self, event: Any) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange) and hasattr(self, "plot"):
            self._redraw()

    def mousePressEvent(self, event: Any) -> None:
        point, self.modifiers = self.mapToScene(event.pos()), event.modifiers()
        choices = [
            item.choice_at(item.mapFromScene(point))
            for item in self.plot.items(point)
            if hasattr(item, "choice_at")
        ]
        self.clicked.emit(next(iter(choices), None))


def after_click(selected: list[str], clicked: str | None, listed: list[str], modifiers: Any) -> list[str]:
    """The new selection, as in a list: Ctrl adds or removes one, and Shift reaches from the last."""
    if clicked is None:
        return [] if modifiers == Qt.NoModifier else selected
    if modifiers & Qt.ShiftModifier and selected and selected[-1] in listed:
        first, last = sorted(map(listed.index, (selected[-1], clicked)))
        return list(dict.fromkeys(selected + listed[first : last + 1]))
    if modifiers & Qt.ControlModifier:
        return [name for name in selected if name != clicked] + [clicked] * (clicked not in selected)
    return [clicked]
