"""When a forest's or a bag's out-of-bag predictions may stand in for k folds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn import decomposition, ensemble, impute, preprocessing
from sklearn.pipeline import Pipeline

from ..data.dataset import Dataset

OUT_OF_BAG = "out-of-bag"
#: A row is out of about a third of the bags. With fewer, its prediction is much noisier than the model's.
FEWEST_MEMBERS = 50
#: A few repeated rows are no oversampling: new data will have them too.
MOST_COPIED = 0.02

FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BAGS = (*FORESTS, ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_UNSUPERVISED_STEPS = (
    preprocessing.StandardScaler,
    preprocessing.MinMaxScaler,
    preprocessing.MaxAbsScaler,
    preprocessing.RobustScaler,
    preprocessing.Normalizer,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    impute.SimpleImputer,
    decomposition.PCA,
)


def oob_is_valid(kind: type, parameters: Mapping[str, Any], data: Dataset) -> bool:
    """Whether an estimator of this kind leaves each row, and all that goes with it, out of enough bags."""
    drawn = parameters.get("max_samples") or 1.0
    return (
        issubclass(kind, _BAGS)
        and bool(parameters.get("bootstrap"))
        and parameters["n_estimators"] >= FEWEST_MEMBERS
        and not parameters.get("warm_start")
        and drawn <= (1 if isinstance(drawn, float) else len(data))
        # Bags are drawn row by row, so a subject's other rows, or later ones, would be inside.
        and data.groups is None
        and data.time is None
        and _share_with_copies(data) <= MOST_COPIED
        # Weights decide the draw, so a heavy row would hardly ever be left out.
        and data.weights is None
        and parameters.get("class_weight") is None
    )


def _share_with_copies(data: Dataset) -> float:
    return 0 if data.copies is None else float(np.mean(np.bincount(data.copies)[data.copies] > 1))


def estimator_oob_is_valid(estimator: Any, data: Dataset) -> bool:
    """Apply `oob_is_valid` to an estimator or a pipeline. An unknown step is assumed to use the target."""
    if isinstance(estimator, Pipeline):
        blind = all(type(step) in _UNSUPERVISED_STEPS for _, step in estimator.steps[:-1])
        return blind and estimator_oob_is_valid(estimator[-1], data)
    return isinstance(estimator, _BAGS) and oob_is_valid(type(estimator), vars(estimator), data)


def out_of_bag_predictions(bag: Any) -> np.ndarray:
    """Return the out-of-bag predictions of a bag fitted with `oob_score`: a column per class, or one."""
    return bag.oob_decision_function_ if hasattr(bag, "classes_") else bag.oob_prediction_.reshape(-1, 1)
