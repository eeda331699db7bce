"""View Splitter: marks each column with its view."""

from copy import deepcopy
from functools import partial
from typing import Any

from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget

from ..core.exceptions import quoted
from ..core.views.ranges import as_positions
from ..learners.views.marks import with_only
from .common.base import ComputingWidget
from .splitter.edits import Edits
from .splitter.roles import ROLES
from .splitter.roles_box import RolesBox
from .splitter.source_box import SOURCES, SourceBox
from .splitter.splitting import EVERY_TABLE, Choices, Split, split
from .splitter.tables_box import TablesBox, describe_key, describe_rows
from .splitter.view_editor import ViewEditor


class OWViewSplitter(ComputingWidget):
    name = "View Splitter"
    description = "Say which columns form which view, and which are the target, the subject and the time."
    icon = "icons/ViewSplitter.svg"
    priority = 10
    keywords = "view splitter, multi-view, modality, block, sensor, omics, subject, join, survival"

    class Inputs:
        data = Input("Data", Table, default=True)
        more_data = MultiInput("More Views", Table, filter_none=True)
        details = Input("Details", Table, explicit=True)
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

    class Information(ComputingWidget.Information):
        remarks = Msg("{}")
        needs_views = Msg("The details are no view. Connect the measurements to Data.")

    settings_version = 2
    # Only what the user chose is stored; everything else is guessed anew for each table.
    source = Setting("names", schema_only=True)
    arguments = Setting({}, schema_only=True)
    chosen_roles = Setting({}, schema_only=True)
    chosen_keys = Setting({}, schema_only=True)
    turned_tables = Setting({}, schema_only=True)
    renamed_views = Setting({}, schema_only=True)
    moved_columns = Setting({}, schema_only=True)
    chosen_view = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1060, 600)
        self.data: Table | None = None
        self.more_data: list[Table] = []
        self.details: Table | None = None
        self.mapping: Table | None = None
        self.split = Split()
        self._input_is_new = False

        self.source_box = SourceBox(self, self._update, self._on_new_source)
        self.roles_box = RolesBox(self.controlArea, self.chosen_roles, self._update)
        self.combos, self.as_classes_box = self.roles_box.combos, self.roles_box.as_classes_box
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.editor = ViewEditor(Edits(self.renamed_views, self.moved_columns))
        self.editor.edited.connect(self._on_edited)
        self.editor.view_chosen.connect(self._on_view_chosen)
        self.tables_box = TablesBox(self.chosen_keys, self.turned_tables, self._update)
        self.mainArea.layout().addWidget(self.tables_box)
        self.mainArea.layout().addWidget(self.editor)
        self.on_partial_result(self.split)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 1) < 2:
            if (key := settings.get("chosen_roles", {}).pop("id", None)) is not None:
                settings["chosen_keys"] = {EVERY_TABLE: [key] if key else []}
            if "ranges" in (arguments := settings.get("arguments", {})):
                arguments["ranges"] = as_positions(arguments["ranges"])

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

    @Inputs.details
    def set_details(self, details: Table | None) -> None:
        self.details = details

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
        argument = self.source_box.argument
        choices = Choices(
            dict(self.chosen_roles),
            self.source,
            (self.mapping, argument) if self.source == "mapping" else argument,
            deepcopy(self.editor.edits),
            deepcopy(self.chosen_keys),
            dict(self.turned_tables),
        )
        self.Information.needs_views(shown=self.details is not None and not tables)
        self.compute(partial(split, tables, choices, details=self.details) if tables else None)

    def on_partial_result(self, result: Split) -> None:
        self.tables_box.show_sources(result.sources)
        self.roles_box.show_split(result)
        keys = result.annotations
        if self.source == "mapping":
            domain = Domain([]) if self.mapping is None else self.mapping.domain
            keys = [variable.name for variable in domain.variables + domain.metas]
        self.source_box.show_keys(keys)
        self.editor.show_split(result, self.chosen_view)

    def on_done(self, result: Split) -> None:
        self.split = result
        self.on_partial_result(result)
        summary = result.summary
        lacking = {} if summary is None else {row["View"].value: int(row["Rows missing"]) for row in summary}
        self.editor.show_missing(lacking)
        self.show_missing_views(lacking)
        self.Error.failed(result.error, shown=bool(result.error))
        self.Information.remarks(" ".join(result.remarks), shown=bool(result.remarks))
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
        roles = [(role.title, self.split.roles.get(name)) for name, role in ROLES.items()]
        roles.insert(list(ROLES).index("event") + 1, ("Happened if", self.split.roles.get("event_value")))
        self.report_text_items("Settings", [("Views from", SOURCES[self.source]), *roles])
        if len(self.split.sources) > 1:
            tables = [
                (
                    source.name,
                    "columns" if source.turned else "rows",
                    describe_key(source),
                    describe_rows(source),
                )
                for source in self.split.sources
            ]
            self.report_text_table("Tables", ("Table", "Samples in", "Matched by", "Rows matched"), tables)
        rows = [
            (view, str(len(names)), f"{missing:.0f}", quoted(names))
            for (view, names), missing in zip(
                self.split.views.items(), self.split.summary.get_column("Rows missing"), strict=True
            )
        ]
        self.report_text_table("Views", ("View", "Width", "Rows missing", "Columns"), rows)
        self.report_text_items("Warnings", [("Note", text) for text in self.split.warnings.values()])
