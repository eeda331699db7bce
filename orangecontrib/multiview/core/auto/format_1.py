"""The parts of Auto that only models of format 1 hold. They predict, and nothing fits them any more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ...persistence import Saved
from ..adapters.tree_sum import TreeSum, boosted_nodes
from ..data.dataset import Features
from ..data.encoding import Completion
from ..data.matrices import Matrix, chunks, dense
from .scaling import _Counts

FARTHEST_COMPRESSED, FARTHEST_PLAIN = 6, 1000
FLOOR = 1e-4


@dataclass(frozen=True)
class _Standard(Saved):
    """Standardised columns. Long tails may be compressed first, so that outliers do not rule distances."""

    indicator_gains: np.ndarray  # zero for a numeric column
    compress: bool
    sizes: np.ndarray
    medians: np.ndarray
    deviations: np.ndarray
    means: np.ndarray
    gains: np.ndarray
    norm: float

    def _shaped(self, cells: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            points = np.divide(cells, self.sizes, order="C")
        np.clip(points, -1e100, 1e100, out=points)
        points -= self.medians
        points /= self.deviations
        if self.compress:
            numeric = self.indicator_gains == 0
            np.arcsinh(points, out=points, where=True if numeric.all() else numeric)
        return points

    def __call__(self, cells: Matrix) -> np.ndarray:
        points = self._shaped(dense(cells))
        points -= self.means
        points *= self.gains
        farthest = FARTHEST_COMPRESSED if self.compress else FARTHEST_PLAIN
        np.clip(points, -farthest, farthest, out=points)
        points /= self.norm
        return points


@dataclass(frozen=True)
class Embedding(Saved):
    """For each view: its columns, their completion, and their scaling."""

    views: tuple[tuple[Sequence[int], Completion, _Counts | _Standard], ...]

    def __call__(self, features: Features) -> Matrix:
        """The points, of mean squared length one. They are sparse if a view holds counts."""
        parts = [scaling(completion(features.select(columns))) for columns, completion, scaling in self.views]
        if len(parts) == 1:
            return parts[0]
        points = sp.hstack(parts, format="csr") if any(map(sp.issparse, parts)) else np.hstack(parts)
        points /= np.sqrt(len(parts))
        return points


@dataclass(frozen=True)
class BoostedTrees(Saved):
    """Boosted trees that split on a value's rank among its column's thresholds.

    They were fitted in double precision, and float32 would round the value itself.
    """

    thresholds: list[np.ndarray]  # sorted, for each column
    trees: TreeSum
    baseline: np.ndarray

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """Read a fitted HistGradientBoosting estimator."""
        tables = boosted_nodes(estimator)
        splits = np.concatenate([nodes[nodes["is_leaf"] == 0] for _, nodes in tables])
        width, baseline = estimator.n_features_in_, np.ravel(estimator._baseline_prediction)
        thresholds = [np.unique(splits["num_threshold"][splits["feature_idx"] == i]) for i in range(width)]
        # Complex numbers sort by their real part first, so one search finds the ranks in all columns.
        pairs = np.unique(splits["feature_idx"] + 1j * splits["num_threshold"])
        starts = np.cumsum([0, *map(len, thresholds)])
        for _, nodes in tables:
            columns = nodes["feature_idx"]
            ranks = np.searchsorted(pairs, columns + 1j * nodes["num_threshold"]) - starts[columns]
            nodes["num_threshold"] = ranks
        return cls(thresholds, TreeSum.of_boosted(tables, width, len(baseline)), baseline)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the predicted number, the log-odds of the second of two classes, or each class's logit."""
        ranks = np.empty(points.shape, dtype=np.float32)
        for column, thresholds in enumerate(self.thresholds):
            ranks[:, column] = np.searchsorted(thresholds, points[:, column])
        return self.trees(ranks) + self.baseline


@dataclass(frozen=True)
class BoostedScorer(Saved):
    """The models' mean prediction, or mean log-probability."""

    models: list[BoostedTrees]
    classification: bool

    def __call__(self, points: Matrix) -> np.ndarray:
        return np.mean([self._scores(model, points) for model in self.models], axis=0)[None]

    def _scores(self, model: BoostedTrees, points: np.ndarray) -> np.ndarray:
        raw = np.vstack([model(points[rows]) for rows in chunks(*points.shape)])
        if not self.classification:
            return raw
        return np.log(softmax(raw if raw.shape[1] > 1 else np.hstack([0 * raw, raw]), axis=1) + FLOOR)
