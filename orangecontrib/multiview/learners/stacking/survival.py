"""The fitted stack of survival data as an Orange model."""

from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...core.survival import stacking
from ..data.matching import with_spelling
from ..data.predictions import with_risk_groups
from ..data.survival import endpoints_of
from ..views.survival import with_endpoints_of
from .model import MultiViewStackingModel


class _RiskModel(Model):
    """Orange's own call expects a prediction for each of the two targets, and a risk is one for both."""

    def __call__(self, data: Any, ret: int = Model.Value) -> np.ndarray:
        if ret != Model.Value:
            raise ValueError("A survival model predicts a risk. It has no probabilities of classes.")
        if isinstance(data, Table):
            return self.predict_storage(self.data_to_model_domain(data))
        cells = data.tocsr() if hasattr(data, "tocsr") else np.asarray(data, dtype=float)
        return self.predict(cells) if cells.ndim == 2 else self.predict(cells[None])[0]


class SurvivalStackingModel(MultiViewStackingModel, _RiskModel):
    """A stack fitted on survival data. Called on a table, it returns each row's risk.

    The risk is the logarithm of a row's hazard over that of a row of average risk. The attributes are those
    of `MultiViewStackingModel`.

    Examples
    --------
    >>> import pandas as pd
    >>> from Orange.data import table_from_frame
    >>> from orangecontrib.multiview import MultiViewStackingLearner, assign_views
    >>> generator = np.random.default_rng(0)
    >>> frame = pd.DataFrame(generator.normal(size=(100, 3)), columns=["age", "gene 1", "gene 2"])
    >>> years = generator.exponential(5 * np.exp(-frame["age"] - frame["gene 1"]))
    >>> table = table_from_frame(frame.assign(years=np.minimum(years, 8), died=1 * (years < 8)))
    >>> data = assign_views(table, {"clinical": "age", "genes": "gene*"}, duration="years", event="died")
    >>> model = MultiViewStackingLearner()(data)
    >>> model(data).shape, model.predict_survival_function(data, times=[1, 5]).shape
    ((100,), (100, 2))
    """

    _combiners = stacking.SURVIVAL_COMBINERS

    def align(self, data: Table, absent: str = "error") -> Table:
        return super().align(self.with_outcomes(data)[0], absent)

    def with_outcomes(self, data: Table) -> tuple[Table, list[str]]:
        """Return the data with any outcomes coded as in training, and the event's values that are new."""
        endpoints = endpoints_of(self.domain)
        assert endpoints is not None
        data = with_spelling(data, [variable.name for variable in endpoints])
        has_both = all(variable.name in data.domain for variable in endpoints)
        return with_endpoints_of(data, endpoints) if has_both else (data, [])

    def predict_survival_function(self, data: Table, times: Any = None) -> np.ndarray:
        """Predict the probability of having had no event by each time.

        Parameters
        ----------
        data : Table
        times : array-like of shape (n_times,), default=None
            By default `event_times`. After the last event in training, a curve stays level.

        Returns
        -------
        survival : ndarray of shape (n_samples, n_times)
        """
        times = self.event_times if times is None else times
        return stacking.predict_survival(self.stack, self.features_of(data), times)

    @property
    def event_times(self) -> np.ndarray:
        """The distinct times of the training rows' events."""
        return stacking.event_times(self.stack)

    def predict_risk_group(self, data: Table, n_groups: int = 2) -> np.ndarray:
        """Predict the risk group, from 0 for the lowest. The cuts split the held-out training rows evenly.

        Returns
        -------
        groups : ndarray of shape (n_samples,)
            A row that lacks every view gets -1.
        """
        return stacking.predict_risk_groups(self.stack, self.features_of(data), n_groups)

    def _with_predictions(self, data: Table, predicted: dict[str, np.ndarray]) -> Table:
        *by_view, risks = (each[:, 0] for each in predicted.values())
        groups = stacking.risk_groups(self.stack.combinations, risks, 2)
        groups = np.where(np.isnan(by_view).all(axis=0), np.nan, groups)
        return with_risk_groups(super()._with_predictions(data, predicted), groups, 2)
