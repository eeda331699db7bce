"""What each of Auto's models is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import scipy.sparse as sp

from ..data.dataset import Dataset
from ..data.matrices import Matrix
from ..splitters.leave_out import leave_out_blocks

FOLDS = 5

#: From points to the scores of one or more models, of shape (n_models, n_samples, n_outputs).
Scorer: TypeAlias = Callable[[Matrix], np.ndarray]
#: A model's scorer, and the same scores for each training row with that row's block left out.
Fitted: TypeAlias = tuple[Scorer, np.ndarray]
Fitter: TypeAlias = Callable[[Matrix, "Problem"], Fitted]


@dataclass(frozen=True)
class Problem:
    """The targets, and the blocks of rows that are left out together."""

    data: Dataset
    blocks: np.ndarray | None  # None: each row is left out alone
    seed: int

    @classmethod
    def of(cls, data: Dataset, seed: int) -> Self:
        """The problem of fitting `data`."""
        return cls(data, leave_out_blocks(data, seed), seed)

    @cached_property
    def targets(self) -> np.ndarray:
        """Rows by outputs."""
        return self.data.targets

    @cached_property
    def weights(self) -> np.ndarray:
        """Positive, with a mean of one."""
        return np.maximum(self.data.unit_weights, 1e-12)

    @cached_property
    def rows_by_block(self) -> list[np.ndarray]:
        """The row numbers of each block."""
        assert self.blocks is not None
        return [np.flatnonzero(self.blocks == block) for block in np.unique(self.blocks)]

    def partitions(self, n_folds: int = FOLDS) -> Iterator[list[np.ndarray]]:
        """Ever new random ways to deal the blocks into folds, each as a list of masks of held-out rows."""
        generator = np.random.default_rng(self.seed)
        blocks = np.arange(len(self.data)) if self.blocks is None else self.blocks
        n_blocks = blocks.max() + 1
        while True:
            fold_of_row = (generator.permutation(n_blocks) % n_folds)[blocks]
            yield [fold_of_row == fold for fold in range(min(n_folds, n_blocks))]


def products(left: Matrix, right: Matrix) -> np.ndarray:
    """The dot product of each row of `left` with each row of `right`."""
    result = left @ right.T
    return result.toarray() if sp.issparse(result) else result


def chunks(n_rows: int, width: int) -> Iterator[slice]:
    """Stretches of rows whose table of `width` columns takes about 8 MB."""
    step = max(64, 2**20 // max(1, width))
    return (slice(start, start + step) for start in range(0, n_rows, step))
