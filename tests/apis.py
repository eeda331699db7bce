"""Both APIs behind one interface, so that a test of the engine's behaviour runs through each."""

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.datasets import load_iris

from orangecontrib.multiview import MultiViewStackingLearner, assign_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

IRIS_VIEWS = {"sepal": "sepal*", "petal": "petal*"}


def iris_frame():
    bunch = load_iris(as_frame=True)
    return bunch.data, bunch.target_names[bunch.target].astype(object)


def two_views(n_rows=120, n_classes=3, seed=0):
    """Views a and b, each with a noisy copy of the class."""
    generator = np.random.default_rng(seed)
    codes = np.arange(n_rows) % n_classes
    cells = generator.normal(size=(n_rows, 6)) + 1.5 * np.eye(3)[codes % 3][:, [0, 1, 2, 0, 1, 2]]
    X = pd.DataFrame(cells, columns=["a_1", "a_2", "a_3", "b_1", "b_2", "b_3"])
    return X, np.array([f"c{code}" for code in codes], dtype=object)


VIEWS = {"a": "a_*", "b": "b_*"}


def is_regression(y):
    return np.asarray(y).dtype.kind == "f"


def as_table(X, y=None, weights=None):
    def encoded(name, values):
        values = pd.Series(values)
        if values.dtype.kind in "fi":
            return ContinuousVariable(name), values.to_numpy(dtype=float)
        codes, labels = pd.factorize(values, sort=True)
        return DiscreteVariable(name, list(map(str, labels))), np.where(codes < 0, np.nan, codes)

    variables, columns = zip(*(encoded(name, X[name]) for name in X), strict=True)
    target, Y = (None, None) if y is None else encoded("y", y)
    weights = None if weights is None else np.array(weights, dtype=float)
    return Table.from_numpy(Domain(variables, target), np.column_stack(columns), Y, W=weights)


class ScikitAPI:
    def __init__(self, X, y, views=VIEWS, weights=None, group=None, time=None, **parameters):
        kind = MultiViewStackingRegressor if is_regression(y) else MultiViewStackingClassifier
        self.model = kind(views, group=group, time=time, **parameters).fit(X, y, sample_weight=weights)
        self.classes = list(map(str, getattr(self.model, "classes_", [])))

    def predict(self, X):
        return self.model.predict_proba(X) if self.classes else self.model.predict(X)

    def labels(self, X):
        return np.array(self.classes)[self.predict(X).argmax(axis=1)]

    weights = property(lambda self: self.model.view_weights_)
    members = property(lambda self: self.model.members_)
    meta_features = property(lambda self: self.model.meta_features_.reset_index(drop=True))


class OrangeAPI(ScikitAPI):
    def __init__(self, X, y, views=VIEWS, weights=None, group=None, time=None, **parameters):
        self.data = assign_views(as_table(X, y, weights), views, group=group, time=time)
        self.model = MultiViewStackingLearner(**{"n_jobs": None, **parameters})(self.data)
        self.classes = list(getattr(self.data.domain.class_var, "values", []))

    def predict(self, X):
        return self.model(as_table(X), self.model.Probs if self.classes else self.model.Value)

    weights = property(lambda self: self.model.view_weights)
    members = property(lambda self: self.model.members)

    @property
    def meta_features(self):
        table = self.model.meta_features()
        return pd.DataFrame(table.X, columns=[variable.name for variable in table.domain.attributes])
