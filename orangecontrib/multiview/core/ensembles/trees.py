"""The members that an ensemble randomises: scikit-learn's trees, and any trainer on random columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
import sklearn
from sklearn.base import clone

from ...persistence import Saved
from ..adapters.sklearn import check_task
from ..adapters.trees import packed, summed_leaves, unpacked
from ..base import Predictor, PredictorWrapper, Prepared, Trainer, TrainerWrapper
from ..data.arrays import ArrayFeatures
from ..data.dataset import Dataset, Features
from ..data.encoding import Completion
from ..data.matrices import dense
from ..views.missing import with_prior_for_empty_rows

#: scikit-learn's trees compute in float32, and take values within 1e-7 of each other for equal.
NARROWEST_RANGE, NARROWEST_RELATIVE_RANGE = 1e-3, 1e-4


@dataclass(frozen=True)
class TreeColumns(Saved):
    """Completed columns as float32. Only those whose values a tree could not tell apart are rescaled."""

    completion: Completion
    offsets: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        """Learn from `data`. Sparse columns are not shifted."""
        completion = Completion.fit(data)
        cells = completion(data.features)
        low, high = (np.ravel(dense(end)) for end in (cells.min(0), cells.max(0)))
        span = high - low
        narrow = span < np.maximum(NARROWEST_RANGE, NARROWEST_RELATIVE_RANGE * np.abs(low))
        narrow &= span > 1e-12 * np.abs(low) + 1e-300  # a smaller span is only rounding error
        offsets = low * narrow * (not sp.issparse(cells))
        return cls(completion, offsets, 1 / np.where(narrow, span, 1))

    def features(self, features: Features) -> Features:
        """As `Completion.features`."""
        completed = self.completion.features(features)
        cells = completed.native
        if (self.factors != 1).any():
            cells = (
                cells @ sp.diags(self.factors)
                if sp.issparse(cells)
                else (cells - self.offsets) * self.factors
            )
        with np.errstate(over="ignore"):  # far beyond the training range, infinity goes the same way
            return ArrayFeatures(cells.astype(np.float32), completed.names)


class _HoldsTree(Saved):
    """Saves the attribute `estimator`, a scikit-learn tree, as plain values."""

    def saved_state(self) -> dict[str, Any]:
        return vars(self) | {"estimator": packed(vars(self)["estimator"])}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state | {"estimator": unpacked(state["estimator"])})


@dataclass(frozen=True)
class Tree(_HoldsTree, Trainer):
    """Grows a copy of a scikit-learn tree on `TreeColumns`, passing over rows of no weight."""

    estimator: Any
    share: float | None = None  # of the columns, to choose among at each node; None keeps the tree's own

    name = "Tree"
    may_hold_gil = False

    def fit(self, data: Dataset, seed: int) -> "FittedTree":
        check_task(self.estimator, data)
        tree = clone(self.estimator)
        tree.random_state = seed
        if self.share is not None:
            tree.max_features = _count(self.share, data)
        cells = data.features.native
        with sklearn.config_context(assume_finite=True):
            tree.fit(cells.tocsc() if sp.issparse(cells) else cells, data.y, data.weights, check_input=False)
        return FittedTree(tree, data.n_outputs)


@dataclass(frozen=True)
class FittedTree(_HoldsTree, Predictor):
    """A tree, whose probabilities go to the columns of the classes that it saw."""

    estimator: Any
    n_outputs: int

    @property
    def model(self) -> Any:
        return self.estimator

    def predict(self, features: Features) -> np.ndarray:
        values = summed_leaves([self.estimator.tree_], features.native)
        if values.shape[1] == self.n_outputs:
            return values
        spread = np.zeros((len(values), self.n_outputs))
        spread[:, self.estimator.classes_] = values
        return spread


class OnRandomColumns(TrainerWrapper):
    """For a learner that has no nodes to randomise, each fit draws its columns once."""

    def __init__(self, trainer: Trainer, share: float) -> None:
        self.trainer, self.share = trainer, share

    def prepare(self, data: Dataset, seed: int) -> Prepared:
        cells = data.features.numbers
        empty = np.zeros(cells.shape[1], dtype=bool) if sp.issparse(cells) else np.isnan(cells).all(axis=0)
        order = np.random.default_rng(seed).permutation(np.flatnonzero(~empty | empty.all()))
        columns = sorted(order[: _count(self.share, data)].tolist())
        return data.select(columns), np.array(columns), lambda fitted: _OnColumns(fitted, columns, data.prior)


@dataclass(frozen=True)
class _OnColumns(PredictorWrapper):
    predictor: Predictor
    columns: list[int]
    prior: np.ndarray

    def predict(self, features: Features) -> np.ndarray:
        return with_prior_for_empty_rows(self.predictor.predict, features.select(self.columns), self.prior)

    def sources(self, n_columns: int) -> Sequence[int]:
        return self.columns


def _count(share: float, data: Dataset) -> int:
    return max(1, round(share * len(data.features.names)))
