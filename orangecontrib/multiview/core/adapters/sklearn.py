"""The trainer for scikit-learn's estimators, and for any object with `fit` and `predict`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..base import Predictor, Trainer
from ..data.dataset import Dataset, Features
from ..data.matrices import one_hot
from ..targets import Classes
from .class_weight import class_weight_of
from .out_of_bag import FORESTS, OUT_OF_BAG, estimator_oob_is_valid, out_of_bag_predictions
from .trees import summed_leaves


class EstimatorTrainer(Trainer):
    """Fits copies of an estimator on the user's own container and labels."""

    def __init__(self, estimator: Any, takes_codes: bool = False) -> None:
        can_predict = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and can_predict):
            raise ValueError(f"{estimator!r} is not a learner: expected an object with fit and predict.")
        self.estimator = estimator
        self.takes_codes = takes_codes  # the classes' positions in place of their labels
        self.name = type(last_step(estimator)).__name__
        self.takes_weights = _fit_parameter(estimator, "sample_weight") is not None
        self.thread_safe = not any(
            shares_generator(type(part), getattr(part, "__dict__", {})) for part in parts_of(estimator)
        )

    @property
    def class_weight(self) -> Any:
        return class_weight_of(self.estimator)

    def fit(self, data: Dataset, seed: int) -> "EstimatorPredictor":
        return self._fit(clone(self.estimator, safe=False), data, seed)

    def shortcut(self, data: Dataset) -> str | None:
        return OUT_OF_BAG if estimator_oob_is_valid(self.estimator, data) else None

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        estimator = clone(self.estimator)
        last_step(estimator).oob_score = last_step(estimator).oob_score or True
        predictor = self._fit(estimator, data, seed)
        return predictor, predictor.out_of_bag()

    def _fit(self, estimator: Any, data: Dataset, seed: int) -> "EstimatorPredictor":
        check_task(estimator, data)
        for part in parts_of(estimator):
            if getattr(part, "random_state", 0) is None:
                part.random_state = seed

        weights_name = _fit_parameter(estimator, "sample_weight")
        if weights_name is None:
            data = data.resampled(seed)
        extras = {weights_name: data.weights}
        extras |= {
            _fit_parameter(estimator, "groups"): data.groups,
            _fit_parameter(estimator, "time"): data.time,
        }
        given = {name: values for name, values in extras.items() if name and values is not None}

        y, code_of_label = data.y, None
        if isinstance(data.target, Classes):
            if any(needs_consecutive_classes(type(part)) for part in parts_of(estimator)):
                y = np.unique(y, return_inverse=True)[1]
            elif not self.takes_codes:
                y = data.target.labels[y]
            labels, firsts = np.unique(y, return_index=True)
            code_of_label = dict(zip(labels.tolist(), data.y[firsts].tolist(), strict=True))
        # Copies, as an estimator may work in place, on cells that the caller and other fits share.
        estimator.fit(data.features.native.copy(), y.copy(), **given)
        return EstimatorPredictor(estimator, code_of_label, data.n_outputs)


def check_task(estimator: Any, data: Dataset) -> None:
    """Refuse a classifier for numbers, and a regressor for classes."""
    is_unsuitable, reason = data.target.choose(
        classes=(is_regressor, "it is a regressor, but the target is categorical."),
        numbers=(is_classifier, "it is a classifier, but the target is numeric."),
        survival=(is_classifier, "it is a classifier, but the target is survival."),
    )
    if isinstance(estimator, BaseEstimator) and is_unsuitable(estimator):
        raise ValueError(reason)


@dataclass(frozen=True)
class EstimatorPredictor(Predictor):
    """A fitted estimator, whose probabilities go to the columns of the classes that it saw."""

    estimator: Any
    code_of_label: dict[Any, int] | None  # sorted by label; None in regression
    n_outputs: int

    @property
    def model(self) -> Any:
        return self.estimator

    def predict(self, features: Features) -> np.ndarray:
        return self.predict_native(features.native.copy())

    def predict_native(self, cells: Any) -> np.ndarray:
        """Predict from what the estimator itself takes."""
        if type(self.estimator) in FORESTS and (mean := _mean_of_trees(self.estimator, cells)) is not None:
            return mean if self.code_of_label is None else self.by_class(mean)
        if self.code_of_label is None:
            return np.asarray(self.estimator.predict(cells), dtype=float).reshape(-1, 1)
        if hasattr(self.estimator, "predict_proba"):
            return self.by_class(np.asarray(self.estimator.predict_proba(cells), dtype=float))
        pairwise = getattr(last_step(self.estimator), "decision_function_shape", None) == "ovo"
        if hasattr(self.estimator, "decision_function") and not pairwise:
            margins = self.estimator.decision_function(cells)
            margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
            return self.by_class(softmax(margins, axis=1))
        return one_hot(self._codes(self.estimator.predict(cells)), self.n_outputs)

    def out_of_bag(self) -> np.ndarray:
        """The training rows' out-of-bag predictions."""
        predictions = out_of_bag_predictions(last_step(self.estimator))
        return predictions if self.code_of_label is None else self.by_class(predictions)

    def by_class(self, probabilities: np.ndarray) -> np.ndarray:
        """Spread the estimator's columns over all the dataset's classes."""
        codes = self._codes(getattr(self.estimator, "classes_", list(self.code_of_label or ())))
        if probabilities.shape[1:] == codes.shape:
            spread = np.zeros((len(probabilities), self.n_outputs))
            spread[:, codes] = probabilities
            return spread
        return probabilities  # it has a column for every class, or fails the engine's check

    def _codes(self, labels: Any) -> np.ndarray:
        assert self.code_of_label is not None
        return np.array([self.code_of_label[label] for label in np.ravel(labels).tolist()], dtype=np.intp)


def _mean_of_trees(forest: Any, cells: Any) -> np.ndarray | None:
    """A forest's prediction without its overhead for each tree. None for input that the forest must check."""
    if sp.issparse(cells):
        return None
    cells = np.asarray(cells)
    if (
        cells.dtype.kind not in "fiub"
        or cells.shape[1] != forest.n_features_in_
        or not np.isfinite(cells).all()
    ):
        return None
    cells = np.ascontiguousarray(cells, dtype=np.float32)
    return summed_leaves([tree.tree_ for tree in forest.estimators_], cells) / len(forest.estimators_)


def parts_of(estimator: Any) -> Iterator[Any]:
    """The estimator, and whatever is nested in its parameters."""
    yield estimator
    if hasattr(estimator, "get_params"):
        yield from (part for part in estimator.get_params(deep=True).values() if hasattr(part, "__dict__"))


def last_step(estimator: Any) -> Any:
    """The estimator that predicts, at the end of any pipelines."""
    return last_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def shares_generator(kind: type, parameters: Mapping[str, Any]) -> bool:
    """Return whether it uses libsvm's or liblinear's random generator, which all threads share."""
    if parameters.get("probability") is True or parameters.get("solver") == "liblinear":
        return True
    return kind.__name__ in ("LinearSVC", "LinearSVR")


def needs_consecutive_classes(kind: type) -> bool:
    """Return whether it is XGBoost, which takes only the labels 0, 1, 2 and so on, with none left out."""
    return kind.__module__.startswith("xgboost")


def _fit_parameter(estimator: Any, name: str) -> str | None:
    """The keyword under which `fit` takes `name`, if it does."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _fit_parameter(last, name)
        return f"{step}__{inner}" if inner and not sklearn.get_config()["enable_metadata_routing"] else None
    if name == "groups" and hasattr(getattr(estimator, "cv", None), "split"):
        # Searches take groups among their **params, for their splitter.
        takes_groups = "Group" in type(estimator.cv).__name__ and hasattr(estimator, "refit")
        return name if takes_groups else None
    return name if has_fit_parameter(estimator, name) else None
