"""Multi-View Samples: small sets of data whose views are already marked."""

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QLabel, QListWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.exceptions import counted
from ..learners.data.samples import load_sample
from ..learners.views.marks import summarise_views
from ..samples import SAMPLES, Sample
from .common.base import ComputingWidget
from .common.colours import view_colours
from .common.tables import cell, table_view, texts_of


def _facts(sample: Sample, data: Table) -> str:
    rows, target = counted(len(data), "row"), data.domain[sample.target]
    if sample.group:
        rows += f" from {counted(len(data.domain[sample.group].values), 'subject')}"
    if sample.time:
        rows += " in time order"
    if sample.duration:
        return f"{rows}. The duration is '{sample.duration}', and the event is '{target.name}'."
    kind = f"has {len(target.values)} classes" if target.is_discrete else "is a number"
    return f"{rows}. The target, '{target.name}', {kind}."


class OWMultiViewSamples(ComputingWidget):
    name = "Multi-View Samples"
    description = "Load a small set of data whose views are already marked."
    icon = "icons/MultiViewSamples.svg"
    priority = 5
    keywords = "multi-view samples, datasets, example, digits, sensors, omics"

    class Outputs:
        data = Output("Data", Table)

    sample = Setting("digits")

    def __init__(self) -> None:
        super().__init__()
        self.resize(740, 420)
        self.sample_list = QListWidget()
        self.sample_list.addItems([sample.title for sample in SAMPLES.values()])
        if self.sample in SAMPLES:
            self.sample_list.setCurrentRow(list(SAMPLES).index(self.sample))
        # Not the current row, which Qt sets by itself when the list gets the focus.
        self.sample_list.itemSelectionChanged.connect(self._on_chosen)
        gui.vBox(self.controlArea, "Sample").layout().addWidget(self.sample_list)

        self.about, self.facts, self.credit = (
            QLabel(textFormat=Qt.PlainText, wordWrap=True, textInteractionFlags=Qt.TextSelectableByMouse)
            for _ in range(3)
        )
        self.facts.setStyleSheet("font-weight: bold")
        self.views_model = QStandardItemModel()
        views_table = table_view(self.views_model)
        views_table.setSelectionMode(QAbstractItemView.NoSelection)
        self.mainArea.layout().setSpacing(10)
        for part in (self.about, self.facts, views_table, self.credit):
            self.mainArea.layout().addWidget(part, stretch=part is views_table)
        self._load()

    def _on_chosen(self) -> None:
        if chosen := self.sample_list.selectedIndexes():
            self.sample = list(SAMPLES)[chosen[0].row()]
            self._load()

    def _load(self) -> None:
        name = self.sample
        self.compute(lambda _progress: (load_sample(name), SAMPLES[name]))

    def on_done(self, result: tuple[Table, Sample]) -> None:
        data, sample = result
        self.about.setText(sample.description)
        self.facts.setText(_facts(sample, data))
        self.credit.setText(sample.credit)
        self.views_model.clear()
        self.views_model.setHorizontalHeaderLabels(["View", "Columns", "Rows missing"])
        colours = view_colours(sample.view_names)
        for row in summarise_views(data):
            view = row["View"].value
            counts = (cell(str(row[column])) for column in ("Columns", "Rows missing"))
            self.views_model.appendRow([cell(view, colour=colours[view]), *counts])
        self.Outputs.data.send(data)

    def send_report(self) -> None:
        if self.sample not in SAMPLES:
            return
        texts = [("About", self.about.text()), ("Size", self.facts.text()), ("Credit", self.credit.text())]
        self.report_text_items(SAMPLES[self.sample].title, texts)
        self.report_text_table("Views", *texts_of(self.views_model))
