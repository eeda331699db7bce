"""The grid of views by learners, with what the fit found beside it."""

from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QStandardItem, QStandardItemModel
from Orange.data import Table

from .tables import BAR_ROLE, cell
from .wiring import Wiring

FIRST_LEARNER_COLUMN = 2


class LearnerGrid(QStandardItemModel):
    """A row for each view: its width, a tick for each learner, its weight, and how it was held out."""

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
        self.views = list(views)
        self.setHorizontalHeaderLabels(["View", "Columns", *self.wiring.names, "Weight", "Held out by"])
        for view, columns in views.items():
            ticks = [cell() for _ in self.wiring.names]
            for item, on in zip(ticks, self.wiring.ticks(view), strict=True):
                item.setCheckable(True)
                item.setCheckState(Qt.Checked if on else Qt.Unchecked)
            self.appendRow([cell(view), cell(str(len(columns))), *ticks, cell(), cell()])

    def show_weights(self, weights: Table | None) -> None:
        """Fill in a model's table of weights, or clear the last one."""
        self.setRowCount(len(self.views))
        found = {} if weights is None else {row["View"].value: row for row in weights}
        for view in [view for view in found if view not in self.views]:  # Auto on all views
            self.appendRow([cell(view), *(cell() for _ in range(self.columnCount() - 1))])
        for position in range(self.rowCount()):
            row = found.get(self.item(position).text())
            weight, method = (self.item(position, self.columnCount() - back) for back in (2, 1))
            weight.setText("" if row is None else f"{row['Weight'].value:.2f}")
            weight.setData(None if row is None else float(row["Weight"]), BAR_ROLE)
            method.setText("" if row is None else row["Held out by"].value)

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
