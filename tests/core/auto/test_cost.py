"""What a fit takes and what a model keeps. Nothing here is timed."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from orangecontrib.multiview.core.auto import learner, problem
from orangecontrib.multiview.core.auto.boosted import BoostingScorer, _Regressor
from orangecontrib.multiview.core.auto.kernel import KernelScorer
from orangecontrib.multiview.core.auto.landmarks import find_landmarks
from orangecontrib.multiview.core.auto.linear import LinearScorer
from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.parallel import Cancelled, checked_by

from .problems import fitted_stack, score, scorers


@pytest.mark.parametrize("width", [6, 300])
def test_no_landmark_is_a_training_row(width):
    X = np.random.default_rng(0).normal(size=(60, width)).astype(np.float32)
    references, steps = find_landmarks(X, 48, 0)
    nearest_other_row = np.sort(cdist(X, X), axis=1)[:, 1]
    assert (cdist(X, references * steps).min(axis=1) / nearest_other_row).min() > 0.15


def test_a_models_kernel_holds_no_training_row():
    X = np.random.default_rng(0).normal(size=(60, 6))
    stack = pickle.loads(pickle.dumps(fitted_stack(X, (np.abs(X).sum(axis=1) > 4.8).astype(int))))
    ((space, _),) = stack.stack_.predictors[0].parts
    landmarks = next(each for each in scorers(stack) if isinstance(each, KernelScorer)).kernel.landmarks
    assert cdist(space(ArrayFeatures(X, "abcdef")), landmarks).min() > 0.05


def test_a_word_of_a_single_document_is_in_no_landmark():
    common = np.random.default_rng(0).random((40, 10)) < 0.5
    landmarks, _ = find_landmarks(sp.csr_matrix(np.hstack([common, np.eye(40)]), dtype=np.float32), 32, 0)
    assert landmarks[:, :10].nnz > 0 == landmarks[:, 10:].nnz


def peak_bytes(function, *arguments):
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_wide_data_needs_under_two_copies_of_itself():
    X = np.random.default_rng(0).normal(size=(250, 16_000))
    assert peak_bytes(fitted_stack, X, np.arange(250) % 2) < 2 * X.nbytes


@pytest.mark.parametrize("n_rows", [1000, 1001])
def test_sparse_data_stays_sparse(n_rows):
    columns = np.random.default_rng(0).integers(0, 20_000, n_rows * 20)
    X = sp.csr_matrix((np.ones(len(columns)), (np.arange(len(columns)) // 20, columns)), (n_rows, 20_000))
    assert peak_bytes(fitted_stack, X, np.arange(n_rows) % 2) < n_rows * 20_000 * 8 / 2


def test_many_classes_make_no_huge_model():
    X = np.random.default_rng(0).normal(size=(600, 5))
    assert len(pickle.dumps(fitted_stack(X, np.arange(600) % 200))) < 4e6


def test_parts_without_weight_are_dropped():
    X = np.random.default_rng(0).normal(size=(300, 5))
    assert [type(each) for each in scorers(fitted_stack(X, X.sum(axis=1)))] == [LinearScorer]


def steps(n_rows):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n_rows + 1000, 4))
    return X, (X[:, 0] > 0.5) * (X[:, 1] > 0) + 1.0 * (X[:, 2] > -0.5) + generator.normal(0, 0.2, len(X))


@pytest.mark.parametrize(
    ("module", "threshold"),
    [(learner, "ROWS_TO_TRY_BOOSTING"), (learner, "ROWS_TO_BOOST"), (problem, "FIRST_ROWS")],
)
def test_one_row_past_a_threshold_changes_little(module, threshold, monkeypatch):
    X, y = steps(600)
    scores = []
    for rows in (300, 301) if threshold == "FIRST_ROWS" else (600, 601):
        monkeypatch.setattr(module, threshold, rows)
        scores.append(score(X, y, 600))
    assert scores[0] == pytest.approx(scores[1], abs=0.03)


def test_boosting_copes_with_a_class_of_one_row(monkeypatch):
    monkeypatch.setattr(learner, "ROWS_TO_TRY_BOOSTING", 100)
    X, y = steps(600)
    y = np.r_[2, y[1:] > 0.5].astype(int)
    stack = fitted_stack(X[:600], y[:600])
    assert any(isinstance(each, BoostingScorer) for each in scorers(stack))
    assert stack.score(X[600:], y[600:]) > 0.95


def test_boosting_can_be_cancelled_between_its_rounds():
    checks = []

    def check():
        checks.append(1)
        if len(checks) == 3:
            raise Cancelled

    with checked_by(check), pytest.raises(Cancelled):
        _Regressor(early_stopping=True).fit(*steps(100))
