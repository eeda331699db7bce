"""Compares the stack with each of its views, in nested cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import AUC, CA, F1, MAE, R2, RMSE, Results
from sklearn.metrics import log_loss

from ..core.comparison import compare
from ..core.copies import mark_copies
from ..core.folds import Fold, TimeSeries, describe_folds, make_folds
from ..core.workers import Progress, no_progress
from .marks import rows_lacking
from .stacking import MultiViewStackingLearner, Task
from .tables import labelled_table

LOWER_IS_BETTER = frozenset(["LogLoss", "RMSE", "MAE"])


@dataclass(frozen=True)
class ViewEvaluation:
    """Each view alone, then "Concatenated", "Average" and "Stack"."""

    results: Results  # for Confusion Matrix, ROC Analysis and Orange's scorers
    scores: Table  # a row per model
    method: str  # how the outer folds were made
    lacking: dict[str, int]  # for each view, the rows that lack it


def evaluate_views(
    data: Table, learner: Any = None, *, k: int = 10, progress_callback: Progress = no_progress
) -> ViewEvaluation:
    """Score each view alone, their concatenation, their average and the stack, on the same `k` folds.

    `learner` is a `MultiViewStackingLearner`; anything else is taken as that learner's `learners`.
    Groups stay whole, and the stack is trained wholly inside each fold.
    """
    if not isinstance(learner, MultiViewStackingLearner):
        learner = MultiViewStackingLearner(learner)
    task = learner.prepare(data)
    if task.data.groups is not None and task.data.groups.max() < 2:
        raise ValueError(
            f"'{task.marks.group}' has fewer than three groups: one to test, and two to train the stack."
        )
    # Whoever trains in time order wants to be tested so, groups or not.
    outer = TimeSeries(offset=learner.blending.offset) if isinstance(learner.blending, TimeSeries) else "auto"
    folds = make_folds(mark_copies(task.data), outer, k, task.seed)
    results = _results(task, folds, compare(task.stack, task.data, folds, task.seed, progress_callback))
    return ViewEvaluation(
        results, _scores(results), describe_folds(task.data, outer, folds), rows_lacking(task.table)
    )


def _results(task: Task, folds: list[Fold], predictions: dict[str, np.ndarray]) -> Results:
    rows = task.rows[np.concatenate([fold.test for fold in folds])]
    ends = np.cumsum([len(fold.test) for fold in folds]).tolist()
    stacked = np.stack(list(predictions.values()))
    regression = task.data.classes is None
    learners = [Learner() for _ in predictions]
    for learner, name in zip(learners, predictions, strict=True):
        learner.name = name
    untimed = np.full(len(learners), np.nan)  # the models share their fits
    results = Results(
        task.table,
        row_indices=rows,
        folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
        score_by_folds=False,
        learners=learners,
        actual=task.table.Y[rows],
        predicted=stacked[:, :, 0] if regression else stacked.argmax(axis=2).astype(float),
        probabilities=None if regression else stacked,
        train_time=untimed,
        test_time=untimed,
    )
    results.learner_names = list(predictions)
    return results


def _scores(results: Results) -> Table:
    if results.probabilities is None:
        scores = {"RMSE": RMSE(results), "MAE": MAE(results), "R2": R2(results)}
    else:
        labels = np.arange(results.probabilities.shape[2])
        one_class = np.ptp(results.actual) == 0
        scores = {
            "AUC": np.full(len(results.predicted), np.nan) if one_class else AUC(results),
            "CA": CA(results),
            "F1": F1(results, target=None, average="weighted"),
            # Orange's LogLoss fails when a class has no rows.
            "LogLoss": [log_loss(results.actual, block, labels=labels) for block in results.probabilities],
        }
    return labelled_table(
        "Scores", list(scores), np.column_stack([*scores.values()]), {"Model": results.learner_names}
    )
