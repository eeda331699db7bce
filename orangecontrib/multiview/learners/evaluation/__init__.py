"""Compares the stack with each of its views, in nested cross-validation."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results

from ...core.evaluation.comparison import Comparison, compare
from ...core.parallel import Progress, no_progress
from ...core.splitters import Fold
from ...core.stacking.build import ALL_VIEWS
from ...core.views.absent import check_absent_choice
from ..data.predictions import with_predictions
from ..data.tables import labelled_table
from ..stacking.learner import MultiViewStackingLearner, Task
from ..views.marks import rows_lacking
from .breakdowns import Breakdown, by_agreement, by_class, by_group
from .sampling import sample
from .scores import score_tables


@dataclass(frozen=True)
class ViewEvaluation:
    """The models are each view alone, then "Concatenated", "Average" and "Stack".

    A margin is half a 95% interval. Losses are log loss, or squared error in regression.

    Attributes
    ----------
    verdict, method : str
        A sentence on the stack, and a few words on the folds.
    scores, margins, contributions, best_subsets : Table
        A row for each model, each model, each view, and each number of views.
    results : Results
        For Confusion Matrix, ROC Analysis and Orange's scorers.
    by_class, agreement, by_group : Breakdown
        Each has a `table`, and the `rows` behind each of its cells.

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import assign_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> evaluation = evaluate_views(iris, k=3)
    >>> evaluation.views, len(evaluation.predictions())
    (['sepal', 'petal'], 150)
    """

    results: Results  # for Confusion Matrix, ROC Analysis and Orange's scorers
    scores: Table  # a row per model
    margins: Table  # of the scores
    verdict: str
    contributions: Table  # a row per view: "Unique" and "Shapley", each with its margin
    all_views_gain: tuple[float, float] | None  # what Auto on all views adds, and its margin
    best_subsets: Table  # a row per size
    by_class: Breakdown
    agreement: Breakdown
    by_group: Breakdown | None
    method: str  # how the outer folds were made
    lacking: dict[str, int]  # for each view, the rows that lack it

    @property
    def views(self) -> list[str]:
        """The data's views, in their order."""
        return list(self.lacking)

    def predictions(self) -> Table:
        """`results.data`, with what each model said of each row. Repeated folds are averaged."""
        results = self.results
        stacked = results.predicted[:, :, None] if results.probabilities is None else results.probabilities
        totals = np.zeros((len(stacked), len(results.data), stacked.shape[2]))
        np.add.at(totals.swapaxes(0, 1), results.row_indices, stacked.swapaxes(0, 1))
        counts = np.bincount(results.row_indices, minlength=len(results.data))
        means = totals / np.where(counts > 0, counts, np.nan)[:, None]
        return with_predictions(
            results.data, results.domain.class_var, dict(zip(results.learner_names, means, strict=True))
        )

    @property
    def contributions_with_all_views(self) -> Table:
        """`contributions`, and a line of its own for what Auto on all views adds."""
        table = self.contributions
        if self.all_views_gain is None:
            return table
        numbers = np.vstack([table.X, [*self.all_views_gain, np.nan, np.nan]])
        return labelled_table(table.name, _CONTRIBUTIONS, numbers, {"View": [*table.metas[:, 0], ALL_VIEWS]})


_CONTRIBUTIONS = ["Unique", "Unique margin", "Shapley", "Shapley margin"]


def evaluate_views(
    data: Table,
    learner: Any = None,
    *,
    k: int = 10,
    repeats: int = 1,
    by_time: bool = False,
    test_data: Table | None = None,
    absent: str = "error",
    progress_callback: Progress = no_progress,
) -> ViewEvaluation:
    """Score each view alone, their concatenation, their average and the stack, on the same folds.

    Parameters
    ----------
    data : Table
    learner : MultiViewStackingLearner, default=None
        Anything else is taken as that learner's `learners`.
    k : int, default=10
        The number of folds. They keep groups whole, or else follow a time column.
    repeats : int, default=1
        How often the folds are drawn anew.
    by_time : bool, default=False
        Puts time before groups, and takes the rows' order if there is no time column.
    test_data : Table, default=None
        Takes the place of folds.
    absent : {"error", "zero", "missing"}, default="error"
        What to do if a view lacks some of its columns in `test_data`.
    progress_callback : callable, optional
        Is called with the share that is done, and cancels by raising.

    Returns
    -------
    evaluation : ViewEvaluation

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import assign_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> evaluate_views(iris, k=3).scores.get_column("Model").tolist()
    ['sepal', 'petal', 'Concatenated', 'Average', 'Stack']
    """
    check_absent_choice(absent)
    if not isinstance(learner, MultiViewStackingLearner):
        learner = MultiViewStackingLearner(learner)
    task, folds, method = sample(learner.prepare(data), k, repeats, by_time, test_data, absent)
    comparison = compare(task.stack, task.data, folds, task.seed, progress_callback)
    results = _results(task, folds, comparison.predictions)
    contributions = [[*comparison.unique[view], *shapley] for view, shapley in comparison.shapley.items()]
    return ViewEvaluation(
        results,
        *score_tables(comparison, task.data.select(()).take(np.concatenate([fold.test for fold in folds]))),
        comparison.verdict,
        labelled_table(
            "Contributions", _CONTRIBUTIONS, np.array(contributions), {"View": list(comparison.unique)}
        ),
        comparison.all_views,
        _best_subsets(comparison),
        by_class(results),
        by_agreement(results),
        by_group(results, task.marks.group),
        method,
        rows_lacking(task.table, task.marks.views),
    )


def _best_subsets(comparison: Comparison) -> Table:
    numbers = [[len(views), *loss, share] for views, share, loss in comparison.best_subsets]
    subsets = [views for views, _, _ in comparison.best_subsets]
    texts = {
        "Views": [", ".join(views) for views in subsets],
        "Added": [
            ", ".join(view for view in new if view not in old) for old, new in pairwise([[], *subsets])
        ],
    }
    return labelled_table(
        "Best subsets", ["Size", "Loss", "Loss margin", "Share of folds"], np.array(numbers), texts
    )


def _results(task: Task, folds: list[Fold], predictions: dict[str, np.ndarray]) -> Results:
    rows = task.rows[np.concatenate([fold.test for fold in folds])]
    ends = np.cumsum([len(fold.test) for fold in folds]).tolist()
    stacked = np.stack(list(predictions.values()))
    regression = task.table.domain.has_continuous_class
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
