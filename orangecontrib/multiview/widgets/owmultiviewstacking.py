"""Multi-View Stacking: builds the learner, and fits it if there is data."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QAbstractItemView, QLabel
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget

from ..core.messages import counted
from ..core.views import coverage_notes
from ..core.workers import Progress
from ..learners.marks import Marks, marks_of, rows_lacking
from ..learners.model import MultiViewStackingModel
from ..learners.remembered import Remembered
from ..learners.stacking import MultiViewStackingLearner
from .base import ComputingWidget
from .blending_box import BlendingBox
from .choices import ChoiceBox
from .column_picker import ColumnPicker
from .learner_grid import LearnerGrid
from .tables import table_view, texts_of
from .wiring import Wiring

COMBINERS = {
    "pool": "Pool (recommended)",
    "average": "Plain average",
    "weights": "Weights",
    "class-weights": "Weights by class",
    "calibrated-weights": "Calibrated weights",
    "calibrated-class-weights": "Calibrated weights by class",
    "layered": "Layered (mix of the four)",
    "sparse": "Sparse (drops useless views)",
}
META_FEATURES = {
    "probabilities": "Each view's probabilities",
    "labels": "Each view's label",
    "paper": "Mean probabilities and labels",
}


class Fit(NamedTuple):
    """The outputs that need data."""

    model: MultiViewStackingModel | None = None
    meta_features: Table | None = None
    weights: Table | None = None
    member_weights: Table | None = None
    lacking: Mapping[str, int] = {}


def _fit(learner: MultiViewStackingLearner, data: Table, progress: Progress) -> Fit:
    model = learner(data, progress)
    return Fit(
        model,
        model.meta_features(),
        model.weights_table(),
        model.member_weights_table(),
        rows_lacking(model.original_data),
    )


class OWMultiViewStacking(ComputingWidget):
    name = "Multi-View Stacking"
    description = "Train a learner on each view, and combine them by their held-out predictions."
    icon = "icons/MultiViewStacking.svg"
    priority = 20
    keywords = "multi-view stacking, ensemble, late fusion, blending, meta-learner"

    class Inputs:
        data = Input("Data", Table)
        learners = MultiInput("Learners", Learner, filter_none=True, default=True)
        meta_learner = Input("Meta-learner", Learner)
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        meta_features = Output("Meta-features", Table, default=True, dynamic=False)
        view_weights = Output("View Weights", Table, dynamic=False)
        member_weights = Output("Member Weights", Table, dynamic=False)

    class Warning(OWWidget.Warning):
        coverage = Msg("{}")

    class Information(ComputingWidget.Information):
        groups = Msg(
            "In Test and Score, choose Cross validation by feature '{}': its other folds split groups."
        )
        both = Msg("Folds go by group. To forecast known groups instead, hold rows out by Time series.")
        time = Msg("Test and Score shuffles rows. Per-View Evaluation keeps the order of '{}'.")

    learner_name = Setting("", schema_only=True)
    learner_records = Setting([], schema_only=True)
    auto_on_views = Setting({}, schema_only=True)
    pass_through = Setting([], schema_only=True)
    combiner = Setting("pool")
    meta_features = Setting("probabilities")
    all_views = Setting(True)
    blending = Setting("auto", schema_only=True)
    k = Setting(10)
    repeats = Setting(5)
    holdout_percent = Setting(25)
    refit = Setting(True)
    min_train_size = Setting(0, schema_only=True)
    max_train_size = Setting(0, schema_only=True)
    test_set_size = Setting(0, schema_only=True)
    offset = Setting(0, schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(880, 400)
        self.data: Table | None = None
        self.marks = Marks()
        self.meta_learner: Learner | None = None
        self.preprocessor: Preprocess | None = None
        self.wiring = Wiring(self.learner_records, self.auto_on_views)
        self.grid = LearnerGrid(self.wiring)
        self.grid.edited.connect(self._on_changed)
        self._add_controls()
        self.grid_table = table_view(self.grid)
        self.grid_table.setSelectionMode(QAbstractItemView.NoSelection)
        self.mainArea.layout().addWidget(self.grid_table)
        self.hint = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.mainArea.layout().addWidget(self.hint)
        self.handleNewSignals()

    def _add_controls(self) -> None:
        changed = self._on_changed
        self.name_edit = gui.lineEdit(
            self.controlArea, self, "learner_name", box="Name", placeholderText=self.name, callback=changed
        )
        box = gui.vBox(self.controlArea, "Combine the views by")
        self.combiner_box = ChoiceBox(box, self, "combiner", COMBINERS, changed)
        self.meta_label = QLabel(textFormat=Qt.PlainText)
        box.layout().addWidget(self.meta_label)
        self.meta_features_box = ChoiceBox(box, self, "meta_features", META_FEATURES, changed)
        self.pass_button = gui.button(box, self, "", callback=self._pick_pass_through, autoDefault=False)
        gui.checkBox(box, self, "all_views", "Also run Auto on all views together", callback=changed)
        self.blending_box = BlendingBox(self, changed)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    def setCaption(self, caption: str) -> None:
        super().setCaption(caption)
        if hasattr(self, "hint") and caption != self.name_edit.placeholderText():
            self.name_edit.setPlaceholderText(caption)
            if not self.learner_name:
                self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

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
        self.meta_learner = learner

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def handleNewSignals(self) -> None:
        try:
            self.marks = Marks() if self.data is None else marks_of(self.data.domain)
        except ValueError:  # the fit meets the same fault, and shows it
            self.marks = Marks()
        self.grid.show_views(self.marks.views)
        self.hint.setText(
            "Tick what runs on each view. A view with no tick is left out."
            if self.marks.views
            else f"Runs on every view of the data it is given: {', '.join(self.wiring.names[1:]) or 'Auto'}."
        )
        self.Information.groups(self.marks.group, shown=bool(self.marks.group))
        self.Information.time(self.marks.time, shown=bool(self.marks.time and not self.marks.group))
        self._show_settings()
        self.commit.now()

    def _show_settings(self) -> None:
        connected = self.meta_learner is not None
        self.combiner_box.setVisible(not connected)
        self.meta_label.setText(f"{self.meta_learner}, which is given")
        self.pass_button.setText(f"and {counted(len(self._passed), 'original column')}...")
        self.pass_button.setEnabled(self.data is not None)
        for control in (self.meta_label, self.meta_features_box, self.pass_button):
            control.setVisible(connected)
        self.Information.both(shown=len(self.marks.roles) == 2 and self.blending != "time")
        used = {*self._passed, *self.marks.roles}
        notes = coverage_notes(self.marks.views, [name for name in self._features if name not in used])
        self.Warning.coverage(" ".join(notes), shown=bool(notes and self.marks.views))

    @property
    def _features(self) -> list[str]:
        attributes = () if self.data is None else self.data.domain.attributes
        return [variable.name for variable in attributes if variable.name not in self.marks.roles]

    @property
    def _passed(self) -> list[str]:
        """The chosen pass-through columns that this data has. Only a connected meta-learner takes any."""
        chosen = set(self.pass_through if self.meta_learner is not None else ())
        return [name for name in self._features if name in chosen]

    def _pick_pass_through(self) -> None:
        picker = ColumnPicker(self, "Columns for the meta-learner", self._features, self._passed)

        def accept() -> None:
            self.pass_through = picker.picked
            self._on_changed()

        picker.accepted.connect(accept)
        picker.finished.connect(picker.deleteLater)
        picker.open()

    def _on_changed(self) -> None:
        self._show_settings()
        self.commit.deferred()

    def create_learner(self) -> MultiViewStackingLearner:
        """The learner that the controls describe."""
        connected = self.meta_learner is not None
        learner = MultiViewStackingLearner(
            self.wiring.learners(list(self.marks.views)),
            self.meta_learner if connected else self.combiner,
            blending=self.blending_box.blending,
            k=self.k,
            meta_features=self.meta_features if connected else "probabilities",
            pass_through=self._passed or None,
            all_views=self.all_views,
            memory=True,
            preprocessors=self.preprocessor,
            remembered=Remembered.of(self.data.domain)
            if self.data is not None and self.marks.views
            else None,
        )
        learner.name = self.learner_name or self.name_edit.placeholderText()
        return learner

    @gui.deferred
    def commit(self) -> None:
        learner = self.create_learner()
        self.Outputs.learner.send(learner)
        self.on_done(Fit())
        self.compute(None if self.data is None else partial(_fit, learner, self.data))

    def on_done(self, result: Fit) -> None:
        self.grid.show_weights(result.weights)
        self.Outputs.model.send(result.model)
        self.Outputs.meta_features.send(result.meta_features)
        self.Outputs.view_weights.send(result.weights)
        self.Outputs.member_weights.send(result.member_weights)
        self.show_missing_views(result.lacking)

    def send_report(self) -> None:
        connected = self.meta_learner is not None
        settings = [
            ("Name", self.learner_name or self.name_edit.placeholderText()),
            ("Learners", ", ".join(self.wiring.names[1:]) or "Auto"),
            ("Combined by", self.meta_learner if connected else COMBINERS[self.combiner]),
            ("Meta-features", connected and META_FEATURES[self.meta_features]),
            ("Passed through", ", ".join(self._passed)),
            *self.blending_box.report_items(),
            ("Group", self.marks.group),
            ("Time", self.marks.time),
        ]
        self.report_text_items("Settings", settings)
        if self.marks.views:
            self.report_text_table("Views", *texts_of(self.grid))
