"""A dialog in which the user picks some columns."""

from AnyQt.QtCore import QItemSelectionModel, QStringListModel
from AnyQt.QtWidgets import QAbstractItemView, QDialog, QDialogButtonBox, QListView, QVBoxLayout, QWidget


class ColumnPicker(QDialog):
    """A click selects a column, and another click deselects it."""

    def __init__(self, parent: QWidget, title: str, columns: list[str], picked: list[str]) -> None:
        super().__init__(parent, windowTitle=title)
        self.list = QListView(uniformItemSizes=True)
        self.list.setSelectionMode(QAbstractItemView.MultiSelection)
        self.list.setEditTriggers(QAbstractItemView.NoEditTriggers)
        self.list.setModel(QStringListModel(columns, self))
        for row, column in enumerate(columns):
            if column in picked:
                self.list.selectionModel().select(self.list.model().index(row), QItemSelectionModel.Select)
        buttons = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.list)
        layout.addWidget(buttons)

    @property
    def picked(self) -> list[str]:
        """The selected columns, in the data's order."""
        return [index.data() for index in sorted(self.list.selectedIndexes(), key=lambda index: index.row())]
