"""Accuracy and fitting time, with everybody at default settings."""

import multiviewstacking
import numpy as np
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from .common import confined, geometric_mean, header, row, timed
from .sets import positions

PACKAGE, STACKING = "multiviewstacking", "StackingClassifier"


def measure(make, X, data, **per_row):
    """Means over the splits: error rate, log loss and seconds to fit; or squared error and seconds."""
    scores = []
    for train, test in data.splits():
        extras = {name: values[train] for name, values in per_row.items() if values is not None}
        model, seconds = timed(make().fit, X.iloc[train], data.y[train], **extras)
        truth = data.y[test]
        if data.is_regression:
            scores.append([np.mean((model.predict(X.iloc[test]) - truth) ** 2), seconds])
        else:
            probabilities = model.predict_proba(X.iloc[test])
            loss = -np.log(np.maximum(probabilities[np.arange(len(test)), truth], 1e-6)).mean()
            scores.append([np.mean(probabilities.argmax(axis=1) != truth), loss, seconds])
    return np.mean(scores, axis=0)


def measure_ours(data):
    kind = MultiViewStackingRegressor if data.is_regression else MultiViewStackingClassifier
    return measure(lambda: kind(positions(data.X)), data.X, data, groups=data.groups)


def classifiers(views, rarest_class):
    forest = ensemble.RandomForestClassifier(random_state=0)
    peers = {
        STACKING: lambda: ensemble.StackingClassifier(confined([forest] * len(views), views), n_jobs=2),
        "forest": lambda: forest,
        "SVM": lambda: make_pipeline(StandardScaler(), SVC(probability=True, random_state=0)),
        "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    }
    if rarest_class >= 10:  # below its ten folds, the package raises
        peers[PACKAGE] = lambda: multiviewstacking.MultiViewStacking(views)
    return peers


def classification(sets):
    header(
        "Set", "Ours: error / log loss / seconds", PACKAGE, STACKING, "Best peer's log loss", "Ours to best"
    )
    to_package, to_best, speed_ups = [], {}, []
    for data in [data for data in sets.values() if not data.is_regression]:
        rarest_class = np.bincount(data.y[data.splits()[0][0]]).min()
        makers = classifiers(positions(data.complete), rarest_class)
        peers = {name: measure(make, data.complete, data) for name, make in makers.items()}
        ours, best = measure_ours(data), min(peers, key=lambda name: peers[name][1])
        to_best[data.name] = ours[1] / peers[best][1]
        speed_ups.append(peers[STACKING][2] / ours[2])
        if PACKAGE in peers:
            to_package.append(ours / peers[PACKAGE])
        triples = [
            "raises" if scores is None else "{:.3f} / {:.3f} / {:.2f}".format(*scores)
            for scores in (ours, peers.get(PACKAGE), peers[STACKING])
        ]
        row(data.name, *triples, f"{peers[best][1]:.3f} ({best})", f"{to_best[data.name]:.2f}")
    error, loss, seconds = map(geometric_mean, np.transpose(to_package))
    print(f"\nTo {PACKAGE}: log loss {loss:.3f}, error {error:.3f}, {1 / seconds:.1f} times as fast")
    ratios = to_best.values()
    print(f"To each set's best peer: log loss {geometric_mean(ratios):.3f}, at worst {max(ratios):.2f}")
    print(f"To {STACKING}: {geometric_mean(speed_ups):.1f} times as fast")


def regressors(views):
    forest = ensemble.RandomForestRegressor(random_state=0, n_jobs=2)
    return {
        "StackingRegressor": lambda: ensemble.StackingRegressor(confined([forest] * len(views), views)),
        "forest": lambda: forest,
        "boosting": lambda: ensemble.GradientBoostingRegressor(random_state=0),
        "histogram boosting": lambda: ensemble.HistGradientBoostingRegressor(random_state=0),
        "ridge": lambda: make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 4, 13))),
    }


def regression(sets):
    header("Set", "Our squared error", "Best peer's", "Ratio")
    ratios = []
    for data in [data for data in sets.values() if data.is_regression]:
        makers = regressors(positions(data.complete))
        peers = {name: measure(make, data.complete, data)[0] for name, make in makers.items()}
        ours, best = measure_ours(data)[0], min(peers, key=peers.get)
        ratios.append(ours / peers[best])
        row(data.name, f"{ours:.4g}", f"{peers[best]:.4g} ({best})", f"{ratios[-1]:.3f}")
    print(f"\nTo each set's best peer: {geometric_mean(ratios):.3f}, at worst {max(ratios):.3f}")
