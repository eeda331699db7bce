import numpy as np
import pytest
import scipy.sparse as sp

from orangecontrib.multiview.core.prediction.dead import rows_of_zeros, zeros_are_implausible
from orangecontrib.multiview.core.prediction.unusual import UsualRange

NAN = np.nan


@pytest.mark.parametrize("storage", [np.array, sp.csr_matrix])
def test_a_row_of_zeros_may_have_gaps_in_up_to_half_of_its_cells(storage):
    cells = [[0, 0, 0, 0, 9], [0, NAN, NAN, 0, 9], [0, NAN, NAN, NAN, 9], [0, 0, 0, -1, 0], [NAN] * 5]
    assert rows_of_zeros(storage(cells), np.arange(4)).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("sample", "implausible"),
    [
        (np.linspace(-10, 30, 100)[:, None], False),  # degrees
        (np.arange(1.0, 11)[:, None], False),  # a dose
        (np.linspace(400, 900, 100)[:, None], True),  # carbon dioxide
        (np.random.default_rng(0).normal(size=(100, 2)), False),
        (np.random.default_rng(0).normal(size=(100, 3)), True),
        (np.random.default_rng(0).poisson(1.0, (100, 5)), False),  # small counts
        (np.random.default_rng(0).poisson(1.0, (100, 20)), True),
    ],
)
def test_zeros_are_believed_where_they_could_be_a_reading(sample, implausible):
    assert zeros_are_implausible(sample, np.ones(sample.shape[1], dtype=bool)) == implausible
    assert not zeros_are_implausible(sp.csr_matrix(sample), np.ones(sample.shape[1], dtype=bool))
    assert not zeros_are_implausible(sample, np.zeros(sample.shape[1], dtype=bool))


@pytest.mark.parametrize("n_rows", [20, 300])
@pytest.mark.parametrize("width", [1, 5, 1000])
@pytest.mark.parametrize("kind", ["normal", "lognormal", "poisson"])
def test_ordinary_rows_are_seldom_flagged(kind, width, n_rows):
    cells = getattr(np.random.default_rng(0), kind)(size=(n_rows + 500, width)).astype(float)
    assert UsualRange.fit(cells[:n_rows], np.arange(width), None).excludes(cells[n_rows:]).mean() <= 0.02


@pytest.mark.parametrize(
    "fault",
    [np.log, lambda x: x / 1000, lambda x: x * 10, lambda x: x[:, ::-1], lambda x: -x, lambda x: 0 * x - 999],
)
def test_a_changed_scale_or_order_is_flagged(fault):
    cells = np.random.default_rng(0).lognormal(np.linspace(2, 9, 30), 0.7, (300, 30))
    assert UsualRange.fit(cells[:200], np.arange(30), None).excludes(fault(cells[200:])).mean() > 0.95


def accelerometer(n_rows, seed):
    """Thirty columns grow with the movement, which is from rest to running. Three measure gravity."""
    generator = np.random.default_rng(seed)
    movement = np.exp(generator.uniform(-4, 2, (n_rows, 1))) * generator.lognormal(0, 0.5, (n_rows, 30))
    return np.hstack([movement, generator.normal(9.81, 0.4, (n_rows, 3))])


@pytest.mark.parametrize(("factor", "flagged"), [(1 / 9.81, 1), (1 / 3, 1), (0.9, 0), (1, 0), (9.81, 1)])
def test_other_units_are_flagged_by_the_few_columns_of_steady_size(factor, flagged):
    usual = UsualRange.fit(accelerometer(300, 0), np.arange(33), None)
    assert usual.excludes(accelerometer(200, 1) * factor).mean() == pytest.approx(flagged, abs=0.02)


def test_columns_with_a_single_value_beside_zero_do_not_hide_other_units():
    cells = np.hstack([accelerometer(300, 0), np.eye(300, 100)])
    new = np.hstack([accelerometer(200, 1) / 9.81, np.eye(200, 100)])
    assert UsualRange.fit(cells, np.arange(133), None).excludes(new).mean() > 0.98


def test_training_rows_that_lack_the_view_do_not_make_zeros_plausible():
    sample = np.random.default_rng(0).normal(size=(200, 4))
    sample[::2] = NAN
    assert zeros_are_implausible(sample, np.ones(4, dtype=bool))
    assert not zeros_are_implausible(np.nan_to_num(sample), np.ones(4, dtype=bool))
