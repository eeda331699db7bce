"""Which features drive a stack, and how sure its predictions are. The peers are `shap` and `mapie`."""

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold

from orangecontrib.multiview import assign_views, evaluate_features
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from ..apis import as_table
from .common import geometric_mean, header, row, timed
from .sets import load_sets, positions

COVERAGE, TOP = 0.9, 20
#: SHAP's model-agnostic explainer is timed on so many rows, and its time is scaled to all of them.
ROWS_FOR_SHAP = 2


def with_wide_sets(sets, folder):
    wide = load_sets(folder / "wide") if folder and (folder / "wide").is_dir() else {}
    return sets | wide


def fitted(data, train, X=None):
    kind = MultiViewStackingRegressor if data.is_regression else MultiViewStackingClassifier
    groups = None if data.groups is None else data.groups[train]
    return kind(positions(data.X)).fit(
        data.X.iloc[train] if X is None else X[train], data.y[train], groups=groups
    )


def needle(seed, shift):
    """200 rows by 6000 columns. Of ten true columns, five are raised in the second class and five lowered."""
    generator, y = np.random.default_rng(seed), np.arange(200) % 2
    X, true, signs = (
        generator.normal(size=(200, 6000)),
        generator.choice(6000, 10, False),
        np.tile([1, -1], 5),
    )
    X[:, true] += shift * y[:, None] * signs
    frame = pd.DataFrame(X, columns=[f"v{i // 2000}__{i}" for i in range(6000)])
    return assign_views(as_table(frame, np.array(["a", "b"], dtype=object)[y])), true, signs


def needles(_sets, runs=5, random_runs=20):
    header("Run", "True among the top 10", "With the right sign", "True and reliable", "False and reliable")
    for seed in range(runs):
        data, true, signs = needle(seed, 0.9)
        importance, direction, _, reliable = evaluate_features(data).X.T
        found = np.isin(true, np.argsort(-importance)[:10])
        right = found & (direction[true] * signs > 0)
        row(seed, found.sum(), right.sum(), reliable[true].sum(), np.delete(reliable, true).sum())
    counts = [
        evaluate_features(needle(100 + seed, 0)[0]).get_column("Reliable").sum()
        for seed in range(random_runs)
    ]
    print(f"\nWith random labels, nothing is reliable in {counts.count(0)} of {random_runs} runs.")


def blanking(sets, names=("htad", "dermatology", "nutrimouse", "breast_cancer", "pixels")):
    """Each method ranks on half of the test rows. Its first features get their means in the other half."""
    import shap

    header("Set", "Largest error", "Log loss", "Ours blanked", "Permutation's", "SHAP's", "Random")
    for data in (sets[name] for name in names if name in sets):
        (train, test), X = data.splits()[0], data.complete.to_numpy()
        model, (ranked, judged) = fitted(data, train, X), np.array_split(test, 2)
        values, base = model.contributions(X[test])
        error = np.abs(softmax(values.sum(axis=1) + base, axis=1) - model.predict_proba(X[test])).max()

        def loss(model, X, y):
            return log_loss(y, model.predict_proba(X), labels=model.classes_)

        means, ranked = X[train].mean(axis=0), ranked[:200]
        permuted = permutation_importance(
            model, X[ranked], data.y[ranked], scoring=lambda *each: -loss(*each), n_repeats=3, random_state=0
        )
        explainer = shap.KernelExplainer(model.predict_proba, means[None])
        scores = [
            model.feature_importances(X[ranked])["importance"].to_numpy(),
            permuted.importances_mean,
            np.abs(explainer.shap_values(X[ranked[:20]], silent=True, l1_reg=False)).mean(axis=(0, 2)),
            np.random.default_rng(0).random(len(means)),
        ]
        masks = [np.isin(np.arange(len(means)), np.argsort(-each)[:TOP]) for each in scores]
        losses = [loss(model, np.where(mask, means, X[judged]), data.y[judged]) for mask in [False, *masks]]
        row(data.name, float(error), *losses)


def explanation_speed(sets):
    import shap

    header("Set", "Fit", "Importances", "In fits", "One row", "SHAP, scaled", "Times as fast")
    for data in (sets[name] for name in ("ibd", "breast_cancer") if name in sets):
        X, rows = data.complete.to_numpy(), np.arange(len(data.y))
        model, fit = timed(fitted, data, rows, X, repeats=3)
        ours, one = (
            timed(model.feature_importances, X, repeats=3)[1],
            timed(model.contributions, X[:1], repeats=3)[1],
        )
        # Ten centres as the background, as SHAP advises. Its default of 100 rows takes ten times as long.
        explainer = shap.KernelExplainer(model.predict_proba, shap.kmeans(X, 10))
        theirs = timed(explainer.shap_values, X[:ROWS_FOR_SHAP], silent=True)[1] * len(X) / ROWS_FOR_SHAP
        row(data.name, fit, ours, ours / fit, one, theirs, round(theirs / ours))


def covered(model, X, y):
    """Whether each row's set or interval holds the truth, and its size."""
    if hasattr(model, "predict_sets"):
        sets = model.predict_sets(X, COVERAGE)
        return sets[np.arange(len(y)), y], sets.sum(axis=1)
    intervals = model.predict_intervals(X, COVERAGE)
    return (intervals[:, 0] <= y) & (y <= intervals[:, 1]), np.diff(intervals)[:, 0]


def coverage(sets):
    header("Set", "Test rows", "Coverage", "Size", "Without the best view", "Size", "Flagged")
    everything = []
    for data in sets.values():
        results = []
        for train, test in data.splits()[: 2 if len(data.y) >= 1000 and data.groups is None else None]:
            model, X, y = fitted(data, train), data.X.iloc[test], data.y[test]
            views = positions(data.X)
            blanked = X.copy()
            blanked[X.columns[views[np.argmax([*model.view_weights_.values()][: len(views)])]]] = np.nan
            flagged = model.unusual_views(X).any(axis=1)
            results.append([*covered(model, X, y), *covered(model, blanked, y), flagged])
        everything.append(means := np.hstack(results).mean(axis=1))
        row(data.name + " (new subjects)" * (data.groups is not None), np.hstack(results).shape[1], *means)
    means = np.mean(everything, axis=0)
    row("Mean", "", means[0], "", means[2], "", means[4])


def against_mapie(sets, n_splits=1):
    from mapie.classification import CrossConformalClassifier

    header("Set", "Coverage", "Size", "Seconds", "MAPIE's coverage", "Size", "Seconds")
    ratios = []
    for data in (each for each in sets.values() if not each.is_regression):
        X, y, results = data.complete.to_numpy(), data.y, []
        for train, test in data.splits()[:n_splits]:

            def ours(data=data, train=train, test=test, X=X):
                return fitted(data, train, X).predict_sets(X[test], COVERAGE)

            def theirs(data=data, train=train, test=test, X=X, y=y):
                groups = None if data.groups is None else data.groups[train]
                folds = 5 if groups is None else GroupKFold(5)
                peer = CrossConformalClassifier(
                    RandomForestClassifier(random_state=0), COVERAGE, cv=folds, random_state=0
                )
                return peer.fit_conformalize(X[train], y[train], groups=groups).predict_set(X[test])[1][
                    :, :, 0
                ]

            results.append([])
            for found, seconds in (timed(ours), timed(theirs)):
                results[-1] += [
                    found[np.arange(len(test)), y[test]].mean(),
                    found.sum(axis=1).mean(),
                    seconds,
                ]
        means = np.mean(results, axis=0)
        ratios.append((means[1] / means[4], means[5] / means[2]))
        row(data.name, *means)
    size, speed = map(geometric_mean, zip(*ratios, strict=True))
    print(f"\nOur sets have {size:.2f} of the size, and come {speed:.1f} times as fast (geometric means).")


def broken_views(sets):
    header("Set", "Fault", "Flagged", "Accuracy", "With the view absent")
    for name, view, fault, broken in (
        ("ibd", 1, "logarithms", np.log1p),
        ("htad", 0, "zeros", lambda cells: 0 * cells),
        ("htad", 1, "zeros", lambda cells: 0 * cells),
        ("digits", 0, "another unit", lambda cells: 1000 * cells),
    ):
        if data := sets.get(name):
            train, test = data.splits()[0]
            model, columns = fitted(data, train), data.X.columns[positions(data.X)[view]]
            X, absent = data.X.iloc[test].copy(), data.X.iloc[test].copy()
            X[columns], absent[columns] = broken(X[columns]), np.nan
            flagged = model.unusual_views(X).iloc[:, view].mean()
            row(name, fault, flagged, model.score(X, data.y[test]), model.score(absent, data.y[test]))
