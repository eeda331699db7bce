"""View Splitter: marks each column with its view."""

from copy import deepcopy
from functools import partial

from AnyQt.QtCore import QStringListModel
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFormLayout
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget
from orangewidget.utils.combobox import ComboBoxSearch

from ..core.exceptions import quoted
from ..learners.views.marks import with_only
from .common.base import ComputingWidget
from .splitter.source_box import SOURCES, SourceBox
from .splitter.splitting import Choices, Edits, Split, split
from .splitter.view_editor import ViewEditor

#: Each role's label, what its list says for no column, and its tip.
ROLES = {
    "id": ("Match rows by", "(position)", "The column that names the same row in each table."),
    "target": ("Target", "(none)", "The column to predict."),
    "group": (
        "Subject",
        "(none)",
        "Rows of one subject, or group, are never split between training and testing.",
    ),
    "time": ("Time", "(none)", "Rows are predicted only from earlier ones. A subject takes precedence."),
}


class OWViewSplitter(ComputingWidget):
    name = "View Splitter"
    description = "Say which columns form which view, and which are the target, the subject and the time."
    icon = "icons/ViewSplitter.svg"
    priority = 10
    keywords = "view splitter, multi-view, modality, block, sensor, omics, subject, join"

    class Inputs:
        data = Input("Data", Table, default=True)
        more_data = MultiInput("More Views", Table, filter_none=True)
        mapping = Input("Mapping", Table, explicit=True)

    class Outputs:
        data = Output("Data", Table, default=True)
        selected_view = Output("Selected View", Table)
        summary = Output("Summary", Table, dynamic=False)

    class Warning(OWWidget.Warning):
        no_views = Msg("{} Choose where views come from, or select columns and press New View.")
        no_target = Msg("{}")
        suspects = Msg("{}")
        unmatched = Msg("{}")
        coverage = Msg("{}")

    # Only what the user chose is stored; everything else is guessed anew for each table.
    source = Setting("names", schema_only=True)
    arguments = Setting({}, schema_only=True)
    chosen_roles = Setting({}, schema_only=True)
    renamed_views = Setting({}, schema_only=True)
    moved_columns = Setting({}, schema_only=True)
    chosen_view = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1000, 520)
        self.data: Table | None = None
        self.more_data: list[Table] = []
        self.mapping: Table | None = None
        self.split = Split()
        self._input_is_new = False

        self.source_box = SourceBox(self, self._update, self._on_new_source)
        self._add_roles()
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.editor = ViewEditor(Edits(self.renamed_views, self.moved_columns))
        self.editor.edited.connect(self._on_edited)
        self.editor.view_chosen.connect(self._on_view_chosen)
        self.mainArea.layout().addWidget(self.editor)
        self.on_partial_result(self.split)

    def _add_roles(self) -> None:
        self.form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, "Columns that are no features", orientation=self.form)
        self.combos: dict[str, QComboBox] = {}
        self.as_classes_box = QCheckBox("Its numbers are classes")
        self.as_classes_box.clicked.connect(self._on_as_classes)
        for role, (title, _, tip) in ROLES.items():
            combo = self.combos[role] = ComboBoxSearch(toolTip=tip, minimumContentsLength=12)
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            combo.setModel(QStringListModel(combo))
            combo.activated.connect(partial(self._on_role, role))
            self.form.addRow(f"{title}:", combo)
            if role == "target":
                self.form.addRow("", self.as_classes_box)
        # The ID's row comes only with a second table, and an open window would not widen for its label.
        widest = self.form.labelForField(self.combos["id"]).sizeHint().width()
        self.form.labelForField(self.combos["target"]).setMinimumWidth(widest)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.more_data
    def set_more_data(self, index: int, data: Table) -> None:
        self.more_data[index] = data

    @Inputs.more_data.insert
    def insert_more_data(self, index: int, data: Table) -> None:
        self.more_data.insert(index, data)

    @Inputs.more_data.remove
    def remove_more_data(self, index: int) -> None:
        del self.more_data[index]

    @Inputs.mapping
    def set_mapping(self, mapping: Table | None) -> None:
        self.mapping = mapping
        if mapping is not None and self.source == "names" and not (self.renamed_views or self.moved_columns):
            self.source_box.source_box.setCurrentText(SOURCES["mapping"])

    def handleNewSignals(self) -> None:
        self.split, self._input_is_new = Split(), True
        self.on_partial_result(self.split)
        self.commit.now()
        self._update()

    def _on_new_source(self) -> None:
        self.editor.edits.clear()  # they were differences from another proposal
        self.editor.refresh(None)
        self._update()

    def _on_role(self, role: str, index: int) -> None:
        name = self.combos[role].itemText(index) if index else ""
        for other in ("target", "group", "time"):
            if name and role != "id" and self.chosen_roles.get(other) == name:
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

    def _on_edited(self) -> None:
        self.chosen_view = self.editor.current_view or ""
        self._update()

    def _on_view_chosen(self) -> None:
        self.chosen_view = self.editor.current_view or ""
        if self.task is None and not self.commit.dirty:
            self._send_selected_view()

    def _update(self) -> None:
        self.Warning.clear()
        self.Information.clear()
        tables = [table for table in (self.data, *self.more_data) if table is not None]
        argument = self.mapping if self.source == "mapping" else self.source_box.argument
        choices = Choices(dict(self.chosen_roles), self.source, argument, deepcopy(self.editor.edits))
        self.compute(partial(split, tables, choices) if tables else None)

    def on_partial_result(self, result: Split) -> None:
        for role, combo in self.combos.items():
            options = [ROLES[role][1], *result.options.get(role, ())]
            if options != combo.model().stringList():
                combo.model().setStringList(options)
            combo.setCurrentIndex(options.index(result.roles[role], 1) if result.roles.get(role) else 0)
        for part in (self.combos["id"], self.form.labelForField(self.combos["id"])):
            part.setVisible("id" in result.options)
        self.as_classes_box.setChecked(result.roles.get("as_classes", False))
        self.as_classes_box.setEnabled(result.target_is_numeric)
        self.source_box.show_annotations(result.annotations)
        self.editor.show_split(result, self.chosen_view)

    def on_done(self, result: Split) -> None:
        self.split = result
        self.on_partial_result(result)
        summary = result.summary
        lacking = {} if summary is None else {row["View"].value: int(row["Rows missing"]) for row in summary}
        self.editor.show_missing(lacking)
        self.show_missing_views(lacking)
        self.Error.failed(result.error, shown=bool(result.error))
        for name, text in result.warnings.items():
            getattr(self.Warning, name)(text, shown=bool(text))
        (self.commit.now if self._input_is_new else self.commit.deferred)()
        self._input_is_new = False

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.split = Split()
        self.commit.now()

    @gui.deferred
    def commit(self) -> None:
        self.Outputs.data.send(self.split.table)
        self.Outputs.summary.send(self.split.summary)
        self._send_selected_view()

    def _send_selected_view(self) -> None:
        table, view = self.split.table, self.editor.current_view
        marked = table is not None and view in self.split.views
        self.Outputs.selected_view.send(with_only(table, self.split.views[view]) if marked and view else None)

    def send_report(self) -> None:
        if self.split.summary is None:
            return
        roles = [(title, self.split.roles.get(role)) for role, (title, _, _) in ROLES.items()]
        self.report_text_items("Settings", [("Views from", SOURCES[self.source]), *roles])
        rows = [
            (view, str(len(names)), f"{missing:.0f}", quoted(names))
            for (view, names), missing in zip(
                self.split.views.items(), self.split.summary.get_column("Rows missing"), strict=True
            )
        ]
        self.report_text_table("Views", ("View", "Width", "Rows missing", "Columns"), rows)
        self.report_text_items("Warnings", [("Note", text) for text in self.split.warnings.values()])
