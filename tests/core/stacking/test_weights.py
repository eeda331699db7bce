from dataclasses import replace

import numpy as np
import pytest

from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.core.targets import Numbers

from .problems import loss, simulated, solved_numerically


def fitted(name, seed):
    held_out, data = simulated(300, 5, 4, seed)
    held_out[4] = held_out[3] if seed % 2 else np.roll(held_out[4], 1, axis=1)  # a twin, or a useless member
    data = replace(data, weights=np.random.default_rng(seed).uniform(0.5, 2, 300))
    weights = COMBINERS[name].fit([], held_out, data, 0).weights
    assert weights.min() >= 0
    np.testing.assert_allclose(weights.sum(axis=0), 1)
    return weights, held_out, data


@pytest.mark.parametrize("seed", range(8))
def test_weights_reach_a_general_solvers_optimum(seed):
    weights, held_out, data = fitted("weights", seed)
    assert loss(weights, held_out, data) <= solved_numerically(held_out, data, False, 1e-12) + 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_class_weights_beat_weights_and_a_general_solver_cannot_improve_them(seed):
    weights, held_out, data = fitted("class-weights", seed)
    assert loss(weights, held_out, data) < loss(*fitted("weights", seed))
    assert (
        loss(weights, held_out, data)
        <= solved_numerically(held_out, data, True, start=weights.ravel()) + 1e-5
    )


def test_in_regression_they_minimise_squared_error():
    generator = np.random.default_rng(0)
    y = generator.normal(size=200)
    held_out = y[:, None] * [[[1.0]], [[0.5]], [[-1]]] + generator.normal(size=(3, 200, 1))
    data = replace(simulated(200, 1, 2)[1], y=y, target=Numbers())
    weights = COMBINERS["weights"].fit([], held_out, data, 0).weights
    assert weights.sum() == pytest.approx(1)
    assert weights.min() >= 0
    assert loss(weights, held_out, data) <= solved_numerically(held_out, data, False, 1e-12) + 1e-9


def predictions(name, n_rows=1500):
    held_out, data = simulated(2 * n_rows, 4, 3)
    fit = COMBINERS[name].fit([], held_out[:, :n_rows], data.take(np.arange(n_rows)), 0)
    return fit.predict(held_out[:, n_rows:], data.features), data.y[n_rows:]


@pytest.mark.parametrize("name", ["weights", "class-weights"])
def test_calibration_mends_a_mixtures_timidity(name):
    (plain, y), (calibrated, _) = predictions(name), predictions(f"calibrated-{name}")
    assert (
        -np.log(calibrated[np.arange(len(y)), y]).mean() < -0.8 * np.log(plain[np.arange(len(y)), y]).mean()
    )


def test_layered_is_the_fixed_mix_of_four():
    shares = {"weights": 4, "calibrated-weights": 2, "class-weights": 2, "calibrated-class-weights": 1}
    expected = sum(share / 9 * predictions(name, 200)[0] for name, share in shares.items())
    np.testing.assert_allclose(predictions("layered", 200)[0], expected)
