"""Boosted trees, which take the random trees' place on large data. Each model is blind to one fold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ..data.matrices import Matrix
from .problem import Fitted, Problem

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
    return data.classes is None or all(
        np.bincount(data.y[~rows], minlength=data.n_outputs).min() >= FEWEST_ROWS_PER_CLASS
        for rows in next(problem.partitions(FOLDS))
    )


@dataclass(frozen=True)
class BoostedScorer:
    """The models' mean prediction, or mean log-probability."""

    models: list[Any]

    def __call__(self, points: Matrix) -> np.ndarray:
        return np.mean([_scores(model, points) for model in self.models], axis=0)[None]


def _scores(model: Any, points: np.ndarray) -> np.ndarray:
    if isinstance(model, HistGradientBoostingRegressor):
        return model.predict(points)[:, None]
    return np.log(model.predict_proba(points) + FLOOR)


def fit_boosting(points: np.ndarray, problem: Problem) -> Fitted:
    """Each fold's model predicts that fold, and together they predict new rows."""
    data = problem.data
    kind = HistGradientBoostingRegressor if data.classes is None else HistGradientBoostingClassifier
    models, held_out = [], np.empty_like(problem.targets)
    for rows in next(problem.partitions(FOLDS)):
        model = kind(
            learning_rate=0.15,
            max_iter=120,
            l2_regularization=1,
            early_stopping=True,
            n_iter_no_change=5,
            tol=1e-5 if data.classes is not None else 1e-7,
            random_state=problem.seed,
        )
        model.fit(points[~rows], data.y[~rows], None if data.weights is None else problem.weights[~rows])
        held_out[rows] = _scores(model, points[rows])
        models.append(model)
    return BoostedScorer(models), held_out[None]
