"""Every combiner, view selection and layers, through both APIs."""

import multiviewstacking
import numpy as np
import pandas as pd
import pytest
from Orange.classification import LogisticRegressionLearner
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views, views_of
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import IRIS_VIEWS, VIEWS, OrangeAPI, ScikitAPI, as_table, iris_frame, two_views
from ..recording import Recorder, RecordingLearner, numbered_rows
from .test_leakage import assert_apart
from .test_stacking import regression_data

LOGISTIC = LogisticRegression()


@pytest.mark.parametrize("combiner", COMBINERS)
def test_every_combiner_beats_each_view_alike_in_both_faces(combiner):
    new, truth = two_views(600, seed=1)
    scikit, orange = (
        f(*two_views(240), learners=LOGISTIC, meta_learner=combiner, k=3) for f in (ScikitAPI, OrangeAPI)
    )
    np.testing.assert_allclose(orange.predict(new), scikit.predict(new), atol=1e-6)
    np.testing.assert_allclose(scikit.predict(new).sum(axis=1), 1)
    alone = [model.score(new, truth) for model in scikit.model.view_models_.values()]
    assert scikit.model.score(new, truth) > max(alone) + 0.02
    table = orange.model.member_weights_table()
    assert [v.name for v in table.domain.attributes] == list(scikit.model.member_weights_)
    np.testing.assert_allclose(table.X, scikit.model.member_weights_, atol=1e-6)
    np.testing.assert_allclose(table.X.sum(axis=0), np.ones(4))


@pytest.mark.parametrize("combiner", COMBINERS)
def test_every_combiner_serves_regression(api, combiner):
    new, truth = regression_data(seed=1)
    stack = api(*regression_data(), learners=LinearRegression(), meta_learner=combiner, k=3)
    assert np.mean((stack.predict(new) - truth) ** 2) < 0.5 * truth.var()


@pytest.mark.parametrize("combiner", COMBINERS)
@pytest.mark.parametrize("rows", [slice(0, 101), slice(None, None, 17)], ids=["one-row-class", "nine-rows"])
def test_every_combiner_takes_rare_classes_and_few_rows(combiner, rows):
    X, y = iris_frame()
    stack = ScikitAPI(X[rows], y[rows], IRIS_VIEWS, meta_learner=combiner)
    np.testing.assert_allclose(stack.predict(X).sum(axis=1), 1)
    assert np.mean(stack.labels(X[:100]) == y[:100]) > 0.6  # chance is a third


def test_sparse_keeps_htads_views_and_drops_the_noise():
    X, y, _, _, audio, accelerometer, _ = multiviewstacking.load_example_data()
    views = [audio, accelerometer, *np.arange(52, 102).reshape(5, 10)]
    for seed in range(3):
        noisy = np.hstack([X, np.random.default_rng(seed).normal(size=(len(X), 50))])
        weights = (
            MultiViewStackingClassifier(views, None, "sparse", random_state=seed).fit(noisy, y).view_weights_
        )
        assert min(weights["view 1"], weights["view 2"]) > 0.2
        assert sum(weight == 0 for weight in weights.values()) >= 4


@pytest.mark.parametrize("regression", [False, True])
def test_a_sparse_model_needs_no_column_of_a_dropped_view(api, regression):
    X, y = regression_data(300) if regression else two_views(300)
    noise = pd.DataFrame(np.random.default_rng(5).normal(size=(300, 2)), columns=["n_1", "n_2"])
    stack = api(X.join(noise), y, {"noise": "n_*", **VIEWS}, meta_learner="sparse")
    assert stack.weights["noise"] == 0
    expected = stack.predict(X.join(noise))
    for new in (X, X.assign(n_1=3.0)):
        np.testing.assert_array_equal(stack.predict(new), expected)


def limbs():
    X, y = two_views(180)
    X.columns = ["arm_acc", "arm_gyro", "arm_gyro2", "leg_acc", "leg_acc2", "leg_gyro"]
    return (
        X,
        y,
        {limb: {sensor: f"{limb}_{sensor}*" for sensor in ("acc", "gyro")} for limb in ("arm", "leg")},
    )


def test_nested_views_equal_a_stack_of_stacks(api):
    X, y, views = limbs()
    nested = api(X, y, views, learners={"arm": LOGISTIC, "leg": {"acc": LOGISTIC, "gyro": GaussianNB()}}, k=3)
    inner = {
        "arm": MultiViewStackingClassifier(views["arm"], LOGISTIC, k=3),
        "leg": MultiViewStackingClassifier(views["leg"], {"acc": LOGISTIC, "gyro": GaussianNB()}, k=3),
    }
    by_hand = ScikitAPI(X, y, {"arm": "arm*", "leg": "leg*"}, learners=inner, k=3)
    np.testing.assert_allclose(nested.predict(X), by_hand.predict(X), atol=1e-9)
    assert list(nested.weights) == ["arm", "leg"]
    assert list(nested.members[0].model.view_weights) == ["acc", "gyro"]


def test_a_nested_view_may_be_absent(api):
    X, y, views = limbs()
    stack = api(X, y, views, learners=LOGISTIC, k=3)
    np.testing.assert_array_equal(
        stack.predict(X.drop(columns="arm_acc")), stack.predict(X.assign(arm_acc=np.nan))
    )
    with pytest.raises(ValueError, match="needs: 'arm_gyro'"):
        stack.predict(X.drop(columns="arm_gyro"))


def test_nested_views_are_marks_and_are_evaluated_by_limb():
    X, y, views = limbs()
    data = assign_views(as_table(X, y), views)
    assert list(views_of(data)) == ["arm > acc", "arm > gyro", "leg > acc", "leg > gyro"]
    scores = evaluate_views(data, MultiViewStackingLearner(LogisticRegressionLearner(), k=2), k=2).scores
    assert scores.get_column("Model").tolist() == ["arm", "leg", "Concatenated", "Average", "Stack"]
    assert scores.get_column("CA")[2:].min() > scores.get_column("CA")[:2].max()


def test_a_stack_can_be_the_meta_learner(api):
    inner = MultiViewStackingClassifier if api is ScikitAPI else MultiViewStackingLearner
    new, truth = two_views(600, seed=1)
    stack = api(
        *two_views(240), learners=LOGISTIC, meta_learner=inner(learners=[LOGISTIC, GaussianNB()], k=3), k=3
    )
    assert np.mean(stack.labels(new) == truth) > 0.82


@pytest.mark.parametrize("recorder", [Recorder(), RecordingLearner()])
def test_an_orange_stack_as_a_member_keeps_groups_whole(recorder, log):
    X, y, subjects = numbered_rows()
    OrangeAPI(X.assign(who=subjects), y, group="who", learners=MultiViewStackingLearner(recorder, k=2), k=2)
    assert len(log) == 2 * 3 * 3
    assert_apart(log, subjects)
