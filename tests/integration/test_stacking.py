"""What a stack computes, through both APIs."""

import pickle

import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, RandomForestLearner, SVMLearner
from Orange.modelling import RandomForestLearner as RandomForestFitter
from Orange.regression import LinearRegressionLearner
from scipy.optimize import nnls
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from ..apis import VIEWS, OrangeAPI, ScikitAPI, two_views
from ..recording import Recorder

LOGISTIC = LogisticRegression()


def regression_data(n_rows=150, seed=0):
    X, _ = two_views(n_rows, seed=seed)
    return X, (
        2 * X["a_1"] - X["b_2"] + 10 + np.random.default_rng(seed + 9).normal(0, 0.3, n_rows)
    ).to_numpy()


@pytest.mark.parametrize("meta_learner", [None, "average", LOGISTIC])
@pytest.mark.parametrize(
    ("for_scikit", "for_orange"),
    [
        (None, None),
        ([LOGISTIC, GaussianNB()], [LOGISTIC, GaussianNB()]),
        ([LOGISTIC, KNeighborsClassifier()], [LogisticRegressionLearner(), KNNLearner()]),
        (RandomForestClassifier(10), RandomForestLearner(10)),
        (RandomForestClassifier(10), RandomForestFitter(n_estimators=10)),
    ],
)
def test_the_apis_agree(for_scikit, for_orange, meta_learner):
    X, y = two_views()
    new = two_views(seed=1)[0]
    scikit = ScikitAPI(X, y, learners=for_scikit, meta_learner=meta_learner, k=4)
    orange = OrangeAPI(X, y, learners=for_orange, meta_learner=meta_learner, k=4)
    np.testing.assert_allclose(orange.predict(new), scikit.predict(new), atol=1e-6)


@pytest.mark.parametrize("learners", [(None, None), (LinearRegression(), LinearRegressionLearner())])
def test_the_apis_agree_in_regression_with_groups_and_weights(learners):
    X, y = regression_data()
    X["subject"] = np.arange(150) // 10
    common = {"group": "subject", "weights": 1 + np.arange(150) % 3, "k": 4}
    scikit, orange = (
        api(X, y, learners=learner, **common)
        for api, learner in zip((ScikitAPI, OrangeAPI), learners, strict=True)
    )
    np.testing.assert_allclose(orange.predict(X), scikit.predict(X), atol=1e-6)


def test_it_equals_scikit_learns_stacking_confined_to_the_views(api):
    X, y = two_views()
    confined = [
        (view, make_pipeline(ColumnTransformer([(view, "passthrough", columns)]), GaussianNB()))
        for view, columns in (("a", [0, 1, 2]), ("b", [3, 4, 5]))
    ]
    peer = StackingClassifier(confined, LOGISTIC, cv=StratifiedKFold(5, shuffle=True, random_state=0)).fit(
        X, y
    )
    ours = api(X, y, learners=GaussianNB(), meta_learner=LOGISTIC, k=5)
    np.testing.assert_allclose(ours.predict(X), peer.predict_proba(X), atol=1e-8)


@pytest.mark.parametrize("learners", [None, LOGISTIC, SVC()])
def test_the_stack_beats_each_view_and_ignores_noise(api, learners):
    (X, y), (new, truth) = two_views(450), two_views(900, seed=1)
    for seed, frame in enumerate((X, new)):
        frame[["n_1", "n_2"]] = np.random.default_rng(seed + 5).normal(size=(len(frame), 2))
    stack = api(X, y, {**VIEWS, "noise": "n_*"}, learners=learners, k=5)
    alone = [api(X[["a_1", "a_2", "a_3"]], y, {"a": "a_*"}, learners=learners, k=5)]
    assert log_loss(truth, stack.predict(new)) < 0.75 * log_loss(truth, alone[0].predict(new))
    assert stack.weights["noise"] < 0.06
    assert sum(stack.weights.values()) == pytest.approx(1)


def test_regression_is_combined_by_non_negative_least_squares(api):
    X, y = regression_data()
    stack = api(X, y, learners=LinearRegression())
    held_out = stack.meta_features[["a: prediction", "b: prediction"]].to_numpy()
    weights = nnls(held_out - held_out.mean(axis=0), y - y.mean())[0]
    alone = np.column_stack(
        [LinearRegression().fit(part, y).predict(part) for part in np.hsplit(X.to_numpy(), 2)]
    )
    np.testing.assert_allclose(stack.predict(X), (alone - held_out.mean(axis=0)) @ weights + y.mean())
    assert stack.weights == pytest.approx(dict(zip("ab", weights / weights.sum(), strict=True)))


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("probabilities", ["a: P(c0)", "a: P(c1)", "b: P(c0)", "b: P(c1)"]),
        ("labels", ["a: says c0", "a: says c1", "b: says c0", "b: says c1"]),
        ("paper", ["mean P(c0)", "mean P(c1)", "a: says c1", "b: says c1"]),
    ],
)
def test_the_meta_learner_gets_the_chosen_features_and_columns(api, kind, names, log):
    X, y = two_views(n_classes=2)
    probabilities = api(X, y, learners=LOGISTIC).meta_features.to_numpy()
    a, b = np.hsplit(probabilities, 2)
    expected = {
        "probabilities": probabilities,
        "labels": probabilities > 0.5,
        "paper": np.hstack([(a + b) / 2, probabilities[:, [1, 3]] > 0.5]),
    }[kind]
    stack = api(X, y, learners=LOGISTIC, meta_learner=Recorder(), meta_features=kind, pass_through=["b_2"])
    assert list(stack.meta_features)[:4] == names
    np.testing.assert_allclose(log[0].input, np.column_stack([expected, X["b_2"]]))


def test_learners_can_differ_by_view_and_be_several(api):
    X, y = two_views()
    X["c_1"], X["d_1"] = X["a_1"] + 1, X["b_1"] + 1
    learners = {"a": [LOGISTIC, LOGISTIC, GaussianNB()], "b": GaussianNB(), "d": []}
    stack = api(X, y, {**VIEWS, "c": "c_*", "d": "d_*"}, learners=learners, k=3)
    assert [(member.view, member.learner) for member in stack.members] == [
        ("a", "LogisticRegression"),
        ("a", "LogisticRegression"),
        ("a", "GaussianNB"),
        ("b", "GaussianNB"),
        ("c", "Auto"),
    ]
    assert "a (LogisticRegression 2): P(c0)" in stack.meta_features
    assert stack.members[3].model.n_features_in_ == 3


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"learners": {"z": LOGISTIC}}, "views that do not exist: 'z'"),
        ({"learners": []}, "No view has a learner"),
        ({"learners": LogisticRegression}, "is not a learner"),
        ({"learners": "forest"}, "is not a learner"),
        ({"meta_learner": "vote"}, "not 'vote'"),
        ({"meta_features": "votes"}, "not 'votes'"),
        ({"pass_through": "a_1"}, "give a learner as meta_learner"),
        ({"meta_learner": LOGISTIC, "pass_through": "z"}, "pass_through names columns that do not exist"),
        ({"blending": "bootstrap"}, "not 'bootstrap'"),
        ({"k": 1}, "k must be"),
    ],
)
def test_wrong_parameters_name_the_cause(api, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        api(*two_views(), **parameters)


def test_only_covered_rows_train_the_meta_learner(api, log):
    api(*two_views(), learners=LOGISTIC, meta_learner=Recorder(), blending=ShuffleSplit(1, test_size=30))
    assert len(log[0].rows) == 30


def test_repeated_folds_are_averaged(api):
    X, y = two_views()
    once = api(X, y, learners=LOGISTIC, blending=KFold(4, shuffle=True, random_state=0)).meta_features
    twice = api(
        X, y, learners=LOGISTIC, blending=RepeatedKFold(n_splits=4, n_repeats=2, random_state=0)
    ).meta_features
    np.testing.assert_allclose(twice.sum(axis=1), 2)
    assert 0 < np.abs(twice - once).to_numpy().mean() < 0.05


@pytest.mark.parametrize(
    ("api", "learners"),
    [
        (ScikitAPI, None),
        (ScikitAPI, [RandomForestClassifier(5), make_pipeline(SVC(probability=True))]),
        (OrangeAPI, [RandomForestFitter(n_estimators=5), SVMLearner(probability=True)]),
    ],
)
def test_the_seed_alone_decides_the_model(api, learners):
    X, y = two_views()

    def predictions(**parameters):
        return api(
            X, y, learners=learners, meta_learner=RandomForestClassifier(20), k=4, **parameters
        ).predict(X)

    expected = predictions(n_jobs=1)
    for n_jobs in (2, 5, -1):
        np.testing.assert_array_equal(predictions(n_jobs=n_jobs), expected)
    assert not np.array_equal(predictions(n_jobs=1, random_state=1), expected)


@pytest.mark.parametrize(
    "setup", [{}, {"learners": LOGISTIC, "meta_learner": LOGISTIC, "pass_through": "a_1"}]
)
def test_a_pickled_model_predicts_the_same(api, setup):
    X, y = two_views()
    stack = api(X, y, **setup)
    expected = stack.predict(X)
    stack.model = pickle.loads(pickle.dumps(stack.model))
    np.testing.assert_array_equal(stack.predict(X), expected)
    assert sum(stack.weights.values()) == pytest.approx(1)
