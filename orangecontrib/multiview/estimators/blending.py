"""One learner's held-out predictions as features, for stacks that you wire yourself."""

from typing import Any

import numpy as np
from sklearn.base import TransformerMixin, clone, is_regressor

from ..core.adapters.sklearn import EstimatorTrainer
from ..core.stacking.build import Settings, build_stack
from ..core.stacking.stack import Stack
from ..core.views.selection import Columns
from .base import BaseStacking


class BlendingTransformer(TransformerMixin, BaseStacking):
    """Turns X into an estimator's predictions: a probability per class, or one number.

    `transform` is for new rows. For the training rows, `blend`, `fit_blend` and `fit_transform` give
    held-out predictions, so that the next step does not learn from a model that saw the answers.

    Parameters
    ----------
    estimator : classifier or regressor
    blending, k, random_state, n_jobs
        As in `MultiViewStackingClassifier`.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> BlendingTransformer(GaussianNB(), k=3).fit_transform(X, y).shape
    (150, 3)
    """

    _learners_parameter = "estimator"

    def __init__(
        self,
        estimator: Any,
        blending: Any = "auto",
        k: int = 10,
        *,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.blending = blending
        self.k = k
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def _predicts_classes(self) -> bool:
        return hasattr(self.estimator, "predict_proba") or not is_regressor(self.estimator)

    def _build(self, columns: Columns) -> tuple[Stack, list[int]]:
        settings = Settings([self.estimator], "average", blending=self.blending, k=self.k, n_jobs=self.n_jobs)
        return build_stack(settings, {"all": columns.usable}, columns, EstimatorTrainer)

    def transform(self, X: Any) -> np.ndarray:
        """The fitted estimator's predictions.

        Returns
        -------
        features : ndarray of shape (n_samples, n_outputs)
        """
        return self._predict(X)

    def fit_blend(self, X: Any, y: Any, **fit_parameters: Any) -> tuple[np.ndarray, np.ndarray]:
        """Fit, and return the held-out predictions and the numbers of the rows that they are for.

        Returns
        -------
        features : ndarray of shape (n_held_out, n_outputs)
        rows : ndarray of shape (n_held_out,)
        """
        features = self.fit(X, y, **fit_parameters).meta_features_
        return features.to_numpy(), features.index.to_numpy()

    def blend(self, X: Any, y: Any, **fit_parameters: Any) -> tuple[np.ndarray, np.ndarray]:
        """As `fit_blend`, but this transformer stays as it is."""
        return clone(self).fit_blend(X, y, **fit_parameters)

    def fit_transform(self, X: Any, y: Any = None, **fit_parameters: Any) -> np.ndarray:
        """Fit, and return a held-out prediction for every row."""
        features, rows = self.fit_blend(X, y, **fit_parameters)
        if len(rows) < len(y):
            raise ValueError(
                f"Only {len(rows)} of {len(y)} rows were held out. Use fit_blend, which says which."
            )
        return features

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the predictions' columns."""
        return self.meta_features_.columns.str.removeprefix("all: ").to_numpy()
