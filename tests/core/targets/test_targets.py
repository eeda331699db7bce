import numpy as np
import pytest
from sklearn.metrics import log_loss, r2_score

from orangecontrib.multiview.core.targets import Classes, Numbers


def test_log_loss_clips_as_scikit_learn_does():
    probabilities, y = np.array([[1.0, 0.0], [0.3, 0.7], [1 - 1e-9, 1e-9]]), np.array([1, 0, 1])
    assert Classes(np.arange(2)).losses(probabilities, y).mean() == pytest.approx(log_loss(y, probabilities))


def test_the_score_of_numbers_is_weighted_r2():
    y, predicted, weights = np.random.default_rng(0).uniform(size=(3, 20))
    assert Numbers().score(predicted[:, None], y, weights) == pytest.approx(
        r2_score(y, predicted, sample_weight=weights)
    )


def test_a_method_without_a_case_for_the_kind_refuses():
    assert Numbers().choose(classes=1, numbers=2) == 2
    with pytest.raises(ValueError, match="predicts classes, but the target holds numbers"):
        Numbers().choose(classes=1)
