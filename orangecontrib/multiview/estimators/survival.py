"""Multi-view stacking of survival as a scikit-learn estimator."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..core.adapters.survival import survival_trainer
from ..core.data.arrays import as_numbers
from ..core.exceptions import ViewWarning
from ..core.stacking.build import Settings
from ..core.stacking.stack import Stack
from ..core.survival import stacking
from ..core.survival.names import may_mean_no_event
from ..core.survival.outcomes import as_outcomes
from ..core.survival.scores import harrell_c
from ..core.targets import Survival, Target
from ..core.views.selection import Columns
from .prediction import Flagging
from .stacking import _Configurable
from .validation import one_per_row, read_weights

#: In scikit-survival's own data sets, boolean fields of these names are True for the event.
SCIKIT_SURVIVAL_EVENTS = ("cens", "censor")


class MultiViewStackingSurvival(Flagging, _Configurable):
    """Trains a survival model on each view, and combines them by their held-out risks.

    `y` is as in scikit-survival: a structured array whose first field says whether the event happened, and
    whose second is the duration. Rows that lack either are left out. An event field named like "censored"
    or "alive" is refused, because True could mean either outcome there. Name it "event" instead.

    Parameters
    ----------
    learners : estimator, list or mapping, default=None
        Auto, or scikit-survival's estimators.
    meta_learner : str or estimator, default=None
        ``"pool"`` (the default) is a Cox model whose weights are not negative. Or ``"average"``, or one of
        scikit-survival's estimators.

    The other parameters and the attributes are those of `MultiViewStackingClassifier`. Note that `time` is
    the date of a row, by which folds keep their order. It is not the duration.

    Attributes
    ----------
    unique_times_ : ndarray of shape (n_times,)
        The distinct times of the training rows' events.

    Examples
    --------
    >>> generator = np.random.default_rng(0)
    >>> X = generator.normal(size=(200, 4))
    >>> years = generator.exponential(5 * np.exp(-X[:, 0] - X[:, 2]))
    >>> y = np.rec.fromarrays([years < 8, np.minimum(years, 8)], names="event,duration")
    >>> stack = MultiViewStackingSurvival({"clinical": [0, 1], "genes": [2, 3]}).fit(X[:150], y[:150])
    >>> stack.score(X[150:], y[150:]) > 0.7
    True
    >>> stack.predict_survival_function(X[150:], times=[1, 5]).shape
    (50, 2)
    """

    def _build(self, columns: Columns) -> tuple[Stack, list[int]]:
        return stacking.build_survival_stack(
            Settings.of(self), self._views(columns), columns, survival_trainer
        )

    def _read_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, Target]:
        return read_outcomes(y, n_rows), Survival()

    @property
    def unique_times_(self) -> np.ndarray:
        """The distinct times of the training rows' events."""
        return stacking.event_times(self.stack_)

    def predict(self, X: Any) -> np.ndarray:
        """Predict the risk: the logarithm of a row's hazard over that of a row of average risk.

        Returns
        -------
        risks : ndarray of shape (n_samples,)
        """
        return self._predict(X)[:, 0]

    def predict_survival_function(self, X: Any, times: Any = None) -> np.ndarray:
        """Predict the probability of having had no event by each time.

        Parameters
        ----------
        X : as in `predict`
        times : array-like of shape (n_times,), default=None
            By default `unique_times_`. After the last event in training, a curve stays level.

        Returns
        -------
        survival : ndarray of shape (n_samples, n_times)
        """
        features = self._read(X)
        return stacking.predict_survival(
            self.stack_, features, self.unique_times_ if times is None else times
        )

    def predict_risk_group(self, X: Any, n_groups: int = 2) -> np.ndarray:
        """Predict the risk group, from 0 for the lowest. The cuts split the held-out training rows evenly.

        Returns
        -------
        groups : ndarray of shape (n_samples,)
            A row that lacks every view gets -1.
        """
        features = self._read(X)
        return stacking.predict_risk_groups(self.stack_, features, n_groups)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return Harrell's C, over the rows whose outcome is known.

        Returns
        -------
        score : float
            0.5 is chance, and 1 is a perfect order.
        """
        risks = self.predict(X)
        columns, weights = read_outcomes(y, len(risks)), read_weights(sample_weight, len(risks))
        known = ~np.isnan(columns).any(axis=1)
        return harrell_c(
            risks[known], as_outcomes(columns[known]), None if weights is None else weights[known]
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def read_outcomes(y: Any, n_rows: int) -> np.ndarray:
    """Return the durations and the events as two columns of floats, with NaN where unknown."""
    if is_frame := isinstance(y, pd.DataFrame):
        y = y.to_records(index=False)
    names = getattr(getattr(y, "dtype", None), "names", None)
    if names is None or len(names) != 2:
        raise ValueError(
            "y must be a structured array or a data frame with two fields: whether the event happened, "
            "and then the duration."
        )
    y = one_per_row(y, n_rows, "y")
    # Only a field of booleans is sure to be the event. Without one, the order decides.
    event, duration = names[::-1] if y[names[1]].dtype == bool != y[names[0]].dtype else names
    if may_mean_no_event(event):
        if is_frame or y[event].dtype != bool or event not in SCIKIT_SURVIVAL_EVENTS:
            raise ValueError(
                f"The field '{event}' of y must be True or 1 where the event happened, but its name suggests "
                "the opposite. If it marks the rows without an event, negate it. In either case, rename it "
                "to 'event'."
            )
        warnings.warn(
            f"True in '{event}' is read as the event having happened, as in scikit-survival's data sets. "
            "If it marks the censored rows, negate it. Rename it to 'event' to silence this warning.",
            ViewWarning,
            stacklevel=2,
        )
    return np.column_stack([as_numbers(pd.Series(y[name]), name) for name in (duration, event)])
