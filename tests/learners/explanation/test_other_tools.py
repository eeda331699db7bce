import pickle

import numpy as np
import pytest
from Orange.base import Model

from orangecontrib.multiview import ChunkLearner, ForestLearner, MultiViewStackingLearner


@pytest.mark.parametrize(
    "learner", [MultiViewStackingLearner(), ForestLearner(3), ChunkLearner(chunk_limit=3)]
)
def test_a_model_gives_probabilities_for_an_array_and_is_saved_without_a_disguise(iris, learner):
    model = learner(iris)
    model.fit = model.fit_ = model.__sklearn_tags__ = lambda: None
    expected = model(iris, Model.Probs)
    assert pickle.loads(pickle.dumps(model)).predict_proba(np.array(iris.X)) == pytest.approx(expected)
    assert model.predict_proba(iris) == pytest.approx(expected)
