"""Auto's shortcuts equal refitting, and it takes data of any kind and size."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.linear_model import Ridge

from orangecontrib.multiview.core.auto import boosting, kernel, linear, trees
from orangecontrib.multiview.core.auto.problem import Problem
from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.targets import Numbers
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from ...apis import VIEWS, ScikitAPI, two_views


def problem(n_rows, width, block_size=None, change=None):
    generator = np.random.default_rng(0)
    points = generator.normal(size=(n_rows, width)) / np.sqrt(width)
    y = points[:, 0] + generator.normal(0, 0.1, n_rows)
    if change is not None:
        y[change] += 5
    data = Dataset(
        ArrayFeatures(points, map(str, range(width))), y, Numbers(), weights=generator.uniform(0.2, 3, n_rows)
    )
    return points, Problem(data, block_size and np.arange(n_rows) // block_size, 0)


def blocks_of(problem):
    return np.arange(len(problem.data))[:, None] if problem.blocks is None else problem.rows_by_block


@pytest.mark.parametrize("block_size", [None, 3, 15])
@pytest.mark.parametrize(
    ("width", "storage"), [(5, np.asarray), (80, np.asarray), (5, sp.csr_matrix), (80, sp.csr_matrix)]
)
def test_linear_ridge_equals_refitting_without_each_block(width, storage, block_size, monkeypatch):
    monkeypatch.setattr(linear, "RIDGES", np.array([0.3]))
    points, task = problem(45, width, block_size)
    scorer, held_out = linear.fit_linear_ridge(storage(points), task)

    def refitted(weights):
        return Ridge(0.3).fit(points, task.data.y, weights).predict(points)

    np.testing.assert_allclose(scorer(storage(points))[0, :, 0], refitted(task.weights), atol=1e-9)
    for rows in blocks_of(task):
        without = np.where(np.isin(np.arange(45), rows), 0, task.weights)
        np.testing.assert_allclose(held_out[0, rows, 0], refitted(without)[rows], atol=1e-9)


@pytest.mark.parametrize("block_size", [None, 10])
def test_kernel_ridge_equals_refitting_without_each_block(block_size):
    points, task = problem(90, 4, block_size)
    scorer, held_out = kernel.fit_kernel_ridge(points, task)
    similarities = scorer.kernel(points)
    for rows in blocks_of(task):
        kept = np.setdiff1d(np.arange(90), rows)
        system = np.pad(
            similarities[np.ix_(kept, kept)] + np.diag(kernel.RIDGE / task.weights[kept]),
            (0, 1),
            constant_values=1,
        )
        system[-1, -1] = 0
        *coefficients, intercept = np.linalg.solve(system, np.r_[task.data.y[kept], 0])
        np.testing.assert_allclose(
            held_out[0, rows, 0], similarities[np.ix_(rows, kept)] @ coefficients + intercept, atol=1e-9
        )


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_EXACT_ROWS", 50)
    monkeypatch.setattr(kernel, "LANDMARKS", 40)
    monkeypatch.setattr(linear, "LARGEST_DECOMPOSITION", 2)
    monkeypatch.setattr(boosting, "FEWEST_ROWS", 50)
    monkeypatch.setattr(trees, "MOST_ROWS", 60)


@pytest.mark.parametrize("fit", [kernel.fit_kernel_ridge, linear.fit_linear_ridge, trees.fit_trees])
def test_on_large_data_a_blocks_targets_do_not_reach_its_predictions(fit, as_if_large):
    before, after = (fit(*problem(150, 4, 10, change))[1][0] for change in (None, slice(0, 10)))
    np.testing.assert_allclose(after[:10], before[:10], atol=1e-6)
    assert np.abs(after - before).max() > 0.05


def test_a_blocks_targets_do_not_reach_the_trees_that_predict_it():
    points, task = problem(150, 4, 10, change=slice(0, 10))
    assert trees.fit_trees(points, task)[1][0, :10].max() <= task.data.y[10:].max()


def test_the_methods_for_large_data_are_about_as_accurate(request):
    def accuracy():
        new, truth = two_views(1500, seed=1)
        return np.mean(ScikitAPI(*two_views(300)).labels(new) == truth)

    exact = accuracy()
    request.getfixturevalue("as_if_large")
    assert accuracy() > exact - 0.02


def test_a_hundred_classes():
    generator = np.random.default_rng(0)
    y = np.arange(800) % 100
    X = generator.normal(size=(100, 20))[y] + generator.normal(0, 0.6, (800, 20))
    stack = MultiViewStackingClassifier([range(10), range(10, 20)]).fit(X[:500], y[:500])
    assert stack.score(X[500:], y[500:]) > 0.95


def test_twenty_rows_and_far_more_columns():
    generator = np.random.default_rng(0)
    y = np.arange(220) % 2
    X = generator.normal(size=(220, 3000)) + 0.5 * y[:, None] * (np.arange(3000) % 5 == 0)
    stack = MultiViewStackingClassifier([range(1500), range(1500, 3000)]).fit(X[:20], y[:20])
    assert stack.score(X[20:], y[20:]) > 0.9


def test_all_views_together_find_an_interaction_and_can_be_switched_off(api):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a_1", "b_1"])
    y = np.where(X["a_1"] * X["b_1"] > 0, "same", "opposite").astype(object)
    stack, without = (api(X[:300], y[:300], all_views=on) for on in (True, False))
    assert np.mean(stack.labels(X[300:]) == y[300:]) > 0.93
    assert stack.weights["All views"] > 0.8
    assert list(without.weights) == ["a", "b"]


def test_gaps_categories_and_a_target_of_any_scale():
    X, _ = two_views(400)
    kind = np.resize(np.array(["x", "y", "z", "w"], dtype=object), 400)
    y = 1e12 + 1e9 * (X["a_1"] + 2 * (kind == "z"))
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.05).assign(b_kind=kind)
    assert MultiViewStackingRegressor(VIEWS).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.85


def test_two_valued_categories_among_counts_are_counts(api):
    """Orange reads a column of 0 and 1 as categorical."""
    generator = np.random.default_rng(0)
    y = np.arange(300) % 2
    counts = generator.poisson(np.where(np.arange(400) % 8 == y[:, None], 0.1, 0.01)).astype(float)
    X = pd.DataFrame(
        {f"a_{i}": (c > 0).astype(int).astype(str) if i % 5 == 0 else c for i, c in enumerate(counts.T)}
    )
    y = y.astype(str).astype(object)
    assert np.mean(api(X[:120], y[:120], {"a": "*"}).labels(X[120:]) == y[120:]) > 0.9


def test_an_id_as_the_target_is_refused():
    with pytest.raises(ValueError, match="2,000 classes, and the limit is 1,000"):
        MultiViewStackingClassifier().fit(np.zeros((2000, 1)), np.arange(2000))


@pytest.mark.parametrize(("n_rows", "width", "n_classes"), [(300, 1, 3), (100, 2, 5), (60, 20, 3)])
def test_on_noise_the_held_out_predictions_are_no_better_than_guessing(n_rows, width, n_classes):
    """A left-out row's score leans away from its class, from which a discriminant could read the label."""
    y, losses = np.arange(n_rows) % n_classes, []
    for seed in range(5):
        stack = MultiViewStackingClassifier().fit(np.random.default_rng(seed).normal(size=(n_rows, width)), y)
        losses.append(-np.log(stack.meta_features_.to_numpy()[np.arange(n_rows), y]).mean())
    assert np.mean(losses) > 0.97 * np.log(n_classes)
