"""View Splitter: marks each column with its view."""

from copy import deepcopy
from functools import partial

from AnyQt.QtWidgets import QCheckBox, QComboBox
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output, OWWidget
from orangewidget.utils.combobox import ComboBoxSearch

from ..core.messages import quoted
from ..core.views import coverage_notes
from ..learners.assignment import why_no_views
from .base import ComputingWidget
from .splitting import Edits, Split, split
from .view_editor import ViewEditor

NO_COLUMN = "(none)"
ROLES = {
    "target": ("Target", "The column to predict."),
    "group": ("Group (subject)", "Rows of one group are never split between training and testing."),
    "time": (
        "Time",
        "Rows are predicted only from earlier ones. A group, if there is one, takes precedence.",
    ),
}


class OWViewSplitter(ComputingWidget):
    name = "View Splitter"
    description = "Say which columns form which view, and which are the target, the subject and the time."
    icon = "icons/ViewSplitter.svg"
    priority = 10
    keywords = "view splitter, multi-view, modality, block, sensor, omics, subject"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        data = Output("Data", Table)

    class Warning(OWWidget.Warning):
        no_views = Msg("{} Select columns and press New View.")
        no_target = Msg("Pick the target column.")
        coverage = Msg("{}")

    # Only what the user chose is stored; everything else is guessed anew for each table.
    chosen_roles = Setting({}, schema_only=True)
    renamed_views = Setting({}, schema_only=True)
    moved_columns = Setting({}, schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(840, 480)
        self.data: Table | None = None
        self.split: Split | None = None
        self._input_is_new = False

        self.combos: dict[str, QComboBox] = {}
        self.as_classes_box = QCheckBox("Treat its numbers as classes", enabled=False)
        self.as_classes_box.clicked.connect(self._on_as_classes)
        for role, (title, tip) in ROLES.items():
            combo = self.combos[role] = ComboBoxSearch(toolTip=tip, minimumContentsLength=16)
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            combo.activated.connect(partial(self._on_role, role))
            layout = gui.vBox(self.controlArea, title).layout()
            layout.addWidget(combo)
            if role == "target":
                layout.addWidget(self.as_classes_box)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

        self.editor = ViewEditor(Edits(self.renamed_views, self.moved_columns))
        self.editor.edited.connect(self._update)
        self.mainArea.layout().addWidget(self.editor)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self.split, self._input_is_new = data, None, True
        variables = (
            () if data is None else data.domain.class_vars + data.domain.metas + data.domain.attributes
        )
        for role, combo in self.combos.items():
            combo.clear()
            combo.addItems([NO_COLUMN, *(v.name for v in variables if role != "time" or v.is_continuous)])
        self.as_classes_box.setEnabled(False)
        self.editor.show_proposal({}, [])
        self.commit.now()
        self._update()

    def _on_role(self, role: str, index: int) -> None:
        name = self.combos[role].itemText(index) if index else ""
        for other in [other for other in ROLES if name and self.chosen_roles.get(other) == name]:
            del self.chosen_roles[other]
        self.chosen_roles[role] = name
        if role == "target":
            self.chosen_roles.pop("as_classes", None)
            if not name:
                del self.chosen_roles[role]  # a stack needs a target, so go back to the guess
        self._update()

    def _on_as_classes(self, checked: bool) -> None:
        self.chosen_roles.update(target=self.combos["target"].currentText(), as_classes=checked)
        self._update()

    def _update(self) -> None:
        self.Warning.clear()
        self.Information.clear()
        choices = deepcopy((self.chosen_roles, self.editor.edits))
        self.compute(None if self.data is None else partial(split, self.data, *choices))

    def on_done(self, result: Split) -> None:
        assert self.data is not None
        self.split = result
        for role, combo in self.combos.items():
            combo.setCurrentIndex(max(0, combo.findText(result.roles[role] or NO_COLUMN)))
        target = result.roles["target"]
        self.as_classes_box.setChecked(result.roles["as_classes"])
        self.as_classes_box.setEnabled(result.target_is_numeric)
        self.editor.show_proposal(result.proposal, result.columns)

        views = self.editor.edits.apply(result.proposal, result.columns)
        self.show_missing_views(result.lacking)
        if result.error:
            self.Error.failed(result.error)
        elif not views:
            self.Warning.no_views("There are no views." if result.proposal else why_no_views(self.data))
        else:
            notes = coverage_notes(views, result.columns)
            self.Warning.coverage(" ".join(notes), shown=bool(notes))
            self.Warning.no_target(shown=not target)
        (self.commit.now if self._input_is_new else self.commit.deferred)()
        self._input_is_new = False

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.split = None
        self.commit.now()

    @gui.deferred
    def commit(self) -> None:
        self.Outputs.data.send(self.split and self.split.table)

    def send_report(self) -> None:
        if self.split is None:
            return
        self.report_text_items(
            "Roles", [(title, self.split.roles[role]) for role, (title, _) in ROLES.items()]
        )
        rows = [(view, str(len(names)), quoted(names)) for view, names in self.editor.views.items()]
        self.report_text_table("Views", ("View", "Width", "Columns"), rows)
