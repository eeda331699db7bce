"""What the stacking estimators share."""

from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..core.base import seed_from
from ..core.data.dataset import Features
from ..core.stacking import inspection
from ..core.stacking.stack import Stack
from ..core.targets import Target
from ..core.views.absent import check_absent_choice
from ..core.views.selection import Columns
from ..persistence import Saved
from .explanation import Explaining
from .params import learners_in, nested_parameters, with_parameter
from .prediction import PredictingSets
from .validation import FitInput, read_target


class BaseStacking(Explaining, Saved, BaseEstimator):
    """Fitting and predicting. A subclass says how its parameters make a stack."""

    # With metadata routing on, the groups of an outer split reach the inner one unasked.
    __metadata_request__fit: ClassVar = {"groups": True}

    _learners_parameter: ClassVar[str]
    _learners_take_arrays: ClassVar[bool] = False
    random_state: Any
    absent = "error"

    def _build(self, columns: Columns) -> tuple[Stack, list[int]]:
        """The stack, and the columns to fit it on."""
        raise NotImplementedError

    @property
    def _predicts_classes(self) -> bool:
        return isinstance(self, ClassifierMixin)

    def _read_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, Target]:
        return read_target(y, n_rows, self._predicts_classes)

    def _role_columns(self) -> dict[str, Any]:
        """The columns of X that hold the group and the time."""
        return {}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Fit the stack. Rows with an unknown target or no weight are left out.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            Or a list or a mapping of one such matrix per view.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
        groups : array-like of shape (n_samples,), default=None
            Each row's subject. The folds keep a subject's rows together.
        time : array-like of shape (n_samples,), default=None
            Numbers or dates. Without groups, the folds keep their order.

        Returns
        -------
        self
        """
        check_absent_choice(self.absent)
        given = FitInput(X, y, sample_weight, groups, time, self._read_target, self._role_columns())
        stack, used = self._build(given.columns)
        data, rows, layout = given.dataset(used, self._learners_take_arrays)
        self.stack_ = stack.fit(data, seed_from(self.random_state))
        self._layout, self._training_rows = layout, rows
        layout.describe(self)
        if self._predicts_classes:
            self.classes_ = data.target.labels
        return self

    def _read(self, X: Any) -> Features:
        check_is_fitted(self)
        return self._layout.read(X, self.stack_.needs, type(self).__name__, self.absent)

    def _predict(self, X: Any) -> np.ndarray:
        features = self._read(X)
        return self.stack_.predict(features)

    def align(self, X: Any, absent: str = "error") -> Any:
        """Return new data with the training data's columns and categories.

        Parameters
        ----------
        X : array, sparse matrix, data frame, or a list or mapping of those
        absent : {"error", "zero", "missing"}, default="error"
            What to do if a view lacks some of its columns. A view that lacks all stays missing.

        Returns
        -------
        X : array, sparse matrix or data frame
        """
        check_is_fitted(self)
        return self._layout.align(X, self.stack_.needs, type(self).__name__, absent)

    @property
    def view_weights_(self) -> dict[str, float]:
        """Each view's share in the result."""
        return self.stack_.view_weights

    @property
    def view_models_(self) -> dict[str, Self]:
        """For each view, a model that predicts from that view alone. It takes the same X as the stack."""
        models = {}
        for view, positions in self.stack_.members_by_view.items():
            models[view] = copy(self)
            models[view].stack_ = self.stack_.only(positions)
        return models

    @property
    def members_(self) -> list[inspection.FittedMember]:
        """Each learner on each view: its fitted model, its weight, and how its rows were held out."""
        return inspection.fitted_members(self.stack_)

    @property
    def member_weights_(self) -> pd.DataFrame:
        """A row for each learner on each view: its weight, and its weight for each class."""
        names, weights = inspection.member_weights(self.stack_)
        return pd.DataFrame(weights, index=[member.label for member in self.stack_.members], columns=names)

    @property
    def meta_learner_(self) -> Any:
        """The fitted meta-learner; None for a built-in combiner."""
        return inspection.meta_model(self.stack_)

    @property
    def meta_features_(self) -> pd.DataFrame:
        """The held-out predictions that trained the meta-learner, indexed by their row's position in X."""
        rows, names, values = inspection.meta_features(self.stack_)
        return pd.DataFrame(values, index=self._training_rows[rows], columns=names)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, and with `deep` those of each learner: `learners__audio__C`, `learners__0__C`."""
        parameters = super().get_params(deep)
        if deep:
            name = self._learners_parameter
            parameters.update(nested_parameters(name, parameters[name]))
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, nested ones too. A learner is copied before it is changed."""
        holders = (self._learners_parameter, "meta_learner")
        nested = sorted(name for name in parameters if "__" in name and name.split("__")[0] in holders)
        super().set_params(**{name: value for name, value in parameters.items() if name not in nested})
        for name in nested:
            holder, _, path = name.partition("__")
            setattr(self, holder, with_parameter(getattr(self, holder), path, parameters[name]))
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import get_tags  # new in 1.6, like this method

        tags = super().__sklearn_tags__()
        learners = learners_in(getattr(self, self._learners_parameter))
        inputs = [get_tags(learner).input_tags for learner in learners if isinstance(learner, BaseEstimator)]
        tags.input_tags.allow_nan = all(tags.allow_nan for tags in inputs)
        tags.input_tags.sparse = all(tags.sparse for tags in inputs)
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The tags, as scikit-learn 1.5 asks for them."""
        learners = learners_in(getattr(self, self._learners_parameter))
        known = [learner for learner in learners if isinstance(learner, BaseEstimator)]
        return {"allow_nan": all(learner._get_tags()["allow_nan"] for learner in known)}


class BaseStackingClassifier(PredictingSets, ClassifierMixin, BaseStacking):
    """Predicting classes."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict a probability for each of `classes_`. X is as in `fit`, and may lack whole views.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        return self._predict(X)

    def predict(self, X: Any) -> np.ndarray:
        """Predict the most probable class. X is as in `predict_proba`.

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        probabilities = self._predict(X)
        return self.classes_[probabilities.argmax(axis=1)]
