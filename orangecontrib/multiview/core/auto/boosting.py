"""Boosted trees, which take the random trees' place on large data. Each model is trained without one fold."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ...persistence import Saved
from ..adapters.trees import BoostedTrees
from ..data.matrices import Matrix
from .problem import Fitted, Problem, chunks

FOLDS = 3
FEWEST_ROWS = 10_000
#: Boosting grows a tree for each class in each round, and searches every column.
MOST_CLASSES, MOST_COLUMNS = 12, 1000
FEWEST_ROWS_PER_CLASS = 10
FLOOR = 1e-4


def suits_boosting(points: Matrix, problem: Problem) -> bool:
    """Whether the data is long, dense and narrow enough, with enough of each class in every fold."""
    n_rows, width = points.shape
    data = problem.data
    if sp.issparse(points) or n_rows < FEWEST_ROWS or width > MOST_COLUMNS or data.n_outputs > MOST_CLASSES:
        return False
    return (strata := data.target.strata(data.y)) is None or all(
        np.bincount(strata[~rows], minlength=data.n_outputs).min() >= FEWEST_ROWS_PER_CLASS
        for rows in next(problem.partitions(FOLDS))
    )


@dataclass(frozen=True)
class BoostedScorer(Saved):
    """The models' mean prediction, or mean log-probability."""

    models: list[BoostedTrees]
    classification: bool

    def __call__(self, points: Matrix) -> np.ndarray:
        return np.mean([self.scores(model, points) for model in self.models], axis=0)[None]

    def scores(self, model: BoostedTrees, points: np.ndarray) -> np.ndarray:
        """Return one model's scores."""
        raw = np.vstack([model(points[rows]) for rows in chunks(*points.shape)])
        if not self.classification:
            return raw
        return np.log(softmax(raw if raw.shape[1] > 1 else np.hstack([0 * raw, raw]), axis=1) + FLOOR)


def fit_boosting(points: np.ndarray, problem: Problem) -> Fitted:
    """Each fold's model predicts that fold, and together they predict new rows."""
    data = problem.data
    classification, kind, tolerance = data.target.choose(
        classes=(True, HistGradientBoostingClassifier, 1e-5),
        numbers=(False, HistGradientBoostingRegressor, 1e-7),
    )
    scorer, held_out = BoostedScorer([], classification), np.empty_like(problem.targets)
    for rows in next(problem.partitions(FOLDS)):
        model = kind(
            learning_rate=0.15,
            max_iter=120,
            l2_regularization=1,
            early_stopping=True,
            n_iter_no_change=5,
            tol=tolerance,
            random_state=problem.seed,
        )
        model.fit(points[~rows], data.y[~rows], None if data.weights is None else problem.weights[~rows])
        scorer.models.append(BoostedTrees.of(model))
        held_out[rows] = scorer.scores(scorer.models[-1], points[rows])
    return scorer, held_out[None]
