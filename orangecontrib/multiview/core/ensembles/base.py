"""What bagging and boosting share: training a member on drawn rows, and predicting with all members."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...persistence import Saved
from ..base import Predictor, Trainer
from ..data.dataset import Dataset, Features
from ..data.encoding import Completing, Completion
from ..data.validation import check_magnitude
from ..limits import MOST_GIGABYTES_OF_TREES, MOST_MEMBERS, check_count, check_limit
from ..members import Member
from ..parallel import Progress, map_on_threads
from ..stacking.model import FEWEST_ROWS_FOR_THREADS
from ..views.missing import with_prior_for_empty_rows
from .trees import OnRandomColumns, Tree, TreeColumns

#: So many members predict side by side, which bounds the memory that their predictions take.
MEMBERS_AT_ONCE = 8
BYTES_OF_A_NODE = 64


def check_size(name: str, size: Any) -> None:
    """Refuse a number of members that is no count, or is past the limit."""
    check_count(name, size, 1)
    check_limit(name + " is {}", size, MOST_MEMBERS, "Use fewer members.")


@dataclass(frozen=True)
class EnsembleMember(Member):
    """The one trainer that an ensemble fits again and again."""

    size: int = 1  # of the ensemble
    completion: Completion | TreeColumns | None = None

    @classmethod
    def of(cls, trainer: Trainer, size: int, data: Dataset) -> Self:
        """For scikit-learn's learners, the columns are completed once for all members."""
        check_magnitude(data.features, trainer.largest_value)
        if isinstance(trainer, Completing):
            return cls(None, (), trainer.trainer, size=size, completion=Completion.fit(data, trainer.fill))
        return cls(
            None,
            (),
            trainer,
            size=size,
            completion=TreeColumns.fit(data) if isinstance(trainer, Tree) else None,
        )

    def completed(self, features: Features) -> Features:
        """The features as the trainer takes them."""
        return features if self.completion is None else self.completion.features(features)

    @property
    def place(self) -> str:
        return "in the ensemble"

    def fit(self, data: Dataset, seed: int) -> Predictor:
        predictor = super().fit(data, seed)
        predictor.forget_training()  # or each member would keep its own sample
        if tree := getattr(predictor.model, "tree_", None):  # each node holds a number for every class
            gigabytes = self.size * tree.node_count * (tree.value[0].nbytes + BYTES_OF_A_NODE) // 10**9
            advice = "Use fewer or smaller trees."
            check_limit("The trees would take {} GB", gigabytes, MOST_GIGABYTES_OF_TREES, advice)
        return predictor

    def fit_drawn(self, data: Dataset, counts: np.ndarray, seed: int) -> Predictor:
        """Fit on each row as many times as it was drawn."""
        if not self.trainer.takes_weights:
            return self.fit(data.take(np.repeat(np.arange(len(data)), counts)), seed)
        # Weights cost less than repeated rows, and cannot fall on both sides of the learner's own folds.
        data = replace(data, weights=counts * data.unit_weights)
        return self.fit(data if isinstance(self.trainer, Tree) else data.take(np.flatnonzero(counts)), seed)


@dataclass(frozen=True)
class Curve(Saved):
    """The error rate, or the mean squared error, of the first member, the first two, and so on."""

    errors: np.ndarray  # NaN where it was not measured
    out_of_bag: np.ndarray | None = None  # each row's prediction; None if the errors are training errors
    score: float | None = None  # the out-of-bag accuracy, or R2


@dataclass(frozen=True)
class FittedEnsemble(Predictor):
    """The fitted members."""

    member: EnsembleMember
    predictors: tuple[Predictor, ...]
    prior: np.ndarray
    n_jobs: int | None

    @abstractmethod
    def combine(self, predictions: Iterator[np.ndarray]) -> np.ndarray:
        """The ensemble's prediction from its members'."""

    @abstractmethod
    def curve(self, data: Dataset, progress: Progress) -> Curve:
        """The error by member. `data` is the training data."""

    def predict(self, features: Features) -> np.ndarray:
        check_magnitude(features, self.member.trainer.largest_value)
        return with_prior_for_empty_rows(self._predict, features, self.prior)

    def _predict(self, features: Features) -> np.ndarray:
        completed = self.member.completed(features)
        return self.combine(self.each(lambda _number: completed, len(features)))

    def each(self, features_for: Callable[[int], Features], n_rows: int) -> Iterator[np.ndarray]:
        """Each member's predictions in turn, for the completed features that go with its number."""

        def predict(number: int) -> np.ndarray:
            if not len(features := features_for(number)):
                return np.zeros((0, len(self.prior)))
            return self.member.predict(self.predictors[number], features, len(self.prior))

        numbers = range(len(self.predictors))
        if n_rows < FEWEST_ROWS_FOR_THREADS:
            yield from map(predict, numbers)
            return
        for start in numbers[::MEMBERS_AT_ONCE]:
            batch = [(number,) for number in numbers[start : start + MEMBERS_AT_ONCE]]
            yield from map_on_threads(predict, batch, self.n_jobs, own=not self.member.trainer.may_hold_gil)

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        if isinstance(self.member.trainer, OnRandomColumns):  # one member would name only its own columns
            super().check_absent(absent, names)
        # Bagged stacks can do without a whole view.
        for predictor in self.predictors:
            predictor.check_absent(absent, names)
