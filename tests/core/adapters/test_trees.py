"""Trees that are saved as arrays predict exactly what scikit-learn's did."""

import pickle

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

from orangecontrib.multiview.core.adapters.tree_sum import TreeSum
from orangecontrib.multiview.core.adapters.trees import packed, unpacked
from orangecontrib.multiview.core.auto.format_1 import BoostedTrees

GENERATOR = np.random.default_rng(0)
X = np.column_stack([GENERATOR.normal(size=(600, 3)), GENERATOR.integers(4, size=600), np.zeros(600)])
NUMBERS = X[:, 0] * X[:, 3] + X[:, 1]


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_boosted_trees_agree_also_on_and_beside_the_thresholds(n_classes):
    kind = HistGradientBoostingClassifier if n_classes else HistGradientBoostingRegressor
    estimator = kind(max_iter=20).fit(
        X, np.digitize(NUMBERS, [0, 1][: n_classes - 1]) if n_classes else NUMBERS
    )
    trees = pickle.loads(pickle.dumps(BoostedTrees.of(estimator)))
    edges = np.resize(trees.thresholds[0], len(X))
    rows = np.vstack([X, *(np.column_stack([np.nextafter(edges, to), X[:, 1:]]) for to in (-9, edges, 9))])
    expected = estimator.decision_function(rows) if n_classes else estimator.predict(rows)
    assert trees(rows) == pytest.approx(expected.reshape(len(rows), -1), abs=1e-12)


def test_a_sum_of_trees_survives_saving():
    estimators = [DecisionTreeRegressor(max_depth=depth).fit(X, X[:, :2]) for depth in (1, 4, None)]
    trees = pickle.loads(pickle.dumps(TreeSum.of([estimator.tree_ for estimator in estimators])))
    np.testing.assert_array_equal(trees(X.astype(np.float32)), sum(each.predict(X) for each in estimators))


@pytest.mark.parametrize(
    ("tree", "y"),
    [
        (DecisionTreeRegressor(max_depth=3), NUMBERS),
        (DecisionTreeClassifier(criterion="entropy", min_samples_leaf=9), np.digitize(NUMBERS, [0, 1]) * 2),
        (DecisionTreeClassifier(), np.ones(600, dtype=int)),
    ],
)
def test_a_packed_tree_comes_back_whole(tree, y):
    assert unpacked(packed(tree)).get_params() == tree.get_params()
    saved = pickle.dumps(packed(tree.fit(X, y)))
    restored = unpacked(pickle.loads(saved))
    assert b"sklearn" not in saved
    assert restored.get_params() == tree.get_params()
    assert export_text(restored, show_weights=True) == export_text(tree, show_weights=True)
    np.testing.assert_array_equal(restored.predict(X), tree.predict(X))
    np.testing.assert_array_equal(restored.feature_importances_, tree.feature_importances_)
