"""Learners and preprocessors that write down which rows they saw. Column 0 is the row's number."""

from dataclasses import dataclass, field

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.transformation import Transformation
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from .apis import two_views


@dataclass
class Fit:
    tag: str
    rows: list
    weights: np.ndarray | None = None
    predicted: list = field(default_factory=list)
    input: object = None


LOG: list[Fit] = []


def record(tag, column, weights=None, given=None):
    LOG.append(fit := Fit(tag, np.asarray(column).astype(int).tolist(), weights, input=given))
    return fit


def first_column(X):
    return (X.toarray() if hasattr(X, "toarray") else np.asarray(X))[:, 0]


def numbered_rows(n_rows=60):
    """Two views that each begin with the row's number, and a subject for every five rows."""
    X, y = two_views(n_rows)
    X["a_1"] = X["b_1"] = np.arange(n_rows, dtype=float)
    return X, y, np.array([f"s{row // 5:02}" for row in range(n_rows)], dtype=object)


class WeightlessRecorder(ClassifierMixin, BaseEstimator):
    def __init__(self, tag="view", column=0):
        self.tag = tag
        self.column = column

    def fit(self, X, y):
        return self._fit(X, y, None)

    def _fit(self, X, y, weights):
        self.classes_ = np.unique(y)
        self.fit_ = record(self.tag, self._rows(X), weights, X)
        return self

    def _rows(self, X):
        return (X.toarray() if hasattr(X, "toarray") else np.asarray(X))[:, self.column].astype(int)

    def predict_proba(self, X):
        self.fit_.predicted += self._rows(X).tolist()
        return np.full((X.shape[0], len(self.classes_)), 1 / len(self.classes_))


class Recorder(WeightlessRecorder):
    def fit(self, X, y, sample_weight=None):
        return self._fit(X, y, sample_weight)


class RecordingTransformer(TransformerMixin, BaseEstimator):
    def fit_transform(self, X, y=None):
        self.fit(X)
        return X

    def fit(self, X, y=None):
        self.fit_ = record("preprocessor", first_column(X))
        return self

    def transform(self, X):
        self.fit_.predicted += first_column(X).astype(int).tolist()
        return X


class RecordingLearner(Learner):
    supports_weights = True

    def __init__(self, tag="view", column=0, preprocessors=None):
        super().__init__(preprocessors)
        self.tag, self.column = tag, column

    def fit_storage(self, data):
        weights = data.W if data.has_weights() else None
        return RecordingModel(
            data.domain, record(self.tag, data.get_column(self.column), weights, data), self.column
        )


class RecordingModel(Model):
    def __init__(self, domain, fit, column):
        super().__init__(domain)
        self.fit, self.column = fit, column

    def predict_storage(self, data):
        assert np.isnan(data.Y).all(), "a model was shown the targets that it predicts"
        self.fit.predicted += data.get_column(self.column).astype(int).tolist()
        n_classes = len(self.domain.class_var.values)
        return np.full((len(data), n_classes), 1 / n_classes)


class RecordingPreprocessor(Preprocess):
    def __call__(self, data):
        first, *others = data.domain.attributes
        watcher = _Watcher(first, None)
        domain = Domain(
            [first.copy(compute_value=watcher), *others], data.domain.class_var, data.domain.metas
        )
        result = data.transform(domain)
        watcher.fit = record("preprocessor", data.get_column(0))
        return result


class _Watcher(Transformation):
    InheritEq = True

    def __init__(self, variable, fit):
        super().__init__(variable)
        self.fit = fit

    def transform(self, c):
        if self.fit is not None:
            self.fit.predicted += c.astype(int).tolist()
        return c
