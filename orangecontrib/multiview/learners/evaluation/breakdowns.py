"""Scores broken down by class, by pair of models and by subject, each cell with the rows behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from Orange.data import Table
from Orange.evaluation import Results
from Orange.misc.collections import natural_sorted

from ...core.data.text import labels
from ...core.exceptions import numbered
from ..data.cells import values_of
from ..data.survival import endpoints_of, outcome_columns
from ..data.tables import labelled_table


@dataclass(frozen=True)
class Breakdown:
    """A table of values with a row for each model, and a column for each class, subject or model."""

    title: str
    results: Results
    columns: list[str]
    values: np.ndarray
    higher_is_better: bool
    column_of_prediction: np.ndarray | None  # None where the columns are models too
    score: str = ""  # the name of the values

    @property
    def heading(self) -> str:
        """What the values are, for a plot."""
        return self.title if self.score else "Share of the rows on which two models agree"

    @property
    def table(self) -> Table:
        """The values."""
        names = numbered(["Model", *self.columns])[1:]
        return labelled_table(self.title, names, self.values, {"Model": self.results.learner_names})

    def rows(self, model: int, column: int) -> np.ndarray:
        """A cell's rows of `results.data`: those of its class or subject, or where two models disagree."""
        if self.column_of_prediction is not None:
            return np.unique(self.results.row_indices[self.column_of_prediction == column])
        return np.unique(self.results.row_indices[_disagree(self.results, model, column)])


def by_class(results: Results, brier: np.ndarray | None = None) -> Breakdown:
    """Recall by class; in regression, RMSE by quarter of the target.

    For survival it is the mean of `brier`, each model's loss on each row, by whether the event happened.
    """
    if endpoints := endpoints_of(results.domain):
        codes, events = pd.factorize(
            outcome_columns(results.data, endpoints)[results.row_indices, 1], sort=True
        )
        return _scored(
            "IBS by outcome", results, ["event" if e else "censored" for e in events], codes, brier
        )
    target = results.domain.class_var
    if target.is_discrete:
        codes, values = pd.factorize(results.actual, sort=True)
        return _scored("Recall by class", results, [target.values[int(value)] for value in values], codes)
    edges = np.unique(np.quantile(results.actual, [0.25, 0.5, 0.75]))
    _, codes = np.unique(np.searchsorted(edges, results.actual), return_inverse=True)
    ranges = pd.Series(results.actual).groupby(codes).agg(["min", "max"]).to_numpy()
    return _scored(
        "RMSE by range of the target", results, [f"{low:.4g} to {high:.4g}" for low, high in ranges], codes
    )


def by_group(results: Results, group: str | None, brier: np.ndarray | None = None) -> Breakdown | None:
    """Accuracy, RMSE or the mean of `brier`, for each subject."""
    if group is None:
        return None
    names = labels(values_of(results.data, results.domain[group])).to_numpy()[results.row_indices]
    subjects = natural_sorted(pd.unique(names))
    codes = pd.Index(subjects).get_indexer(names)
    score = "Accuracy" if results.domain.has_discrete_class else "RMSE" if brier is None else "IBS"
    return _scored(f"{score} by {group}", results, [name or "?" for name in subjects], codes, brier)


def _scored(
    title: str, results: Results, columns: list[str], codes: np.ndarray, brier: np.ndarray | None = None
) -> Breakdown:
    if brier is not None:
        means = np.array([np.bincount(codes, each) for each in brier]) / np.bincount(codes)
        return Breakdown(title, results, columns, means, False, codes, "IBS")
    classes = results.domain.has_discrete_class
    by_row = results.predicted == results.actual if classes else (results.predicted - results.actual) ** 2
    means = np.array([np.bincount(codes, each) for each in by_row]) / np.bincount(codes)
    score = "CA" if classes else "RMSE"
    return Breakdown(title, results, columns, means if classes else np.sqrt(means), classes, codes, score)


def by_agreement(results: Results) -> Breakdown:
    """The share of rows on which two models agree."""
    models = range(len(results.predicted))
    values = np.array(
        [[1 - _disagree(results, first, second).mean() for second in models] for first in models]
    )
    return Breakdown("Agreement", results, results.learner_names, values, True, None)


def _disagree(results: Results, first: int, second: int) -> np.ndarray:
    """Numbers agree within half the target's standard deviation, and risks within half of the stack's."""
    scale = results.predicted[-1] if endpoints_of(results.domain) else results.actual
    tolerance = 0 if results.domain.has_discrete_class else scale.std() / 2
    return np.abs(results.predicted[first] - results.predicted[second]) > tolerance
