"""The weights' solvers, and missing views."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss

from orangecontrib.multiview.core.parallel import single_threaded_blas
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..core.stacking.problems import loss, mixture, simulated, solved_numerically
from .common import header, row, timed, timing_sets
from .sets import positions


def checked_loss(weights, held_out, data):
    """The same loss through scikit-learn's log_loss, which is how a user would write it."""
    mixed = mixture(weights, held_out)
    return log_loss(data.y, mixed / mixed.sum(axis=1, keepdims=True))


def weights(_sets):
    held_out, data = simulated(2000, 6, 10)
    header(
        "Combiner",
        "Ours",
        "SLSQP on scikit-learn's log_loss",
        "SLSQP on a loss in NumPy",
        "Log loss: ours, SLSQP's",
    )
    for name in ("weights", "class-weights"):
        with single_threaded_blas():
            fit, ours = timed(COMBINERS[name].fit, [], held_out, data, 0, repeats=9)
            peers = [
                timed(solved_numerically, held_out, data, name != "weights", objective=objective, repeats=3)
                for objective in (checked_loss, loss)
            ]
        times = [f"{seconds * 1000:.0f} ms: {seconds / ours:.0f} times ours" for _, seconds in peers]
        row(
            name,
            f"{ours * 1000:.1f} ms",
            *times,
            f"{loss(fit.weights, held_out, data):.6f}, {peers[0][0]:.6f}",
        )


def missing_views(sets):
    header("Set", "View blanked at prediction", "Accuracy", "Of a stack trained without it")
    for data in timing_sets(sets):
        X, views, (train, test) = data.complete.to_numpy(), positions(data.complete), data.splits()[0]
        stack = MultiViewStackingClassifier(views).fit(X[train], data.y[train])
        for view in views:
            blanked = X[test]
            blanked[:, view] = np.nan
            without = MultiViewStackingClassifier([other for other in views if other is not view])
            accuracies = (
                stack.score(blanked, data.y[test]),
                without.fit(X[train], data.y[train]).score(X[test], data.y[test]),
            )
            row(
                data.name,
                data.X.columns[view[0]].split("_")[0],
                *(f"{accuracy:.3f}" for accuracy in accuracies),
            )

    X, y = make_classification(4000, 250, n_informative=100, n_classes=4, random_state=0)
    views = np.arange(250).reshape(50, 5)
    print()
    header("Share of 50 views missing", "Fit on 2000 rows and predict 2000", "Times the complete data's")
    seconds = {}
    for share in (0, 0.02, 0.2):
        gappy = np.where(np.repeat(np.random.default_rng(0).random((4000, 50)) < share, 5, axis=1), np.nan, X)
        stack = MultiViewStackingClassifier(views)
        seconds[share] = timed(stack.fit, gappy[:2000], y[:2000])[1] + timed(stack.predict, gappy[2000:])[1]
        row(f"{share:.0%}", f"{seconds[share]:.1f} s", f"{seconds[share] / seconds[0]:.2f}")
