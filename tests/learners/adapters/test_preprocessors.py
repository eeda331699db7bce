import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.multiview.core.base import Trainer
from orangecontrib.multiview.core.data.validation import training_set
from orangecontrib.multiview.core.targets import Classes
from orangecontrib.multiview.learners.adapters.preprocessors import Preprocessing
from orangecontrib.multiview.learners.data.tables import TableFeatures


class Keeping(Trainer):
    name = "keeping"

    def fit(self, data, seed):
        self.data = data


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(None, None, -2)])
def test_groups_and_times_follow_rows_that_a_preprocessor_moves(rows):
    table, numbers = Table("iris"), np.arange(150.0)
    classes = Classes(np.array(table.domain.class_var.values, dtype=object))
    data, _ = training_set(
        TableFeatures.of(table), table.Y, classes, None, ("subject", numbers // 10), ("time", numbers)
    )
    learner = Keeping()
    Preprocessing(learner, [lambda given: given[rows]]).fit(data, 0)
    np.testing.assert_array_equal(learner.data.features.numbers, table.X[rows])
    np.testing.assert_array_equal(learner.data.groups, data.groups[rows])
    np.testing.assert_array_equal(learner.data.time, data.time[rows])
