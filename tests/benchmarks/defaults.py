"""Accuracy and fitting time, with everybody at default settings."""

import pickle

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
    """Means over the splits: error rate and log loss, or squared error."""
    scores = []
    for train, test in data.splits():
        extras = {name: values[train] for name, values in per_row.items() if values is not None}
        model = make().fit(X.iloc[train], data.y[train], **extras)
        truth = data.y[test]
        if data.is_regression:
            scores.append([np.mean((model.predict(X.iloc[test]) - truth) ** 2)])
        else:
            probabilities = model.predict_proba(X.iloc[test])
            loss = -np.log(np.maximum(probabilities[np.arange(len(test)), truth], 1e-6)).mean()
            scores.append([np.mean(probabilities.argmax(axis=1) != truth), loss])
    return np.mean(scores, axis=0)


def measure_ours(data):
    kind = MultiViewStackingRegressor if data.is_regression else MultiViewStackingClassifier
    return measure(lambda: kind(positions(data.X)), data.X, data, groups=data.groups)


def classifiers(data):
    views, rarest_class = positions(data.complete), np.bincount(data.y[data.splits()[0][0]]).min()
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
    header("Set", "Ours: error / log loss", PACKAGE, STACKING, "Best peer's log loss", "Ours to best")
    to_package, to_best = [], []
    for data in [data for data in sets.values() if not data.is_regression]:
        peers = {name: measure(make, data.complete, data) for name, make in classifiers(data).items()}
        ours, best = measure_ours(data), min(peers, key=lambda name: peers[name][1])
        to_best.append(ours[1] / peers[best][1])
        if PACKAGE in peers:
            to_package.append(ours / peers[PACKAGE])
        pairs = [
            "raises" if scores is None else "{:.3f} / {:.3f}".format(*scores)
            for scores in (ours, peers.get(PACKAGE), peers[STACKING])
        ]
        row(data.name, *pairs, f"{peers[best][1]:.3f} ({best})", f"{to_best[-1]:.2f}")
    error, loss = map(geometric_mean, np.transpose(to_package))
    print(f"\nTo {PACKAGE}: log loss {loss:.3f}, error {error:.3f}")
    print(f"To each set's best peer: log loss {geometric_mean(to_best):.3f}, at worst {max(to_best):.2f}")


def speed(sets):
    """Seconds to fit on the first split. Ours are short, so they are a median of three."""
    header("Set", "Ours", PACKAGE, STACKING, "Our saved model, MB")
    speed_ups = {PACKAGE: [], STACKING: []}
    for data in [data for data in sets.values() if not data.is_regression]:
        train, makers, theirs = data.splits()[0][0], classifiers(data), dict.fromkeys(speed_ups, "raises")
        groups = None if data.groups is None else data.groups[train]
        fit = MultiViewStackingClassifier(positions(data.X)).fit
        model, ours = timed(fit, data.X.iloc[train], data.y[train], groups=groups, repeats=3)
        for name in speed_ups.keys() & makers.keys():
            theirs[name] = timed(makers[name]().fit, data.complete.iloc[train], data.y[train])[1]
            speed_ups[name].append(theirs[name] / ours)
        row(data.name, ours, *theirs.values(), len(pickle.dumps(model)) / 1e6)
    print()
    for name, ratios in speed_ups.items():
        print(f"To {name}: {geometric_mean(ratios):.1f} times as fast")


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
