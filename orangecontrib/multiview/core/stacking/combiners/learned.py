"""Any learner as the combiner."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base import Predictor, Trainer
from ...data.dataset import Dataset, Features
from ...members import Member
from .base import Combination, Combiner
from .meta_features import MetaFeatures, Opinion

ROWS_TO_MEASURE_INFLUENCE = 200


class MetaLearner(Combiner):
    """Trains a learner on the meta-features and the pass-through columns."""

    def __init__(self, trainer: Trainer, meta_features: MetaFeatures) -> None:
        self.member = Member(None, (), trainer)
        self.meta_features = meta_features
        self.name = trainer.name

    def fit(self, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int) -> Combination:
        names = self.meta_features.names([member.label for member in members], data.target.labels)
        features = data.features.after(names, self.meta_features.values(held_out))
        trainer = _with_opinions(
            self.member.trainer, self.meta_features.opinions(members, data.target.labels)
        )
        predictor = replace(self.member, trainer=trainer).fit(replace(data, features=features), seed)
        sample = np.random.default_rng(seed).permutation(len(data))[:ROWS_TO_MEASURE_INFLUENCE]
        return MetaModel(self, predictor, names, held_out[:, sample], data.features.take(sample).anonymous())


def _with_opinions(owner: Any, opinions: dict[int, Opinion]) -> Any:
    """Set a learner's `opinions`, if it has them, to the base learner and class behind each column."""
    told = copy(owner)
    if hasattr(owner, "opinions"):
        told.opinions = opinions
        return told
    for holder in ("learner", "estimator"):  # a trainer's in either API, or a bag's
        inner = getattr(owner, "__dict__", {}).get(holder)
        if inner is not None and (changed := _with_opinions(inner, opinions)) is not inner:
            setattr(told, holder, changed)
            return told
    return owner


@dataclass(frozen=True)
class MetaModel(Combination):
    """A fitted meta-learner, with a shuffled sample of its input."""

    learner: MetaLearner
    predictor: Predictor
    names: list[str]
    sample: np.ndarray
    sample_passed: Features

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        features = passed.after(self.names, self.learner.meta_features.values(predictions))
        return self.learner.member.predict(self.predictor, features, predictions.shape[2])

    @cached_property
    def influence(self) -> np.ndarray:
        """How far the result moves when one member's predictions are swapped for another row's."""
        usual = self.predict(self.sample, self.sample_passed)
        changes = []
        for position in range(len(self.sample)):
            swapped = self.sample.copy()
            swapped[position] = np.roll(swapped[position], 1, axis=0)
            changes.append(np.abs(self.predict(swapped, self.sample_passed) - usual).mean())
        return np.array(changes)
