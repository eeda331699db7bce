"""Conformal sets and intervals for the stacking estimators."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..core.data.dataset import Features
from ..core.prediction.conformal import predict_regions
from ..core.prediction.profile import unusual_views
from ..core.stacking.model import FittedStack


class Flagging:
    stack_: FittedStack
    _read: Callable[..., Features]

    def unusual_views(self, X: Any) -> pd.DataFrame:
        """Flag the views in which a row is unlike any training row.

        Returns
        -------
        flags : DataFrame of booleans, of shape (n_samples, n_views)
        """
        features = self._read(X)
        flags = unusual_views(self.stack_.profile, self.stack_.needs.views, features)
        return pd.DataFrame(flags, index=X.index if isinstance(X, pd.DataFrame) else None)


class PredictingSets(Flagging):
    """For a classifier."""

    def predict_sets(self, X: Any, coverage: float = 0.9, by_class: bool = False) -> np.ndarray:
        """Predict sets of classes that hold the true one in a chosen share of new rows.

        Parameters
        ----------
        X : array, sparse matrix, data frame, or a list or mapping of those
        coverage : float, default=0.9
        by_class : bool, default=False
            Whether the coverage must hold within each class, and so also for a rare one.

        Returns
        -------
        sets : ndarray of booleans, of shape (n_samples, n_classes)

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from orangecontrib.multiview.estimators import MultiViewStackingClassifier
        >>> X, y = load_iris(return_X_y=True)
        >>> MultiViewStackingClassifier([[0, 1], [2, 3]]).fit(X, y).predict_sets(X[:1]).tolist()
        [[True, False, False]]
        """
        features = self._read(X)
        return predict_regions(self.stack_, features, coverage, by_class)


class PredictingIntervals(Flagging):
    """For a regressor."""

    def predict_intervals(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """Predict intervals that hold the true value in a chosen share of new rows.

        Parameters
        ----------
        X : array, sparse matrix, data frame, or a list or mapping of those
        coverage : float, default=0.9

        Returns
        -------
        intervals : ndarray of shape (n_samples, 2)
            The lower and the upper ends.
        """
        features = self._read(X)
        return predict_regions(self.stack_, features, coverage)
