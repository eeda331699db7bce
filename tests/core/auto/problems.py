import numpy as np

from orangecontrib.multiview.core.auto.problem import Problem
from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.targets import Numbers
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor


def problem(n_rows, width, block_size=None, change=None, signal=lambda points: points[:, 0]):
    """Points and a numeric target, which is raised in the rows of `change`."""
    generator = np.random.default_rng(0)
    points = (generator.normal(size=(n_rows, width)) / np.sqrt(width)).astype(np.float32)
    y = signal(points) + generator.normal(0, 0.1, n_rows)
    if change is not None:
        y[change] += 5
    features, weights = ArrayFeatures(points[:, :0], ()), generator.uniform(0.2, 3, n_rows)
    data = Dataset(features, y, Numbers(), weights=weights)
    return points, Problem(data, block_size and np.arange(n_rows) // block_size, 0)


def held_out(fitted, task):
    return fitted.held_out(np.arange(len(task.data)))[0, :, 0]


def fitted_stack(X, y, views=None, **keywords):
    kind = MultiViewStackingRegressor if y.dtype.kind == "f" else MultiViewStackingClassifier
    return kind(views).fit(X, y, **keywords)


def score(X, y, n_rows, views=None):
    """Accuracy or R2 on the rows after the first `n_rows`."""
    return fitted_stack(X[:n_rows], y[:n_rows], views).score(X[n_rows:], y[n_rows:])


def scorers(stack):
    """The scorers of all members, and those inside them."""
    found = [scorer for model in stack.stack_.predictors for _, some in model.parts for scorer in some]
    for scorer in found:
        found += [getattr(scorer, name) for name in ("scorer", "ridge") if hasattr(scorer, name)]
    return found
