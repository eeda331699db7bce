"""What a fitted stack can report in either API, without fitting any base learner again."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...persistence import Saved
from ..base import Predictor
from ..data.dataset import Dataset, Features
from .combiners.learned import MetaLearner, MetaModel
from .combiners.meta_features import MetaFeatures
from .model import FittedStack

#: Where no class's share among a view's rows differs by this much, its accuracy is the plain one.
NEGLIGIBLE_SHIFT = 0.01


@dataclass(frozen=True)
class FittedMember(Saved):
    """One learner on one view."""

    view: str
    learner: str
    predictor: Predictor | None = field(repr=False)
    weight: float
    held_out_by: str  # "10 folds", "out-of-bag", "leave-one-out" ...

    @property
    def model(self) -> Any:
        """As the learner's own library returned it. It takes only the view's columns."""
        return self.predictor and self.predictor.model


def fitted_members(fitted: FittedStack) -> list[FittedMember]:
    """The members, in the order of their views."""
    parts = zip(fitted.members, fitted.predictors, fitted.weights, fitted.methods, strict=True)
    return [
        FittedMember(str(member.view), member.trainer.name, predictor, float(weight), method)
        for member, predictor, weight, method in parts
    ]


def member_weights(fitted: FittedStack) -> tuple[list[str], np.ndarray]:
    """The columns' names, and a row for each member: its weight, and its weight for each class."""
    names = [f"Weight for {name}" for name in fitted.held_out.data.target.labels]
    return ["Weight", *names], fitted.weights_by_class(len(names))


def meta_model(fitted: FittedStack) -> Any:
    """The fitted meta-learner, or None where a built-in combiner took its place."""
    combination = fitted.combinations.full
    return combination.predictor.model if isinstance(combination, MetaModel) else None


def meta_features(fitted: FittedStack) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The held-out predictions: the training rows' numbers, the columns' names, and the values."""
    combiner, held_out = fitted.combinations.combiner, fitted.held_out
    kind = combiner.meta_features if isinstance(combiner, MetaLearner) else MetaFeatures()
    names = kind.names([member.label for member in fitted.members], held_out.data.target.labels)
    return held_out.covered, names, kind.values(held_out.predictions[:, held_out.covered])


def predict_per_view(fitted: FittedStack, predictions: np.ndarray, passed: Features) -> dict[str, np.ndarray]:
    """From the members' predictions to each view's; NaN where a row lacks the view."""
    predicted = {}
    for view, positions in fitted.members_by_view.items():
        predicted[view] = fitted.only(positions).combinations.predict(predictions[positions], passed)
        predicted[view][np.isnan(predictions[positions, :, 0]).all(axis=0)] = np.nan
    return predicted


def score(predictions: np.ndarray, data: Dataset) -> float:
    """Accuracy, or R2, over the rows that have a prediction. Classes count as they do in all rows."""
    rows = np.flatnonzero(~np.isnan(predictions[:, 0]))
    weights = as_in_all_rows(data, rows)
    return data.target.score(predictions[rows], data.y[rows], weights) if weights.any() else np.nan


def as_in_all_rows(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """Return weights that give some rows the class shares of all. They are zero if only one class is left.

    A view that mostly one class has would otherwise seem accurate, or far below chance, on noise.
    """
    if not len(data.target.labels) or len(rows) in (0, len(data)):
        return np.ones(len(rows))
    y = data.y[rows]
    in_all, in_rows = (np.bincount(some, minlength=data.n_outputs) for some in (data.y, y))
    if np.ptp(y) > 0 and np.abs(in_all / len(data) - in_rows / len(y)).max() < NEGLIGIBLE_SHIFT:
        return np.ones(len(rows))
    return in_all[y] / in_rows[y] * (np.ptp(y) > 0)
