"""Out-of-bag predictions take the place of k fits only where they are honest."""

import numpy as np
import pytest
from Orange.classification import RandomForestLearner
from Orange.modelling import RandomForestLearner as RandomForestFitter
from Orange.preprocess import Normalize, SelectBestFeatures
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..apis import OrangeAPI, two_views

FOREST = RandomForestClassifier(50)


def ways(stack):
    return {member.held_out_by for member in stack.members}


@pytest.mark.parametrize("learner", [FOREST, RandomForestLearner(50), RandomForestFitter(n_estimators=50)])
def test_a_forest_gives_its_own_out_of_bag_predictions(api, learner):
    X, y = two_views()
    stack = (api if learner is FOREST else OrangeAPI)(X, y, learners=learner)
    forest = RandomForestClassifier(50, oob_score=True, random_state=0).fit(X.iloc[:, :3], y)
    assert ways(stack) == {"out-of-bag"}
    np.testing.assert_allclose(stack.meta_features.iloc[:, :3], forest.oob_decision_function_)


@pytest.mark.parametrize("learner", [RandomForestRegressor(50), RandomForestFitter(n_estimators=50)])
def test_a_regression_forest_does_too(learner):
    X, _ = two_views()
    y = (X["a_1"] + X["b_1"]).to_numpy()
    forest = RandomForestRegressor(50, oob_score=True, random_state=0).fit(X.iloc[:, :3], y)
    stack = OrangeAPI(X, y, learners=learner)
    assert np.corrcoef(stack.meta_features["a: prediction"], forest.oob_prediction_)[0, 1] > 0.95
    assert ways(stack) == {"out-of-bag"}


@pytest.mark.parametrize(
    "learner", [BaggingClassifier(GaussianNB(), 50), make_pipeline(StandardScaler(), FOREST)]
)
def test_bags_and_blind_pipelines_qualify(api, learner):
    assert ways(api(*two_views(), learners=learner)) == {"out-of-bag"}


@pytest.mark.parametrize(
    ("parameters", "way"),
    [
        ({"group": "extra"}, "2 folds by subject"),
        ({"time": "extra"}, "2 folds in time order"),
        ({"weights": np.arange(1, 121)}, "2 folds"),
        ({"blending": "kfold"}, "2 folds"),
        ({"blending": KFold(2)}, "KFold"),
        ({"learners": RandomForestClassifier(10)}, "2 folds"),
        ({"learners": RandomForestClassifier(50, class_weight="balanced")}, "2 folds"),
        ({"learners": ExtraTreesClassifier(50)}, "2 folds"),
        ({"learners": make_pipeline(SelectKBest(k=2), FOREST)}, "2 folds"),
    ],
)
def test_elsewhere_it_falls_back_to_folds(api, parameters, way):
    X, y = two_views()
    X = X.assign(extra=np.arange(120) // 10) if "extra" in map(str, parameters.values()) else X
    assert ways(api(X, y, **{"learners": FOREST, "k": 2, **parameters})) == {way}


def test_oversampling_rules_it_out_but_one_repeated_row_does_not(api):
    X, y = two_views()
    for n_copies, way in ((40, "2 folds"), (1, "out-of-bag")):
        rows = np.r_[:120, :n_copies]
        assert ways(api(X.iloc[rows], y[rows], learners=FOREST, k=2)) == {way}


@pytest.mark.parametrize(
    ("parameters", "way"),
    [
        ({"learners": RandomForestLearner(50), "preprocessors": Normalize()}, "out-of-bag"),
        ({"learners": RandomForestLearner(50), "preprocessors": SelectBestFeatures(k=2)}, "2 folds"),
        ({"learners": RandomForestLearner(50, preprocessors=SelectBestFeatures(k=2))}, "2 folds"),
        ({"learners": RandomForestLearner()}, "2 folds"),
        ({"preprocessors": Normalize()}, "leave-one-out"),
        ({"preprocessors": SelectBestFeatures(k=2)}, "2 folds"),
    ],
)
def test_an_orange_preprocessor_that_may_see_the_target_rules_shortcuts_out(parameters, way):
    assert ways(OrangeAPI(*two_views(), k=2, **parameters)) == {way}


def test_auto_is_refitted_under_time_order_or_a_splitter(api):
    X, y = two_views()
    assert ways(api(X.assign(t=np.arange(120)), y, time="t", k=2)) == {"2 folds in time order"}
    assert ways(api(X, y, blending=KFold(2))) == {"KFold"}
