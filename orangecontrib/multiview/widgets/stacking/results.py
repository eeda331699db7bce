"""What Multi-View Stacking computes from data, and the tabs that show it."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from AnyQt.QtGui import QStandardItemModel
from AnyQt.QtWidgets import QAbstractItemView, QTabWidget
from Orange.data import Table

from ...core.parallel import Progress, part_of
from ...learners.chunks.learner import ChunkModel
from ...learners.stacking.learner import MultiViewStackingLearner
from ...learners.stacking.model import MultiViewStackingModel
from ...learners.views.marks import rows_lacking
from ..chunks.chunk_list import ChunkList, Listing
from ..common.colours import view_colours
from ..common.tables import show_scores, table_view
from ..plots.diagram import draw_stack
from ..plots.view import PlotView
from .combiner_box import COMBINERS


class Fit(NamedTuple):
    """What is computed from the data. The tables are outputs of the same names."""

    model: MultiViewStackingModel | None = None
    meta_features: Table | None = None
    view_weights: Table | None = None
    member_weights: Table | None = None
    explanations: Table | None = None
    lacking: Mapping[str, int] = {}
    used_folds: bool = True
    rules: Listing | None = None  # if the meta-learner is Knowledge Chunks
    combiners: Table | None = None


def fit_stack(learner: MultiViewStackingLearner, data: Table, progress: Progress) -> Iterator[Fit]:
    """The model at once, and then with its tables, whose held-out figures can take further fits."""
    model = learner(data, part_of(progress, 0, 0.6))
    rules = Listing.of(model.meta_model.predictor) if isinstance(model.meta_model, ChunkModel) else None
    fit = Fit(model, model.meta_features(), member_weights=model.member_weights_table(), rules=rules)
    yield (fit := fit._replace(lacking=rows_lacking(model.original_data), used_folds=model.used_folds))
    yield _with_scores(fit, part_of(progress, 0.6, 1))


def _with_scores(fit: Fit, progress: Progress) -> Fit:
    assert fit.model is not None
    explanations = fit.model.explain(progress_callback=progress)
    return fit._replace(view_weights=fit.model.weights_table(), explanations=explanations)


def with_combiners(fit: Fit, progress: Progress) -> Fit:
    """The same fit, with the combiners compared, and with the views' scores if those were still missing."""
    model = fit.model
    assert model is not None
    if fit.view_weights is None:
        fit, progress = _with_scores(fit, part_of(progress, 0, 0.5)), part_of(progress, 0.5, 1)
    return fit._replace(combiners=model.compare_combiners(progress))


class ResultTabs(QTabWidget):
    """The diagram, and the rules and the combiners while there are any."""

    def __init__(self) -> None:
        super().__init__(tabBarAutoHide=True, documentMode=True)
        self.diagram, self.rules, self.combiners_model = PlotView(), ChunkList(), QStandardItemModel()
        self.combiners_table = table_view(self.combiners_model)
        self.addTab(self.diagram, "Diagram")
        for table in (self.combiners_table, self.rules.table):
            table.setSelectionMode(QAbstractItemView.NoSelection)

    def show_fit(self, fit: Fit, combiner_title: str) -> None:
        """Show a fit, with its last tab on top."""
        model = fit.model
        self.diagram.show_drawing(
            model and partial(draw_stack, model.members, combiner_title, view_colours(model.marks.views))
        )
        self.combiners_model.clear()
        for tab in (2, 1):
            self.removeTab(tab)
        if fit.rules is not None:
            self.rules.show_listing(fit.rules, [])
            self.setCurrentIndex(self.addTab(self.rules, "Rules"))
        if fit.combiners is not None:
            show_scores(self.combiners_model, fit.combiners, None, COMBINERS)
            self.setCurrentIndex(self.addTab(self.combiners_table, "Combiners"))
