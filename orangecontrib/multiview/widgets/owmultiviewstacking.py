"""Multi-View Stacking: builds the learner, and fits it if there is data."""

from contextlib import suppress
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QAbstractItemView, QLabel, QSplitter
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget

from ..core.exceptions import quoted
from ..learners.data.survival import endpoints_of
from ..learners.data.training import notes_on
from ..learners.stacking.learner import MultiViewStackingLearner
from ..learners.views.marks import Marks, marks_of
from ..learners.views.remembered import Remembered
from .common.absent_box import ABSENT_TITLES, add_absent_box
from .common.learner_widget import LearnerWidget
from .common.subjects_switch import SubjectsSwitch, for_model_output
from .common.tables import table_view, texts_of
from .stacking.blending_box import BlendingBox
from .stacking.combiner_box import CombinerBox
from .stacking.learner_grid import LearnerGrid, hint
from .stacking.links import OutgoingLinks
from .stacking.results import Fit, ResultTabs, fit_stack, with_combiners
from .stacking.wiring import Wiring


class OWMultiViewStacking(LearnerWidget):
    name = "Multi-View Stacking"
    description = "Train a learner on each view, and combine them by their held-out predictions."
    icon = "icons/MultiViewStacking.svg"
    priority = 20
    keywords = "multi-view stacking, ensemble, late fusion, blending, meta-learner"
    graph_name = "tabs.diagram.for_saving"

    class Inputs:
        data = Input("Data", Table)
        learners = MultiInput("Learners", Learner, filter_none=True, default=True)
        meta_learner = Input("Meta-learner", Learner)
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        # Unless a table is explicit, the canvas prefers it to the learner and the model.
        meta_features = Output("Meta-features", Table, dynamic=False, explicit=True)
        view_weights = Output("View Weights", Table, dynamic=False, explicit=True)
        member_weights = Output("Member Weights", Table, dynamic=False, explicit=True)
        explanations = Output("Explanations", Table, dynamic=False, explicit=True)

    class Warning(OWWidget.Warning):
        coverage = Msg("{}")
        unseen_classes = Msg("{}")
        known_subjects = Msg(
            "Time series trains and tests on the same subjects, so the scores and weights do not hold for "
            "new ones. For new subjects, choose 'Automatic' under 'Hold rows out by'."
        )

    class Information(LearnerWidget.Information):
        groups = Msg(
            "Test and Score may test on known subjects. For new ones, choose 'Cross validation by feature' "
            "and '{}' there."
        )
        weighted = Msg("The stack keeps the weighting of the classes that was asked for in {}.")
        time = Msg("Test and Score ignores '{}', so its scores may be too good. Use Per-View Evaluation.")

    learner_records = Setting([], schema_only=True)
    auto_on_views = Setting({}, schema_only=True)
    pass_through = Setting([], schema_only=True)
    combiner = Setting("pool")
    meta_features = Setting("probabilities")
    all_views = Setting(True)
    balanced = Setting(False, schema_only=True)
    blending = Setting("auto", schema_only=True)
    absent = Setting("error", schema_only=True)
    allow_known_subjects = Setting(False, schema_only=True)
    k = Setting(10)
    repeats = Setting(5)
    holdout_percent = Setting(25)
    refit = Setting(True)
    min_train_size = Setting(0, schema_only=True)
    max_train_size = Setting(0, schema_only=True)
    test_set_size = Setting(0, schema_only=True)
    offset = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(980, 560)
        self.data: Table | None = None
        self.marks = Marks()
        self.remembered: Remembered | None = None
        self._last_views: dict[str, list[str]] = {}
        self.preprocessor: Preprocess | None = None
        self.fit = Fit()
        self.wiring = Wiring(self.learner_records, self.auto_on_views)
        self.links = OutgoingLinks(self, self._show_advice)
        self._add_controls()
        self._add_results()
        self.handleNewSignals()

    def _add_controls(self) -> None:
        changed = self._on_changed
        self.add_name_box(changed)
        self.combining = CombinerBox(self, changed)
        self.blending_box = BlendingBox(self, changed)
        _, self.absent_box = add_absent_box(self, changed)
        self.subjects = SubjectsSwitch(self, changed)
        self.compare_button = gui.button(
            self.controlArea, self, "Compare Combiners", callback=self._compare, autoDefault=False
        )
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    def _add_results(self) -> None:
        self.grid = LearnerGrid(self.wiring)
        self.grid.edited.connect(self._on_changed)
        self.grid_table, self.tabs = table_view(self.grid), ResultTabs()
        self.grid_table.setSelectionMode(QAbstractItemView.NoSelection)
        halves = QSplitter(Qt.Vertical, childrenCollapsible=False)
        halves.addWidget(self.grid_table)
        halves.addWidget(self.tabs)
        halves.setSizes([1000, 1200])
        self.hint = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.mainArea.layout().addWidget(self.hint)
        self.mainArea.layout().addWidget(halves, stretch=1)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self.marks, self.remembered = data, Marks(), None
        if data is not None:
            with suppress(ValueError):  # the fit meets the same fault, and shows it
                self.marks = marks_of(data.domain)
        if data is not None and self.marks.views:
            self.remembered = Remembered.of(data.domain, self.marks)
            self.wiring.follow(self._last_views, self.marks.views)
            self._last_views = self.marks.views
        self.combining.has_classes = data is None or data.domain.has_discrete_class
        self.combining.is_survival = data is not None and endpoints_of(data.domain) is not None
        attributes, roles = () if data is None else data.domain.attributes, self.marks.roles
        self.combining.features = [variable.name for variable in attributes if variable.name not in roles]

    @Inputs.learners
    def set_learner(self, index: int, learner: Learner) -> None:
        self.wiring.replace(index, learner)

    @Inputs.learners.insert
    def insert_learner(self, index: int, learner: Learner) -> None:
        self.wiring.insert(index, learner)

    @Inputs.learners.remove
    def remove_learner(self, index: int) -> None:
        self.wiring.remove(index)

    @Inputs.meta_learner
    def set_meta_learner(self, learner: Learner | None) -> None:
        self.combining.meta_learner = learner

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def handleNewSignals(self) -> None:
        self.grid.show_views(self.marks.views)
        self._show_settings()
        self.commit.now()

    def _show_advice(self) -> None:
        self.hint.setText(hint(self.marks, self.wiring.names[1:], self.blending, self.fit.model))
        # Without the switch, Test and Score refuses to split a subject, and says itself what to do.
        group, time, is_scored = (
            self.marks.group,
            self.marks.time,
            self.links.reach("Learner", "Test and Score"),
        )
        self.Information.groups(group, shown=bool(is_scored and group and self.allow_known_subjects))
        self.Information.time(time, shown=bool(is_scored and time and (not group or self.blending == "time")))

    def _show_settings(self) -> None:
        self.combining.show()
        self._show_advice()
        notes = [] if self.data is None else notes_on(self.data, self.marks, set(self.combining.passed))
        self.Warning.coverage(" ".join(notes), shown=bool(notes))

    def _on_changed(self) -> None:
        self._show_settings()
        self.commit.deferred()

    def create_learner(self) -> MultiViewStackingLearner:
        """The learner that the controls describe."""
        learner = MultiViewStackingLearner(
            self.wiring.learners(list(self.marks.views)),
            **self.combining.parameters,
            blending=self.blending_box.blending,
            k=self.k,
            all_views=self.all_views,
            class_weight=self.combining.class_weight,
            memory=True,
            preprocessors=self.preprocessor,
            remembered=self.remembered,
            absent=self.absent,
            known_subjects=self.subjects.choice,
        )
        learner.name = self.current_name()
        return learner

    @gui.deferred
    def commit(self) -> None:
        learner = self.create_learner()
        self.Outputs.learner.send(learner)
        self._combiner_title = self.combining.title
        self.on_done(Fit())
        if self.data is None:
            self.blending_box.show_need_for_folds(True)
        self.compute(None if self.data is None else partial(fit_stack, for_model_output(learner), self.data))

    def _compare(self) -> None:
        self.compute(partial(with_combiners, self.fit))

    def on_partial_result(self, result: Fit) -> None:
        if result.view_weights is None:
            self.on_done(result)
            # The held-out scores can take further fits, for which only two of the outputs need to wait.
            if (linked := self.links.outputs) and linked.isdisjoint(["View Weights", "Explanations"]):
                self.continue_in_background("Scoring the views...")

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.blending_box.show_need_for_folds(self.fit.used_folds)

    def on_done(self, result: Fit) -> None:
        before = self.fit
        self._show(result)
        for name in ("model", "meta_features", "view_weights", "member_weights", "explanations"):
            if getattr(result, name) is not getattr(before, name):
                getattr(self.Outputs, name).send(getattr(result, name))

    def _show(self, fit: Fit) -> None:
        self.fit = fit
        if fit.model is not None:
            self.blending_box.show_need_for_folds(fit.used_folds)
        self._show_advice()
        self.grid.show_weights(fit.view_weights)
        self.show_missing_views(fit.lacking)
        notes = [] if fit.model is None else fit.model.stack.held_out.coverage_notes()
        self.Warning.unseen_classes(" ".join(notes), shown=bool(notes))
        self.Warning.known_subjects(shown=fit.model is not None and fit.model.held_out_known_subjects)
        asking = [] if fit.model is None or self.balanced else fit.model.weighted_learners
        self.Information.weighted(quoted(asking), shown=bool(asking))
        self.compare_button.setEnabled(fit.model is not None)
        self.tabs.show_fit(fit, self._combiner_title)

    def send_report(self) -> None:
        settings = [
            ("Name", self.current_name()),
            ("Learners", ", ".join(self.wiring.names[1:]) or "Auto"),
            *self.combining.report_items(),
            *self.blending_box.report_items(),
            ("Absent columns", self.absent != "error" and ABSENT_TITLES[self.absent]),
            ("Subject", self.marks.group),
            self.subjects.report_item,
            ("Time", self.marks.time),
            ("Warning", self.Warning.known_subjects.is_shown() and str(self.Warning.known_subjects)),
        ]
        self.report_text_items("Settings", settings)
        if self.marks.views:
            self.report_text_table("Views", *texts_of(self.grid))
        if self.fit.model is not None:
            self.report_drawing("The stack", self.tabs.diagram.drawing, "The lines' widths are the weights.")
        if self.fit.rules is not None:
            self.report_text_table("Rules", *self.tabs.rules.texts())
        if self.fit.combiners is not None:
            self.report_text_table("Combiners", *texts_of(self.tabs.combiners_model))
