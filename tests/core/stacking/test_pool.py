import numpy as np
import pytest

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.stacking.combiners.pool import fit_softmax
from orangecontrib.multiview.core.targets import Classes


def test_a_sample_of_many_rows_keeps_every_class_and_its_share():
    y = np.arange(400_000) % 2
    y[1:2001:2] = 2
    y[7] = 3
    data = Dataset(ArrayFeatures(np.zeros((len(y), 0)), []), y, Classes(np.arange(4)))
    scores = np.zeros((1, len(y), 4))
    probabilities = fit_softmax(scores, data)(scores[:, :1])[0]
    assert probabilities == pytest.approx(data.prior, abs=1e-4)
    assert probabilities[3] > 0
