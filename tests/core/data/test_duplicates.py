import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import Table

from orangecontrib.multiview.core.data.duplicates import find_copies


@pytest.mark.parametrize("container", [np.array, sp.csr_matrix])
@pytest.mark.parametrize("width", [12, 16, 24])
def test_resampled_rows_of_yes_or_no_are_copies(width, container):
    generator = np.random.default_rng(0)
    cells = generator.integers(2, size=(50, width)).astype(float)[generator.integers(50, size=150)]
    assert find_copies(container(cells)).max() + 1 == len(np.unique(cells, axis=0))


def test_different_cases_that_are_equal_by_chance_are_no_copies():
    generator = np.random.default_rng(0)
    symptoms = generator.integers(2, size=(400, 1)) ^ (generator.random((400, 16)) < 0.05)
    rare_flags, few_columns = generator.random((400, 16)) < 0.05, generator.integers(2, size=(150, 8))
    titanic = np.hstack([np.eye(4)[column.astype(int)] for column in Table("titanic").X.T])
    for cells in (symptoms, rare_flags, few_columns, titanic, Table("zoo").X):
        assert len(np.unique(cells, axis=0)) < 0.9 * len(cells)
        assert find_copies(cells.astype(float)).max() + 1 == len(cells)
