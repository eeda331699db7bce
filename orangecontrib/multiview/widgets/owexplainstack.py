"""Explain Stack: which features drive a stack, as a whole and in one row."""

from collections.abc import Iterator
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QLabel, QTabBar
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.explanation.stack import ESTIMATE_NOTE
from ..core.parallel import Progress, no_progress
from ..learners.explanation.report import ExplanationReport
from ..learners.views.marks import with_only
from .common.absent_box import add_absent_box
from .common.base import ComputingWidget
from .explanation.pages import TITLES, Choices, Page, model_page, row_page
from .plots.view import PlotView, after_click

MOST_SHOWN = 200
HOW_TO_SELECT = "\nClick a feature to send it to Selected Data. Ctrl-click or Shift-click adds more."


def _explain(
    report: ExplanationReport | None,
    inputs: tuple[Model, Table, str],
    row: int,
    stability: bool,
    progress: Progress,
) -> Iterator[ExplanationReport]:
    """The quickest parts come first. Those that the report already has cost nothing."""
    report = report or ExplanationReport(*inputs)
    report.find_story(row)
    yield report
    report.find_importances(no_progress if stability else progress)
    yield report
    if stability:
        report.find_stability(progress)


class OWExplainStack(ComputingWidget):
    name = "Explain Stack"
    description = "See which features drive a stack, in which direction, and why it predicts what it does."
    icon = "icons/ExplainStack.svg"
    priority = 32
    keywords = "explain stack, feature importance, biomarkers, contributions, shap, waterfall, stability"
    graph_name = "plot_view.for_saving"

    class Inputs:
        data = Input("Data", Table, default=True)
        model = Input("Model", Model)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True, dynamic=False)
        importances = Output("Importances", Table, dynamic=False)
        contributions = Output("Contributions", Table, dynamic=False)

    class Warning(ComputingWidget.Warning):
        about_data = Msg("{}")

    class Information(ComputingWidget.Information):
        estimate = Msg(ESTIMATE_NOTE)

    page_title = Setting(TITLES[0], schema_only=True)
    target_class = Setting("", schema_only=True)  # empty for all classes
    count = Setting(10)
    row = Setting(1, schema_only=True)
    test_stability = Setting(False, schema_only=True)
    absent = Setting("error", schema_only=True)
    selected_features = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(1140, 640)
        self.data: Table | None = None
        self.model: Model | None = None
        self.explanation: ExplanationReport | None = None
        box = gui.vBox(self.controlArea, "Show")
        self.class_box = QComboBox(minimumContentsLength=14, toolTip="The class to explain.")
        self.class_box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.class_box.activated.connect(self._on_class)
        box.layout().addWidget(self.class_box)
        gui.spin(
            box,
            self,
            "count",
            1,
            MOST_SHOWN,
            label="Features:",
            callback=self._show_page,
            alignment=Qt.AlignRight,
        )
        gui.spin(box, self, "row", 1, 10**7, label="Row:", callback=self._start, alignment=Qt.AlignRight)
        gui.checkBox(
            self.controlArea,
            self,
            "test_stability",
            "Test stability",
            box="Reliable features",
            callback=self._start,
        ).setToolTip("Trains the stack up to 20 more times, to see which features matter in most of them.")
        _, self.absent_box = add_absent_box(self, self.handleNewSignals)
        gui.rubber(self.controlArea)
        self.tabs = QTabBar(expanding=False, drawBase=False)
        for title in TITLES:
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(TITLES.index(self.page_title))
        self.tabs.currentChanged.connect(self._on_page)
        self.plot_view = PlotView()
        self.plot_view.clicked.connect(self._on_click)
        self.caption = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        for part in (self.tabs, self.plot_view, self.caption):
            self.mainArea.layout().addWidget(part, stretch=part is self.plot_view)
        self.on_partial_result(None)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def handleNewSignals(self) -> None:
        self.cancel()
        self.on_done(None)
        if self.data:
            self.controls.row.blockSignals(True)
            self.controls.row.setMaximum(len(self.data))
            self.controls.row.blockSignals(False)
            self.row = min(self.row, len(self.data))
        self._start()

    def _start(self) -> None:
        if self.data is None or self.model is None:
            self.compute(None)
            return
        inputs = self.model, self.data, self.absent
        self.compute(partial(_explain, self.explanation, inputs, self.row - 1, self.test_stability))

    def on_partial_result(self, result: ExplanationReport | None) -> None:
        self.explanation = result
        self.Information.estimate(shown=result is not None and result.explainer.is_estimate)
        notes = result.warnings if result else []
        self.Warning.about_data(" ".join(notes), shown=bool(notes))
        labels = result.labels.tolist() if result else []
        self.class_box.clear()
        for name in [""] * (len(labels) > 2) + labels:
            self.class_box.addItem(name or "All classes", name)
        # Of two classes the second is shown first, as in the table of importances.
        place = self.class_box.findData(self.target_class)
        self.class_box.setCurrentIndex(place if place >= 0 else int(len(labels) == 2))
        self.class_box.setVisible(bool(labels))
        self._show_page()

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self.on_done(self.explanation)  # the importances stand, even if stability cannot be tested

    def on_done(self, result: ExplanationReport | None) -> None:
        self.on_partial_result(result)
        self.Outputs.importances.send(result and result.importance_table(self.test_stability))
        self._send_contributions()
        self._send_selection()

    @property
    def _output(self) -> int | None:
        """The chosen class's position, 0 for a number, and None for all classes."""
        if self.explanation is None or not len(labels := self.explanation.labels):
            return 0
        place = self.class_box.currentIndex() - (len(labels) > 2)
        return None if place < 0 else place

    def _page(self, title: str) -> Page:
        if self.explanation is None:
            if self.data is not None and self.model is not None:
                return Page()  # it is at work, or it shows an error
            return Page(None, "Connect the data to Data, and Multi-View Stacking or Load Model to Model.")
        choices = Choices(self._output, self.count, set(self.selected_features))
        if title == TITLES[0]:
            return model_page(self.explanation, choices, self.test_stability)
        return row_page(self.explanation, choices, self.row - 1)

    def _show_page(self, keep_place: bool = False) -> None:
        page = self._page(self.page_title)
        self.controls.row.box.setEnabled(self.page_title == TITLES[1])
        self.caption.setText(page.caption + HOW_TO_SELECT * bool(page.listed))
        self.plot_view.show_drawing(page.drawing, keep_place=keep_place)

    def _on_page(self, index: int) -> None:
        self.page_title = TITLES[index]
        self._show_page()

    def _on_class(self) -> None:
        self.target_class = self.class_box.currentData()
        self._show_page()
        self._send_contributions()

    def _on_click(self, name: str | None) -> None:
        listed = list(self._page(self.page_title).listed)
        self.selected_features = after_click(self.selected_features, name, listed, self.plot_view.modifiers)
        self._show_page(keep_place=True)
        self._send_selection()

    def _send_contributions(self) -> None:
        output = self._output
        table = (
            None
            if self.explanation is None or output is None
            else self.explanation.contribution_table(output)
        )
        self.Outputs.contributions.send(table)

    def _send_selection(self) -> None:
        selection = (
            None if self.explanation is None else with_only(self.explanation.aligned, self.selected_features)
        )
        self.Outputs.selected_data.send(selection if selection and selection.domain.attributes else None)

    def send_report(self) -> None:
        if self.explanation is None:
            return
        settings = [
            ("Model", self.explanation.model.name),
            ("Class", self.class_box.currentText()),
            ("Note", self.explanation.explainer.is_estimate and ESTIMATE_NOTE),
            ("Warning", " ".join(self.explanation.warnings)),
        ]
        self.report_text_items("Settings", settings)
        for title in TITLES:
            if (page := self._page(title)).drawing is not None:
                self.report_drawing(title, page.drawing, page.caption)
