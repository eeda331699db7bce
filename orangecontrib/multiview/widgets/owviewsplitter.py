"""View Splitter: marks each column with its view."""

from copy import deepcopy
from functools import partial
from typing import Any

from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget

from ..core.views.ranges import as_positions
from ..learners.views.marks import with_only
from .common.base import ComputingWidget
from .splitter.edits import Edits
from .splitter.report import report
from .splitter.roles_box import RolesBox
from .splitter.source_box import SOURCES, SourceBox
from .splitter.splitting import Choices, Split, split
from .splitter.stray_words import StrayWordsBox
from .splitter.tables_box import TablesBox
from .splitter.uses import DETAILS, EVERY_TABLE, MAPPING, VIEW, Inputs, sorted_inputs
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
        no_views = Msg("{} Make another choice under Views from, or select columns and press New View.")
        no_target = Msg("{}")
        suspects = Msg("{}")
        unmatched = Msg("{}")
        coverage = Msg("{}")

    class Information(ComputingWidget.Information):
        remarks = Msg("{}")
        needs_views = Msg("Only the details are connected. Connect the measurements to Data.")

    settings_version = 2
    # Only what the user chose is stored; everything else is guessed anew for each table.
    source = Setting("names", schema_only=True)
    arguments = Setting({}, schema_only=True)
    chosen_roles = Setting({}, schema_only=True)
    chosen_keys = Setting({}, schema_only=True)
    turned_tables = Setting({}, schema_only=True)
    table_uses = Setting({}, schema_only=True)
    missing_words = Setting([], schema_only=True)
    keep_file_types = Setting(False, schema_only=True)
    renamed_views = Setting({}, schema_only=True)
    moved_columns = Setting({}, schema_only=True)
    chosen_view = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1140, 600)
        self.data: Table | None = None
        self.more_data: list[Table] = []
        self.details: Table | None = None
        self.mapping: Table | None = None
        self.tables, self.split = Inputs(), Split()
        self._input_is_new = False

        self.source_box = SourceBox(self, self._update, self._on_new_source)
        self.roles_box = RolesBox(self.controlArea, self.chosen_roles, self._update)
        self.combos, self.as_classes_box = self.roles_box.combos, self.roles_box.as_classes_box
        self.words_box = StrayWordsBox(self.controlArea, self.missing_words, self._update)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.editor = ViewEditor(Edits(self.renamed_views, self.moved_columns))
        self.editor.edited.connect(self._on_edited)
        self.editor.view_chosen.connect(self._on_view_chosen)
        self.tables_box = TablesBox(self.chosen_keys, self.turned_tables, self.table_uses, self._on_tables)
        self.mainArea.layout().addWidget(self.tables_box)
        self.mainArea.layout().addWidget(self.editor)
        self.on_partial_result(self.split)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if (version or 1) < 2:
            # Its edits and the widgets downstream know every table as a view, under a name like "a.csv".
            settings.update(table_uses={EVERY_TABLE: VIEW}, keep_file_types=True)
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

    def _sort_tables(self) -> None:
        """Give each table its use. A mapping that is new becomes the source of the views."""
        before = self.tables.mapping
        self.tables = sorted_inputs(
            [table for table in (self.data, *self.more_data) if table is not None],
            {DETAILS: self.details, MAPPING: self.mapping},
            self.table_uses,
            self.keep_file_types,
        )
        is_new = self.tables.mapping is not None and self.tables.mapping is not before
        if is_new and self.source == "names" and not (self.renamed_views or self.moved_columns):
            self.source_box.source_box.setCurrentText(SOURCES["mapping"])

    def _on_tables(self) -> None:
        had_mapping = self.tables.mapping is not None
        self._sort_tables()
        if had_mapping and self.tables.mapping is None and self.source == "mapping":
            self.source_box.source_box.setCurrentText(SOURCES["names"])
        self._update()

    def handleNewSignals(self) -> None:
        self._sort_tables()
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
        has_views = bool(self.tables.used_as(VIEW))
        argument = self.source_box.argument
        choices = Choices(
            dict(self.chosen_roles),
            self.source,
            (self.tables.mapping, argument) if self.source == "mapping" else argument,
            deepcopy(self.editor.edits),
            deepcopy(self.chosen_keys),
            dict(self.turned_tables),
            tuple(self.missing_words),
        )
        self.Information.needs_views(shown=self.details is not None and not has_views)
        self.compute(partial(split, self.tables, choices) if has_views else None)

    def on_partial_result(self, result: Split) -> None:
        self.tables_box.show_sources(self.tables, result.sources)
        self.words_box.offer(result.stray_words)
        self.roles_box.show_split(result)
        keys = result.annotations
        if self.source == "mapping":
            domain = Domain([]) if (mapping := self.tables.mapping) is None else mapping.domain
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
        report(self, self.split)
