"""Many trees as one model, which takes little room in memory and in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.matrices import Matrix, chunks, dense
from .trees import SPLITS, build_tree

_MOST_DENSE_OUTPUTS = 4


def boosted_nodes(estimator: Any) -> list[tuple[int, np.ndarray]]:
    """Return each tree's output and nodes. HistGradientBoosting has no public way to reach them."""
    return [
        (output, tree.nodes.copy()) for trees in estimator._predictors for output, tree in enumerate(trees)
    ]


@dataclass(frozen=True)
class TreeSum(Saved):
    """Several trees whose leaves' values are added up. The nodes are numbered through all the trees.

    An inner node has no value of its own here. It would be the mean of its leaves' values, by their weights.
    """

    trees: Sequence[Any]  # scikit-learn's tree structures
    values: Matrix  # sparse, of shape (n_nodes, n_outputs)
    weights: np.ndarray  # of the training rows in each leaf; zero for an inner node

    @classmethod
    def of(cls, trees: Sequence[Any]) -> Self:
        """Use the values that the trees hold."""
        is_leaf = np.concatenate([tree.children_left < 0 for tree in trees])
        values = np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees])
        weights = np.concatenate([tree.weighted_n_node_samples for tree in trees], dtype=np.float32)
        return cls(trees, sp.csr_matrix(values * is_leaf[:, None]), weights * is_leaf)

    @classmethod
    def of_means(
        cls, trees: Sequence[Any], leaves: Sequence[np.ndarray], weights: np.ndarray, targets: np.ndarray
    ) -> Self:
        """Give each leaf its rows' mean target. `leaves` and `weights` are trees by rows."""
        starts = _starts(trees)
        nodes = np.array(leaves) + starts[:-1, None]
        totals = np.bincount(nodes.ravel(), weights.ravel(), starts[-1])
        reached = _by_row(nodes, weights / np.maximum(totals, 1e-300)[nodes], starts[-1])
        values = (sp.csr_matrix(targets.T) @ reached).T.tocsr().astype(np.float32)
        return cls(list(trees), values, totals.astype(np.float32))

    @classmethod
    def of_boosted(cls, tables: Sequence[tuple[int, np.ndarray]], n_features: int, n_outputs: int) -> Self:
        """Convert what `boosted_nodes` returns."""
        trees, values, outputs, weights = [], [np.zeros(0)], [np.zeros(0, int)], [np.zeros(0)]
        for output, nodes in tables:
            is_leaf = nodes["is_leaf"] != 0
            left, right = (np.where(is_leaf, -1, nodes[side].astype(int)) for side in ("left", "right"))
            fields = zip(SPLITS, (left, right, nodes["feature_idx"], nodes["num_threshold"]), strict=True)
            trees.append(build_tree(dict(fields), int(nodes["depth"].max()), n_features))
            values.append(nodes["value"] * is_leaf)
            outputs.append(np.full(len(nodes), output))
            weights.append(nodes["count"] * is_leaf)
        matrix = _by_row(np.concatenate(outputs)[None], np.concatenate(values)[None], n_outputs)
        return cls(trees, matrix, np.concatenate(weights, dtype=np.float32))

    @classmethod
    def mean(cls, sums: Sequence["TreeSum"]) -> Self:
        """Average several sums."""
        values = sp.vstack([each.values for each in sums], format="csr") / len(sums)
        weights = np.concatenate([each.weights for each in sums])
        return cls([tree for each in sums for tree in each.trees], values, weights)

    def __call__(self, cells: Matrix, counted: np.ndarray | None = None) -> np.ndarray:
        """Return the sums for float32 `cells`. `counted` marks the trees to add for each row, if not all."""
        total, starts = np.zeros((cells.shape[0], self.values.shape[1])), _starts(self.trees)
        width = 1 if sp.issparse(cells) else min(cells.shape[1], 200)
        for rows in chunks(len(total) if self.trees else 0, max(len(self.trees), width), 2**19):
            some = cells[rows]
            nodes = np.array([tree.apply(some) for tree in self.trees]) + starts[:-1, None]
            shares = np.ones(nodes.shape) if counted is None else counted[:, rows].astype(float)
            total[rows] = dense(_by_row(nodes, shares, starts[-1]) @ self._quickest_values)
        return total

    @cached_property
    def _quickest_values(self) -> Matrix:
        values = self.values.astype(float)
        return values.toarray() if values.shape[1] <= _MOST_DENSE_OUTPUTS else values

    def saved_state(self) -> dict[str, Any]:
        tables = [tree.__getstate__()["nodes"] for tree in self.trees]
        nodes = {name: np.concatenate([[], *(each[name] for each in tables)]) for name in SPLITS}
        is_inner = nodes["left_child"] >= 0
        exact = nodes.pop("threshold")[is_inner]
        # Rounded down to float32, a threshold still divides float32 values as it did.
        thresholds = exact.astype(np.float32)
        thresholds[thresholds > exact] = np.nextafter(thresholds[thresholds > exact], -np.inf)
        values = self.values[~is_inner]
        return {
            "is_inner": is_inner,
            "splits": {name: _compact(nodes[name][is_inner]) for name in nodes} | {"threshold": thresholds},
            "trees": [(tree.node_count, tree.max_depth, tree.n_features) for tree in self.trees],
            "values": (values.data, _compact(values.indices), _compact(np.diff(values.indptr))),
            "n_outputs": values.shape[1],
            "weights": self.weights[~is_inner],
        }

    def restore(self, state: dict[str, Any]) -> None:
        def spread(values: np.ndarray, where: np.ndarray, kind: Any, other: int) -> np.ndarray:
            column = np.full(len(where), other, kind)
            column[where] = values
            return column

        is_inner, (values, outputs, counts) = state["is_inner"], state["values"]
        nodes = {name: spread(state["splits"][name], is_inner, kind, -1) for name, kind in SPLITS.items()}
        trees, start = [], 0
        for size, depth, width in state["trees"]:
            trees.append(
                build_tree({name: nodes[name][start : start + size] for name in nodes}, depth, width)
            )
            start += size
        starts = np.r_[0, np.cumsum(spread(counts, ~is_inner, int, 0))]
        matrix = sp.csr_matrix((values, outputs.astype(int), starts), (len(is_inner), state["n_outputs"]))
        weights = spread(state["weights"], ~is_inner, np.float32, 0)
        super().restore({"trees": trees, "values": matrix, "weights": weights})


def _starts(trees: Sequence[Any]) -> np.ndarray:
    return np.cumsum([0, *(tree.node_count for tree in trees)])


def _by_row(columns: np.ndarray, values: np.ndarray, width: int) -> Matrix:
    """A sparse matrix whose row `i` has `values[:, i]` in `columns[:, i]`."""
    starts = np.arange(columns.shape[1] + 1) * len(columns)
    return sp.csr_matrix((values.T.ravel(), columns.T.ravel(), starts), (columns.shape[1], width))


def _compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
