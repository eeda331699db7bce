"""AUC and average precision of rows that several models predicted.

A model trained on more positives gives all its rows higher probabilities. Where its test rows have more
positives too, as under drift, that would count as skill. So rows are weighted to give every fold the same
share of positives, and no shift of a fold's predictions can then beat chance.

With few cases that is not enough. A row that its own model ranks well makes the other folds' models surer of
themselves, and AUC falls to about 0.45 on noise. It then compares only rows that share a fold.
"""

import numpy as np
from scipy.stats import rankdata
from scipy.stats.contingency import crosstab

from .base import Folding


def _evened(positive: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Each row's share of its fold that is on the other side. A fold of one side gets no weight."""
    shares = (np.bincount(folds, positive) / np.maximum(np.bincount(folds), 1))[folds]
    return np.where(positive, 1 - shares, shares)


def share_within_folds(classes: np.ndarray, folds: np.ndarray) -> float:
    """Return the share of the classes' variance that lies within folds. It is zero if each has one class."""
    counts = crosstab(folds, classes).count
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    overall = len(classes) - totals @ totals / len(classes)
    return float((len(classes) - np.sum((counts**2).sum(axis=1) / sizes)) / (overall or 1))


def _auc_within_folds(places: np.ndarray, positive: np.ndarray, folds: np.ndarray) -> float:
    """The mean of the folds' AUCs, each weighted by its pairs divided by its rows."""
    sizes, positives = np.bincount(folds), np.bincount(folds, positive)
    ranks = rankdata(folds * (places.max() + 1) - places) - (np.cumsum(sizes) - sizes)[folds]
    in_order = np.bincount(folds, ranks * positive) - positives * (positives + 1) / 2
    return float(np.sum(in_order / np.maximum(sizes, 1)) / _evened(positive, folds)[positive].sum())


def ranking_scores(values: np.ndarray, positive: np.ndarray, folding: Folding | None) -> tuple[float, float]:
    """Return AUC and average precision, or NaN if no fold has both positive and other rows."""
    weights = np.ones(len(values)) if folding is None else _evened(positive, folding.codes)
    if not weights[positive].any() or not weights[~positive].any():
        return np.nan, np.nan
    places = np.unique(-values, return_inverse=True)[1]

    def at_each_place(weights: np.ndarray) -> list[np.ndarray]:
        sums = [np.bincount(places, weights * side) for side in (positive, ~positive)]
        return [each / each.sum() for each in sums]

    true, false = at_each_place(weights)
    if folding is not None and folding.few:
        auc = _auc_within_folds(places, positive, folding.codes)
    else:
        auc = false @ (np.cumsum(true) - true / 2)
    if folding is not None and folding.even:  # all rows count, which matters where positives are few
        true, false = at_each_place(np.ones(len(values)))
    found, wrong = np.cumsum(true) * positive.mean(), np.cumsum(false) * (1 - positive.mean())
    return float(auc), float(true @ (found / np.maximum(found + wrong, 1e-300)))


def chance_average_precision(n_positives: int, n_rows: int) -> float:
    """Return the mean average precision of random rankings. With few rows it exceeds the positives' share."""
    harmonic = (1 / np.arange(1, n_rows + 1)).sum()
    return float((harmonic + (n_positives - 1) / max(n_rows - 1, 1) * (n_rows - harmonic)) / n_rows)
