"""Fitted trees that are saved as plain arrays, and predict through scikit-learn's compiled code.

To load one, a small tree that the installed scikit-learn has just grown shows how to lay the arrays out.
So a file depends on neither the constructor nor the memory layout of any version.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..data.matrices import Matrix

SPLITS = {"left_child": np.int32, "right_child": np.int32, "feature": np.int32, "threshold": float}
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
    return {name: table[name].astype(SPLITS.get(name, table[name].dtype)) for name in (*SPLITS, *_STATISTICS)}


def summed_leaves(trees: Sequence[Any], cells: Matrix) -> np.ndarray:
    """Return the summed values of the leaves that the rows reach. `cells` are float32."""
    values = (tree.value.reshape(tree.node_count, -1).take(tree.apply(cells), axis=0) for tree in trees)
    return reduce(np.add, values)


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
