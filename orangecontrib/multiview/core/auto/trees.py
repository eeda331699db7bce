"""Extremely randomised trees, each trained without some blocks of rows, which it then predicts."""

from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import scipy.sparse as sp
import sklearn
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from ...persistence import Saved
from ..adapters.trees import TreeSum, summed_leaves
from ..data.matrices import Matrix
from .boosting import fit_boosting, suits_boosting
from .problem import Fitted, Problem

ROUNDS, TREES_PER_ROUND = 14, 4
MOST_CLASSES_AS_NUMBERS = 10
FLOOR = 0.03
#: Rounds take turns between deep random trees and shallower choosy ones: (share of columns, rows in a leaf).
CLASSIFIER_STYLES = ((0.15, 1), (0.5, 2))
REGRESSOR_STYLES = ((1.0, 3),)
#: Bounds on a tree's time and size.
MOST_COLUMNS, MOST_ROWS, MOST_LEAF_VALUES = 100, 20_000, 20_000


@dataclass(frozen=True)
class ForestScorer(Saved):
    """The trees' mean; for classes, its logarithm."""

    trees: TreeSum
    classification: bool

    def __call__(self, points: Matrix) -> np.ndarray:
        points = _for_trees(points)
        return self.scores(self.trees(points) / len(self.trees.trees))

    def scores(self, mean: np.ndarray) -> np.ndarray:
        """Return the scores of this one model."""
        return (np.log(mean + FLOOR) if self.classification else mean)[None]


def fit_trees(points: Matrix, problem: Problem) -> Fitted:
    """In each round, every row is left out of exactly one tree."""
    if suits_boosting(points, problem):
        return fit_boosting(points, problem)
    data, (n_rows, width) = problem.data, points.shape
    classification, styles = data.target.choose(
        classes=(True, CLASSIFIER_STYLES), numbers=(False, REGRESSOR_STYLES)
    )
    # Squared error on the classes' indicators is Gini impurity, and a regressor has half the overhead.
    as_numbers = data.n_outputs <= MOST_CLASSES_AS_NUMBERS
    kind, targets = (ExtraTreeRegressor, problem.targets) if as_numbers else (ExtraTreeClassifier, data.y)
    points = _for_trees(points)
    by_column = points.tocsc() if sp.issparse(points) else np.asfortranarray(points)
    generator = np.random.RandomState(problem.seed)
    smallest_leaf = min(min(n_rows, MOST_ROWS) * data.n_outputs // MOST_LEAF_VALUES, n_rows // 2000)

    trees, held_out = [], np.zeros_like(problem.targets)
    for partition, (share, leaf) in zip(islice(problem.partitions(TREES_PER_ROUND), ROUNDS), cycle(styles)):
        n_columns = int(max(np.sqrt(width), min(share * width, MOST_COLUMNS)))
        tree = kind(max_features=n_columns, min_samples_leaf=max(leaf, smallest_leaf), random_state=generator)
        for rows in partition:
            weights = problem.weights * ~rows
            if n_rows > MOST_ROWS:
                weights[generator.permutation(np.flatnonzero(~rows))[MOST_ROWS:]] = 0
            with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
                trees.append(tree.fit(by_column, targets, weights, check_input=False).tree_)
            held_out[rows] += summed_leaves(trees[-1:], points[rows])
    scorer = ForestScorer(TreeSum.of(trees), classification)
    return scorer, scorer.scores(held_out / ROUNDS)


def _for_trees(points: Matrix) -> Matrix:
    points = points.astype(np.float32)
    if sp.issparse(points):
        # Most random thresholds then fall between a word's absence and its presence.
        np.cbrt(points.data, out=points.data)
    return points
