"""The methods with which a stack's Orange model explains itself."""

from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ...core.explanation.importance import importances
from ...core.explanation.stack import contributions, warn_of_estimate
from ...core.parallel import Progress, no_progress
from ..data.tables import TableFeatures
from ..views.marks import Marks
from . import adapters  # noqa: F401  (it registers Orange's classes with the engine)
from .tables import feature_table


class Explaining:
    """Says which features drive the predictions."""

    domain: Domain
    marks: Marks
    predictor: Any
    _used: list[int]
    features_of: Callable[..., TableFeatures]

    def contributions(self, data: Table) -> tuple[np.ndarray, np.ndarray]:
        """Split each prediction into a contribution of each feature.

        `values.sum(axis=1) + base` is the predicted number, and for classes its softmax is the probabilities.
        With your own learners or another combiner they are estimates, and a `ViewWarning` says so.

        Returns
        -------
        values : ndarray of shape (n_samples, n_features, n_outputs)
            The features are those of the model's domain.
        base : ndarray of shape (n_samples, n_outputs)
            The result for a typical row that has the same views.

        Examples
        --------
        >>> from orangecontrib.multiview import MultiViewStackingLearner, assign_views
        >>> iris = assign_views(Table("iris"))
        >>> values, base = MultiViewStackingLearner()(iris).contributions(iris[:5])
        >>> values.shape, base.shape
        ((5, 4, 3), (5, 3))
        """
        width = len(self.domain.attributes)
        result, is_estimate = contributions(self.predictor, self.features_of(data), self._used, width)
        warn_of_estimate(is_estimate)
        return result.values, result.base

    def feature_importances(self, data: Table, progress_callback: Progress = no_progress) -> Table:
        """Say how much each feature contributes in these rows, and in which direction.

        Returns
        -------
        importances : Table
            A row for each feature of the model's domain, with the metas "Feature" and "View", and the columns
            "Importance" and "Direction". With two classes, a positive direction means that higher values
            point to the second. With more, there is also an "Importance for" and a "Direction for" each.
        """
        result = importances(self.predictor, self.features_of(data), progress_callback)
        warn_of_estimate(result.is_estimate)
        columns = result.columns(self.predictor.held_out.data.target.labels)
        return feature_table(columns, self.domain.attributes, self._used, self.marks.views)
