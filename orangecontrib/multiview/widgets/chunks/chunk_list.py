"""The table of chunks in Knowledge Chunks, with its filters."""

from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from AnyQt.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QHeaderView, QLabel, QVBoxLayout, QWidget

from ...core.chunks.fitted import FittedChunks
from ...core.chunks.items import INTERCEPT, chunk_name
from ..common.tables import BAR_ROLE, table_view

#: Each column's title, format and tooltip.
COLUMNS = {
    "label": ("Label", "", "The class that the chunk is evidence for. ¬ means evidence against it."),
    "chunk": ("Chunk", "", "Conditions that hold together. ⇧ and ↗ mean high, and ⇩ and ↘ mean low."),
    "weight": ("Weight", "z.3f", "How much the chunk adds to the log-odds when it is completely true."),
    "views": ("Views", "", "The views of the chunk's columns."),
    "supp": ("Support", ".2f", "Of the training rows with the label, the share that the chunk covers."),
    "conf": ("Confidence", ".2f", "Of the training rows that the chunk covers, the share with the label."),
    "nmi": ("NMI", ".3f", "Normalised mutual information: how much it tells about the label, from 0 to 1."),
}
ON_TRAINING_ROWS = (
    "Support, confidence and NMI are measured on the training rows, which also chose the chunks. "
    "Expect lower figures on new rows."
)
MOST_REPORTED = 200
RISING, FALLING = QColor("#D9534F"), QColor("#2F9BDB")


class Listing(NamedTuple):
    """All chunks of a model, a row each."""

    table: pd.DataFrame
    classes: list[str]
    views: list[list[str]]
    all_views: list[str]

    @classmethod
    def of(cls, fitted: FittedChunks | None) -> Self:
        """List a model's chunks. This is slow for many, so the widget does it off the GUI thread."""
        if fitted is None:
            return cls(pd.DataFrame(columns=["label", "chunk", "weight"]), [], [], [])
        table, views = fitted.table(all=True).reset_index(), [*map(fitted.views_of, fitted.chunks)]
        # An item or a view on each line: side by side, they seldom fit.
        table["chunk"] = [chunk_name(chunk.items, "\n") or INTERCEPT for chunk in fitted.chunks]
        if fitted.schema.views:
            table["views"] = [",\n".join(some) for some in views]
        return cls(table, [*map(fitted.class_of, fitted.chunks)], views, list(fitted.schema.views))


class _Model(QAbstractTableModel):
    """Shows the `rows` of a listing's table."""

    def __init__(self) -> None:
        super().__init__()
        self.show(Listing.of(None).table, [])

    def show(self, table: pd.DataFrame, rows: list[int]) -> None:
        self.beginResetModel()
        self.names = [name for name in COLUMNS if name in table]
        self.cells, self.rows = {name: table[name].tolist() for name in self.names}, rows
        self.heaviest = max((abs(self.cells["weight"][row]) for row in rows), default=0) or 1
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.names)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation != Qt.Horizontal or section >= len(self.names):
            return None
        title, _, tooltip = COLUMNS[self.names[section]]
        return title if role == Qt.DisplayRole else tooltip if role == Qt.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        name = self.names[index.column()]
        value = self.cells[name][self.rows[index.row()]]
        if role == Qt.DisplayRole:
            return format(value, COLUMNS[name][1])
        if role == Qt.ToolTipRole and isinstance(value, str) and value:
            return f"<p>{escape(value)}</p>"
        if role == BAR_ROLE and name == "weight":
            return abs(value) / self.heaviest, RISING if value > 0 else FALLING
        return None


class ChunkList(QWidget):
    """The table and its filters. A selection survives sorting, but loses the rows that a filter hides."""

    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.listing, self.selected = Listing.of(None), list[int]()
        self.class_box, self.view_box = QComboBox(), QComboBox()
        self.all_box, self.count = QCheckBox("Show chunks with zero weight"), QLabel()
        self.model = _Model()
        self.table = table_view(self.model)
        self.table.setVerticalScrollMode(self.table.ScrollPerPixel)
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)

        filters = QHBoxLayout()
        for part in (self.class_box, self.view_box, self.all_box):
            filters.addWidget(part)
        filters.addStretch()
        filters.addWidget(self.count)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(filters)
        layout.addWidget(self.table)
        self.caption = QLabel(ON_TRAINING_ROWS, wordWrap=True)
        layout.addWidget(self.caption)

        for box in (self.class_box, self.view_box):
            box.setSizeAdjustPolicy(QComboBox.AdjustToContents)
            box.setMaximumWidth(200)
            box.activated.connect(self._rearrange)
        self.all_box.toggled.connect(self._rearrange)
        header.sortIndicatorChanged.connect(self._rearrange)
        self.table.selectionModel().selectionChanged.connect(self._on_selection)
        self._arranging = False
        self.show_listing(self.listing, [])

    def show_listing(self, listing: Listing, selected: Iterable[Iterable[str]]) -> None:
        """Show new chunks, and select those that have the given `selected_names`."""
        self.listing, wanted = listing, set(map(tuple, selected))
        names = zip(listing.table["label"], listing.table["chunk"], strict=True)
        self.selected = [row for row, name in enumerate(names) if name in wanted]
        self._arranging = True
        _offer(self.class_box, "All classes", dict.fromkeys(listing.classes))
        _offer(self.view_box, "All views", listing.all_views)
        self.view_box.setVisible(bool(listing.all_views))
        if not listing.table["weight"].iloc[self.selected].all():
            self.all_box.setChecked(True)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self._arrange()

    @property
    def selected_names(self) -> list[list[str]]:
        """The label and the name of each selected chunk."""
        return self.listing.table[["label", "chunk"]].iloc[self.selected].to_numpy().tolist()

    def _rearrange(self) -> None:
        if not self._arranging:
            before = self.selected
            self._arrange()
            if self.selected != before:
                self.selection_changed.emit()

    def _rows(self) -> list[int]:
        listing, header = self.listing, self.table.horizontalHeader()
        label, view = self.class_box.currentData(), self.view_box.currentData()
        passes = [
            label in (None, own) and view in (None, *views)
            for own, views in zip(listing.classes, listing.views, strict=True)
        ]
        shown = listing.table[np.array(passes, dtype=bool)]
        if not self.all_box.isChecked():
            shown = shown[shown["weight"] != 0]
        if header.sortIndicatorSection() >= 0:
            name, rising = (
                self.model.names[header.sortIndicatorSection()],
                header.sortIndicatorOrder() == Qt.AscendingOrder,
            )
            shown = shown.sort_values(name, ascending=rising, kind="stable")
        return shown.index.tolist()

    def _arrange(self) -> None:
        self._arranging, rows, selected = True, self._rows(), set(self.selected)
        self.model.show(self.listing.table, rows)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.Stretch)
        self._fit_heights()
        selection = QItemSelection()
        is_selected = np.array([False, *(row in selected for row in rows), False])
        for start, end in np.flatnonzero(np.diff(is_selected)).reshape(-1, 2).tolist():
            selection.select(self.model.index(start, 0), self.model.index(end - 1, len(self.model.names) - 1))
        self.table.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
        self.selected, self._arranging = sorted(selected.intersection(rows)), False
        lengths = self.listing.table.get("len")
        self.count.setText(
            "" if lengths is None else f"{(lengths.iloc[rows] > 0).sum()} of {(lengths > 0).sum()} chunks"
        )

    def _fit_heights(self) -> None:
        """Set the rows' heights by counting lines, since Qt would take seconds to measure thousands."""
        texts = [self.model.cells[name] for name in ("chunk", "views") if name in self.model.names]
        header, spacing = self.table.verticalHeader(), self.table.fontMetrics().lineSpacing() + 1
        for place, row in enumerate(self.model.rows):
            breaks = max(column[row].count("\n") for column in texts)
            header.resizeSection(place, header.defaultSectionSize() + breaks * spacing)

    def _on_selection(self) -> None:
        if not self._arranging:
            spans = self.table.selectionModel().selection()
            self.selected = sorted(
                {row for span in spans for row in self.model.rows[span.top() : span.bottom() + 1]}
            )
            self.selection_changed.emit()

    def texts(self, most: int = MOST_REPORTED) -> tuple[list[str], list[list[str]]]:
        """The header and the first rows as they read, for a report."""
        model, columns = self.model, range(len(self.model.names))
        rows = [
            [model.data(model.index(row, column)).replace("\n", " ") for column in columns]
            for row in range(min(most, len(model.rows)))
        ]
        return [COLUMNS[name][0] for name in model.names], rows


def _offer(box: QComboBox, everything: str, choices: Iterable[str]) -> None:
    box.clear()
    box.addItem(everything, None)
    for choice in choices:
        box.addItem(choice, choice)
