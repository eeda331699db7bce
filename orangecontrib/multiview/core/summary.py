"""What a fitted stack tells its user, the same in both faces."""

from typing import Any, NamedTuple

import numpy as np

from .combiners.learned import MetaLearner, MetaModel
from .combiners.meta_features import MetaFeatures
from .stack import FittedStack


class FittedMember(NamedTuple):
    """One learner on one view."""

    view: str
    learner: str
    model: Any  # as the learner's own library returned it; it takes only the view's columns
    weight: float
    held_out_by: str  # "10 folds", "out-of-bag", "leave-one-out" ...


def fitted_members(fitted: FittedStack) -> list[FittedMember]:
    """The members, in the order of their views."""
    parts = zip(fitted.stack.members, fitted.predictors, fitted.weights, fitted.methods, strict=True)
    return [
        FittedMember(str(member.view), member.trainer.name, predictor.model, float(weight), method)
        for member, predictor, weight, method in parts
    ]


def meta_model(fitted: FittedStack) -> Any:
    """The fitted meta-learner, or None where a built-in combiner took its place."""
    return fitted.combination.predictor.model if isinstance(fitted.combination, MetaModel) else None


def meta_features(fitted: FittedStack) -> tuple[np.ndarray, list[str], np.ndarray]:
    """What the combiner was trained on: the training rows' numbers, the columns' names, and the values."""
    combiner = fitted.stack.combiner
    kind = combiner.meta_features if isinstance(combiner, MetaLearner) else MetaFeatures()
    rows = fitted.held_out.covered
    labels = [member.label for member in fitted.stack.members]
    return (
        rows,
        kind.names(labels, fitted.held_out.data.classes),
        kind.values(fitted.held_out.predictions[:, rows]),
    )
