"""Out-of-bag importance of features and views, as an Orange scorer."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.score import Scorer

from ...core.base import seed_from
from ...core.ensembles.importance import Importance, importances
from ...core.ensembles.trees import Tree
from ...core.evaluation.telling import find_telling
from ...core.exceptions import ViewWarning
from ...core.parallel import Progress, no_progress
from ...core.stacking.store import key_of
from ...persistence import Saved, saved_tuple
from ..data.tables import labelled_table
from ..views.marks import marks_of, views_by_column
from . import ForestLearner

COLUMNS = ("Importance", "Spread")
ONLY_VALUES = "Importance counts only what the values say, so it leaves out what their absence says."


@saved_tuple
class Importances(NamedTuple):
    """A row for each feature, and one for each marked view, in the data's order."""

    features: Table
    views: Table
    data: Table  # as it was scored, with numbers that were read as text among the features
    notes: tuple[str, ...] = ()  # what a reader must know in order not to misread the scores


class OOBImportance(Saved, Scorer):
    """How much a forest's trees lose on their out-of-bag rows when a feature is shuffled.

    The unit is percentage points of accuracy, or squared error. Values are shuffled only among the rows
    that have them, and a `ViewWarning` says if their absence predicts the target.

    Parameters
    ----------
    trees, attributes, base_learner, random_state, n_jobs
        As in `ForestLearner`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import assign_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> scores = OOBImportance(trees=20).of_views(iris)
    >>> scores["petal"] > scores["sepal"]
    True
    """

    name = "Out-of-bag importance"
    class_type = feature_type = Variable
    supports_sparse_data = True

    def __init__(
        self,
        trees: int = 100,
        attributes: int | None = None,
        base_learner: Any = None,
        *,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.trees, self.attributes, self.base_learner = trees, attributes, base_learner
        self.random_state, self.n_jobs = random_state, n_jobs
        self._last: tuple[Any, Importances] | None = None

    def __call__(self, data: Table, feature: int | str | Variable | None = None) -> Any:
        """Score each feature, or the one of this name or position.

        Returns
        -------
        scores : ndarray of shape (n_features,), or float
            NaN for a group, a time, and a feature that is in none of the views.
        """
        names = [variable.name for variable in data.domain.attributes]
        if feature is not None and (feature not in data.domain or data.domain[feature].name not in names):
            raise ValueError(f"The data has no feature '{feature}'.")
        table = self.tables(data).features
        scores = dict(zip(table.metas[:, 0], table.X[:, 0].tolist(), strict=True))
        if feature is not None:
            return scores.get(data.domain[feature].name, np.nan)
        return np.array([scores.get(name, np.nan) for name in names])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last": None}  # it holds the table

    def score_data(self, data: Table, feature: Any = None) -> Any:
        """As Rank calls it: one row of scores."""
        return self(data)[None] if feature is None else self(data, feature)

    def of_views(self, data: Table) -> dict[str, float]:
        """The score of each marked view, with all its columns shuffled together.

        Returns
        -------
        scores : dict
            By the view's name.
        """
        table = self.tables(data).views
        if not len(table):
            raise ValueError(
                "The data has no views. Mark them with View Splitter. In a script, call assign_views."
            )
        return dict(zip(table.metas[:, 0], table.X[:, 0].tolist(), strict=True))

    def tables(self, data: Table, progress_callback: Progress = no_progress) -> Importances:
        """The scores with their spread over the trees. The last table's are kept while it stays the same."""
        forest = ForestLearner(
            self.trees, self.attributes, self.base_learner, random_state=self.random_state, n_jobs=self.n_jobs
        )
        key, last = _key(data, forest), self._last
        if key is None or last is None or last[0] != key:
            self._last = last = key, _compute(forest, data, progress_callback)
        return last[1]


def _key(data: Table, forest: ForestLearner) -> Any:
    marks, domain = marks_of(data.domain), data.domain
    roles = [data.get_column(name).tolist() for name in marks.roles]
    kinds = [(variable.name, getattr(variable, "values", ())) for variable in domain.variables]
    return key_of(data.X, data.Y, data.W, roles, kinds, marks, forest.params)


def _compute(forest: ForestLearner, data: Table, progress: Progress) -> Importances:
    training = forest.prepare(data)
    bag, names, views = forest.ensemble(training), training.data.features.names, training.marks.views
    if not isinstance(bag.trainer, Tree):
        raise ValueError(f"Out-of-bag importance needs a tree as its base learner, not {bag.trainer.name}.")
    place = {name: position for position, name in enumerate(names)}
    positions = {view: [place[name] for name in columns] for view, columns in views.items()}
    seed = seed_from(forest.random_state)
    of_features, of_views = importances(bag, training.data, list(positions.values()), seed, progress)
    notes = find_telling(training.data, positions, seed).notes(ONLY_VALUES)
    for note in notes:
        warnings.warn(note, ViewWarning, stacklevel=3)
    in_views = views_by_column(views)
    features = {"Feature": names, "View": [", ".join(in_views.get(name, ())) for name in names]}
    return Importances(
        _table("Feature importances", of_features, features),
        _table("View importances", of_views, {"View": list(views)}),
        training.table,
        tuple(notes),
    )


def _table(name: str, importance: Importance, texts: dict[str, Any]) -> Table:
    return labelled_table(name, COLUMNS, np.column_stack(importance), texts)
