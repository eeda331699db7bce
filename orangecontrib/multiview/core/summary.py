"""What a fitted stack tells its user, the same in both faces."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .combiners.learned import MetaLearner, MetaModel
from .combiners.meta_features import MetaFeatures
from .fitted import FittedStack
from .trainer import Predictor


@dataclass(frozen=True)
class FittedMember:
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
    classes = fitted.held_out.data.classes
    names = [] if classes is None else [f"Weight for {name}" for name in classes]
    return ["Weight", *names], fitted.weights_by_class(len(names))


def meta_model(fitted: FittedStack) -> Any:
    """The fitted meta-learner, or None where a built-in combiner took its place."""
    combination = fitted.combinations.full
    return combination.predictor.model if isinstance(combination, MetaModel) else None


def meta_features(fitted: FittedStack) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The held-out predictions: the training rows' numbers, the columns' names, and the values."""
    combiner, held_out = fitted.combinations.combiner, fitted.held_out
    kind = combiner.meta_features if isinstance(combiner, MetaLearner) else MetaFeatures()
    names = kind.names([member.label for member in fitted.members], held_out.data.classes)
    return held_out.covered, names, kind.values(held_out.predictions[:, held_out.covered])
