"""Makes raw columns fit for learners that take only complete numbers."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from ..base import Predictor, Trainer
from .arrays import ArrayFeatures
from .dataset import Dataset, Features
from .matrices import Matrix, columns_of, dense_columns, side_by_side

#: Rarer categories get no column, so that a column of IDs cannot make the data square.
MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Completion:
    """Gives each category a column of 0 and 1, and fills gaps with the training mean."""

    numeric: list[int]  # with the columns of two categories, whose codes are 0 and 1 already
    categories: dict[int, np.ndarray]  # a column's position -> the codes that get a column
    means: np.ndarray | None  # None leaves the gaps

    @classmethod
    def fit(cls, data: Dataset, fill: bool = True) -> Self:
        """Learn the categories and the means from `data`."""
        cells, levels, weights = data.features.numbers, data.features.levels, data.unit_weights
        categories = {}
        positions = np.flatnonzero(np.array(levels) > 2).tolist()
        for position, codes in zip(positions, dense_columns(cells, positions), strict=True):
            known = ~np.isnan(codes)
            shares = np.bincount(codes[known].astype(int), weights[known], levels[position])
            commonest = np.argsort(-shares, kind="stable")[:MOST_CATEGORIES]
            categories[position] = np.sort(commonest[shares[commonest] > 0])
        completion = cls([i for i, count in enumerate(levels) if count <= 2], categories, None)
        return replace(completion, means=_means(completion(data.features), weights)) if fill else completion

    @property
    def sources(self) -> np.ndarray:
        """For each column of the result, the position of the column that it came from."""
        indicators = [position for position, codes in self.categories.items() for _ in codes]
        return np.array(indicators + self.numeric, dtype=np.intp)

    def features(self, features: Features) -> Features:
        """The completed columns, each under the name of the one that it came from."""
        return ArrayFeatures(self(features), [features.names[i] for i in self.sources])

    def __call__(self, features: Features) -> Matrix:
        """The indicators, then the numeric columns. Sparse cells stay sparse."""
        cells = features.numbers
        if self.categories:
            indicators = []
            columns = dense_columns(cells, list(self.categories))
            for column, codes in zip(columns, self.categories.values(), strict=True):
                indicators.append(np.where(np.isnan(column[:, None]), np.nan, column[:, None] == codes))
            cells = side_by_side(np.hstack(indicators), columns_of(cells, self.numeric))
        if self.means is None:
            return cells
        gaps = np.isnan(cells.data if sp.issparse(cells) else cells)
        if not gaps.any():
            return cells
        if not sp.issparse(cells):
            return np.where(gaps, self.means, cells)
        cells = cells.copy()
        cells.data[gaps] = self.means[cells.indices[gaps]]
        return cells


def _means(cells: Matrix, weights: np.ndarray) -> np.ndarray:
    """Weighted means of the known cells; zero where none is known."""
    shares = weights / weights.sum()
    means = shares @ cells
    gappy = np.flatnonzero(np.isnan(means)).tolist()
    for position, column in zip(gappy, dense_columns(cells, gappy), strict=True):
        known = ~np.isnan(column)
        means[position] = shares[known] @ column[known] / shares[known].sum() if known.any() else 0
    return means


class Completing(Trainer):
    """A trainer that is given completed columns."""

    def __init__(self, trainer: Trainer, fill: bool) -> None:
        self.trainer, self.fill = trainer, fill
        self.name, self.thread_safe = trainer.name, trainer.thread_safe
        self.takes_weights = trainer.takes_weights

    def fit(self, data: Dataset, seed: int) -> Predictor:
        completion, completed = self._complete(data)
        return _Completed(completion, self.trainer.fit(completed, seed))

    def shortcut(self, data: Dataset) -> str | None:
        return self.trainer.shortcut(data)

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        completion, completed = self._complete(data)
        predictor, held_out = self.trainer.fit_held_out(completed, seed)
        return _Completed(completion, predictor), held_out

    def _complete(self, data: Dataset) -> tuple[Completion, Dataset]:
        completion = Completion.fit(data, self.fill)
        return completion, replace(data, features=completion.features(data.features))


@dataclass(frozen=True)
class _Completed(Predictor):
    completion: Completion
    predictor: Predictor

    def predict(self, features: Features) -> np.ndarray:
        return self.predictor.predict(self.completion.features(features))

    @property
    def model(self) -> Any:
        return self.predictor.model
