"""Per-View Evaluation: which views matter, and is stacking worth it?"""

from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QApplication, QComboBox, QLabel, QSplitter, QTabBar
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..core.evaluation.second_level import FittedModels
from ..learners.evaluation import ViewEvaluation
from ..learners.evaluation.fitting import Study
from .common.base import ComputingWidget
from .common.notes import show_notes
from .common.tables import table_view
from .evaluation.controls import AUTOMATIC, add_question_controls, add_sampling_controls, asked, show_controls
from .evaluation.findings import FindingsBox, by_heading
from .evaluation.pages import BY_SUBJECT, TITLES, Page, page_of, scores_for, show_tabs, title_for
from .evaluation.report import report
from .evaluation.score_table import show_table
from .evaluation.work import Outcome, baselines, evaluate
from .plots.view import PlotView


class OWPerViewEvaluation(ComputingWidget):
    name = "Per-View Evaluation"
    description = "See which views matter, and whether stacking them is worth it."
    icon = "icons/PerViewEvaluation.svg"
    priority = 30
    keywords = "per-view evaluation, multi-view, nested cross validation, compare, shapley"
    graph_name = "plot_view.for_saving"

    class Inputs:
        data = Input("Data", Table, default=True)
        test_data = Input("Test Data", Table)
        learner = Input("Learner", Learner)

    class Outputs:
        scores = Output("Scores", Table, dynamic=False)
        results = Output("Evaluation Results", Results)
        contributions = Output("Contributions", Table, dynamic=False)
        subject_scores = Output("Subject Scores", Table, dynamic=False)
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    class Warning(OWWidget.Warning):
        about_data = Msg("{}")
        notes = Msg("{}")
        no_test_data = Msg("There is no Test Data. Connect it, or choose another way under 'Test by'.")
        test_data_unused = Msg("Test Data is not used. To use it, choose 'Test data' under 'Test by'.")

    class Information(ComputingWidget.Information):
        test_data = Msg("{}")

    sampling = Setting("kfold", schema_only=True)
    absent = Setting("error", schema_only=True)
    k = Setting(AUTOMATIC)
    repeats = Setting(3)
    score = Setting("CA")
    gain_score = Setting("", schema_only=True)  # of Contributions and Fewer views; by default the loss
    target_class: str | None = Setting(None, schema_only=True)
    baseline: str | None = Setting(None, schema_only=True)
    test_chance = Setting(False)
    permutations = Setting(1000)
    stack_first = Setting(True, schema_only=True)
    page_title = Setting(TITLES[0], schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1200, 660)
        self.data: Table | None = None
        self.test_data: Table | None = None
        self.learner: Learner | None = None
        self.evaluation: ViewEvaluation | None = None
        self.outcome: Outcome | None = None
        self.fits: tuple[Study, FittedModels] | None = None
        self.chosen: tuple[int, int] | None = None
        self._add_controls()
        self._add_pages()
        self._show_controls()

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        # A saved workflow without this setting has widgets downstream that know the models by their places.
        if "page_title" in settings:
            settings.setdefault("stack_first", False)

    def _add_controls(self) -> None:
        add_sampling_controls(self, self._on_sampling)
        self.score_box = QComboBox()
        self.score_box.activated.connect(self._on_score)
        gui.vBox(self.controlArea, "Score to plot").layout().addWidget(self.score_box)
        add_question_controls(self, self._on_question)
        box = gui.vBox(self.controlArea, "Output")
        gui.checkBox(box, self, "stack_first", "List the stack first", callback=self._send_results)
        self.controls.stack_first.setToolTip("Makes Confusion Matrix open on the stack, and not on a view.")
        self.copy_button = gui.button(box, self, "Copy Methods", self._copy_methods, autoDefault=False)
        self.copy_button.setEnabled(False)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    def _add_pages(self) -> None:
        self.verdict = FindingsBox()
        self.tabs = QTabBar(expanding=False, drawBase=False)
        for title in TITLES:
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(TITLES.index(self.page_title))
        self.tabs.setTabVisible(BY_SUBJECT, self.page_title == TITLES[BY_SUBJECT])
        self.tabs.currentChanged.connect(self._on_page)
        self.scores_model = QStandardItemModel()
        self.scores_table = table_view(self.scores_model)
        self.scores_table.setSelectionMode(QAbstractItemView.NoSelection)
        self.plot_view = PlotView()
        self.plot_view.clicked.connect(self._choose)
        halves = QSplitter(Qt.Vertical, childrenCollapsible=False)
        halves.addWidget(self.scores_table)
        halves.addWidget(self.plot_view)
        halves.setSizes([1000, 1080])
        self.caption = QLabel(textFormat=Qt.PlainText, wordWrap=True, margin=4)
        self.caption.setTextInteractionFlags(Qt.TextSelectableByMouse)
        for part in (self.verdict, self.tabs, self.caption, halves):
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
        self.fits = None
        self._show_controls()
        self.commit.now()

    def _on_sampling(self) -> None:
        self.cancel()  # or the fits of the old folds might still arrive, and be kept
        self.fits = None
        self._on_question()

    def _on_question(self) -> None:
        self._show_controls()
        self.commit.deferred()

    def _show_controls(self) -> None:
        show_controls(self)
        on_test_data = self.sampling == "test"
        self.Warning.no_test_data(shown=on_test_data and self.test_data is None)
        self.Warning.test_data_unused(shown=not on_test_data and self.test_data is not None)

    @gui.deferred
    def commit(self) -> None:
        self.on_done(None)
        ready = self.data is not None and not self.Warning.no_test_data.is_shown()
        self.compute(partial(evaluate, self.data, self.learner, *asked(self), self.fits) if ready else None)

    def on_done(self, outcome: Outcome | None) -> None:
        self.outcome = outcome
        self.evaluation = evaluation = outcome.evaluation if outcome else None
        if outcome:
            self.fits = outcome.study, outcome.fitted
            self.class_box.frame.setVisible(bool(outcome.study.classes))
            show_tabs(self.tabs, outcome.evaluation)
        self.class_box.offer(self.fits[0].classes if self.fits else [])
        self.baseline_box.offer(baselines(self.fits[0]) if self.fits else [])
        self.show_missing_views(evaluation.lacking if evaluation else {})
        notes, test_notes = (outcome.evaluation.notes, outcome.study.task.test_notes) if outcome else ([], ())
        self.Information.test_data("\n".join(test_notes), shown=bool(test_notes))
        self.Warning.notes("\n".join(notes), shown=bool(notes))
        self.copy_button.setEnabled(evaluation is not None)
        self.Outputs.scores.send(evaluation and evaluation.intervals)
        self.Outputs.subject_scores.send(outcome and outcome.subject_scores)
        self._send_results()
        self._use_scores()
        self.chosen = None
        self._show_page()
        self._send_rows()

    def _send_results(self) -> None:
        outcome = self.outcome
        self.Outputs.results.send(
            outcome and (outcome.stack_first if self.stack_first else outcome.evaluation.results)
        )

    def _use_scores(self) -> None:
        evaluation = self.evaluation
        self.verdict.show_findings(by_heading(evaluation, self._score_of(TITLES[0])) if evaluation else {})
        show_table(self.scores_model, self.evaluation, self._score_of(TITLES[0]))
        self.Outputs.contributions.send(
            self.evaluation and self.evaluation.contributions_in(self._score_of(TITLES[1]))
        )

    def _score_of(self, title: str) -> str:
        offered, chosen = (
            scores_for(self.evaluation, title),
            self.score if title == TITLES[0] else self.gain_score,
        )
        return chosen if chosen in offered else next(iter(offered), "")

    def _page(self, title: str) -> Page:
        if self.evaluation is None:
            return Page("")
        chosen = self.chosen if title == self.page_title else None
        return page_of(self.evaluation, title, self._score_of(title), chosen)

    def _show_page(self, keep_place: bool = False) -> None:
        page = self._page(self.page_title)
        self.scores_table.setVisible(self.page_title == TITLES[0])
        self.score_box.clear()
        self.score_box.addItems(scores_for(self.evaluation, self.page_title))
        self.score_box.setCurrentText(self._score_of(self.page_title))
        self.score_box.setEnabled(self.score_box.count() > 0)
        self.caption.setText(page.caption)
        self.plot_view.show_drawing(page.drawing, keep_place=keep_place)

    def _on_score(self) -> None:
        setattr(self, "score" if self.page_title == TITLES[0] else "gain_score", self.score_box.currentText())
        self._use_scores()
        self._show_page()

    def _copy_methods(self) -> None:
        if self.evaluation is not None:
            QApplication.clipboard().setText(self.evaluation.methods)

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
        breakdown, table = self._page(self.page_title).breakdown, self.outcome and self.outcome.predictions
        rows: Any = breakdown.rows(*self.chosen) if breakdown and self.chosen else []
        self.Outputs.selected_data.send(table[rows] if table is not None and len(rows) else None)
        self.Outputs.annotated_data.send(create_annotated_table(table, rows))

    def send_report(self) -> None:
        if outcome := self.outcome:
            pages = {title_for(outcome.evaluation, title): self._page(title) for title in TITLES}
            report(self, outcome, self.learner, self.verdict.text().splitlines(), pages)
