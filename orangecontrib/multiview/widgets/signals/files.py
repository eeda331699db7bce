"""The list that shows what each file was taken for."""

from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt

from ...core.signals.labels import WindowLabels
from ...core.signals.study import Cut, Study
from ...core.signals.survey import BAD, LABELS, LEFT_OUT, Entry, Survey

HEADER = ("File", "Subject", "Recording", "Sensors", "Labels", "Time, or remark")
_ROOT = QModelIndex()


class FilesModel(QAbstractTableModel):
    """A row for each file, or for each recording in a file that holds several. Unused files come first."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[list[str], Cut | None]] = []

    def show(self, survey: Survey | None, study: Study | None = None) -> None:
        """List the files: by their names alone, until the `study` has read them."""
        cuts: dict[str, list[Cut]] = {}
        for cut in study.cuts if study else ():
            for file in cut.clocks:
                cuts.setdefault(file, []).append(cut)
        order = {BAD: 0, LEFT_OUT: 1, LABELS: 2}
        entries = sorted(survey.entries if survey else (), key=lambda entry: order.get(entry.kind, 3))
        self.beginResetModel()
        self.rows = [
            (_texts(entry, cut), cut) for entry in entries for cut in cuts.get(entry.source.name, [None])
        ]
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(HEADER)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        return self.rows[index.row()][0][index.column()] if role == Qt.DisplayRole else None

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return HEADER[section] if role == Qt.DisplayRole and orientation == Qt.Horizontal else None


def _labels(labels: WindowLabels) -> str:
    if labels.classes is None:
        return "numbers" if labels.seen else "(none)"
    first, *others = sorted(labels.seen) or ["(none)"]
    return f"{first} and {len(others)} more" if len(others) > 1 else ", ".join([first, *others])


def _texts(entry: Entry, cut: Cut | None) -> list[str]:
    name, fields = entry.source.name, entry.fields
    if cut is not None:
        sensors = ", ".join(cut.sensors[name])
        return [name, cut.subject, cut.name, sensors, _labels(cut.labels), cut.clocks[name]]
    remarks = {LABELS: "A table of labels.", LEFT_OUT: f"Left out. {entry.remark}"}
    remark = remarks.get(entry.kind, entry.remark.removeprefix(f"'{name}': "))
    return [name, fields.subject, fields.recording, fields.sensor, fields.label, remark]
