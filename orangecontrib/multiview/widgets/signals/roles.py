"""The list in which users see and overrule what each column was taken for."""

from functools import partial
from typing import Any

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QComboBox, QVBoxLayout, QWidget

from ...core.signals.columns import Roles
from ...core.signals.settings import ROLES
from ..common.tables import cell, table_view


class _RoleBox(QComboBox):
    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling down the list must not change roles on the way


class RoleList(QWidget):
    """A row for each column of the recordings, with a choice of its role."""

    #: The column's name, and its new role.
    chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.model = QStandardItemModel(0, 2)
        self.model.setHorizontalHeaderLabels(["Column", "Role"])
        self.view = table_view(self.model)
        self.boxes: dict[str, QComboBox] = {}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view)

    def show_roles(self, roles: Roles) -> None:
        """Show these roles. The rows stay if the columns do, and so do the user's place and focus."""
        if list(roles) != list(self.boxes):
            self.model.setRowCount(0)
            self.boxes = {name: _RoleBox() for name in roles}
            for row, (name, box) in enumerate(self.boxes.items()):
                box.addItems([role.capitalize() for role in ROLES])
                box.activated.connect(partial(self._on_choice, name))
                self.model.appendRow([cell(name), cell()])
                self.view.setIndexWidget(self.model.index(row, 1), box)
        for name, role in roles.items():
            self.boxes[name].setCurrentIndex(ROLES.index(role))

    def _on_choice(self, name: str, index: int) -> None:
        self.chosen.emit(name, ROLES[index])
