"""Compares the stack with each of its views, in nested cross-validation."""

import warnings
from collections.abc import Sequence
from typing import Any

from Orange.data import Table

from ...core.parallel import Progress, no_progress, part_of
from .fitting import Questions, Study
from .result import ViewEvaluation
from .sampling import Sampling

#: The share of the work that is fitting.
FITTING = 0.9


def evaluate_views(
    data: Table,
    learner: Any = None,
    *,
    k: int | None = None,
    repeats: int = 1,
    by_time: bool = False,
    test_data: Table | None = None,
    leave_one_subject_out: bool = False,
    target_class: str | None = None,
    baseline: str | Sequence[str] | None = None,
    permutations: int = 0,
    absent: str = "error",
    progress_callback: Progress = no_progress,
) -> ViewEvaluation:
    """Score each view alone, their concatenation, their average and the stack, on the same folds.

    Parameters
    ----------
    data : Table
    learner : MultiViewStackingLearner, default=None
        Anything else is taken as that learner's `learners`.
    k : int, default=None
        The number of folds. They keep groups whole, or else follow a time column. By default there are
        ten up to 30,000 rows, and fewer beyond, down to three.
    repeats : int, default=1
        How often the folds are drawn anew.
    by_time : bool, default=False
        Puts time before groups, and takes the rows' order if there is no time column.
    test_data : Table, default=None
        Takes the place of folds. It must not repeat training rows.
    leave_one_subject_out : bool, default=False
        Makes a fold of each group, in place of `k` and `repeats`.
    target_class : str, default=None
        The class that AUC, F1, precision, recall and average precision are for. By default they are
        averages over the classes, except that of two classes the rarer gives the average precision.
    baseline : str or list of str, default=None
        Views to which the others may or may not add, such as the clinical data.
    permutations : int, default=0
        How often the target is permuted to test the stack against chance. No learner is refitted for that.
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
    study = Study.of(data, learner, Sampling(k, repeats, by_time, leave_one_subject_out, test_data, absent))
    questions = Questions(
        target_class, [baseline] if isinstance(baseline, str) else baseline or (), permutations
    )
    study.check(questions)
    fitted = study.fit(part_of(progress_callback, 0, FITTING))
    evaluation = study.answer(fitted, questions, part_of(progress_callback, FITTING, 1))
    for note in evaluation.notes:
        warnings.warn(note, stacklevel=2)
    return evaluation
