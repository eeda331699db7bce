"""Mostly-zero columns, stray cells and sparse storage."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from .problems import fitted_stack, score


@pytest.mark.parametrize("n_flags", [19, 20, 60, 400])
def test_measurements_count_among_any_number_of_flags(n_flags):
    generator = np.random.default_rng(0)
    causes = generator.normal(size=(600, 3))
    X = np.hstack([causes * [12, 4, 15] + [55, 27, 120], generator.random((600, n_flags)) < 0.08])
    assert score(X, causes.sum(axis=1) + generator.normal(0, 0.3, 600), 300) > 0.95


def test_mostly_zero_amounts_keep_their_size():
    generator = np.random.default_rng(0)
    X = (
        (generator.random((600, 60)) < 0.1)
        * generator.lognormal(size=(600, 1))
        * generator.gamma(3, 9, (600, 60))
    )
    assert score(X, X.sum(axis=1), 300) > 0.95


def test_words_are_taken_for_counts_where_a_documents_length_is_noise():
    generator = np.random.default_rng(0)
    share, length = generator.random((600, 1)), generator.lognormal(0, 1, (600, 1)) + 0.3
    X = generator.poisson(0.1 * length * np.where(np.arange(400) % 2, share, 1 - share)).astype(float)
    stack = fitted_stack(X[:300], share[:300, 0])
    assert all(space.counts for space, _ in stack.stack_.predictors[0].parts)
    assert stack.score(X[300:], share[300:, 0]) > 0.6


@pytest.mark.parametrize("stray_in_training", [False, True])
def test_a_stray_cell_keeps_a_prediction_near_the_targets_range(stray_in_training):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 10))
    y = X[:, 0] + X[:, 5] + generator.normal(size=200)
    X[:10] += 9999 * stray_in_training * np.eye(10)
    predictions = np.abs(fitted_stack(X, y).predict(9999 * np.eye(10)))
    assert np.delete(predictions, [0, 5]).max() < 0.6 * np.abs(y).max()
    assert predictions.max() < 2.5 * np.abs(y).max()


def test_a_linear_trend_goes_on_beyond_the_training_range():
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 10, (200, 1))
    stack = fitted_stack(x, 3 * x[:, 0] + generator.normal(size=200))
    assert stack.predict([[-10], [15], [20]]) == pytest.approx([-30, 45, 60], rel=0.2)


@pytest.mark.parametrize("width", [30, 400])
def test_sparse_and_dense_storage_give_the_same_model(width):
    generator = np.random.default_rng(0)
    X = generator.poisson(0.05, (120, width)).astype(float)
    X[:, :2] = generator.normal(5, 1, (120, 2)) * (generator.random((120, 2)) < 0.9)
    X[::7, 1:3], y = np.nan, (X[:, 0] > 5).astype(int)
    expected = fitted_stack(X, y).predict_proba(X)
    from_sparse = fitted_stack(sp.csr_matrix(X), y)
    for cells in (X, sp.csr_matrix(X)):
        assert from_sparse.predict_proba(cells) == pytest.approx(expected, abs=1e-9)


def test_many_categories_become_sparse_indicators():
    codes = np.random.default_rng(0).integers(0, 60, (900, 5))
    X, y = pd.DataFrame(codes).add_prefix("a_").map("level {}".format), (codes[:, 0] % 2).astype(int)
    stack = fitted_stack(X[:600], y[:600])
    assert all(space.sparse for space, _ in stack.stack_.predictors[0].parts)
    assert stack.score(X[600:], y[600:]) > 0.97
