"""Fitted trees that are saved as plain arrays, and predict through scikit-learn's compiled code.

To load one, a small tree that the installed scikit-learn has just grown shows how to lay the arrays out.
So a file depends on neither the constructor nor the memory layout of any version.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ...persistence import Saved
from ..data.matrices import Matrix

_SPLITS = {"left_child": np.int32, "right_child": np.int32, "feature": np.int32, "threshold": float}
_STATISTICS = ("missing_go_to_left", "impurity", "n_node_samples", "weighted_n_node_samples")
_KINDS = {"classifier": DecisionTreeClassifier, "regressor": DecisionTreeRegressor}


@lru_cache(maxsize=16)
def _template(n_features: int, n_classes: int) -> Any:
    """A fitted tree of one node. It is a regressor if there are no classes."""
    y = np.arange(n_classes or 1).repeat(3)
    return _KINDS["classifier" if n_classes else "regressor"]().fit(np.zeros((len(y), n_features), "f4"), y)


def build_tree(
    nodes: Mapping[str, Any], depth: int, n_features: int, values: np.ndarray | None = None
) -> Any:
    """Return a scikit-learn tree structure. `values` has the shape (n_nodes, 1, n_classes or 1)."""
    n_nodes = len(nodes["feature"])
    values = np.zeros((n_nodes, 1, 1)) if values is None else np.ascontiguousarray(values)
    template = _template(n_features, values.shape[2] if values.shape[2] > 1 else 0)
    kind, arguments, state = template.tree_.__reduce__()
    tree = kind(*arguments)  # it must be empty, because setting the state of a grown tree overruns its memory
    table = np.zeros(n_nodes, state["nodes"].dtype)
    for name, column in nodes.items():
        table[name] = column
    tree.__setstate__(state | {"node_count": n_nodes, "max_depth": depth, "nodes": table, "values": values})
    return tree


def nodes_of(tree: Any) -> dict[str, np.ndarray]:
    """Return all that a scikit-learn tree structure knows of its nodes, except their values."""
    table = tree.__getstate__()["nodes"]
    return {
        name: table[name].astype(_SPLITS.get(name, table[name].dtype)) for name in (*_SPLITS, *_STATISTICS)
    }


def summed_leaves(trees: Sequence[Any], cells: Matrix) -> np.ndarray:
    """Return the summed values of the leaves that the rows reach. `cells` are float32."""
    return TreeSum.of(trees)(cells)


def packed(estimator: Any) -> Any:
    """Return a decision tree, fitted or not, as plain values. Any other estimator is returned as it is."""
    if (kind := next((name for name, each in _KINDS.items() if type(estimator) is each), None)) is None:
        return estimator
    defaults = vars(_KINDS[kind]())
    attributes = {
        name: value
        for name, value in vars(estimator).items()
        if name not in defaults or value is not defaults[name]
    }
    if (tree := attributes.pop("tree_", None)) is not None:
        tree = nodes_of(tree), tree.max_depth, tree.n_features, tree.value.copy()
    return {"kind": kind, "attributes": attributes, "tree": tree}


def unpacked(saved: Any) -> Any:
    """Undo `packed`."""
    if not isinstance(saved, dict):
        return saved
    estimator = _KINDS[saved["kind"]]()
    if saved["tree"] is not None:
        # The template supplies any fitted attributes that are new in this version of scikit-learn.
        estimator = copy(_template(saved["tree"][2], len(saved["attributes"].get("classes_", ()))))
        estimator.tree_ = build_tree(*saved["tree"])
    vars(estimator).update(saved["attributes"])
    return estimator


@dataclass(frozen=True)
class TreeSum(Saved):
    """Several trees whose leaves' values are added up."""

    trees: Sequence[Any]  # scikit-learn's tree structures
    values: Sequence[np.ndarray]  # for each tree, of shape (n_nodes, n_outputs)

    @classmethod
    def of(cls, trees: Sequence[Any]) -> Self:
        """Use the values that the trees hold."""
        return cls(trees, [tree.value.reshape(tree.node_count, -1) for tree in trees])

    def __call__(self, cells: Matrix) -> np.ndarray:
        total = np.zeros((cells.shape[0], self.values[0].shape[1]))
        for tree, values in zip(self.trees, self.values, strict=True):
            total += values.take(tree.apply(cells), axis=0)
        return total

    def saved_state(self) -> dict[str, Any]:
        tables = [tree.__getstate__()["nodes"] for tree in self.trees]
        nodes = {
            name: np.concatenate([each[name] for each in tables], dtype=kind)
            for name, kind in _SPLITS.items()
        }
        return {
            "nodes": nodes,
            "sizes": [len(table) for table in tables],
            "depths": [tree.max_depth for tree in self.trees],
            "n_features": self.trees[0].n_features,
            "leaves": np.concatenate(self.values)[nodes["left_child"] < 0],
        }

    def restore(self, state: dict[str, Any]) -> None:
        nodes, ends = state["nodes"], np.cumsum(state["sizes"])
        values = np.zeros((ends[-1], state["leaves"].shape[1]))
        values[nodes["left_child"] < 0] = state["leaves"]
        trees = [
            build_tree({name: nodes[name][end - size : end] for name in nodes}, depth, state["n_features"])
            for end, size, depth in zip(ends, state["sizes"], state["depths"], strict=True)
        ]
        super().restore({"trees": trees, "values": np.split(values, ends[:-1])})


@dataclass(frozen=True)
class BoostedTrees(Saved):
    """The trees of a HistGradientBoosting estimator, for data without missing values.

    They split on a value's rank among its column's thresholds, because float32 would round the value itself.
    """

    thresholds: list[np.ndarray]  # sorted, for each column
    sums: list[TreeSum]  # one for each output
    baseline: np.ndarray

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """Read a fitted estimator. scikit-learn has no public way to reach its trees."""
        tables = [[tree.nodes for tree in trees] for trees in zip(*estimator._predictors, strict=True)]
        splits = np.concatenate([nodes[nodes["is_leaf"] == 0] for some in tables for nodes in some])
        width = estimator.n_features_in_
        thresholds = [np.unique(splits["num_threshold"][splits["feature_idx"] == i]) for i in range(width)]
        # Complex numbers sort by their real part first, so one search finds the ranks in all columns.
        pairs = np.unique(splits["feature_idx"] + 1j * splits["num_threshold"])
        starts = np.cumsum([0, *map(len, thresholds)])

        def convert(nodes: np.ndarray) -> Any:
            inner, columns = nodes["is_leaf"] == 0, nodes["feature_idx"]
            ranks = np.searchsorted(pairs, columns + 1j * nodes["num_threshold"]) - starts[columns]
            left, right = (np.where(inner, nodes[side].astype(int), -1) for side in ("left", "right"))
            fields = dict(zip(_SPLITS, (left, right, columns, ranks), strict=True))
            return build_tree(fields, int(nodes["depth"].max()), width)

        sums = [
            TreeSum([*map(convert, some)], [nodes["value"][:, None].copy() for nodes in some])
            for some in tables
        ]
        return cls(thresholds, sums, np.ravel(estimator._baseline_prediction))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return the predicted number, the log-odds of the second of two classes, or each class's logit."""
        ranks = np.empty(points.shape, dtype=np.float32)
        for column, thresholds in enumerate(self.thresholds):
            ranks[:, column] = np.searchsorted(thresholds, points[:, column])
        return np.hstack([trees(ranks) for trees in self.sums]) + self.baseline
