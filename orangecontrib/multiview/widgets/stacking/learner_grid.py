"""The grid of views by learners, with what the fit found beside it."""

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QStandardItem, QStandardItemModel
from Orange.data import Table

from ...core.stacking.build import ALL_VIEWS
from ...learners.stacking.model import MultiViewStackingModel
from ...learners.views.marks import Marks
from ..common.colours import NEUTRAL, view_colours
from ..common.tables import cell
from .wiring import Wiring

FIRST_LEARNER_COLUMN = 2
_RESULTS = ("Score", "Weight", "Held out by")


def hint(marks: Marks, learners: list[str], blending: str, model: MultiViewStackingModel | None) -> str:
    """Return the text above the grid."""
    if not marks.views:
        return f"There are no views yet. Every view will get {', '.join(learners) or 'Auto'}."
    text = "Tick the learners to run on each view. A view with no tick is left out."
    if model is not None and model.stack.members[-1].spans and model.members[-1].weight > 0:
        text += f" '{ALL_VIEWS}' reads the views' columns too, so a view with little weight may still matter."
    if marks.group and marks.time and blending != "time":
        text += (
            f" Whole subjects are held out. The times in '{marks.time}' play no part. If the model is to "
            "predict later rows of the same subjects, choose 'Time series' under 'Hold rows out by'."
        )
    return text


class LearnerGrid(QStandardItemModel):
    """A row for each view: its width, a tick for each learner, and then `_RESULTS`."""

    edited = Signal()

    def __init__(self, wiring: Wiring) -> None:
        super().__init__()
        self.wiring = wiring
        self.views: list[str] = []
        self._updating = False
        self.itemChanged.connect(self._on_item_changed)

    def show_views(self, views: dict[str, list[str]]) -> None:
        """Lay the grid out anew, with no results."""
        self.clear()
        self.views, colours, names = list(views), view_colours(views), self.wiring.names
        self.setHorizontalHeaderLabels(["View", "Columns", *names, *_RESULTS])
        for view, columns in views.items():
            ticks = [cell() for _ in names]
            for item, on in zip(ticks, self.wiring.ticks(view), strict=True):
                item.setCheckable(True)
                item.setCheckState(Qt.Checked if on else Qt.Unchecked)
            self.appendRow(
                [
                    cell(view, colour=colours[view]),
                    cell(str(len(columns))),
                    *ticks,
                    *(cell() for _ in _RESULTS),
                ]
            )

    def show_weights(self, weights: Table | None) -> None:
        """Fill in a model's table of weights, or clear the last one."""
        self.setRowCount(len(self.views))
        colours, first = view_colours(self.views), self.columnCount() - len(_RESULTS)
        found = {} if weights is None else {row["View"].value: row for row in weights}
        for view in [view for view in found if view not in self.views]:  # all views, or nested ones together
            self.appendRow(
                [
                    cell(view, colour=colours.get(view, NEUTRAL)),
                    *(cell() for _ in range(self.columnCount() - 1)),
                ]
            )
        if weights is not None:
            self.setHeaderData(first, Qt.Horizontal, weights.domain.attributes[1].name)
        greatest = max((row.x[0] for row in found.values()), default=0) or 1
        self.layoutAboutToBeChanged.emit()
        self.blockSignals(True)  # or the view would measure its columns again for each cell
        for position in range(self.rowCount()):
            view, cells = self.item(position).text(), [cell() for _ in _RESULTS]
            if view in found:
                weight, score = found[view].x
                cells = [
                    cell("" if np.isnan(score) else f"{score:.3f}"),
                    cell(f"{weight:.2f}", bar=(weight / greatest, colours.get(view, NEUTRAL))),
                    cell(found[view]["Held out by"].value),
                ]
            for column, item in enumerate(cells, start=first):
                self.setItem(position, column, item)
        self.blockSignals(False)
        self.layoutChanged.emit()

    def _on_item_changed(self, item: QStandardItem) -> None:
        if self._updating or not item.isCheckable():
            return
        view = self.views[item.row()]
        self.wiring.set_tick(view, item.column() - FIRST_LEARNER_COLUMN, item.checkState() == Qt.Checked)
        self._updating = True  # Auto steps in when the last learner goes
        auto_is_on = self.wiring.ticks(view)[0]
        self.item(item.row(), FIRST_LEARNER_COLUMN).setCheckState(Qt.Checked if auto_is_on else Qt.Unchecked)
        self._updating = False
        self.edited.emit()
