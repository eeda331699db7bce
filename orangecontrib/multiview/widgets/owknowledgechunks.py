"""Knowledge Chunks: a model that a person can read."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..core.parallel import Progress
from ..learners.chunks.learner import ChunkLearner, ChunkModel
from ..learners.views.remembered import Remembered
from .chunks.chunk_list import MOST_REPORTED, ON_TRAINING_ROWS, ChunkList, Listing
from .chunks.controls import ChunkControls
from .common.learner_widget import LearnerWidget
from .common.messages import ADVICE_FOR_SCRIPTS
from .common.notes import show_notes
from .common.subjects_switch import SubjectsSwitch, for_model_output


class Fit(NamedTuple):
    """The results that depend on the data."""

    listing: Listing
    model: ChunkModel | None = None
    data: Table | None = None
    chunks: Table | None = None
    features: Table | None = None


def _fit(learner: ChunkLearner, data: Table, progress: Progress) -> Fit:
    model = learner(data, progress)
    return Fit(Listing.of(model.predictor), model, data, model.chunks_table(), model.chunk_features(data))


class OWKnowledgeChunks(LearnerWidget):
    name = "Knowledge Chunks"
    description = "Find readable combinations of conditions that decide a class, within views or across them."
    icon = "icons/KnowledgeChunks.svg"
    priority = 70
    keywords = "knowledge chunks, rules, wide learning, interpretable, multi-view"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        # Unless a table is explicit, the canvas prefers it to the learner and the model.
        covered_data = Output("Covered Data", Table, explicit=True)
        chunks = Output("Chunks", Table, dynamic=False, explicit=True)
        features = Output("Chunk Features", Table, dynamic=False, explicit=True)

    class Warning(OWWidget.Warning):
        notes = Msg("{}")
        about_data = Msg("{}")

    numeric = Setting("qscale")
    intervals = Setting(5)
    categorical = Setting("onehot")
    max_len = Setting(ChunkLearner.max_len)
    chunk_limit = Setting(ChunkLearner.chunk_limit)
    min_supp = Setting(0)
    min_conf = Setting(0)
    across_views = Setting(False, schema_only=True)
    effort = Setting("usual")
    fit_weights = Setting(True)
    lasso_percent = Setting(100)
    balanced = Setting(False)
    allow_known_subjects = Setting(False, schema_only=True)
    selection = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1100, 620)
        self.data: Table | None = None
        self.remembered: Remembered | None = None
        self.fit = Fit(Listing.of(None))
        changed = self._on_changed
        self.add_name_box(changed)
        self.options = ChunkControls(self, changed)
        self.subjects = SubjectsSwitch(self, changed)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.chunk_list = ChunkList()
        self.chunk_list.selection_changed.connect(self._on_selection)
        self.mainArea.layout().addWidget(self.chunk_list)
        self.options.show()
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self.remembered = data, None
        show_notes(self.Warning.about_data, data)
        if data is not None:
            with suppress(ValueError):  # the fit meets the same fault, and shows it
                self.remembered = Remembered.of(data.domain)
        self.commit.now()

    def _on_changed(self) -> None:
        self.options.show()
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        learner = ChunkLearner(
            **self.options.parameters, remembered=self.remembered, known_subjects=self.subjects.choice
        )
        learner.name = self.current_name()
        self.Outputs.learner.send(learner)
        self.on_done(Fit(Listing.of(None)))
        self.compute(None if self.data is None else partial(_fit, for_model_output(learner), self.data))

    def on_done(self, result: Fit) -> None:
        self.fit = result
        self.chunk_list.show_listing(result.listing, self.selection)
        notes = self._notes()
        self.Warning.notes(" ".join(notes), shown=bool(notes))
        for name in ("model", "chunks", "features"):
            getattr(self.Outputs, name).send(getattr(result, name))
        self._send_covered()

    def _notes(self) -> list[str]:
        notes = [] if self.fit.model is None else self.fit.model.predictor.notes
        return [note.partition(ADVICE_FOR_SCRIPTS)[0] for note in notes]

    def _on_selection(self) -> None:
        self.selection = self.chunk_list.selected_names
        self._send_covered()

    def _send_covered(self) -> None:
        model, data, chosen = self.fit.model, self.fit.data, self.chunk_list.selected
        covered = None
        if model is not None and data is not None and chosen:
            covered = data[model.covered_rows(data, chosen)]
        self.Outputs.covered_data.send(covered)

    def send_report(self) -> None:
        settings = [("Name", self.current_name()), *self.options.report_items(), self.subjects.report_item]
        self.report_text_items("Settings", settings)
        if self.fit.model is not None:
            self.report_text_table("Chunks", *self.chunk_list.texts())
            self.report_caption(ON_TRAINING_ROWS)
            notes = [str(warning) for warning in self.Warning.active]
            if self.chunk_list.model.rowCount() > MOST_REPORTED:
                notes.insert(0, f"Only the first {MOST_REPORTED} rows are listed.")
            self.report_text_items("", [("Notes", " ".join(notes))])
