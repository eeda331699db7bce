"""What each of Auto's parts is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..data.matrices import Matrix, chunks, dense
from ..splitters.leave_out import leave_out_blocks

FOLDS = 5
#: On long data, the parts are first fitted on so many rows, and then on so many times more.
FIRST_ROWS, GROWTH = 15_000, 4
#: The pool's few weights gain nothing from more rows.
MOST_JUDGED_ROWS = 20_000
#: More classes are squeezed into this many columns where only their differences matter.
MOST_CONTRASTS = 9

#: From points to one or more blocks of scores, of shape (n_blocks, n_samples, n_outputs).
Scorer: TypeAlias = Callable[[Matrix], np.ndarray]


class Fitted(NamedTuple):
    """A part's scorer, and its scores for training rows from fits that never saw them or their groups."""

    scorer: Scorer
    #: From row numbers to scores. On long data they are computed only when they are asked for.
    held_out: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def of(cls, scorer: Scorer, scores: np.ndarray) -> "Fitted":
        """With held-out scores that are already known for all rows."""
        return cls(scorer, lambda rows: scores[:, rows])


#: A part yields ever better and costlier fits, and is asked for the next only while it helps.
Fits: TypeAlias = Iterator[Fitted]


@dataclass(frozen=True)
class OnColumns(Saved):
    """A scorer that sees only some of the points' coordinates, each multiplied by a gain."""

    columns: np.ndarray
    gains: np.ndarray  # float32
    scorer: Scorer

    def __call__(self, points: Matrix) -> np.ndarray:
        return self.scorer(dense(points[:, self.columns]) * self.gains)


@dataclass(frozen=True)
class Problem:
    """The targets, and the blocks of rows that are left out together."""

    data: Dataset  # its features are not used
    blocks: np.ndarray | None  # None: each row is left out alone
    seed: int

    @classmethod
    def of(cls, data: Dataset, order: np.ndarray | None, seed: int) -> Self:
        """The problem of fitting `data`, with its rows in the given order."""
        rows = data.select(()) if order is None else data.select(()).take(order)
        return cls(rows, leave_out_blocks(rows, data.features.numbers, seed), seed)

    @cached_property
    def targets(self) -> np.ndarray:
        """The perfect predictions, of shape (n_samples, n_outputs)."""
        return self.data.targets

    @cached_property
    def prior(self) -> np.ndarray:
        """The targets' weighted mean."""
        return self.data.prior

    @cached_property
    def weights(self) -> np.ndarray:
        """Positive, with a mean of one."""
        return np.maximum(self.data.unit_weights, 1e-12)

    @cached_property
    def contrasts(self) -> np.ndarray:
        """The targets as a few uncorrelated columns of variance one."""
        centred = self.targets - self.prior
        if centred.shape[1] > MOST_CONTRASTS + 1:
            centred = centred @ np.random.default_rng(self.seed).normal(
                size=(len(self.prior), MOST_CONTRASTS)
            )
        variances, axes = np.linalg.eigh((centred.T * self.weights) @ centred / len(centred))
        kept = variances > 1e-9 * variances[-1]
        return centred @ (axes[:, kept] / np.sqrt(variances[kept]))

    @cached_property
    def n_units(self) -> int:
        """The number of independent cases: groups, or else rows."""
        return len(self.data if self.data.groups is None else np.unique(self.data.groups))

    @cached_property
    def rows_by_block(self) -> list[np.ndarray]:
        """The row numbers of each block."""
        assert self.blocks is not None
        return [np.flatnonzero(self.blocks == block) for block in np.unique(self.blocks)]

    def partitions(self, n_folds: int) -> Iterator[np.ndarray]:
        """Ever new random ways to deal the blocks into folds, each as the fold of every row."""
        generator = np.random.default_rng(self.seed)
        blocks = np.arange(len(self.data)) if self.blocks is None else self.blocks
        while True:
            yield (generator.permutation(blocks.max() + 1) % n_folds)[blocks]

    @cached_property
    def folds(self) -> np.ndarray:
        """Each row's fold."""
        return next(self.partitions(FOLDS))

    @property
    def sizes(self) -> list[int]:
        """The growing numbers of rows on which to fit. The last is that of all rows."""
        n_rows = len(self.data)
        sizes = takewhile(lambda size: 2 * size <= n_rows, (FIRST_ROWS * GROWTH**i for i in count()))
        return [*sizes, n_rows]

    def sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Return about `size` rows, and their weights. A larger sample holds the rows of a smaller one.

        A rare class gets more than its share of the rows, and a lower weight to make up for that.
        """
        if size >= len(self.data):
            return np.arange(len(self.data)), self.weights
        chances = np.full(len(self.data), size / len(self.data))
        if (strata := self.data.target.strata(self.data.y)) is not None:
            counts = np.maximum(np.bincount(strata), 1)
            chances = np.clip(size / (4 * len(counts) * counts), chances[0], 1)[strata]
        if self.blocks is not None:  # so that no fold is empty
            chances[np.unique(self.blocks, return_index=True)[1]] = 1
        rows = np.flatnonzero(self._draws < chances)
        weights = self.weights[rows] / chances[rows]
        return rows, weights / weights.mean()

    @cached_property
    def _draws(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 1]).random(len(self.data))

    @cached_property
    def judged(self) -> tuple[np.ndarray, Dataset]:
        """The rows on whose held-out scores the parts are weighed, as numbers and as a dataset."""
        if len(self.data) <= MOST_JUDGED_ROWS:
            return np.arange(len(self.data)), self.data
        rows, weights = self.sample(MOST_JUDGED_ROWS)
        return rows, replace(self.data.take(rows), weights=weights)

    def squared_error(self, fitted: Fitted) -> float:
        """Return a ridge's held-out error on the judged rows."""
        rows, data = self.judged
        return float(data.unit_weights @ ((fitted.held_out(rows)[0] - self.targets[rows]) ** 2).sum(axis=1))


def by_fold(folds: np.ndarray, scores: Sequence[Callable[[np.ndarray], np.ndarray]]) -> Callable:
    """Return a function of row numbers that takes each row's scores from the function for its fold."""

    def held_out(rows: np.ndarray) -> np.ndarray:
        result, own_folds = None, folds[rows]
        for fold, scores_of in enumerate(scores):
            if len(own := np.flatnonzero(own_folds == fold)):
                part = scores_of(rows[own])
                result = np.empty((len(part), len(rows), part.shape[2])) if result is None else result
                result[:, own] = part
        assert result is not None
        return result

    return held_out


def on_rows(scorer: Scorer, points: Matrix) -> Callable[[np.ndarray], np.ndarray]:
    """Return the scorer as a function of row numbers. It copies only a few of the points at a time."""
    width = points.shape[1] if isinstance(points, np.ndarray) else 1 + points.nnz // points.shape[0]
    return lambda rows: np.concatenate(
        [scorer(points[rows[some]]) for some in chunks(len(rows), max(width, 64), 2**20)], axis=1
    )
