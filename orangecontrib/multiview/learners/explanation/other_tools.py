"""What Orange3-Explain, and scikit-learn's inspection behind it, expect of an Orange model."""

from typing import Any

import numpy as np
from Orange.base import Model

#: Its ICE sets these on a model to pass it off as an estimator. Pickle refuses such local functions.
_DISGUISE = ("fit", "fit_", "__sklearn_tags__")


class Inspectable(Model):
    """A model that other tools can explain."""

    def predict_proba(self, data: Any) -> np.ndarray:
        """Predict a probability for each class.

        Parameters
        ----------
        data : Table, or an array with the columns of the model's domain

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The classes are those of the table's target if it has one, and else the model's.
        """
        return self(data, Model.Probs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in _DISGUISE}
