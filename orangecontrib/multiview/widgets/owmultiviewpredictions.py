"""Multi-View Predictions: each row's prediction, and how far it can be trusted."""

from functools import partial

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QLabel, QTableView
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.parallel import Progress
from ..learners.prediction.report import Answers, PredictionReport
from ..learners.prediction.survival import SurvivalReport
from ..learners.stacking.survival import SurvivalStackingModel
from .common.absent_box import ABSENT_TITLES, add_absent_box
from .common.base import ComputingWidget
from .common.colours import NEUTRAL, view_colours
from .common.tables import cell, number, table_view, texts_of
from .prediction.columns import columns_to_show
from .prediction.controls import add_sets_box, add_time_box
from .prediction.rows_model import RowsModel

ALL_MATCHED = "The data has all the columns that the model needs."
MOST_ROWS_REPORTED = 100
MOST_VIEWS_IN_SIGHT, MOST_NOTES_IN_SIGHT = 4, 5


def _predict(
    report: PredictionReport | None,
    inputs: tuple[Model, Table, str],
    coverage: float,
    by_class: bool,
    time: float,
    _: Progress,
) -> tuple[PredictionReport, Answers]:
    report = report or (SurvivalReport if isinstance(inputs[0], SurvivalStackingModel) else PredictionReport)(
        *inputs
    )
    if isinstance(report, SurvivalReport):
        return report, report.answers_at(time or None)
    return report, report.answers(coverage, by_class)


def _fit_height(table: QTableView, n_rows: float) -> None:
    header = table.horizontalHeader().sizeHint().height()
    table.setFixedHeight(round(header + n_rows * table.rowHeight(0)) + 2 * table.frameWidth())


class OWMultiViewPredictions(ComputingWidget):
    name = "Multi-View Predictions"
    description = "Predict new rows, and see what each view said and how far each answer can be trusted."
    icon = "icons/MultiViewPredictions.svg"
    priority = 35
    keywords = "multi-view predictions, conformal, prediction set, interval, coverage, uncertainty, new data"

    class Inputs:
        data = Input("Data", Table, default=True)
        model = Input("Model", Model)

    class Outputs:
        predictions = Output("Predictions", Table, default=True, dynamic=False)
        selected_data = Output("Selected Data", Table, dynamic=False)
        scores = Output("Scores", Table, dynamic=False)
        results = Output("Evaluation Results", Results)

    class Warning(ComputingWidget.Warning):
        about_data = Msg("{}")
        too_few = Msg("{}")

    coverage = Setting(90.0)
    by_class = Setting(False)
    time = Setting(0.0, schema_only=True)  # of the survival; zero leaves it to the model
    absent = Setting("error", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1200, 640)
        self.data: Table | None = None
        self.model: Model | None = None
        self.prediction: PredictionReport | None = None
        self.answers: Answers | None = None
        self.sets_box = add_sets_box(self, self.commit.deferred)
        self.time_box = add_time_box(self, self.commit.deferred)
        _, self.absent_box = add_absent_box(self, self._on_absent)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self._add_tables()
        self._show(None, None)

    def _add_tables(self) -> None:
        self.rows_model, self.views_model, self.scores_model = (
            RowsModel(),
            QStandardItemModel(),
            QStandardItemModel(),
        )
        self.rows_table = table_view(self.rows_model)
        self.rows_table.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.rows_table.setSortingEnabled(True)
        self.rows_table.selectionModel().selectionChanged.connect(self._send_selection)
        self.views_table, self.scores_table = table_view(self.views_model), table_view(self.scores_model)
        for table in (self.views_table, self.scores_table):
            table.setSelectionMode(QAbstractItemView.NoSelection)
        self.notes, self.caveat = (QLabel(textFormat=Qt.PlainText, wordWrap=True) for _ in range(2))
        for part in (self.notes, self.views_table, self.rows_table, self.caveat, self.scores_table):
            self.mainArea.layout().addWidget(part, stretch=part is self.rows_table)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def handleNewSignals(self) -> None:
        self._show(None, None)
        self.commit.now()

    def _on_absent(self) -> None:
        self.cancel()
        self.prediction = None
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        if self.data is None or self.model is None:
            self.compute(None)
            self.on_done((None, None))
            return
        inputs = self.model, self.data, self.absent
        self.compute(
            partial(_predict, self.prediction, inputs, self.coverage / 100, self.by_class, self.time)
        )

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.on_done((None, None))

    def on_done(self, result: tuple[PredictionReport | None, Answers | None]) -> None:
        self._show(*result)
        self.Outputs.predictions.send(self.answers and self.answers.table)
        self.Outputs.scores.send(self.answers and self.answers.scores)
        self.Outputs.results.send(self.prediction and self.prediction.results())
        self._send_selection()

    def _show(self, prediction: PredictionReport | None, answers: Answers | None) -> None:
        self.prediction, self.answers = prediction, answers
        for message, notes in (
            (self.Warning.about_data, prediction and prediction.warnings),
            (self.Warning.too_few, answers and answers.notes),
        ):
            message(" ".join(notes or ()), shown=bool(notes))
        self.views_model.clear()
        self.scores_model.clear()
        self.scores_table.setVisible(answers is not None and answers.scores is not None)
        self.caveat.setText(prediction.caveat if prediction else "")
        self.caveat.setVisible(bool(self.caveat.text()))
        self.views_table.setVisible(answers is not None)
        is_survival = isinstance(self.model, SurvivalStackingModel)
        self.sets_box.setVisible(not is_survival)
        self.time_box.setVisible(is_survival)
        self.controls.by_class.setEnabled(prediction is None or bool(len(prediction.target.labels)))
        self.rows_table.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.notes.setText(self._summary())
        if prediction is None or answers is None:
            self.rows_model.show()
            return
        colours, summary = view_colours(prediction.model.views), prediction.summary
        unusual = np.any([np.zeros(len(answers.table)), *(prediction.unusual or {}).values()], axis=0)
        self.rows_model.show(columns_to_show(prediction, answers), unusual)
        self.views_model.setHorizontalHeaderLabels(["View", *(v.name for v in summary.domain.attributes)])
        for view, counts in zip(summary.metas[:, 0], summary.X, strict=True):
            texts = (str(int(count)) for count in counts)
            self.views_model.appendRow([cell(view, colour=colours.get(view, NEUTRAL)), *map(cell, texts)])
        _fit_height(self.views_table, min(len(summary), MOST_VIEWS_IN_SIGHT))
        if (scores := answers.scores) is not None:
            self.scores_model.setHorizontalHeaderLabels([v.name for v in scores.domain.attributes])
            self.scores_model.appendRow([cell("" if np.isnan(v) else number(v)) for v in scores.X[0]])
            _fit_height(self.scores_table, 1.6)  # with room for a scroll bar

    def _summary(self) -> str:
        if self.prediction is None:
            # The status bar cuts a long error short.
            return (
                str(self.Error.failed)
                if self.Error.active
                else "Connect the data to predict, and a model from Multi-View Stacking."
            )
        notes = self.prediction.warnings + (self.prediction.matching or [ALL_MATCHED])
        hidden = len(notes) - MOST_NOTES_IN_SIGHT
        return "\n".join(
            notes[:MOST_NOTES_IN_SIGHT] + [f"Press Report to see all {len(notes)} notes."] * (hidden > 0)
        )

    def _send_selection(self) -> None:
        shown = [
            row
            for part in self.rows_table.selectionModel().selection()
            for row in range(part.top(), part.bottom() + 1)
        ]
        rows = np.unique(self.rows_model.mapToSourceRows(shown)) if shown else None
        self.Outputs.selected_data.send(
            None if self.answers is None or rows is None else self.answers.table[rows]
        )

    def send_report(self) -> None:
        if self.prediction is None or self.answers is None:
            return
        within = ", within each class" if self.by_class and self.controls.by_class.isEnabled() else ""
        settings = [
            ("Model", self.prediction.model.name),
            (
                "Coverage asked",
                not isinstance(self.prediction, SurvivalReport) and f"{self.coverage:g}%{within}",
            ),
            ("Absent columns", ABSENT_TITLES[self.absent]),
            ("Matching", " ".join(self.prediction.matching) or ALL_MATCHED),
            ("Warnings", " ".join(self.prediction.warnings + self.answers.notes)),
            ("Scores", self.prediction.caveat),
        ]
        self.report_text_items("Settings", settings)
        self.report_text_table("Views", *texts_of(self.views_model))
        if self.answers.scores is not None:
            titles, (values,) = texts_of(self.scores_model)
            self.report_text_table("Scores", ["Score", "Value"], zip(titles, values, strict=True))
        model, n_rows = self.rows_model, self.rows_model.rowCount()
        rows = model.mapToSourceRows(np.arange(min(n_rows, MOST_ROWS_REPORTED)))
        self.report_text_table(
            "Predictions" if n_rows == len(rows) else f"The first {len(rows)} of {n_rows} predictions",
            [column.title for column in model.columns],
            ([model.text(row, column) for column in range(model.columnCount())] for row in rows),
        )
