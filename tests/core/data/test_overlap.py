import numpy as np
import pytest
import scipy.sparse as sp

from orangecontrib.multiview.core.data.overlap import find_training_rows


def written(form):
    return np.vectorize(lambda value: float(form % value))


ROUNDINGS = {
    "six digits": written("%g"),
    "two decimals": written("%.2f"),
    "five decimals": written("%.5f"),
    "single": lambda cells: cells.astype("f4").astype(float),
}


def found(train, test, store=np.asarray):
    cells = np.vstack([train, test])
    return np.flatnonzero(find_training_rows(store(cells), np.arange(len(cells)), len(train))).tolist()


@pytest.mark.parametrize("store", [np.asarray, sp.csr_matrix])
@pytest.mark.parametrize("width", [8, 600])
@pytest.mark.parametrize("rounded", ROUNDINGS.values(), ids=ROUNDINGS)
def test_rounded_training_rows_are_found_on_either_side(rounded, width, store):
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(50, width)) * 10.0 ** generator.integers(-1, 9, width)
    cells[generator.random(cells.shape) < 0.1] = 0
    cells[generator.random(cells.shape) < 0.05] = np.nan
    assert found(cells[:30], rounded(cells[28:]), store) == [0, 1]
    assert found(rounded(cells[:30]), cells[28:], store) == [0, 1]


def test_saved_rows_are_found_among_rows_that_were_never_saved():
    cells = np.random.default_rng(0).normal(size=(60, 10))
    assert found(cells[:40], np.vstack([written("%g")(cells[:3]), cells[40:]])) == [0, 1, 2]


def test_one_cell_beyond_the_rounding_makes_another_row():
    train = np.random.default_rng(0).normal(size=(30, 40))
    test = train[:2].round(3)
    train[:2, 7] = test[:, 7] + [0.0005, 0.0007]
    assert found(train, test) == [0]


@pytest.mark.parametrize(("offset", "distance"), [(0, 1e-4), (1e6, 0.01), (1.7e9, 1)])
def test_rows_that_are_merely_close_are_new(offset, distance):
    generator = np.random.default_rng(0)
    train = offset + generator.normal(size=(50, 10))
    assert not found(train, train + distance * generator.normal(size=train.shape))


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("decimals", [0, 2, 3])
def test_new_rows_that_are_equal_by_chance_once_rounded_are_new(width, decimals):
    train, test = np.random.default_rng(0).normal(size=(2, 3000, width))
    assert not found(train, test.round(decimals))


def test_new_rows_are_new_where_training_rows_lie_as_close_to_each_other():
    generator = np.random.default_rng(0)
    readings = generator.normal(size=(100, 10)) + 0.001 * generator.normal(size=(4, 100, 10))
    assert not found(np.vstack(readings[:3]), readings[3].round(2))
