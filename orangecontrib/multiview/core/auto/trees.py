"""Extremely randomised trees, each trained without some blocks of rows, which it then predicts."""

from dataclasses import dataclass
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn
from sklearn.tree import ExtraTreeRegressor

from ...persistence import Saved
from ..adapters.tree_sum import TreeSum
from ..data.matrices import Matrix
from ..parallel.cancelling import checkpoint
from .problem import Fits, Fitted, Problem

#: The forest stops after the first number of rounds unless it leads the pool.
ROUNDS, TREES_PER_ROUND = (5, 14), 4
#: Trees split on this many random contrasts between the classes, which is quicker than on all classes.
MOST_CONTRASTS = 4
FLOOR = 0.03
#: Rounds take turns between deep random trees and shallower choosy ones: (share of columns, rows in a leaf).
CLASSIFIER_STYLES = ((0.15, 1), (0.5, 2))
REGRESSOR_STYLES = ((1.0, 3),)
#: Bounds on a tree's time and size.
MOST_COLUMNS, MOST_ROWS, MOST_LEAVES = 40, 20_000, 4000
#: A copy in column order is quicker to search, and is made of up to this many cells.
MOST_CELLS_COPIED = 2**20
#: Copying the rows for each tree is then quicker than scikit-learn's check of their weights.
MOST_CELLS_IF_TINY = 2**17


@dataclass(frozen=True)
class ForestScorer(Saved):
    """The trees' mean; for classes, its logarithm."""

    trees: TreeSum
    classification: bool

    def __call__(self, points: Matrix) -> np.ndarray:
        return self.scores(self.trees(_for_trees(points)) / len(self.trees.trees))

    def scores(self, mean: np.ndarray) -> np.ndarray:
        """Return the scores of this one model."""
        return (np.log(mean + FLOOR) if self.classification else mean)[None]


def fit_forest(points: Matrix, problem: Problem) -> Fits:
    """Yield a small forest, and then the whole. In each round, every row is left out of exactly one tree."""
    classification, styles = problem.data.target.choose(
        classes=(True, CLASSIFIER_STYLES), numbers=(False, REGRESSOR_STYLES)
    )
    points, width = _for_trees(points), points.shape[1]
    rows, weights = problem.sample(MOST_ROWS)
    sample = points if len(rows) == points.shape[0] else points[rows]
    by_column = sample.tocsc() if sp.issparse(sample) else sample
    if not sp.issparse(sample) and sample.size <= MOST_CELLS_COPIED:
        by_column = np.asfortranarray(sample)
    is_tiny = not sp.issparse(sample) and sample.size <= MOST_CELLS_IF_TINY and np.ptp(weights) == 0
    generator, targets = np.random.RandomState(problem.seed), problem.targets[rows]

    trees: list[Any] = []
    leaves, left_out, rounds = [], [], zip(problem.partitions(TREES_PER_ROUND), cycle(styles))
    for number, (folds, (share, leaf)) in zip(range(1, ROUNDS[-1] + 1), rounds, strict=False):
        tree = ExtraTreeRegressor(
            max_features=int(max(np.sqrt(width), min(share * width, MOST_COLUMNS))),
            min_samples_leaf=max(leaf, len(rows) // MOST_LEAVES),
            random_state=generator,
        )
        for fold in range(folds.max() + 1):
            checkpoint()
            left_out.append(folds == fold)
            contrasts, own = _random_contrasts(targets, generator), weights * ~left_out[-1][rows]
            arguments = (sample[own > 0], contrasts[own > 0]) if is_tiny else (by_column, contrasts, own)
            with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
                trees.append(tree.fit(*arguments, check_input=False).tree_)
            leaves.append(trees[-1].apply(sample))
        if number in ROUNDS:
            in_tree = weights * ~np.array([mask[rows] for mask in left_out])
            scorer = ForestScorer(TreeSum.of_means(trees, leaves, in_tree, targets), classification)
            yield Fitted(scorer, partial(_held_out, scorer, points, left_out[:], number))


def _held_out(
    scorer: ForestScorer, points: Matrix, left_out: list[np.ndarray], n_rounds: int, rows: np.ndarray
) -> np.ndarray:
    some = points if len(rows) == points.shape[0] else points[rows]
    return scorer.scores(scorer.trees(some, np.array([mask[rows] for mask in left_out])) / n_rounds)


def _random_contrasts(targets: np.ndarray, generator: np.random.RandomState) -> np.ndarray:
    """Squared error on the classes' indicators is Gini impurity, and on these it is so on average."""
    if targets.shape[1] <= MOST_CONTRASTS:
        return targets[:, :1] if targets.shape[1] == 2 else targets
    corners = generator.normal(size=(targets.shape[1], MOST_CONTRASTS))
    # Eighths add up exactly, so that a node of one class is seen to be pure.
    return targets @ (np.round(8 * corners / np.linalg.norm(corners, axis=1, keepdims=True)) / 8)


def _for_trees(points: Matrix) -> Matrix:
    if not sp.issparse(points):
        return points.astype(np.float32, copy=False)
    points = points.astype(np.float32)
    # Most random thresholds then fall between a word's absence and its presence.
    np.cbrt(points.data, out=points.data)
    return points
