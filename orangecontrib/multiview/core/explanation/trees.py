"""Terms of trees: each split on a row's path changes the expected value, and its column gets that change."""

import numpy as np
import scipy.sparse as sp

from ..adapters.tree_sum import TreeSum
from ..data.matrices import Matrix, dense
from .terms import Terms


class TreePaths:
    """The nodes of all the trees in a sum, each with its parent and the change on the way from it."""

    def __init__(self, trees: TreeSum) -> None:
        self.trees = trees.trees
        self.starts = np.cumsum([0, *(tree.node_count for tree in self.trees)])[:-1]
        offsets = np.repeat(self.starts, [tree.node_count for tree in self.trees]).astype(int)
        left, right, self.columns = (
            np.concatenate([np.zeros(0, int), *(getattr(tree, name) for tree in self.trees)])
            for name in ("children_left", "children_right", "feature")
        )
        is_inner, left, right = left >= 0, left + offsets, right + offsets
        self.parents = np.arange(len(left))  # a root is its own
        levels, nodes = [], self.starts.astype(int)
        while len(nodes := nodes[is_inner[nodes]]):
            levels.append(nodes)
            self.parents[left[nodes]] = self.parents[right[nodes]] = nodes
            nodes = np.concatenate([left[nodes], right[nodes]])

        means, weights = trees.values.toarray().astype(float), np.maximum(trees.weights, 1e-30).astype(float)
        for nodes in reversed(levels):
            weights[nodes] = weights[left[nodes]] + weights[right[nodes]]
            share = (weights[left[nodes]] / weights[nodes])[:, None]
            means[nodes] = share * means[left[nodes]] + (1 - share) * means[right[nodes]]
        self.changes, self.reference = means - means[self.parents], means[self.starts.astype(int)].sum(axis=0)

    def __call__(self, cells: Matrix) -> Terms:
        """Return the terms of the sum for float32 `cells`. The reference is its mean in training."""
        n_rows, width = cells.shape
        leaves = [tree.apply(cells) + start for tree, start in zip(self.trees, self.starts, strict=True)]
        nodes, rows = np.array(leaves, dtype=int).ravel(), np.tile(np.arange(n_rows), len(leaves))
        places, passed = [nodes[:0]], [nodes[:0]]
        while (below_root := self.parents[nodes] != nodes).any():
            nodes, rows = nodes[below_root], rows[below_root]
            passed.append(nodes)
            nodes = self.parents[nodes]
            places.append(rows * width + self.columns[nodes])
        at = np.concatenate(places), np.concatenate(passed)
        steps = sp.coo_matrix((np.ones(len(at[0])), at), (n_rows * width, len(self.changes)))
        return Terms(dense(steps @ self.changes).reshape(n_rows, width, -1), self.reference)
