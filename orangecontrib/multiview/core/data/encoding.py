"""Makes raw columns fit for learners that take only complete numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..base import Predictor, PredictorWrapper, Prepared, Trainer, TrainerWrapper
from .arrays import ArrayFeatures
from .dataset import Dataset, Features
from .matrices import Matrix, columns_of, dense_columns, side_by_side

#: Rarer categories get no column, so that a column of IDs cannot make the data square.
MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Completion(Saved):
    """Gives each category a column of 0 and 1, and fills missing values with the training mean."""

    numeric: list[int]  # with the columns of two categories, whose codes are 0 and 1 already
    categories: dict[int, np.ndarray]  # a column's position -> the codes that get a column
    means: np.ndarray | None  # None leaves missing values as they are

    @classmethod
    def fit(cls, data: Dataset, fill: bool = True) -> Self:
        """Learn the categories and the means from `data`."""
        categories = {position: codes for position, (codes, _) in common_categories(data).items()}
        completion = cls([i for i, count in enumerate(data.features.levels) if count <= 2], categories, None)
        if not fill:
            return completion
        return replace(completion, means=_means(completion(data.features), data.unit_weights))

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
        missing = np.isnan(cells.data if sp.issparse(cells) else cells)
        if not missing.any():
            return cells
        if not sp.issparse(cells):
            return np.where(missing, self.means, cells)
        cells = cells.copy()
        cells.data[missing] = self.means[cells.indices[missing]]
        return cells


def common_categories(data: Dataset) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """Return the commonest codes and their shares of the rows, for each column of over two categories."""
    levels, weights, categories = data.features.levels, data.unit_weights, {}
    positions = np.flatnonzero(np.array(levels) > 2).tolist()
    for position, codes in zip(positions, dense_columns(data.features.numbers, positions), strict=True):
        known = ~np.isnan(codes)
        shares = np.bincount(codes[known].astype(int), weights[known], levels[position]) / len(data)
        commonest = np.argsort(-shares, kind="stable")[:MOST_CATEGORIES]
        commonest = np.sort(commonest[shares[commonest] > 0])
        categories[position] = commonest, shares[commonest]
    return categories


def _means(cells: Matrix, weights: np.ndarray) -> np.ndarray:
    """Weighted means of the known cells; zero where none is known."""
    shares = weights / weights.sum()
    means = shares @ cells
    incomplete = np.flatnonzero(np.isnan(means)).tolist()
    for position, column in zip(incomplete, dense_columns(cells, incomplete), strict=True):
        known = ~np.isnan(column)
        means[position] = shares[known] @ column[known] / shares[known].sum() if known.any() else 0
    return means


class Completing(TrainerWrapper):
    """A trainer that is given encoded and imputed columns."""

    def __init__(self, trainer: Trainer, fill: bool) -> None:
        self.trainer, self.fill = trainer, fill

    def prepare(self, data: Dataset, seed: int) -> Prepared:
        completion = Completion.fit(data, self.fill)
        completed = replace(data, features=completion.features(data.features))
        return completed, completion.sources, partial(_Completed, completion)


@dataclass(frozen=True)
class _Completed(PredictorWrapper):
    completion: Completion
    predictor: Predictor

    def prepare(self, features: Features) -> Features:
        return self.completion.features(features)

    def sources(self, n_columns: int) -> Sequence[int]:
        return self.completion.sources.tolist()
