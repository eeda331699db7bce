"""Fits a combiner with weights on the classes: the stack's own, or those that its learners were given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from ...adapters.class_weight import BALANCED
from ...data.dataset import Dataset, Features
from ...exceptions import quoted
from ...members import Member
from .base import Combination, Combiner
from .learned import MetaLearner

SCALING_STEPS = 30


def check_class_weight(class_weight: Any, combiner: Combiner) -> None:
    """Refuse a value that describes no weights, or that contradicts the meta-learner's own."""
    if class_weight is None:
        return
    if isinstance(class_weight, Mapping):
        if not all(isinstance(each, Real) and 0 < float(each) < np.inf for each in class_weight.values()):
            raise ValueError(f"class_weight must hold numbers above 0, not {class_weight!r}.")
    elif not (isinstance(class_weight, str) and class_weight == BALANCED):
        raise ValueError(f"class_weight must be None, 'balanced' or a mapping, not {class_weight!r}.")
    if (own := _of_meta_learner(combiner)) not in (None, class_weight):
        raise ValueError(
            f"The stack weighs the classes as {class_weight!r}, but its meta-learner as {own!r}. Keep one."
        )


def fit_weighted(
    combiner: Combiner, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int
) -> Combination:
    """Fit the combiner as its `class_weight` and `follows_learners` say."""
    if (factors := _factors(combiner, members, data)) is None:
        return combiner.fit(members, held_out, data, seed)
    if np.ptp(factors) > 0:
        weights = data.unit_weights * factors[data.y]
        data = replace(data, weights=weights / weights.mean())
    if combiner.class_weight is None or isinstance(combiner, MetaLearner):
        return combiner.fit(members, held_out, data, seed)
    # A mixture has no bias of its own, so weights on its rows alone would not move its decisions.
    scales = _scales_to_prior(held_out, data)
    return Rescaled(scales, combiner.fit(members, _rescaled(held_out, scales), data, seed))


def asking_for_weights(members: Sequence[Member]) -> list[Any]:
    """Return the trainers of these members, or inside them, that were told to weigh the classes."""
    return [each for member in members for each in member.trainer.leaves() if each.class_weight]


def _of_meta_learner(combiner: Combiner) -> Any:
    return combiner.member.trainer.class_weight if isinstance(combiner, MetaLearner) else None


def _factors(combiner: Combiner, members: Sequence[Member], data: Dataset) -> np.ndarray | None:
    """The factor on each class's rows, or None if the combiner is to be left alone."""
    if _of_meta_learner(combiner) is not None:
        return None  # or the weights would count twice
    labels = data.target.labels.tolist()
    if (class_weight := combiner.class_weight) is not None:
        if not labels:
            raise ValueError(f"Classes can be weighted or balanced, but the target holds {data.target.kind}.")
        keys, named = set(_keys(class_weight, labels)), set(class_weight if class_weight != BALANCED else ())
        # The data may have lost a class, so a stray name is a slip only if some class has no weight.
        if keys - named and (unknown := named - keys):
            raise ValueError(f"class_weight names {quoted(unknown)}, but the classes are {quoted(labels)}.")
        return _as_factors(class_weight, data)
    if not (labels and combiner.follows_learners and (asking := asking_for_weights(members))):
        return None
    factors = np.array([_as_factors(trainer.class_weight, data) for trainer in asking])
    return np.exp(np.log(np.maximum(factors, 1e-12)).mean(axis=0))


def _keys(class_weight: Any, labels: list[Any]) -> list[Any]:
    """The classes as a mapping names them. Orange's learners know them only by position."""
    by_name = not isinstance(class_weight, Mapping) or any(isinstance(key, str) for key in class_weight)
    return labels if by_name or not isinstance(labels[0], str) else list(range(len(labels)))


def _as_factors(class_weight: Any, data: Dataset) -> np.ndarray:
    if isinstance(class_weight, tuple):
        return np.array(class_weight if len(class_weight) == data.n_outputs else [1] * data.n_outputs, float)
    if isinstance(class_weight, Mapping):
        keys = _keys(class_weight, data.target.labels.tolist())
        return np.array([class_weight.get(key, 1) for key in keys], float)
    prior = data.prior
    return 1 / np.where(prior > 0, prior, 1)


def _scales_to_prior(held_out: np.ndarray, data: Dataset) -> np.ndarray:
    """For each member and class, the factor with which its mean probability comes to the class's share."""
    scales, prior, shares = (
        np.ones((len(held_out), data.n_outputs)),
        data.prior,
        data.unit_weights / len(data),
    )
    for _ in range(SCALING_STEPS):
        row_sums = np.einsum("mrc,mc->mr", held_out, scales)
        means = np.einsum("mr,mrc->mc", shares / row_sums, held_out) * scales
        steps = np.divide(prior, means, out=np.ones_like(means), where=(means > 0) & (prior > 0))
        scales = np.clip(scales * steps, 1 / len(data), len(data))  # zeros and ones never get there
    return scales


def _rescaled(predictions: np.ndarray, scales: np.ndarray) -> np.ndarray:
    scaled = predictions * scales[:, None]
    return scaled / scaled.sum(axis=2, keepdims=True)


@dataclass(frozen=True)
class Rescaled(Combination):
    """A combination of the members' probabilities as they would be with other shares of the classes."""

    scales: np.ndarray  # shape (n_members, n_classes)
    combination: Combination

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        return self.combination.predict(_rescaled(predictions, self.scales), passed)

    @property
    def influence(self) -> np.ndarray:
        return self.combination.influence

    def shares_by_class(self, n_classes: int) -> np.ndarray:
        return self.combination.shares_by_class(n_classes)

    @property
    def ignored(self) -> np.ndarray:
        return self.combination.ignored
