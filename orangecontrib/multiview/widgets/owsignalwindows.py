"""Signal Windows: from a folder of raw sensor recordings to a marked table."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtWidgets import QAbstractItemView, QFileDialog, QLabel, QSplitter, QTabWidget
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output

from ..core.parallel import Progress, part_of
from ..core.signals.preview import Preview
from ..core.signals.settings import DEFAULT_SIZE
from ..core.signals.survey import Survey
from ..learners.signals.recipe import recipe_of
from ..learners.signals.task import Windows, WindowTask
from ..learners.views.marks import rows_lacking
from .common.base import ComputingWidget
from .common.colours import class_colours
from .common.tables import table_view
from .plots.view import Drawing, PlotView
from .signals.controls import WindowControls
from .signals.files import HEADER, FilesModel
from .signals.plot import draw_preview
from .signals.roles import RoleList
from .signals.summary import facts_of

MOST_FILES_REPORTED = 200


def _work(task: WindowTask, progress: Progress) -> Iterator[Survey | Windows]:
    # The survey is shown first, so that a wrong guess can be overruled even if it makes the rest fail.
    survey = task.survey(part_of(progress, 0, 0.05))
    yield survey
    yield task.run(survey, part_of(progress, 0.05, 1))


class OWSignalWindows(ComputingWidget):
    name = "Signal Windows"
    description = "Cut raw sensor recordings into windows, with a view of features for each sensor."
    icon = "icons/SignalWindows.svg"
    priority = 15
    keywords = "signal windows, sensor, accelerometer, wearable, audio, wav, mfcc, time series, features"
    graph_name = "plot_view.for_saving"

    class Inputs:
        signals = MultiInput("Signals", Table, default=True, filter_none=True)
        labels = Input("Labels", Table)
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, dynamic=False)

    class Warning(ComputingWidget.Warning):
        unused = Msg("{}")

    class Information(ComputingWidget.Information):
        from_inputs = Msg("The connected tables are used in place of the folder.")

    folder = Setting("", schema_only=True)
    #: The folder as seen from the workflow's own, so that the two can be moved together.
    relative_folder = Setting("", schema_only=True)
    pattern = Setting("", schema_only=True)
    columns = Setting({}, schema_only=True)
    window_size = Setting(DEFAULT_SIZE, schema_only=True)
    window_step = Setting(0.0, schema_only=True)
    rate = Setting(0.0, schema_only=True)
    unit = Setting("", schema_only=True)
    purity = Setting(0, schema_only=True)
    target = Setting("", schema_only=True)
    views = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1100, 660)
        self.tables: list[Table] = []
        self.label_table: Table | None = None
        self.model: Model | None = None
        self.binary_columns: set[str] = set()
        self.windows: Windows | None = None
        self.preview: Preview | None = None
        self._add_controls()
        self._add_displays()
        self.settingsAboutToBePacked.connect(self._remember_place)
        base = self.workflowEnv().get("basedir")
        if base and self.relative_folder and Path(base, self.relative_folder).is_dir():
            self.folder = str(Path(base, self.relative_folder))
        self.commit.now()

    def _add_controls(self) -> None:
        row = gui.hBox(self.controlArea, "Recordings")
        self.folder_button = gui.button(row, self, "", callback=self._browse, autoDefault=False)
        gui.button(row, self, "Reload", callback=lambda: self.commit.now(), autoDefault=False, width=70)
        self.window_controls = WindowControls(self, self.commit.deferred)
        self.summary = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.controlArea.layout().addWidget(self.summary)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")

    def _add_displays(self) -> None:
        row = gui.hBox(self.mainArea)
        self.pattern_edit = gui.lineEdit(
            row, self, "pattern", "Pattern:", orientation=Qt.Horizontal, callback=self.commit.deferred
        )
        self.pattern_edit.setToolTip(
            "How the names of the folders and files are read. The grey pattern is a proposal.\n"
            "Write {subject}, {recording}, {sensor} and {label} in their places, and * for any other text."
        )
        self.edit_button = gui.button(row, self, "Edit the proposal", self._adopt, autoDefault=False)
        self.files, self.role_list, self.plot_view = FilesModel(), RoleList(), PlotView()
        self.files_view = table_view(self.files)
        self.files_view.setSelectionMode(QAbstractItemView.SingleSelection)
        self.files_view.selectionModel().currentRowChanged.connect(self._on_file)
        self.role_list.chosen.connect(self._on_role)
        tabs, splitter = QTabWidget(), QSplitter(Qt.Vertical)
        tabs.addTab(self.files_view, "Files")
        tabs.addTab(self.role_list, "Columns")
        splitter.addWidget(tabs)
        splitter.addWidget(self.plot_view)
        splitter.setSizes([260, 330])
        # For a first hint, and for errors, which the status bar cuts short.
        self.notice = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.mainArea.layout().addWidget(self.notice)
        self.mainArea.layout().addWidget(splitter, stretch=1)

    @Inputs.signals
    def set_signals(self, index: int, table: Table) -> None:
        self.tables[index] = table

    @Inputs.signals.insert
    def insert_signals(self, index: int, table: Table) -> None:
        self.tables.insert(index, table)

    @Inputs.signals.remove
    def remove_signals(self, index: int) -> None:
        del self.tables[index]

    @Inputs.labels
    def set_labels(self, table: Table | None) -> None:
        self.label_table = table

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def handleNewSignals(self) -> None:
        self.commit.now()

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of recordings", self.folder):
            self.folder = folder
            self._remember_place()
            self.commit.now()

    def _remember_place(self) -> None:
        self.relative_folder = ""
        if self.folder and (base := self.workflowEnv().get("basedir")):
            with suppress(ValueError):  # the folder lies elsewhere
                self.relative_folder = Path(self.folder).relative_to(base).as_posix()

    def _adopt(self) -> None:
        self.pattern = self.pattern or self.pattern_edit.placeholderText()
        self.pattern_edit.setFocus()

    def _on_role(self, name: str, role: str) -> None:
        # A new label replaces the last, unless both are columns of 0 and 1 that spell a label together.
        self.columns = {
            other: its
            for other, its in self.columns.items()
            if not its == role == "label" or {name, other} <= self.binary_columns
        } | {name: role}
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        self.folder_button.setText(Path(self.folder).name.replace("&", "&&")[:24] or "Choose a folder…")
        self.Information.from_inputs(shown=bool(self.tables and self.folder))
        self.windows = None
        self.notice.setText("Choose the folder that holds your CSV or WAV recordings.")
        self.notice.setVisible(not self.tables and not self.folder)
        self.files.show(None)
        self.pattern_edit.setPlaceholderText("")
        self._show_windows()
        self._show_preview(None)
        self.window_controls.follow(None)
        try:
            self.window_controls.follow(self.model and recipe_of(self.model))
        except ValueError as error:
            self.compute(None)
            self.on_exception(error)
            return
        if not self.tables and not self.folder:
            self.role_list.show_roles({})
            self.compute(None)
            return
        settings = self.window_controls.settings()
        self.windowing = WindowTask(list(self.tables) or self.folder, settings, self.label_table)
        self.compute(partial(_work, self.windowing))

    def on_partial_result(self, result: Any) -> None:
        if isinstance(result, Survey):
            self.files.show(result)
            self.role_list.show_roles(result.roles)
            self.binary_columns = {name for entry in result.entries for name in entry.binary}
            self.pattern_edit.setPlaceholderText(result.pattern)

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.notice.setText(str(self.Error.failed))
        self.notice.show()

    def on_done(self, result: Windows | Preview) -> None:
        if isinstance(result, Windows):
            self.windows = result
            self.on_partial_result(result.survey)
            self.files.show(result.survey, result.study)
            self._show_windows()
        self._show_preview(result.study.preview if isinstance(result, Windows) else result)

    def _show_windows(self) -> None:
        table = self.windows and self.windows.table
        sentences = self.windows.study.warnings if self.windows else []
        self.Warning.unused("\n".join(sentences), shown=bool(sentences))
        self.show_missing_views(rows_lacking(table) if table else {})
        self.summary.setText(
            "\n".join(f"{name}: {text}" for name, text in facts_of(self.windows) if name != "Pattern")
        )
        self.Outputs.data.send(table)

    def _on_file(self, index: QModelIndex) -> None:
        if index.isValid() and (cut := self.files.rows[index.row()][1]):
            self.compute(partial(self.windowing.preview, cut))

    def _show_preview(self, preview: Preview | None) -> None:
        self.preview = preview
        self.plot_view.show_drawing(self._drawing())

    def _drawing(self) -> Drawing | None:
        if self.preview is None or self.windows is None:
            return None
        return partial(draw_preview, self.preview, class_colours(self.windows.table.domain.class_var))

    def send_report(self) -> None:
        self.report_text_items(
            "Windows", [("Folder", not self.tables and self.folder), *facts_of(self.windows)]
        )
        if self.preview and (drawing := self._drawing()):
            self.report_drawing("Preview", drawing, self.preview.name)
        rows = [texts for texts, _ in self.files.rows]
        if rows:
            title = "Files" if len(rows) <= MOST_FILES_REPORTED else f"The first {MOST_FILES_REPORTED} files"
            self.report_text_table(title, HEADER, rows[:MOST_FILES_REPORTED])
