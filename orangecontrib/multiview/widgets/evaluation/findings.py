"""The findings above the tabs of Per-View Evaluation."""

from collections.abc import Mapping
from itertools import compress

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QLabel, QWidget

from ...learners.evaluation import ViewEvaluation

HEADINGS = ("Verdict", "Baseline", "Chance")


class FindingsBox(QWidget):
    """Shows each finding beside its heading, as text that can be selected and copied."""

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 2, 4, 4)
        grid.setColumnStretch(1, 1)
        self.rows = {}
        for row, heading in enumerate(HEADINGS):
            title, text = QLabel(f"<b>{heading}</b>"), QLabel(textFormat=Qt.PlainText, wordWrap=True)
            text.setTextInteractionFlags(Qt.TextSelectableByMouse)
            for column, label in enumerate((title, text)):
                label.setAlignment(Qt.AlignTop)
                grid.addWidget(label, row, column)
            self.rows[heading] = title, text
        self.show_findings({})

    def show_findings(self, findings: Mapping[str, str]) -> None:
        """Show these findings, by their headings, and hide the other rows."""
        for heading, (title, text) in self.rows.items():
            text.setText(findings.get(heading, ""))
            for label in (title, text):
                label.setVisible(heading in findings)

    def text(self) -> str:
        """Return the findings, one on each line."""
        return "\n".join(text.text() for _, text in self.rows.values() if text.text())


def by_heading(evaluation: ViewEvaluation, score: str) -> dict[str, str]:
    """Return the findings that were asked for, with the gains also in this score."""
    asked = compress(HEADINGS, [True, evaluation.comparison.baseline, evaluation.chance_test])
    return dict(zip(asked, evaluation.findings_in(score), strict=True))
