import numpy as np
import pytest

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.stacking.inspection import score
from orangecontrib.multiview.core.targets import Classes


@pytest.mark.parametrize(("n_lacking", "expected"), [(19, 500 / 981), (20, 0.5)])
def test_classes_are_weighted_once_their_shares_shift_by_a_point(n_lacking, expected):
    data = Dataset(ArrayFeatures(np.zeros((1000, 0)), []), np.repeat([0, 1], 500), Classes(np.arange(2)))
    always_the_first = np.tile([1.0, 0.0], (1000, 1))
    always_the_first[-n_lacking:] = np.nan
    assert score(always_the_first, data) == pytest.approx(expected)
