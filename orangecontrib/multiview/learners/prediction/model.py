"""The methods with which a stack's Orange model says how far a prediction can be trusted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.prediction.conformal import predict_regions
from ...core.prediction.profile import unusual_views
from ..data.tables import TableFeatures


class Calibrating:
    """Conformal sets and intervals, and the flag for unusual views."""

    predictor: Any
    features_of: Callable[..., TableFeatures]

    def predict_sets(self, data: Table, coverage: float = 0.9, by_class: bool = False) -> np.ndarray:
        """Predict sets of classes that hold the true one in a chosen share of new rows.

        Parameters
        ----------
        data : Table
        coverage : float, default=0.9
        by_class : bool, default=False
            Whether the coverage must hold within each class, and so also for a rare one.

        Returns
        -------
        sets : ndarray of booleans, of shape (n_samples, n_classes)
            The classes are those of the model's domain.

        Examples
        --------
        >>> from orangecontrib.multiview import MultiViewStackingLearner, assign_views
        >>> iris = assign_views(Table("iris"))
        >>> MultiViewStackingLearner()(iris).predict_sets(iris[:1]).tolist()
        [[True, False, False]]
        """
        if not self.predictor.held_out.data.target.choose(classes=True, numbers=False):
            raise ValueError("This model predicts numbers, which have no sets. Call predict_intervals.")
        return predict_regions(self.predictor, self.features_of(data), coverage, by_class)

    def predict_intervals(self, data: Table, coverage: float = 0.9) -> np.ndarray:
        """Predict intervals that hold the true value in a chosen share of new rows.

        Parameters
        ----------
        data : Table
        coverage : float, default=0.9

        Returns
        -------
        intervals : ndarray of shape (n_samples, 2)
            The lower and the upper ends.
        """
        if not self.predictor.held_out.data.target.choose(classes=False, numbers=True):
            raise ValueError("This model predicts classes, which have no intervals. Call predict_sets.")
        return predict_regions(self.predictor, self.features_of(data), coverage)

    def unusual_views(self, data: Table) -> dict[str, np.ndarray]:
        """Flag the views in which a row is unlike any training row.

        Returns
        -------
        flags : dict
            For each view, a boolean for each row.
        """
        return unusual_views(self.predictor.profile, self.predictor.needs.views, self.features_of(data))
