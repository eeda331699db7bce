"""Loss where a few columns matter among many. The real sets are in the data folder's `wide` folder."""

import pickle

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold

from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from .common import geometric_mean, header, row, timed
from .sets import Set, load_sets, positions

#: The best loss of R's glmnet (lasso, and elastic net with alpha 0.3, tuned by five inner folds) and ranger,
#: on all columns and the same folds. They are recorded here so that the benchmark needs no R.
BEST_PEERS = {
    "ibd": (0.774, "forest"),
    "pregnancy": (13.3, "lasso"),
    "prostate": (0.260, "lasso"),
    "tox171": (0.218, "elastic net"),
    "srbct": (0.051, "lasso"),
    "colon": (0.465, "lasso"),
    "needle": (0.371, "lasso"),
    "madelon": (0.606, "forest"),
    "fifty": (0.500, "lasso"),
}
WITH_INTERACTIONS = ("madelon", "fifty")


def simulated():
    def in_views(name, X, y, n_views):
        names = [f"v{i * n_views // X.shape[1]}__{i}" for i in range(X.shape[1])]
        return Set(name, pd.DataFrame(X, columns=names), y)

    generator, y = np.random.default_rng(0), np.arange(200) % 2
    X = generator.normal(size=(200, 6000))
    X[:, generator.choice(6000, 10, replace=False)] += 0.9 * y[:, None]
    yield in_views("needle", X, y, 3)
    yield in_views("fifty", *make_classification(2000, 500, n_informative=20, random_state=0), 50)


def measure(model, data, **per_row):
    """The loss over the pooled test rows, and the mean seconds to fit."""
    splitter = StratifiedKFold(5, shuffle=True, random_state=3) if data.groups is None else GroupKFold(5)
    X, losses, seconds = data.X.to_numpy(float), [], []
    for train, test in list(splitter.split(X, data.y, data.groups))[: 2 if len(X) > 1000 else 5]:
        extras = {name: values[train] for name, values in per_row.items() if values is not None}
        seconds.append(timed(model.fit, X[train], data.y[train], **extras)[1])
        if data.is_regression:
            losses += [*(model.predict(X[test]) - data.y[test]) ** 2]
        else:
            right = model.predict_proba(X[test])[np.arange(len(test)), data.y[test]]
            losses += [*-np.log(np.maximum(right, 1e-6))]
    return float(np.mean(losses)), float(np.mean(seconds))


def few_useful_columns(folder):
    sets = {} if folder is None else load_sets(folder / "wide")
    sets |= {each.name: each for each in simulated()}
    header("Set", "Our loss", "Best peer's", "Ratio", "To gradient boosting", "Seconds", "Saved, MB")
    ratios = []
    for name, (theirs, peer) in BEST_PEERS.items():
        if (data := sets.get(name)) is None:
            continue
        if data.groups is None:  # the files number their classes, and only pregnancy has a numeric target
            data.y = pd.factorize(data.y, sort=True)[0]
        kind = MultiViewStackingRegressor if data.is_regression else MultiViewStackingClassifier
        ours, seconds = measure(model := kind(positions(data.X)), data, groups=data.groups)
        to_boosting = ""
        if name in WITH_INTERACTIONS:
            to_boosting = ours / measure(HistGradientBoostingClassifier(random_state=0), data)[0]
        ratios.append(ours / theirs)
        row(
            name, ours, f"{theirs} ({peer})", ratios[-1], to_boosting, seconds, len(pickle.dumps(model)) / 1e6
        )
    print(f"\nTo each set's best peer: {geometric_mean(ratios):.3f}, at worst {max(ratios):.2f}")
