"""Per-View Evaluation's speed, and how often its verdict is wrong."""

from copy import deepcopy

import multiviewstacking
import numpy as np
from Orange.classification import LogisticRegressionLearner, RandomForestLearner
from Orange.ensembles.stack import StackedClassificationLearner
from Orange.evaluation import CrossValidation
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import assign_views, evaluate_views, views_of

from ..simulation import one_useful_view
from .common import header, row, timed, timing_sets
from .same_learners import KeepColumns, marked_table
from .sets import positions

K = 10
SIMULATIONS = 200


def stock_models(table, learner):
    """The single views, the concatenation, the stack, and each stack without one view."""
    single = []
    for names in views_of(table).values():
        single.append(deepcopy(learner))
        single[-1].preprocessors = (KeepColumns(names), *learner.preprocessors)
    subsets = [single, *([each for each in single if each is not gone] for gone in single)]
    return [
        *single,
        learner,
        *(StackedClassificationLearner(each, LogisticRegressionLearner(), k=K - 1) for each in subsets),
    ]


def evaluation(sets):
    """Stock Orange's outer folds are alike and run in turn, so two of the ten are timed."""
    narrow, wide = timing_sets(sets)
    forest = RandomForestLearner()
    quarters = np.array_split(np.arange(narrow.complete.shape[1]), 4)
    header("Set", "Ours", "Stock Orange", "Times as fast")
    for name, table in (
        (f"{narrow.name} in four views", assign_views(marked_table(narrow), quarters)),
        (wide.name, marked_table(wide)),
    ):
        validation = CrossValidation(k=K)
        validation.get_indices = lambda data: CrossValidation(k=K).get_indices(data)[:2]
        theirs = timed(validation, table, stock_models(table, forest), suppresses_exceptions=False)[1] * K / 2
        ours = timed(evaluate_views, table, forest, k=K)[1]
        row(name, f"{ours:.1f} s", f"{theirs:.0f} s", f"{theirs / ours:.1f}")
    ours = timed(evaluate_views, marked_table(narrow), k=K)[1]
    package = timed(
        multiviewstacking.MultiViewStacking(positions(narrow.complete)).fit, narrow.complete, narrow.y
    )[1]
    print(
        f"\nWith Auto on {narrow.name}: {ours:.1f} s. One default fit of multiviewstacking: {package:.1f} s"
    )


def verdict(_sets):
    header("Learner", "Simulations", "Claims of a gain over the one useful view")
    for name, learner in (
        ("Logistic regression", LogisticRegression()),
        ("kNN", KNeighborsClassifier()),
        ("Auto", None),
    ):
        runs = SIMULATIONS if learner else SIMULATIONS // 5
        verdicts = [evaluate_views(one_useful_view(seed), learner, k=K).verdict for seed in range(runs)]
        row(name, runs, sum("beats the best single view" in each for each in verdicts))
