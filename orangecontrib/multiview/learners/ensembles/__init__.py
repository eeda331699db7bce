"""Bagging, boosting and forests as Orange learners."""

from typing import Any

from Orange.base import Learner
from Orange.data import Table

from ...core.adapters.out_of_bag import OUT_OF_BAG
from ...core.base import Trainer, seed_from
from ...core.data.dataset import Dataset
from ...core.ensembles.bagging import Bag, can_replace_folds
from ...core.ensembles.base import Curve, check_size
from ...core.ensembles.boosting import Boost
from ...core.ensembles.cross_validation import cross_validated_error, needs_folds
from ...core.ensembles.trees import OnRandomColumns, Tree
from ...core.limits import check_count
from ...core.parallel import Progress, no_progress
from ..adapters.orange import adapt
from ..base import EngineLearner
from ..data.training import Training
from ..views.marks import Marks
from ..views.remembered import Remembered
from .models import EnsembleModel, ForestModel
from .trees import as_tree, default_tree


class _EnsembleLearner(EngineLearner):
    __returns__ = EnsembleModel

    learner: Any

    def __init__(
        self,
        name: str,
        random_state: Any,
        n_jobs: int | None,
        remembered: Remembered | None,
        known_subjects: str,
    ) -> None:
        super().__init__()
        self.name, self.random_state, self.n_jobs, self.remembered = name, random_state, n_jobs, remembered
        self.known_subjects = known_subjects

    @property
    def absent(self) -> str:  # type: ignore[override]
        """The base learner's `absent`, if it is a stack."""
        return self.learner.absent if isinstance(self.learner, EngineLearner) else "error"

    @property
    def pass_through(self) -> Any:
        """The base learner's `pass_through`, if it is a stack."""
        return self.learner.pass_through if isinstance(self.learner, EngineLearner) else None

    def ensemble(self, training: Training) -> Bag | Boost:
        """Return the engine's ensemble for these parameters."""
        raise NotImplementedError

    def _member(self, training: Training) -> Trainer:
        domain = training.table.domain
        if self.learner is None:
            return Tree(default_tree(domain))
        return adapt(self.learner, domain, training.marks.views)

    def marks_for(self, data: Table) -> Marks:
        if not isinstance(self.learner, EngineLearner):
            return super().marks_for(data)
        marks = self.learner.marks_for(data)  # a stack may have its own views, and remember a group
        return marks if self.remembered is None else self.remembered.complete(marks, data)

    def cross_validate(self, data: Table, curve: Curve, progress: Progress = no_progress) -> float | None:
        """Return the error in up to five folds, or None if the model's `curve` already estimates that."""
        training = self.prepare(data)
        if not needs_folds(curve, training.data):
            return None
        return cross_validated_error(
            self.ensemble(training), training.data, seed_from(self.random_state), progress
        )

    def fit_training(self, training: Training, progress: Progress) -> EnsembleModel:
        ensemble = self.ensemble(training)
        fitted = ensemble.fit(training.data, seed_from(self.random_state), progress)
        return (ForestModel if isinstance(ensemble.trainer, Tree) else EnsembleModel)(fitted, training)


class BaggedLearner(_EnsembleLearner):
    """Trains a learner on bootstrap samples, of whole groups if the data has a group.

    If the data has views, features in none of them are not used.

    Parameters
    ----------
    learner : learner or estimator, default=None
        None is a tree.
    t : int, default=10
        The number of members.
    average : bool, default=False
        Whether to average the members' probabilities, in place of counting their votes.
    name : str, default="Bagging"
    random_state, n_jobs, remembered, known_subjects
        As in `MultiViewStackingLearner`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> len(BaggedLearner(t=5)(iris).members)
    5
    """

    def __init__(
        self,
        learner: Any = None,
        t: int = 10,
        *,
        average: bool = False,
        name: str = "Bagging",
        random_state: Any = 0,
        n_jobs: int | None = -1,
        remembered: Remembered | None = None,
        known_subjects: str = "warn",
    ) -> None:
        super().__init__(name, random_state, n_jobs, remembered, known_subjects)
        self.learner, self.t, self.average = learner, t, average

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [self.FittedParameter("t", "Members", int, 1, None)]

    def ensemble(self, training: Training) -> Bag:
        check_size("t", self.t)
        return Bag(self._member(training), self.t, self.average, self.n_jobs)

    def shortcut(self, data: Dataset) -> str | None:
        check_size("t", self.t)
        return OUT_OF_BAG if can_replace_folds(self.t, data) else None


class BoostedLearner(_EnsembleLearner):
    """AdaBoost.M1, or AdaBoost.R2 for a numeric target.

    Parameters
    ----------
    learner, t, name, random_state, n_jobs, remembered, known_subjects
        As in `BaggedLearner`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> BoostedLearner(t=3)(iris)(iris[:2]).tolist()
    [0, 0]
    """

    def __init__(
        self,
        learner: Any = None,
        t: int = 10,
        *,
        name: str = "Boosting",
        random_state: Any = 0,
        n_jobs: int | None = -1,
        remembered: Remembered | None = None,
        known_subjects: str = "warn",
    ) -> None:
        super().__init__(name, random_state, n_jobs, remembered, known_subjects)
        self.learner, self.t = learner, t

    fitted_parameters = BaggedLearner.fitted_parameters

    def ensemble(self, training: Training) -> Boost:
        check_size("t", self.t)
        return Boost(self._member(training), self.t, self.n_jobs)


class ForestLearner(_EnsembleLearner):
    """A random forest, with averaged probabilities.

    Parameters
    ----------
    trees : int, default=100
    attributes : int, default=None
        How many random features each node chooses among. None is the square root of their number.
    base_learner : learner or estimator, default=None
        A tree, whose limits are kept; by default one that splits no node of under 5 rows.
        Any other learner gets `attributes` random features for each member.
    name, random_state, n_jobs, remembered, known_subjects
        As in `BaggedLearner`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> bool(ForestLearner(trees=20)(iris).oob_score > 0.9)
    True
    """

    def __init__(
        self,
        trees: int = 100,
        attributes: int | None = None,
        base_learner: Any = None,
        *,
        name: str = "Forest",
        random_state: Any = 0,
        n_jobs: int | None = -1,
        remembered: Remembered | None = None,
        known_subjects: str = "warn",
    ) -> None:
        super().__init__(name, random_state, n_jobs, remembered, known_subjects)
        self.trees, self.attributes, self.base_learner = trees, attributes, base_learner

    @property
    def learner(self) -> Any:
        """The base learner."""
        return self.base_learner

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [self.FittedParameter("trees", "Trees", int, 1, None)]

    def ensemble(self, training: Training) -> Bag:
        check_size("trees", self.trees)
        if self.attributes is not None:
            check_count("attributes", self.attributes, 1)
        # As a share, since a categorical feature reaches a tree as several columns.
        width = len(training.used)
        share = min(1, (self.attributes or width**0.5) / width)
        tree = as_tree(self.base_learner, training.table.domain)
        member = OnRandomColumns(self._member(training), share) if tree is None else Tree(tree, share)
        return Bag(member, self.trees, True, self.n_jobs)

    def shortcut(self, data: Dataset) -> str | None:
        check_size("trees", self.trees)
        return OUT_OF_BAG if can_replace_folds(self.trees, data) else None
