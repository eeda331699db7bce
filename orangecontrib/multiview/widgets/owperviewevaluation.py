"""Per-View Evaluation: which views matter, and is stacking worth it?"""

from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QComboBox, QLabel, QSplitter, QTabBar
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..core.parallel import Progress
from ..learners.evaluation import ViewEvaluation, evaluate_views
from .common.absent_box import ABSENT_TITLES, add_absent_box
from .common.base import ComputingWidget
from .common.choices import ChoiceBox
from .common.colours import view_colours
from .common.notes import show_notes
from .common.tables import show_scores, table_view, texts_of
from .evaluation.pages import TITLES, Page, listing, page_of
from .plots.view import PlotView

SAMPLINGS = {
    "kfold": "Cross validation",
    "repeated": "Repeated cross validation",
    "time": "In time order",
    "test": "Test data",
}


def _evaluate(data: Table, learner: Learner | None, options: dict[str, Any], progress: Progress) -> Any:
    evaluation = evaluate_views(data, learner, **options, progress_callback=progress)
    return evaluation, evaluation.predictions()


class OWPerViewEvaluation(ComputingWidget):
    name = "Per-View Evaluation"
    description = "See which views matter, and whether stacking them is worth it."
    icon = "icons/PerViewEvaluation.svg"
    priority = 30
    keywords = "per-view evaluation, multi-view, nested cross validation, compare, shapley"
    graph_name = "plot_view.plot"

    class Inputs:
        data = Input("Data", Table, default=True)
        test_data = Input("Test Data", Table)
        learner = Input("Learner", Learner)

    class Outputs:
        scores = Output("Scores", Table, dynamic=False)
        results = Output("Evaluation Results", Results)
        contributions = Output("Contributions", Table, dynamic=False)
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    class Warning(OWWidget.Warning):
        about_data = Msg("{}")
        no_test_data = Msg("Connect Test Data, or choose another way of testing.")
        test_data_unused = Msg("Test Data is connected but not used. Choose Test data to use it.")

    sampling = Setting("kfold", schema_only=True)
    absent = Setting("error", schema_only=True)
    k = Setting(10)
    repeats = Setting(3)
    score = Setting("CA")
    page_title = Setting(TITLES[0], schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(980, 580)
        self.data: Table | None = None
        self.test_data: Table | None = None
        self.learner: Learner | None = None
        self.evaluation: ViewEvaluation | None = None
        self.predictions: Table | None = None
        self.chosen: tuple[int, int] | None = None
        self._add_controls()
        self._add_pages()
        self._show_controls()

    def _add_controls(self) -> None:
        changed, box = self._on_changed, gui.vBox(self.controlArea, "Test by")
        self.sampling_box = ChoiceBox(box, self, "sampling", SAMPLINGS, changed)
        gui.spin(box, self, "k", 2, 100, label="Folds:", callback=changed, alignment=Qt.AlignRight)
        gui.spin(box, self, "repeats", 2, 100, label="Repeats:", callback=changed, alignment=Qt.AlignRight)
        self.absent_frame, self.absent_box = add_absent_box(self, changed)
        self.score_box = QComboBox()
        self.score_box.activated.connect(self._on_score)
        gui.vBox(self.controlArea, "Score to plot").layout().addWidget(self.score_box)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    def _add_pages(self) -> None:
        self.verdict = QLabel(
            textFormat=Qt.PlainText, wordWrap=True, styleSheet="font-weight: bold; padding: 4px"
        )
        self.tabs = QTabBar(expanding=False, drawBase=False)
        for title in TITLES:
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(TITLES.index(self.page_title))
        self.tabs.currentChanged.connect(self._on_page)
        self.scores_model = QStandardItemModel()
        self.scores_table = table_view(self.scores_model)
        self.scores_table.setSelectionMode(QAbstractItemView.NoSelection)
        self.plot_view = PlotView()
        self.plot_view.clicked.connect(self._choose)
        halves = QSplitter(Qt.Vertical, childrenCollapsible=False)
        halves.addWidget(self.scores_table)
        halves.addWidget(self.plot_view)
        halves.setSizes([1000, 1200])
        self.caption = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        for part in (self.verdict, self.tabs, halves, self.caption):
            self.mainArea.layout().addWidget(part, stretch=part is halves)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def handleNewSignals(self) -> None:
        show_notes(self.Warning.about_data, self.data, self.learner)
        self._show_controls()
        self.commit.now()

    def _on_changed(self) -> None:
        self._show_controls()
        self.commit.deferred()

    def _show_controls(self) -> None:
        on_test_data = self.sampling == "test"
        self.controls.k.box.setVisible(not on_test_data)
        self.absent_frame.setVisible(on_test_data)
        self.controls.repeats.box.setVisible(self.sampling == "repeated")
        self.Warning.no_test_data(shown=on_test_data and self.test_data is None)
        self.Warning.test_data_unused(shown=not on_test_data and self.test_data is not None)

    @gui.deferred
    def commit(self) -> None:
        self.on_done((None, None))
        options = {
            "k": self.k,
            "repeats": self.repeats if self.sampling == "repeated" else 1,
            "by_time": self.sampling == "time",
            "test_data": self.test_data if self.sampling == "test" else None,
            "absent": self.absent,
        }
        ready = self.data is not None and not self.Warning.no_test_data.is_shown()
        self.compute(partial(_evaluate, self.data, self.learner, options) if ready else None)

    def on_done(self, result: tuple[ViewEvaluation | None, Table | None]) -> None:
        self.evaluation, self.predictions = evaluation, _ = result
        self.verdict.setText(evaluation.verdict if evaluation else "")
        self.show_missing_views(evaluation.lacking if evaluation else {})
        self.scores_model.clear()
        self.score_box.clear()
        if evaluation is not None:
            show_scores(
                self.scores_model, evaluation.scores[listing(evaluation)], view_colours(evaluation.views)
            )
            self.score_box.addItems([variable.name for variable in evaluation.scores.domain.attributes])
            self.score_box.setCurrentText(self.score)
        self.Outputs.scores.send(evaluation and evaluation.scores)
        self.Outputs.results.send(evaluation and evaluation.results)
        self.Outputs.contributions.send(evaluation and evaluation.contributions)
        self.chosen = None
        self._show_page()
        self._send_rows()

    def _page(self, title: str) -> Page:
        if self.evaluation is None:
            return Page("")
        return page_of(
            self.evaluation,
            title,
            self.score_box.currentText(),
            self.chosen if title == self.page_title else None,
        )

    def _show_page(self, keep_place: bool = False) -> None:
        page = self._page(self.page_title)
        self.scores_table.setVisible(self.page_title == TITLES[0])
        self.score_box.setEnabled(self.page_title == TITLES[0])
        self.caption.setText(page.caption)
        self.plot_view.show_drawing(page.drawing, keep_place=keep_place)

    def _on_score(self) -> None:
        self.score = self.score_box.currentText()
        self._show_page()

    def _on_page(self, index: int) -> None:
        self._choose(None)
        self.page_title = TITLES[index]
        self._show_page()

    def _choose(self, cell: tuple[int, int] | None) -> None:
        if cell != self.chosen:
            self.chosen = cell
            self._show_page(keep_place=True)
            self._send_rows()

    def _send_rows(self) -> None:
        breakdown, table = self._page(self.page_title).breakdown, self.predictions
        rows: Any = breakdown.rows(*self.chosen) if breakdown and self.chosen else []
        self.Outputs.selected_data.send(table[rows] if table is not None and len(rows) else None)
        self.Outputs.annotated_data.send(create_annotated_table(table, rows))

    def send_report(self) -> None:
        if self.evaluation is None:
            return
        settings = [
            ("Learner", self.learner or "Auto"),
            ("Sampling", self.evaluation.method),
            ("Absent columns", self.sampling == "test" and ABSENT_TITLES[self.absent]),
            ("Verdict", self.evaluation.verdict),
        ]
        self.report_text_items("Settings", settings)
        self.report_text_table("Scores", *texts_of(self.scores_model))
        for title in TITLES:
            if (page := self._page(title)).drawing is not None:
                self.report_drawing(title, page.drawing, page.caption.partition(" Click")[0])
