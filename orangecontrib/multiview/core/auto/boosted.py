"""Boosted trees, for long data. Two models each learn from one half of the rows, and predict the other."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ...persistence import Saved
from ..adapters.tree_sum import TreeSum, boosted_nodes
from ..data.matrices import Matrix, chunks, dense
from ..parallel.cancelling import checkpoint
from ..parallel.threadpools import single_threaded_openmp
from .problem import Fits, Fitted, Problem, by_fold, on_rows
from .screening import explained_shares, strongest

#: Boosting searches every column, so of more it gets those that go with the target most.
MOST_COLUMNS = 300
#: It grows a tree for each class in each round, so more classes get fewer rounds.
MOST_ROUNDS, MOST_TREES = 100, 600
#: A rarer class is left to the other parts, and gets this score.
FEWEST_ROWS_PER_CLASS, UNSEEN_SCORE = 10, -8.0
#: It stops when so many rounds together lowered the loss by less than this share.
PATIENCE, LEAST_GAIN = 5, 0.002
ROWS_PER_LEAF, FEWEST_LEAVES, MOST_LEAVES = 3000, 15, 63
#: The next fit goes without the weakest columns, which together gave this share of the gain.
DROPPED_GAIN, FEWEST_ROWS_TO_DROP_COLUMNS = 0.01, 20_000
#: On fewer rows, threads mostly wait for each other.
FEWEST_ROWS_FOR_THREADS = 20_000


class _Stopping:
    def _should_stop(self, scores: list[float]) -> bool:
        # scikit-learn asks this after each round, and offers no public way in between rounds.
        checkpoint()
        if len(scores) <= PATIENCE:
            return False
        return max(scores[-PATIENCE:]) - scores[-PATIENCE - 1] <= LEAST_GAIN * abs(scores[-1])


class _Classifier(_Stopping, HistGradientBoostingClassifier):
    pass


class _Regressor(_Stopping, HistGradientBoostingRegressor):
    pass


@dataclass(frozen=True)
class BoostingScorer(Saved):
    """The predicted number, or each class's logit."""

    trees: TreeSum
    baseline: np.ndarray

    def __call__(self, points: Matrix) -> np.ndarray:
        return (self.trees(points) + self.baseline)[None]


def fit_boosting(points: Matrix, problem: Problem) -> Fits:
    """Yield fits on ever more rows. New rows get the mean of the two models."""
    halves = next(problem.partitions(2))
    columns: list[np.ndarray | None] = [None, None]
    for size in problem.sizes:
        rows, weights = problem.sample(size)
        models = []
        for half in (0, 1):
            own = halves[rows] != half
            model, columns[half] = _fit(points, rows[own], weights[own], columns[half], problem)
            models.append(model)
        trees = TreeSum.mean([model.trees for model in models])
        scorer = BoostingScorer(trees, np.mean([model.baseline for model in models], axis=0))
        yield Fitted(scorer, by_fold(halves, [on_rows(model, points) for model in models]))


def _fit(
    points: Matrix, rows: np.ndarray, weights: np.ndarray, columns: np.ndarray | None, problem: Problem
) -> tuple[BoostingScorer, np.ndarray | None]:
    """Fit on some columns, or on all. Also return the columns that a fit on more rows should get."""
    data, width = problem.data, points.shape[1]
    kind: Any = data.target.choose(classes=_Classifier, numbers=_Regressor)
    outputs, baseline = np.arange(1), np.zeros(1)
    if kind is _Classifier:
        is_common = np.bincount(data.y[rows], minlength=data.n_outputs) >= FEWEST_ROWS_PER_CLASS
        rows, weights = rows[is_common[data.y[rows]]], weights[is_common[data.y[rows]]]
        outputs, baseline = np.flatnonzero(is_common), np.where(is_common, 0, UNSEEN_SCORE)
    if len(rows) < 2 * FEWEST_ROWS_PER_CLASS or (kind is _Classifier and len(outputs) < 2):
        return BoostingScorer(TreeSum.of_boosted([], width, data.n_outputs), baseline), None
    outputs = outputs[1:] if len(outputs) == 2 else outputs  # two classes have one logit
    if columns is None:
        columns = np.arange(width)
    if len(columns) > MOST_COLUMNS:
        strengths = explained_shares(points[rows], problem.contrasts[rows], weights[None])[0]
        columns = strongest(strengths, MOST_COLUMNS)
    sample = np.vstack([dense(points[rows[some]][:, columns]) for some in chunks(len(rows), len(columns))])
    model = kind(
        learning_rate=0.25,
        max_iter=min(MOST_ROUNDS, MOST_TREES // len(outputs)),
        max_leaf_nodes=int(np.clip(len(rows) // ROWS_PER_LEAF, FEWEST_LEAVES, MOST_LEAVES)),
        max_bins=int(np.clip(len(rows) // 500, 63, 255)),
        l2_regularization=1,
        early_stopping=True,
        random_state=problem.seed,
    )
    with single_threaded_openmp() if len(rows) < FEWEST_ROWS_FOR_THREADS else nullcontext():
        model.fit(sample, data.y[rows], None if np.ptp(weights) == 0 else weights / weights.mean())
    tables = [(outputs[output], nodes) for output, nodes in boosted_nodes(model)]
    gains = np.zeros(width)
    for _, nodes in tables:
        nodes["feature_idx"] = columns[nodes["feature_idx"]]
        gains += np.bincount(nodes["feature_idx"], nodes["gain"] * (nodes["is_leaf"] == 0), width)
    baseline[outputs] = np.ravel(model._baseline_prediction)
    scorer = BoostingScorer(TreeSum.of_boosted(tables, width, data.n_outputs), baseline)
    if len(rows) < FEWEST_ROWS_TO_DROP_COLUMNS or gains.sum() <= 0:
        return scorer, None
    ranked = np.argsort(gains, kind="stable")
    return scorer, np.sort(ranked[np.cumsum(gains[ranked]) > DROPPED_GAIN * gains.sum()])
