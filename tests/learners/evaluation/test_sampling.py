import numpy as np
import pytest

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.targets import Numbers
from orangecontrib.multiview.learners.evaluation.sampling import default_folds


@pytest.mark.parametrize(
    ("n_rows", "n_groups", "folds"),
    [(50, 0, 10), (30_000, 0, 10), (30_001, 0, 9), (400_000, 0, 3), (100_000, 100, 3), (100_000, 99, 10)],
)
def test_there_are_fewer_folds_by_default_where_rows_and_groups_are_plentiful(n_rows, n_groups, folds):
    groups = np.arange(n_rows) % n_groups if n_groups else None
    data = Dataset(ArrayFeatures(np.empty((n_rows, 0)), ()), np.zeros(n_rows), Numbers(), groups=groups)
    assert default_folds(data) == folds
