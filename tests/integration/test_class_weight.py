"""The stack's own weights on the classes, and those that its learners were given."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.classification import CalibratedLearner, LogisticRegressionLearner
from Orange.modelling import RandomForestLearner
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib.multiview import BaggedLearner, ChunkLearner, MultiViewStackingLearner, evaluate_views
from orangecontrib.multiview.core.adapters.class_weight import class_weight_of
from orangecontrib.multiview.core.stacking.build import COMBINERS

from ..apis import OrangeAPI


def rare(n_rows, seed):
    """One row in ten is ill. The best balanced rule finds 74% of each class."""
    ill = np.arange(n_rows) % 10 == 0
    cells = np.random.default_rng(seed).normal(size=(n_rows, 4)) + 0.64 * ill[:, None]
    return pd.DataFrame(cells, columns=["a_1", "a_2", "b_1", "b_2"]), np.where(ill, "ill", "well").astype(
        object
    )


TRAIN, (X_NEW, Y_NEW) = rare(600, 0), rare(2000, 1)
BALANCED = LogisticRegression(class_weight="balanced")


def recalls(stack):
    said = stack.labels(X_NEW)
    return [np.mean(said[label == Y_NEW] == label) for label in ("ill", "well")]


def is_balanced(stack):
    """The steps of an isotonic curve can trade much of one recall for the other, so their mean counts."""
    ill, well = recalls(stack)
    return ill > 0.5 and (ill + well) / 2 > 0.65


@pytest.mark.parametrize("combiner", [*COMBINERS, LogisticRegression()], ids=str)
def test_every_combiner_balances_when_asked_and_keeps_its_learners_balance(combiner):
    def stack(learner, **weights):
        return OrangeAPI(*TRAIN, learners=learner, meta_learner=combiner, k=3, **weights)

    assert recalls(stack(LogisticRegression()))[0] < 0.3
    assert is_balanced(stack(LogisticRegression(), class_weight="balanced"))
    assert is_balanced(stack(BALANCED))
    assert is_balanced(stack(BALANCED, class_weight="balanced"))
    assert recalls(stack(BALANCED, class_weight={}))[0] < 0.3


def test_auto_is_balanced_by_name_or_by_weights_and_the_model_is_saved(api):
    assert is_balanced(api(*TRAIN, class_weight={"ill": 9}))
    stack = api(*TRAIN, class_weight="balanced")
    stack.model = pickle.loads(pickle.dumps(stack.model))
    assert is_balanced(stack)
    without_b = stack.labels(X_NEW.assign(b_1=np.nan, b_2=np.nan))
    assert np.mean(without_b[Y_NEW == "ill"] == "ill") > 0.5


def test_a_pipeline_and_nested_views_keep_their_balance(api):
    views = {"x": {"one": "a_1", "two": "a_2"}, "b": "b_*"}
    assert is_balanced(api(*TRAIN, views, learners=make_pipeline(StandardScaler(), BALANCED), k=3))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 9}])
def test_oranges_learners_keep_their_balance_also_in_a_views_own_pool(class_weight):
    learner = LogisticRegressionLearner(class_weight=class_weight)
    stack = OrangeAPI(*TRAIN, learners=[learner, learner], k=3)
    assert is_balanced(stack)
    assert stack.model.weighted_learners == ["logistic regression"]
    stack.model = stack.model.view_models["a"]
    assert recalls(stack)[0] > 0.5


def test_a_balanced_meta_learner_is_not_weighted_twice(api):
    alone = api(*TRAIN, meta_learner=BALANCED).predict(X_NEW)
    assert np.array_equal(api(*TRAIN, meta_learner=BALANCED, class_weight="balanced").predict(X_NEW), alone)
    with pytest.raises(ValueError, match="but its meta-learner as 'balanced'"):
        api(*TRAIN, meta_learner=BALANCED, class_weight={"ill": 2})


def test_the_evaluation_and_the_explanations_weigh_too():
    data = OrangeAPI(*TRAIN).data
    learner = MultiViewStackingLearner(class_weight="balanced")
    for said in (
        evaluate_views(data, learner, k=3).results.predicted[-1],
        learner(data).explain().get_column("Stack says"),
    ):
        assert 0.2 < np.mean(said == 0) < 0.45


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (LogisticRegression(), None),
        (GridSearchCV(make_pipeline(StandardScaler(), BALANCED), {}), "balanced"),
        (make_pipeline(SelectFromModel(BALANCED), LogisticRegression()), None),
        (BaggingClassifier(LogisticRegression(class_weight={1: 3})), {1: 3}),
        (VotingClassifier([("plain", LogisticRegression()), ("other", BALANCED)]), "balanced"),
        (CalibratedClassifierCV(BALANCED), None),
        (CalibratedLearner(LogisticRegressionLearner(class_weight="balanced")), None),
        (BaggedLearner(RandomForestLearner(class_weight="balanced_subsample")), "balanced"),
        (RandomForestLearner(), None),
        (ChunkLearner(class_weight="balanced"), "balanced"),
        (MultiViewStackingLearner({"a": [None, BALANCED]}), "balanced"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_request_is_found_inside_other_learners(learner, expected):
    assert class_weight_of(learner) == expected


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ("even", "must be None, 'balanced' or"),
        ({"ill": 0}, "above 0"),
        ({"il": 2}, "names 'il', but the classes"),
    ],
)
def test_bad_weights_are_named(api, class_weight, message):
    with pytest.raises(ValueError, match=message):
        api(*TRAIN, class_weight=class_weight)


def test_numbers_cannot_be_balanced():
    with pytest.raises(ValueError, match="the target holds numbers"):
        OrangeAPI(TRAIN[0], np.arange(600.0), class_weight="balanced")
