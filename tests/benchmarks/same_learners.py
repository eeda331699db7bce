"""Speed, with the same learners on both sides."""

from copy import deepcopy

import multiviewstacking
import numpy as np
from Orange import classification
from Orange.data import Domain
from Orange.ensembles.stack import StackedClassificationLearner
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, views_of
from orangecontrib.multiview.estimators import MultiViewStacking, MultiViewStackingClassifier

from ..apis import as_table
from .common import confined, geometric_mean, header, row, timed, timing_sets
from .sets import positions

K = 10


def forest():
    return RandomForestClassifier(100, random_state=0)


def stacks(views, makers):
    """Ours and its two peers, with a forest on top. The views take the kinds of learner in turn."""

    def make_learners():
        return [makers[number % len(makers)]() for number in range(len(views))]

    folds = StratifiedKFold(K, shuffle=True, random_state=0)
    return {
        "ours": MultiViewStackingClassifier(
            views, dict(zip(_names(views), make_learners(), strict=True)), forest(), n_jobs=2
        ),
        "paper's class": MultiViewStacking(views, make_learners(), forest()),
        "StackingClassifier": StackingClassifier(
            confined(make_learners(), views), forest(), cv=folds, n_jobs=2
        ),
        "multiviewstacking": multiviewstacking.MultiViewStacking(views, make_learners(), forest()),
    }


def _names(views):
    return [f"view {number + 1}" for number in range(len(views))]


def forests(sets):
    """Ours uses out-of-bag predictions; the paper's class makes the same fits as the peers."""
    header(
        "Set",
        "StackingClassifier",
        "multiviewstacking",
        "Paper's class",
        "Ours",
        "Accuracy: ours, StackingClassifier",
    )
    for data in timing_sets(sets):
        X, views = data.complete.to_numpy(), positions(data.complete)
        models = stacks(views, [forest])
        repeats = 3 if len(views) <= 3 else 1
        seconds = {name: timed(model.fit, X, data.y, repeats=repeats)[1] for name, model in models.items()}
        peer, package = seconds["StackingClassifier"], seconds["multiviewstacking"]
        same_fits, ours = seconds["paper's class"], seconds["ours"]
        halves = StratifiedKFold(2, shuffle=True, random_state=0)
        accuracies = [
            cross_val_score(models[name], X, data.y, cv=halves).mean()
            for name in ("ours", "StackingClassifier")
        ]
        row(
            data.name,
            f"{peer:.1f} s",
            f"{package:.1f} s",
            f"{same_fits:.1f} s: {peer / same_fits:.2f} and {package / same_fits:.2f} times as fast",
            f"{ours:.2f} s: {peer / ours:.1f} and {package / ours:.1f} times as fast",
            "{:.3f}, {:.3f}".format(*accuracies),
        )


class KeepColumns:
    def __init__(self, names):
        self.names = names

    def __call__(self, data):
        return data.transform(Domain(self.names, data.domain.class_var, source=data.domain))


def marked_table(data):
    return assign_views(as_table(data.complete, data.y.astype(str)))


def orange_learners(sets):
    """Both make five folds, Orange's default, and have logistic regression on top."""
    learners = {
        "kNN": classification.KNNLearner(),
        "Naive Bayes": classification.NaiveBayesLearner(),
        "Logistic Regression": classification.LogisticRegressionLearner(),
        "Random Forest": classification.RandomForestLearner(),
        "SVM": classification.SVMLearner(probability=True),
    }
    on_top = classification.LogisticRegressionLearner()
    header("Times as fast as Orange's Stacking", *learners)
    ratios = []
    for data in timing_sets(sets):
        table, cells = marked_table(data), []
        for learner in learners.values():
            per_view = [deepcopy(learner) for _ in views_of(table)]
            for copy, names in zip(per_view, views_of(table).values(), strict=True):
                copy.preprocessors = (KeepColumns(names), *learner.preprocessors)
            theirs = timed(StackedClassificationLearner(per_view, on_top, k=5), table, repeats=3)[1]
            ours = timed(MultiViewStackingLearner(learner, on_top, k=5, n_jobs=2), table, repeats=3)[1]
            ratios.append(theirs / ours)
            cells.append(f"{theirs / ours:.1f} ({ours:.2f} s)")
        row(data.name, *cells)
    print(f"\n{geometric_mean(ratios):.2f} times as fast, at worst {min(ratios):.2f}")


def prediction(sets):
    header("Set", "Learners", "Rows", "Ours", "Times as fast as multiviewstacking", "As StackingClassifier")
    for data in timing_sets(sets):
        X, views = data.complete.to_numpy(), positions(data.complete)
        for label, makers in {
            "forests": [forest],
            "kNN, Naive Bayes": [KNeighborsClassifier, GaussianNB],
        }.items():
            models = stacks(views, makers)
            del models["paper's class"]
            models["StackingClassifier"].cv = models["multiviewstacking"].k = models["ours"].k = 3
            for model in models.values():
                model.fit(X, data.y)
            for n_rows, repeats in ((1, 31), (10_000, 5)):
                rows = X[np.random.default_rng(0).integers(len(X), size=n_rows)]
                ours, peer, package = (
                    timed(model.predict_proba, rows, repeats=repeats)[1] for model in models.values()
                )
                row(
                    data.name,
                    label,
                    n_rows,
                    f"{ours * 1000:.1f} ms",
                    f"{package / ours:.1f}",
                    f"{peer / ours:.1f}",
                )
