"""Contributions and importances for the stacking estimators."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..core.data.dataset import Features
from ..core.explanation.importance import importances, view_of_columns, widened
from ..core.explanation.stack import contributions, warn_of_estimate
from ..core.stacking.model import FittedStack
from .validation import Layout


class Explaining:
    """Says which features drive the predictions."""

    stack_: FittedStack
    _layout: Layout
    _read: Callable[..., Features]

    def contributions(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Split each prediction into a contribution of each feature.

        `values.sum(axis=1) + base` is the predicted number, and for classes its softmax is the probabilities.
        With your own learners or another combiner they are estimates, and a `ViewWarning` says so.

        Returns
        -------
        values : ndarray of shape (n_samples, n_features, n_outputs)
        base : ndarray of shape (n_samples, n_outputs)
            The result for a typical row that has the same views.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from orangecontrib.multiview.estimators import MultiViewStackingClassifier
        >>> X, y = load_iris(return_X_y=True)
        >>> values, base = MultiViewStackingClassifier([[0, 1], [2, 3]]).fit(X, y).contributions(X[:5])
        >>> values.shape, base.shape
        ((5, 4, 3), (5, 3))
        """
        features = self._read(X)
        places = np.argsort(self._column_order(X))[self._layout.used].tolist()
        result, is_estimate = contributions(self.stack_, features, places, len(self._layout.names))
        warn_of_estimate(is_estimate)
        return result.values, result.base

    def feature_importances(self, X: Any) -> pd.DataFrame:
        """Say how much each feature contributes in these rows, and in which direction.

        Returns
        -------
        importances : DataFrame
            A row for each column of X, with "view", "importance" and "direction". With two classes, a
            positive direction means that higher values point to the second. With more, there is also an
            "importance for" and a "direction for" each class.
        """
        features = self._read(X)
        result, layout = importances(self.stack_, features), self._layout
        warn_of_estimate(result.is_estimate)
        views = {layout.used[column]: view for column, view in view_of_columns(self.stack_).items()}
        table: dict[str, Any] = {"view": [views.get(position) for position in range(len(layout.names))]}
        for name, values in result.columns(self.stack_.held_out.data.target.labels).items():
            table[name[0].lower() + name[1:]] = widened(values, layout.used, len(layout.names))
        return pd.DataFrame(table, index=layout.frame_labels or layout.names).iloc[self._column_order(X)]

    def _column_order(self, X: Any) -> np.ndarray:
        """The training columns' positions: in the order of X if it has just those, or else as they were."""
        names = self._layout.names
        given = list(map(str, X.columns)) if isinstance(X, pd.DataFrame) else names
        if self._layout.frame_labels is None or sorted(given) != sorted(names):
            return np.arange(len(names))
        return pd.Index(names).get_indexer(given)
