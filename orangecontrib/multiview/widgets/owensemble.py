"""Ensemble: bagging, boosting or a forest of any learner."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..core.exceptions import counted
from ..core.limits import MOST_MEMBERS
from ..core.parallel import Progress, part_of
from ..learners.ensembles import BaggedLearner, BoostedLearner, ForestLearner
from ..learners.ensembles.models import EnsembleModel
from ..learners.views.remembered import Remembered
from .common.choices import ChoiceBox
from .common.colours import PLAIN
from .common.forest_box import add_attributes_spin
from .common.learner_widget import LearnerWidget
from .common.notes import show_notes
from .common.subjects_switch import SubjectsSwitch, for_model_output
from .common.tables import number
from .plots.curve import draw_curve
from .plots.view import PlotView

METHODS = {"bagging": "Bagging", "boosting": "Boosting", "forest": "Forest"}


def _fit(learner: Any, data: Table, progress: Progress) -> Iterator[tuple[EnsembleModel, float | None]]:
    """The model, and then the same with its cross-validated error if that is needed."""
    model = learner(data, part_of(progress, 0, 0.5))
    curve = model.curve(part_of(progress, 0.5, 0.6))
    yield model, None
    yield model, learner.cross_validate(data, curve, part_of(progress, 0.6, 1))


class OWEnsemble(LearnerWidget):
    name = "Ensemble"
    description = "Bag or boost any learner, or grow a random forest."
    icon = "icons/Ensemble.svg"
    priority = 50
    keywords = "ensemble, bagging, bootstrap, boosting, adaboost, random forest, out-of-bag"
    graph_name = "plot_view.for_saving"

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model)

    class Warning(OWWidget.Warning):
        about_data = Msg("{}")
        too_weak = Msg(
            "Boosting kept {} of {}, because the others had an error of 50% or more. "
            "Connect a stronger learner, such as a deeper tree."
        )

    class Information(LearnerWidget.Information):
        in_time = Msg("The curve is the training error: out-of-bag error is not valid for time-ordered data.")
        one_subject = Msg("The curve is the training error, because all rows come from one subject.")

    method = Setting("bagging")
    members = Setting(10)
    trees = Setting(100)
    attributes = Setting(0)
    average = Setting(False)
    allow_known_subjects = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(860, 480)
        self.data: Table | None = None
        self.learner: Learner | None = None
        self.model: EnsembleModel | None = None
        self._add_controls()
        self.summary = QLabel(
            textFormat=Qt.PlainText, wordWrap=True, styleSheet="font-weight: bold; padding: 4px"
        )
        self.plot_view = PlotView()
        self.mainArea.layout().addWidget(self.summary)
        self.mainArea.layout().addWidget(self.plot_view, stretch=1)
        self.handleNewSignals()

    def _add_controls(self) -> None:
        changed = self._on_changed
        self.add_name_box(changed)
        box = gui.vBox(self.controlArea, "Method")
        self.method_box = ChoiceBox(box, self, "method", METHODS, changed)
        for setting in ("members", "trees"):
            gui.spin(
                box,
                self,
                setting,
                1,
                MOST_MEMBERS,
                label="Members:",
                tooltip="The number of models in the ensemble.",
                callback=changed,
                alignment=Qt.AlignRight,
            )
        add_attributes_spin(box, self, changed)
        tooltip = "Without this, each member has one vote."
        gui.checkBox(box, self, "average", "Average the probabilities", callback=changed, tooltip=tooltip)
        self.subjects = SubjectsSwitch(self, changed)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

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
        forest = self.method == "forest"
        self.controls.members.box.setVisible(not forest)
        self.controls.trees.box.setVisible(forest)
        self.controls.attributes.box.setVisible(forest)
        self.controls.average.setVisible(self.method == "bagging")

    @property
    def usual_name(self) -> str:
        base = "Tree" if self.learner is None else self.learner.name
        if self.method == "forest":
            return "Forest" if self.learner is None else f"Forest of {base}"
        return f"{'Bagged' if self.method == 'bagging' else 'Boosted'} {base}"

    def create_learner(self) -> BaggedLearner | BoostedLearner | ForestLearner:
        """The learner that the controls describe."""
        shared: dict[str, Any] = {"name": self.current_name(), "known_subjects": self.subjects.choice}
        with suppress(ValueError):  # the fit meets the same fault, and shows it
            shared["remembered"] = None if self.data is None else Remembered.of_roles(self.data.domain)
        if self.method == "forest":
            return ForestLearner(self.trees, self.attributes or None, self.learner, **shared)
        if self.method == "boosting":
            return BoostedLearner(self.learner, self.members, **shared)
        return BaggedLearner(self.learner, self.members, average=self.average, **shared)

    @gui.deferred
    def commit(self) -> None:
        self._sent = self.create_learner()
        self.Outputs.learner.send(self._sent)
        self._show(None)
        self.compute(None if self.data is None else partial(_fit, for_model_output(self._sent), self.data))

    def on_partial_result(self, result: tuple[EnsembleModel, float | None]) -> None:
        self._show(result[0])

    def on_done(self, result: tuple[EnsembleModel, float | None]) -> None:
        model, error = result
        if model is not self.model:
            self._show(model)
        if error is not None:
            self.summary.setText(f"{self.summary.text()} In cross validation: {number(error)}.")

    def _show(self, result: EnsembleModel | None) -> None:
        self.model = result
        self.Outputs.model.send(result)
        self.Warning.too_weak.clear()
        self.Information.in_time.clear()
        self.Information.one_subject.clear()
        self.summary.clear()
        self.plot_view.show_drawing(None)
        if result is None:
            return
        errors, boosted = result.errors, isinstance(self._sent, BoostedLearner)
        source = "Training" if result.oob_score is None else "Out-of-bag"
        title = f"{source} {'error rate' if result.domain.has_discrete_class else 'mean squared error'}"
        self.summary.setText(f"{title}: {number(errors[-1])} with {counted(len(errors), 'member')}.")
        self.plot_view.show_drawing(partial(draw_curve, errors, title, PLAIN))
        if not boosted and result.oob_score is None:
            self.Information.one_subject(shown=bool(result.marks.group))
            self.Information.in_time(shown=bool(result.marks.time) and not result.marks.group)
        if boosted and len(errors) < self._sent.t:
            self.Warning.too_weak(len(errors), counted(self._sent.t, "member"))

    def send_report(self) -> None:
        parameters = self._sent.params
        settings = [
            ("Name", self._sent.name),
            ("Learner", "Tree" if self._sent.learner is None else self._sent.learner.name),
            ("Members", parameters.get("t") or parameters["trees"]),
            ("Features per split", "trees" in parameters and (parameters["attributes"] or "Square root")),
            ("Probabilities", parameters.get("average") and "Averaged"),
            self.subjects.report_item,
            ("Result", self.summary.text()),
        ]
        self.report_text_items(type(self._sent)().name, settings)
        if self.model is not None:
            self.report_drawing("Error by member", self.plot_view.drawing)
