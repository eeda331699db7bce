"""Per-View Evaluation: each view alone, against ways of combining them."""

from functools import partial

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QLabel
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.workers import Progress
from ..learners.evaluation import LOWER_IS_BETTER, ViewEvaluation, evaluate_views
from .base import ComputingWidget
from .tables import cell, table_view, texts_of


def _evaluate(data: Table, learner: Learner | None, k: int, progress: Progress) -> ViewEvaluation:
    return evaluate_views(data, learner, k=k, progress_callback=progress)


class OWPerViewEvaluation(ComputingWidget):
    name = "Per-View Evaluation"
    description = (
        "Compare each view alone, all columns together, the average and the stack, on the same folds."
    )
    icon = "icons/PerViewEvaluation.svg"
    priority = 30
    keywords = "per-view evaluation, multi-view, nested cross validation, compare"

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)

    class Outputs:
        scores = Output("Scores", Table, dynamic=False)
        results = Output("Evaluation Results", Results)

    k = Setting(10)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(680, 340)
        self.data: Table | None = None
        self.learner: Learner | None = None
        self.evaluation: ViewEvaluation | None = None

        box = gui.vBox(self.controlArea, "Cross validation")
        gui.spin(box, self, "k", 2, 100, label="Folds:", callback=self._on_changed, alignment=Qt.AlignRight)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

        self.scores_model = QStandardItemModel()
        self.scores_table = table_view(self.scores_model)
        self.scores_table.setSelectionMode(QAbstractItemView.NoSelection)
        self.caption = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.mainArea.layout().addWidget(self.scores_table)
        self.mainArea.layout().addWidget(self.caption)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def handleNewSignals(self) -> None:
        self.commit.now()

    def _on_changed(self) -> None:
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        self.on_done(None)
        self.compute(None if self.data is None else partial(_evaluate, self.data, self.learner, self.k))

    def on_done(self, result: ViewEvaluation | None) -> None:
        self.evaluation = result
        self.scores_model.clear()
        self.caption.clear()
        self.show_missing_views(result.lacking if result else {})
        if result is not None:
            self._show_scores(result.scores)
            self.caption.setText(f"{result.method}, the same for every model. The best scores are bold.")
        self.Outputs.scores.send(result and result.scores)
        self.Outputs.results.send(result and result.results)

    def _show_scores(self, scores: Table) -> None:
        names = [variable.name for variable in scores.domain.attributes]
        shown = scores.X.round(3)
        best = np.where([name in LOWER_IS_BETTER for name in names], shown.min(axis=0), shown.max(axis=0))
        self.scores_model.setHorizontalHeaderLabels(["Model", *names])
        for model, row in zip(scores.metas[:, 0], shown, strict=True):
            cells = [cell(f"{score:.3f}", bold=score == top) for score, top in zip(row, best, strict=True)]
            self.scores_model.appendRow([cell(model), *cells])

    def send_report(self) -> None:
        if self.evaluation is not None:
            settings = [("Learner", self.learner or "Auto"), ("Sampling", self.evaluation.method)]
            self.report_text_items("Settings", settings)
            self.report_text_table("Scores", *texts_of(self.scores_model))
