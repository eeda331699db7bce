"""Out-of-Bag Importance: which features and views a forest relies on."""

from functools import partial

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from Orange.data import Table
from Orange.preprocess.score import Scorer
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.limits import MOST_MEMBERS
from ..learners.ensembles.importance import Importances, OOBImportance
from ..learners.views.marks import marks_of, views_by_column, views_of, with_only
from .common.base import ComputingWidget
from .common.choices import ChoiceBox
from .common.colours import NEUTRAL, PLAIN, legend, view_colours
from .common.forest_box import add_attributes_spin
from .common.notes import show_notes
from .plots.intervals import Panel, draw_intervals
from .plots.view import Drawing, PlotView, after_click

LEVELS = {"features": "Features", "views": "Views"}
MOST_BARS = 200
IN_TIME_ORDER = " Each tree was trained on earlier rows and tested on later ones."


class OWOOBImportance(ComputingWidget):
    name = "Out-of-Bag Importance"
    description = "See how much a forest loses when a feature or a whole view is shuffled."
    icon = "icons/OOBImportance.svg"
    priority = 60
    keywords = "out-of-bag importance, oob, permutation, feature selection, rank, random forest"
    graph_name = "plot_view.for_saving"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True, dynamic=False)
        scores = Output("Scores", Table, dynamic=False)
        scorer = Output("Scorer", Scorer, dynamic=False)

    class Warning(ComputingWidget.Warning):
        about_data = Msg("{}")
        notes = Msg("{}")

    class Information(ComputingWidget.Information):
        no_views = Msg("The data has no views, so features are shown. Mark views with View Splitter.")

    level = Setting("features", schema_only=True)
    trees = Setting(100)
    attributes = Setting(0)
    selected_features = Setting([], schema_only=True)
    selected_views = Setting([], schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.resize(900, 560)
        self.data: Table | None = None
        self.importances: Importances | None = None
        self.views: dict[str, list[str]] = {}
        self.scores: Table | None = None  # of the level that is shown, the highest first
        self.level_box = ChoiceBox(gui.vBox(self.controlArea, "Show"), self, "level", LEVELS, self._show)
        box, changed = gui.vBox(self.controlArea, "Forest"), self.commit.deferred
        gui.spin(
            box, self, "trees", 1, MOST_MEMBERS, label="Trees:", callback=changed, alignment=Qt.AlignRight
        )
        add_attributes_spin(box, self, changed)
        self.legend = QLabel(wordWrap=True)
        self.controlArea.layout().addWidget(self.legend)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply")
        self.plot_view = PlotView()
        self.plot_view.clicked.connect(self._on_click)
        self.caption = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.mainArea.layout().addWidget(self.plot_view, stretch=1)
        self.mainArea.layout().addWidget(self.caption)
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        show_notes(self.Warning.about_data, data)
        self.commit.now()

    @gui.deferred
    def commit(self) -> None:
        self._scorer = OOBImportance(self.trees, self.attributes or None)
        self.Outputs.scorer.send(self._scorer)
        self.on_done(None)
        self.compute(None if self.data is None else partial(self._scorer.tables, self.data))

    def on_done(self, result: Importances | None) -> None:
        self.importances, self.views = result, {} if result is None else views_of(result.data)
        notes = " ".join(result.notes) if result else ""
        self.Warning.notes(notes, shown=bool(notes))
        self._show()

    @property
    def _by_view(self) -> bool:
        return self.level == "views" and bool(self.views)

    @property
    def _selected(self) -> list[str]:
        return self.selected_views if self._by_view else self.selected_features

    def _show(self) -> None:
        self.scores = None
        if self.importances is not None:
            scores = self.importances.views if self._by_view else self.importances.features
            self.scores = scores[np.argsort(-scores.X[:, 0], kind="stable")]
        self.Information.no_views(shown=self.scores is not None and self.level == "views" and not self.views)
        self.legend.setText(legend(view_colours(self.views)))
        self.caption.setText(
            self._caption() and f"{self._caption()} Click, Ctrl-click or Shift-click to select."
        )
        self.plot_view.show_drawing(self._drawing())
        self.Outputs.scores.send(self.scores)
        self._send_selection()

    def _caption(self) -> str:
        if self.scores is None or self.importances is None:
            return ""
        marks = marks_of(self.importances.data.domain)
        order = IN_TIME_ORDER if marks.time and not marks.group else ""
        cut = (
            f" These are the first {MOST_BARS} of {len(self.scores)}." if len(self.scores) > MOST_BARS else ""
        )
        return (
            f"A bar is the mean over the trees. Its line reaches one standard deviation each way.{order}{cut}"
        )

    def _drawing(self) -> Drawing | None:
        if self.scores is None or self.importances is None:
            return None
        names, (values, spreads) = self.scores.metas[:MOST_BARS, 0].tolist(), self.scores.X[:MOST_BARS].T
        colours, in_views = view_colours(self.views), views_by_column(self.views)
        owners = names if self._by_view else [in_views.get(name, [""])[0] for name in names]
        bars = [colours.get(owner, NEUTRAL if self.views else PLAIN) for owner in owners]
        classes = self.importances.data.domain.has_discrete_class
        title = (
            "Accuracy lost when shuffled (percentage points)"
            if classes
            else "Rise in squared error when shuffled"
        )
        panel = Panel(title, values, spreads, from_zero=True, as_bars=True)
        return partial(draw_intervals, names, bars, [panel], selected=set(self._selected))

    def _on_click(self, name: str | None) -> None:
        if self.scores is not None:
            listed = self.scores.metas[:, 0].tolist()
            self._selected[:] = after_click(self._selected, name, listed, self.plot_view.modifiers)
            self.plot_view.show_drawing(self._drawing(), keep_place=True)
            self._send_selection()

    def _send_selection(self) -> None:
        names = self._selected
        if self._by_view:
            names = [name for view in names for name in self.views.get(view, ())]
        selection = None if self.importances is None else with_only(self.importances.data, names)
        self.Outputs.selected_data.send(selection if selection and selection.domain.attributes else None)

    def send_report(self) -> None:
        scorer = self._scorer
        settings = [("Trees", scorer.trees), ("Features per split", scorer.attributes or "Square root")]
        self.report_text_items("Forest", settings)
        if drawing := self._drawing():
            self.report_drawing("Views" if self._by_view else "Features", drawing, self._caption())
            self.report_text_items("", [("Notes", " ".join(map(str, self.Warning.active)))])
