from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.survival import ridge
from orangecontrib.multiview.core.survival.auto import SummedRisks, SurvivalAuto
from orangecontrib.multiview.core.survival.ridge import RidgeCox, fit_ridge_cox
from orangecontrib.multiview.core.survival.scores import harrell_c
from orangecontrib.multiview.core.targets import Survival

from .cohorts import cohort, follow


@pytest.fixture(autouse=True)
def one_thread():
    """As in a stack's jobs. On such small matrices, threads only wait for each other."""
    with threadpool_limits(1):
        yield


def dataset(X, y, **roles):
    return Dataset(ArrayFeatures(X, [f"x{i}" for i in range(X.shape[1])]), y, Survival(), **roles)


def ridge_of(data):
    return fit_ridge_cox(data, [range(len(data.features.names))], 0)


@pytest.mark.parametrize("width", [4, 150])
@pytest.mark.parametrize("group_size", [1, 4])
def test_held_out_risks_are_close_to_those_of_real_refits(monkeypatch, width, group_size):
    monkeypatch.setattr(ridge, "RIDGES", (0.3,))
    X, y, _, _ = cohort(80, [width])
    groups = np.arange(80) // group_size
    data = dataset(X, y, groups=groups if group_size > 1 else None)
    model, held_out = ridge_of(data)
    refits = np.concatenate(
        [
            ridge_of(data.take(np.flatnonzero(groups != group)))[0].predict(
                data.features.take(np.flatnonzero(groups == group))
            )[:, 0]
            for group in np.unique(groups)
        ]
    )
    assert np.std(held_out - refits) < 0.2 * np.std(refits)
    assert np.std(held_out - refits) < 0.5 * np.std(model.predict(data.features)[:, 0] - refits)


@pytest.mark.parametrize("repeats", [1, 5])
def test_held_out_risks_know_nothing_of_random_outcomes(repeats):
    scores = []
    for seed in range(8):
        generator = np.random.default_rng(seed)
        X, y = generator.normal(size=(40, 200)).repeat(repeats, axis=0), follow(np.zeros(40), generator)
        X += generator.normal(size=X.shape) / 10
        data = dataset(X, y.repeat(repeats), groups=np.arange(40).repeat(repeats) if repeats > 1 else None)
        scores.append(harrell_c(SurvivalAuto().fit_held_out(data, 0)[1][:, 0], data.y))
    assert 0.4 < np.mean(scores) < 0.56


def test_an_interaction_is_found_and_a_linear_risk_stays_a_cox_model():
    X, y, risks, _ = cohort(600, [4])
    assert isinstance(SurvivalAuto().fit(dataset(X, y), 0), RidgeCox)
    risks = 1.5 * X[:, 0] * X[:, 1]
    data = dataset(X, follow(risks, np.random.default_rng(1)))
    model = SurvivalAuto().fit(data.take(np.arange(400)), 0)
    assert isinstance(model, SummedRisks)
    test = data.take(np.arange(400, 600))
    both, linear = (harrell_c(m.predict(test.features)[:, 0], test.y) for m in (model, model.predictors[0]))
    assert both > 0.65 > 0.55 > linear


@pytest.mark.parametrize("width", [20, 200])
def test_storage_and_units_do_not_change_the_ridge(width):
    X, y, _, _ = cohort(100, [width])
    X[:, 3:] *= X[:, 3:] > 1.5
    X[:, 1], X[5, 2] = 7, np.nan
    model, expected = ridge_of(dataset(X, y))
    for cells in (sp.csr_matrix(X), X * np.geomspace(1e-9, 1e9, width)):
        data = dataset(cells, y)
        other, held_out = ridge_of(data)
        assert held_out == pytest.approx(expected, abs=1e-6)
        assert other.predict(data.features) == pytest.approx(model.predict(dataset(X, y).features), abs=1e-6)


@pytest.mark.parametrize("n_rows", [60, 300])
def test_random_projection_finds_the_same_model(monkeypatch, n_rows):
    data = dataset(*cohort(n_rows, [90])[:2])
    exact = ridge_of(data)[0].predict(data.features)
    monkeypatch.setattr(ridge, "LARGEST_DECOMPOSITION", 50)
    assert ridge_of(data)[0].predict(data.features) == pytest.approx(exact, abs=1e-6)


def test_one_stray_cell_does_not_decide_a_risk():
    X, y, _, _ = cohort(200, [4])
    data = dataset(X, y)
    model = ridge_of(data)[0]
    stray = replace(data, features=dataset(np.array([[1e12, 0, 0, 0]]), y).features)
    assert model.predict(stray.features)[0, 0] < 4 * model.predict(data.features).max()
