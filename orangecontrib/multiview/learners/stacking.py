"""Multi-view stacking as an Orange learner."""

import inspect
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.dataset import Dataset, training_set
from ..core.messages import quoted
from ..core.recipe import Settings, build_stack, seed_from
from ..core.stack import Stack
from ..core.views import warn_of_coverage
from ..core.workers import Progress, no_progress
from .assignment import columns_of_table, named_views, reserved_columns, with_marks, with_numbers
from .cells import as_categories
from .marks import Marks, marks_of, views_by_column
from .model import MultiViewStackingModel
from .preprocessors import Preprocessing
from .remembered import Remembered
from .tables import TableFeatures
from .trainers import adapt


@dataclass(frozen=True)
class Task:
    """A learner's stack, and a table made ready for it."""

    stack: Stack
    data: Dataset
    seed: int
    table: Table
    marks: Marks
    used: list[int]  # the table's attributes that are in `data`
    rows: np.ndarray  # the table's rows that are in `data`


class MultiViewStackingLearner(Learner):
    """Trains a learner on each view, and combines them by their held-out predictions.

    Parameters
    ----------
    learners
        One learner or a list, each used on every view; or a mapping from a view's name to either.
        None or "auto" is the Auto learner. scikit-learn estimators serve too.
    meta_learner
        The name of a combiner ("pool" is the default), or any learner.
    views
        As for `assign_views`. By default the views are the marks of the training table.
    preprocessors
        They are fitted on each view inside each fold, ahead of the learners' own.
    remembered
        Views, group and time to use where the training table has no marks. The widget sets it.

    The other parameters are those of `estimators.MultiViewStackingClassifier`.
    """

    __returns__ = MultiViewStackingModel
    supports_weights = True

    def __init__(
        self,
        learners: Any = None,
        meta_learner: Any = None,
        *,
        views: Any = None,
        blending: Any = "auto",
        k: int = 10,
        meta_features: str = "probabilities",
        pass_through: Any = None,
        all_views: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        memory: Any = None,
        preprocessors: Any = None,
        remembered: Remembered | None = None,
    ) -> None:
        super().__init__(preprocessors=preprocessors)
        self.name = "Multi-View Stacking"
        self.learners = learners
        self.meta_learner = meta_learner
        self.views = views
        self.blending = blending
        self.k = k
        self.meta_features = meta_features
        self.pass_through = pass_through
        self.all_views = all_views
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.memory = memory
        self.remembered = remembered

    @property
    def params(self) -> dict[str, Any]:
        """The arguments that make an equal learner. Parameter Fitter asks for them."""
        return {name: getattr(self, name) for name in inspect.signature(MultiViewStackingLearner).parameters}

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [self.FittedParameter("k", "Inner folds", int, 2, 20)]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if not domain.class_vars:
            return "The data has no target variable. Pick one in View Splitter."
        if len(domain.class_vars) > 1:
            return f"The data has several targets: {quoted(domain.class_vars)}. Keep one."
        return None

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> MultiViewStackingModel:
        # Learner.__call__ would fit the preprocessors on all rows, the held-out ones too.
        return self._fit(self.prepare(data), progress_callback or no_progress)

    def fit_storage(self, data: Table) -> MultiViewStackingModel:
        return self(data)

    def fit_as_layer(self, table: Table, data: Dataset) -> MultiViewStackingModel:
        """Fit inside another stack. Its marks are not for this one, and its `data` has groups and time."""
        views = self.views
        if views is None and self.remembered is not None:
            views = self.remembered.views_in(table)
        layer = copy(self)
        layer.views, layer.memory = views or {"all": range(len(table.domain.attributes))}, None
        task = layer.prepare(table)
        return layer._fit(
            replace(task, data=replace(task.data, groups=data.groups, time=data.time)), no_progress
        )

    def _fit(self, task: Task, progress: Progress) -> MultiViewStackingModel:
        fitted = task.stack.fit(task.data, task.seed, progress)
        model = MultiViewStackingModel(task.table.domain, fitted, task.marks, task.used, task.rows)
        model.name, model.original_data = self.name, task.table
        return model

    def prepare(self, data: Table) -> Task:
        """Check the data and the parameters, and fit nothing."""
        if reason := self.incompatibility_reason(data.domain):
            raise ValueError(reason)
        marks = self._marks(data)
        table = with_numbers(data, views_by_column(marks.views))
        if sp.issparse(table.X) and not all(variable.sparse for variable in table.domain.attributes):
            table = with_marks(table, marks)  # marks them as sparse, or preprocessors would make them dense
        domain = table.domain
        columns = columns_of_table(domain.attributes, marks.roles)
        views = {view: tuple(map(domain.index, names)) for view, names in marks.views.items()}
        warn_of_coverage(views, columns, self.pass_through)

        preprocessors = tuple(self.active_preprocessors)
        stack, used = build_stack(
            self._settings(views),
            views,
            columns,
            partial(adapt, domain=domain),
            lambda trainer: Preprocessing(trainer, preprocessors) if preprocessors else trainer,
        )
        dataset, rows = training_set(
            TableFeatures.of(table).select(used),
            table.Y,
            np.array(domain.class_var.values, dtype=object) if domain.has_discrete_class else None,
            table.W.ravel() if table.has_weights() else None,
            (marks.group, as_categories(table, domain[marks.group])[1]) if marks.group else None,
            (marks.time, table.get_column(marks.time)) if marks.time else None,
        )
        return Task(stack, dataset, seed_from(self.random_state), table, marks, used, rows)

    def _marks(self, data: Table) -> Marks:
        marks = marks_of(data.domain)
        if self.views is not None:
            return Marks(
                named_views(data, self.views, reserved_columns(data, marks)), marks.group, marks.time
            )
        if self.remembered is not None:
            return self.remembered.complete(marks, data)
        if not marks.views:
            raise ValueError(
                "The data has no views. Put View Splitter before this learner, or call assign_views."
            )
        return marks

    def _settings(self, views: Mapping[str, Any]) -> Settings:
        """Without the learners of remembered views that this table lacks: those are no misspellings."""
        settings = Settings.of(self)
        if self.remembered is None or not isinstance(self.learners, Mapping):
            return settings
        gone = self.remembered.marks.views.keys() - views.keys()
        return replace(
            settings, learners={view: some for view, some in self.learners.items() if view not in gone}
        )
