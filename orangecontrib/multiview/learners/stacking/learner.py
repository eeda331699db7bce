"""Multi-view stacking as an Orange learner."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from Orange.base import Learner
from Orange.data import Table

from ...core.base import seed_from
from ...core.data.dataset import Dataset
from ...core.parallel import Progress, no_progress
from ...core.stacking.build import Settings, build_stack
from ...core.stacking.stack import Stack
from ...core.survival.stacking import build_survival_stack
from ..adapters.orange import adapt
from ..adapters.preprocessors import Preprocessing
from ..adapters.survival import adapt_for_survival
from ..base import EngineLearner
from ..data.survival import endpoints_of
from ..data.training import Training, located_views, readable
from ..views.assignment import columns_of_table, named_views, reserved_columns
from ..views.marks import Marks, marks_of
from ..views.remembered import Remembered
from ..views.survival import check_follow_up
from .model import MultiViewStackingModel
from .survival import SurvivalStackingModel


@dataclass(frozen=True)
class Task(Training):
    """The training data, with the stack to fit on it."""

    stack: Stack
    seed: int
    #: Sentences on what separate test data lacked, and on what took its place.
    test_notes: tuple[str, ...] = ()
    #: The number of subjects that an evaluation in time order both trains and tests on.
    n_known_subjects: int = 0


class MultiViewStackingLearner(EngineLearner):
    """Trains a learner on each view, and combines them by their held-out predictions.

    Parameters
    ----------
    learners : learner, list or mapping, default=None
        One learner or a list, each used on every view; or a mapping from a view's name to either.
        None or "auto" is the Auto learner. scikit-learn estimators serve too.
    meta_learner : str or learner, default=None
        The name of a combiner ("pool" is the default), or any learner.
    views : mapping or list, default=None
        As for `assign_views`. By default the views are the marks of the training table.
    preprocessors : preprocessor or list, default=None
        They are fitted on each view inside each fold, ahead of the learners' own.
    remembered : Remembered, default=None
        The views, subject and time to use where the training table has no marks. The widget sets it.
    known_subjects : {"warn", "error", "allow"}, default="warn"
        What the model does when it is given rows with targets from subjects that it was trained on,
        as in cross-validation with random folds. The widget sets "error".
    blending, k, meta_features, pass_through, all_views, class_weight, random_state, n_jobs, memory, absent
        As in `estimators.MultiViewStackingClassifier`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import assign_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> MultiViewStackingLearner()(iris)(iris[:2]).tolist()
    [0, 0]
    """

    __returns__ = MultiViewStackingModel
    class_weight: Any = None
    predicts_survival = True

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
        class_weight: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        memory: Any = None,
        preprocessors: Any = None,
        remembered: Remembered | None = None,
        absent: str = "error",
        known_subjects: str = "warn",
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
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.memory = memory
        self.remembered = remembered
        self.absent = absent
        self.known_subjects = known_subjects

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [self.FittedParameter("k", "Inner folds", int, 2, 20)]

    def fit_as_layer(
        self, table: Table, data: Dataset, views: dict[str, list[str]] | None = None
    ) -> MultiViewStackingModel:
        # The table's marks are those of the stack around this one.
        own = views or self.views
        if own is None and self.remembered is not None:
            own = self.remembered.views_in(table)
        layer = copy(self)
        layer.views, layer.memory = own or {"all": range(len(table.domain.attributes))}, None
        return layer._fit(layer.prepare(table).within(data), no_progress)

    def fit_training(self, training: Training, progress: Progress) -> MultiViewStackingModel:
        assert isinstance(training, Task)
        fitted = training.stack.fit(training.data, training.seed, progress)
        kind = SurvivalStackingModel if endpoints_of(training.table.domain) else MultiViewStackingModel
        return kind(fitted, training, training.stack)

    def prepare(self, data: Table) -> Task:
        """Check the data and the parameters, and fit nothing."""
        self.check_target(data.domain)
        marks = self.marks_for(data)
        table = readable(data, marks)
        domain = table.domain
        columns = columns_of_table(domain.attributes, marks.roles)
        views = located_views(table, marks, self.pass_through)

        preprocessors = tuple(self.active_preprocessors)
        survival = endpoints_of(domain) is not None
        build: Any = build_survival_stack if survival else build_stack
        stack, used = build(
            self._settings(views),
            views,
            columns,
            partial(adapt_for_survival if survival else adapt, domain=domain),
            lambda trainer: Preprocessing(trainer, preprocessors) if preprocessors else trainer,
        )
        check_follow_up(table, marks.group, marks.time, {domain.attributes[i].name for i in used})
        return Task(**vars(Training.of(table, marks, used)), stack=stack, seed=seed_from(self.random_state))

    def marks_for(self, data: Table) -> Marks:
        marks = marks_of(data.domain)
        if self.views is not None:
            return Marks(
                named_views(data, self.views, reserved_columns(data, marks)), marks.group, marks.time
            )
        if self.remembered is not None:
            return self.remembered.complete(marks, data)
        if not marks.views:
            error = ValueError("The data has no views. Put View Splitter before this learner.")
            error.add_note("In a script, call assign_views.")
            raise error
        return marks

    def _settings(self, views: Mapping[str, Any]) -> Settings:
        """Drop the learners of remembered views that this table lacks, which would pass for misspellings."""
        settings = Settings.of(self)
        if self.remembered is None or not isinstance(self.learners, Mapping):
            return settings
        gone = self.remembered.marks.views.keys() - views.keys()
        return replace(
            settings, learners={view: some for view, some in self.learners.items() if view not in gone}
        )
