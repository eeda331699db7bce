"""The parts' shortcuts equal refitting, and their held-out scores never see the rows' own targets."""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import Ridge

from orangecontrib.multiview.core.auto import boosted, kernel, linear, screening, selection, trees
from orangecontrib.multiview.core.auto import problem as problem_module
from orangecontrib.multiview.core.auto.problem import Problem
from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.targets import Classes

from .problems import held_out, problem, score

FIRST_BLOCK = slice(0, 10)


def blocks_of(task):
    return np.arange(len(task.data))[:, None] if task.blocks is None else task.rows_by_block


@pytest.mark.parametrize("block_size", [None, 3, 15])
@pytest.mark.parametrize("width", [5, 80])
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_matrix])
def test_linear_ridge_equals_refitting_without_each_block(width, storage, block_size, monkeypatch):
    monkeypatch.setattr(linear, "RIDGES", np.array([0.3]))
    points, task = problem(45, width, block_size)
    (fitted,) = linear.fit_linear_ridge(storage(points), task)

    def refitted(weights):
        return Ridge(0.3).fit(points.astype(float), task.data.y, weights).predict(points.astype(float))

    np.testing.assert_allclose(fitted.scorer(storage(points))[0, :, 0], refitted(task.weights), atol=1e-6)
    for rows in blocks_of(task):
        without = np.where(np.isin(np.arange(45), rows), 0, task.weights)
        np.testing.assert_allclose(held_out(fitted, task)[rows], refitted(without)[rows], atol=1e-9)


@pytest.mark.parametrize(("storage", "tolerance"), [(np.asarray, 1e-6), (sp.csr_matrix, 0.01)])
def test_on_long_data_linear_ridge_equals_refitting_without_each_fold(storage, tolerance, monkeypatch):
    monkeypatch.setattr(linear, "RIDGES", np.array([0.3]))
    monkeypatch.setattr(linear, "MOST_ROWS_LEFT_OUT", 10)
    points, task = problem(100, 8)
    (fitted,) = linear.fit_linear_ridge(storage(points), task)
    for own in task.folds == np.arange(5)[:, None]:
        expected = Ridge(0.3).fit(points.astype(float), task.data.y, task.weights * ~own).predict(points[own])
        np.testing.assert_allclose(held_out(fitted, task)[own], expected, atol=tolerance)


@pytest.mark.parametrize("block_size", [None, 10])
def test_kernel_ridge_equals_refitting_without_each_block(block_size):
    points, task = problem(90, 4, block_size)
    (fitted,) = kernel.fit_kernel_ridge(points, task)
    similarity = fitted.scorer.kernel
    design = np.column_stack([similarity(points), np.ones(90)])
    penalty = np.pad(kernel.RIDGE * similarity(similarity.landmarks), (0, 1))
    for rows in blocks_of(task):
        weighted = design.T * np.where(np.isin(np.arange(90), rows), 0, task.weights)
        solution = np.linalg.solve(weighted @ design + penalty, weighted @ task.data.y)
        np.testing.assert_allclose(held_out(fitted, task)[rows], design[rows] @ solution, atol=1e-6)


def screened(points, task):
    poor_rival = problem_module.Fitted.of(None, np.full((1, len(points), 1), 99))
    return screening.fit_screened_ridges(points, task, poor_rival)


@pytest.mark.parametrize(
    "fit", [kernel.fit_kernel_ridge, linear.fit_linear_ridge, boosted.fit_boosting, screened]
)
def test_on_long_data_a_blocks_targets_do_not_reach_its_predictions(fit, monkeypatch):
    monkeypatch.setattr(problem_module, "FIRST_ROWS", 120)
    monkeypatch.setattr(linear, "RIDGES", np.array([0.3]))
    monkeypatch.setattr(screening, "LUCK", -2000)
    monkeypatch.setattr(boosted, "MOST_COLUMNS", 10)
    for module in (kernel, linear):
        monkeypatch.setattr(module, "MOST_ROWS_LEFT_OUT", 50)
    cases = [problem(250, 30, 10, change) for change in (None, FIRST_BLOCK)]
    before, after = (np.array([held_out(each, task) for each in fit(points, task)]) for points, task in cases)
    assert len(before) == 2
    np.testing.assert_allclose(after[:, FIRST_BLOCK], before[:, FIRST_BLOCK], atol=1e-5)
    assert np.abs(after - before).max() > 0.05


def test_a_blocks_targets_do_not_reach_the_trees_that_predict_it():
    points, task = problem(150, 4, 10, change=FIRST_BLOCK)
    for fitted in trees.fit_forest(points, task):
        assert held_out(fitted, task)[FIRST_BLOCK].max() <= task.data.y[10:].max()


def test_a_blocks_targets_do_not_reach_the_selection_for_its_kernel(monkeypatch):
    """Only the first block's targets go with the last column, and they go with it strongly."""
    monkeypatch.setattr(selection, "LEAST_GAIN", -9)
    results = []
    for slope in (0, 3):
        points, task = problem(400, 30, 80, signal=lambda x: 30 * x[:, 0] * x[:, 1])
        task.data.y[:80] += slope * 5 * points[:80, -1]
        rival = next(kernel.fit_kernel_ridge(points, task))
        (fitted,) = selection.fit_selected_kernel(points, task, rival)
        results.append((29 in fitted.scorer.columns, held_out(fitted, task)[:80]))
    assert [found for found, _ in results] == [False, True]
    np.testing.assert_allclose(results[0][1], results[1][1], atol=1e-5)


def test_a_sample_keeps_a_rare_class_and_weighs_it_down():
    y = (np.arange(100_000) % 1000 == 0).astype(int)
    task = Problem(Dataset(ArrayFeatures(np.empty((len(y), 0)), ()), y, Classes(np.arange(2))), None, 0)
    rows, weights = task.sample(5000)
    assert y[rows].sum() == 100
    assert np.average(y[rows], weights=weights) == pytest.approx(0.001, rel=0.1)


@pytest.mark.parametrize("seed", [0, 1])
def test_rounding_over_many_equal_rows_does_not_stop_a_fit(seed):
    generator = np.random.default_rng(seed)
    X = 1.0 * (generator.random((2000, 16)) < 0.05)
    y = X[:, :8].any(axis=1) ^ (generator.random(2000) < 0.2)
    assert score(X, y, 1500) > 0.75
