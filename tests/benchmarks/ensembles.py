"""Bagging, forests and out-of-bag importance against scikit-learn's."""

import numpy as np
from Orange import classification, modelling
from Orange.data import Table
from Orange.evaluation import AUC, CA, MSE, CrossValidation
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.multiview import BaggedLearner, BoostedLearner, ForestLearner, OOBImportance, assign_views

from ..apis import as_table
from .common import header, row, timed, timing_sets

MEMBERS = 50
REPEATS = 3
SECONDS_TO_WARM_UP = 10


def bagging(sets):
    """Both sides have two jobs. A ratio is how many times as fast we are."""
    header("Set", "Learner", "scikit-learn", "Ours", "Ratio, last fits", "First fits", "Predicting")
    for each in timing_sets(sets):
        X = each.complete.copy()
        X[:] = scale(X)
        table = as_table(X, each.y.astype(str))
        kinds = DecisionTreeClassifier, LogisticRegression, KNeighborsClassifier, GaussianNB, SVC
        pairs = {
            kind.__name__: (
                BaggingClassifier(kind(), MEMBERS, n_jobs=2),
                BaggedLearner(kind(), MEMBERS, n_jobs=2),
            )
            for kind in kinds
        }
        pairs["forest"] = RandomForestClassifier(min_samples_split=5, n_jobs=2), ForestLearner(n_jobs=2)
        for name, (peer, learner) in pairs.items():
            _, peer_fits = fits(peer.fit, table.X, table.Y)
            model, our_fits = fits(learner, table)
            first, last = (
                [np.median(seconds[part]) for seconds in (peer_fits, our_fits)]
                for part in (slice(REPEATS), slice(-REPEATS, None))
            )
            predicting = timed(peer.predict, table.X)[1] / timed(model, table)[1]
            row(each.name, name, *map(float, last), last[0] / last[1], first[0] / first[1], predicting)


def fits(fit, *data):
    """The model, and the seconds of each of enough fits for worker processes to have paid for their start."""
    seconds = []
    while len(seconds) < REPEATS or sum(seconds) < SECONDS_TO_WARM_UP:
        model, elapsed = timed(fit, *data)
        seconds.append(elapsed)
    return model, seconds


def importance(sets):
    """Ours includes its forest, and the views' importances."""
    header("Set", "Forest and permutation_importance", "Ours", "Ratio")
    for each in timing_sets(sets):
        table = assign_views(as_table(each.complete, each.y.astype(str)))

        def peer(X=table.X, y=table.Y):
            forest = RandomForestClassifier(n_jobs=2).fit(X, y).set_params(n_jobs=None)
            return permutation_importance(forest, X, y, n_repeats=5, n_jobs=2)

        _, theirs = timed(peer)
        _, ours = timed(lambda table=table: OOBImportance(n_jobs=2)(table), repeats=3)
        row(each.name, theirs, ours, theirs / ours)


def classic(folder):
    """The tables of Orange 2.7's manual, with 3 folds and 10 repeats. It reads FOLDER/classic."""

    def scores(data, learners, score):
        results = [CrossValidation(k=3, random_state=seed)(data, learners) for seed in range(10)]
        assert not any(any(each.failed) for each in results)
        return np.mean([score(each) for each in results], axis=0).tolist()

    print("housing, MSE of 50 trees:", *scores(Table("housing"), [ForestLearner(50)], MSE))
    print("iris, importances:", OOBImportance()(Table("iris")).round(2))
    if folder is None:
        return
    bupa, lymphography = (Table(str(folder / "classic" / f"{name}.tab")) for name in ("bupa", "lymphography"))
    print("bupa, AUC of 50 trees:", *scores(bupa, [ForestLearner(50)], AUC), "\n")
    header("lymphography, accuracy", "Alone", "Bagged", "Boosted")
    trees = {
        "The Tree widget": modelling.TreeLearner(binarize=True, min_samples_leaf=2, min_samples_split=5),
        "TreeLearner": classification.TreeLearner(),
        "SklTreeLearner": classification.SklTreeLearner(random_state=0),
        "SimpleTreeLearner": classification.SimpleTreeLearner(),
    }
    for name, tree in trees.items():
        row(name, *scores(lymphography, [tree, BaggedLearner(tree), BoostedLearner(tree)], CA))
