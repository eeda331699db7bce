"""Each part's terms must add up by themselves, since the stack's rescaling would hide any that did not."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.special import softmax
from sklearn.tree import DecisionTreeRegressor

from orangecontrib.multiview.core.adapters.tree_sum import TreeSum
from orangecontrib.multiview.core.auto import boosted, kernel, linear, trees
from orangecontrib.multiview.core.auto.learner import Auto, AutoModel
from orangecontrib.multiview.core.auto.problem import Problem
from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.explanation.auto import AutoTerms
from orangecontrib.multiview.core.explanation.sampling import explain_by_sampling
from orangecontrib.multiview.core.explanation.scorers import explain_scorer
from orangecontrib.multiview.core.explanation.terms import rescaled
from orangecontrib.multiview.core.explanation.trees import TreePaths
from orangecontrib.multiview.core.targets import Classes, Numbers

STORED = Path(__file__).parents[2] / "stored"


def features(cells):
    return ArrayFeatures(cells, [f"x{i}" for i in range(cells.shape[1])])


def dataset(n_classes, width=4, n_rows=300):
    """Only the first two columns matter."""
    X = np.random.default_rng(0).normal(size=(n_rows, width))
    y = X[:, 0] + X[:, 1] ** 2
    if not n_classes:
        return Dataset(features(X), y, Numbers())
    return Dataset(
        features(X), np.argsort(np.argsort(y)) * n_classes // n_rows, Classes(np.arange(n_classes))
    )


def assert_reproduces(model, rows):
    values, reference = AutoTerms(model, None)(rows)
    predicted = model.predict(rows)
    if len(reference) == 1:
        assert values.sum(axis=1) + reference == pytest.approx(predicted, abs=1e-4)
        return
    floors = getattr(model.pool, "floors", np.zeros(len(reference)))
    pooled = softmax(values.sum(axis=1) + np.log(reference - floors), axis=1)
    assert (1 - floors.sum()) * pooled + floors == pytest.approx(predicted, abs=1e-4)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("storage", [np.array, sp.csr_matrix])
@pytest.mark.parametrize(
    "fit", [linear.fit_linear_ridge, kernel.fit_kernel_ridge, trees.fit_forest, boosted.fit_boosting]
)
def test_a_parts_terms_add_up_to_its_scores(fit, storage, n_classes):
    data = dataset(n_classes)
    points = storage((data.features.numbers / 2).astype(np.float32))
    scorer = next(fit(points, Problem.of(data, None, 0))).scorer
    values, reference = explain_scorer(scorer, np.full(4, 0.1))(points)
    assert values.sum(axis=1) + reference == pytest.approx(scorer(points)[0], abs=1e-4)
    assert np.abs(values).mean(axis=(0, 2))[0] > 2 * np.abs(values).mean(axis=(0, 2))[2:].max()


@pytest.mark.parametrize(("n_classes", "width"), [(0, 4), (2, 4), (4, 4), (0, 200), (3, 200)])
def test_autos_terms_add_up_to_its_pool(n_classes, width):
    data = dataset(n_classes, width)
    assert_reproduces(Auto().fit(data, 0), data.features)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        "format-1/stack",
        "format-1/stack-for-numbers",
        "format-1-more/stack-of-10000-rows",
        "format-1-more/regressor-of-10000-rows",
        "format-1-more/classifier-of-10000-rows-from-1-9",
    ],
)
def test_so_do_those_of_format_1(name):
    model = pickle.loads(gzip.decompress((STORED / f"{name}.pkcls.gz").read_bytes()))
    stack = getattr(model, "stack_", None) or model.stack
    for member, predictor in zip(stack.members, stack.predictors, strict=True):
        assert isinstance(predictor, AutoModel)
        cells = np.random.default_rng(0).integers(0, 3, (20, len(member.columns))).astype(float)
        assert_reproduces(predictor, features(cells))


def test_a_path_gives_each_split_its_change():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32), np.array([0, 2, 10, 16])
    values, reference = TreePaths(TreeSum.of([DecisionTreeRegressor().fit(X, y).tree_]))(X)
    assert reference.tolist() == [7]
    assert values[:, :, 0].tolist() == [[-6, -1], [-6, 1], [6, -3], [6, 3]]


@pytest.mark.parametrize("storage", [np.array, sp.csr_matrix])
def test_sampling_gives_the_shapley_values_of_sums_and_pairs(storage):
    def predict(rows):
        x = sp.csr_matrix(rows.numbers).toarray()
        return (3 * x[:, 0] + x[:, 1] * x[:, 2])[:, None]

    explainer = explain_by_sampling(predict, lambda numbers: numbers, np.array([1.0, 0, 0, 0, 0]))
    values, reference = explainer.terms(
        features(storage([[2.0, 4, 5, 0, 7], [1, 0, 0, 0, 0], [0, 0, 1, 0, 0]]))
    )
    assert reference.tolist() == [3]
    assert values[:, :, 0].tolist() == [[3, 10, 10, 0, 0], [0] * 5, [-3, 0, 0, 0, 0]]


def test_rescaling_reaches_any_change_and_leaves_zeros():
    generator = np.random.default_rng(0)
    values, change = (
        generator.normal(size=(5, 4, 3)) * np.array([1, 1, 1, 0])[:, None],
        generator.normal(size=(5, 3)),
    )
    result = rescaled(values, change)
    assert result.sum(axis=1) == pytest.approx(change)
    assert not result[:, 3].any()
