"""Awkward but ordinary input, through both APIs."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    NaiveBayesLearner,
    TreeLearner,
    XGBClassifier,
)
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier as PlainXGBClassifier

from orangecontrib.multiview import LearnerError, MultiViewStackingLearner, ViewWarning, assign_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import IRIS_VIEWS, VIEWS, OrangeAPI, as_table, iris_frame, two_views
from ..recording import Recorder, RecordingLearner, WeightlessRecorder, numbered_rows

LOGISTIC = LogisticRegression(max_iter=1000)
with_each_setup = pytest.mark.parametrize(
    "setup",
    [{}, {"learners": LOGISTIC}, {"learners": LOGISTIC, "meta_learner": LOGISTIC}],
    ids=["auto", "logistic", "logistic-on-top"],
)


def assert_probabilities(probabilities, shape):
    assert probabilities.shape == shape
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)


@with_each_setup
@pytest.mark.parametrize(
    "rows", [slice(0, 101), slice(49, 150), slice(0, 51)], ids=["last", "first", "binary"]
)
def test_a_class_with_one_row(api, setup, rows):
    X, y = iris_frame()
    X, y = X[rows], y[rows]
    stack = api(X, y, IRIS_VIEWS, **setup)
    assert_probabilities(stack.predict(X), (len(X), len(set(y))))
    assert np.mean(stack.labels(X) == y) > 0.9


@pytest.mark.parametrize(
    "learner", [XGBClassifier(n_estimators=5), TreeLearner(), NaiveBayesLearner(), KNNLearner()]
)
def test_orange_learners_lose_the_first_class_in_a_fold(learner):
    X, y = iris_frame()
    stack = OrangeAPI(X[49:], y[49:], IRIS_VIEWS, learners=learner, k=3)
    assert stack.meta_features.loc[0, "petal: P(setosa)"] < 0.2
    assert np.mean(stack.labels(X[49:]) == y[49:]) > 0.85


def test_xgboost_loses_the_first_class_in_a_fold(api):
    X, y = iris_frame()
    stack = api(X[49:], y[49:], IRIS_VIEWS, learners=PlainXGBClassifier(n_estimators=5), k=3)
    assert stack.meta_features.loc[0, "petal: P(setosa)"] == 0
    assert np.mean(stack.labels(X[49:]) == y[49:]) > 0.9


@with_each_setup
def test_every_class_is_rarer_than_k(api, setup):
    X, y = iris_frame()
    stack = api(X[::10], y[::10], IRIS_VIEWS, k=10, **setup)
    assert_probabilities(stack.predict(X), (150, 3))
    assert np.mean(stack.labels(X) == y) > 0.85


@with_each_setup
def test_unused_class_values_keep_their_columns(setup, iris):
    values = ("none", *iris.domain.class_var.values, "neither")
    data = iris.transform(Domain(iris.domain.attributes, DiscreteVariable("iris", values)))
    model = MultiViewStackingLearner(**setup)(data)
    labels, probabilities = model(data, model.ValueProbs)
    assert_probabilities(probabilities, (150, 5))
    assert not probabilities[:, [0, 4]].any()
    assert np.mean(labels == data.Y) > 0.9


@pytest.mark.parametrize(
    "labels", [[False, True], ["no", "yes"], [-3, 7], pd.Categorical(["b", "a"], list("abc"))]
)
def test_labels_come_back_as_they_were_given(labels):
    X, y = iris_frame()
    y = pd.Series(labels)[(y == "setosa").astype(int)]
    predicted = MultiViewStackingClassifier(IRIS_VIEWS).fit(X, y).predict(X)
    assert predicted.tolist() == y.tolist()
    assert type(predicted.tolist()[0]) is type(y.tolist()[0])


@pytest.mark.parametrize("regression", [False, True])
def test_rows_with_an_unknown_target_are_left_out(api, regression):
    X, y = two_views()
    y = X.sum(axis=1).to_numpy() if regression else y
    known = np.arange(len(y)) % 7 > 0
    gappy = np.where(known, y, np.nan if regression else None)
    np.testing.assert_allclose(api(X, gappy).predict(X), api(X[known], y[known]).predict(X), atol=1e-9)


@pytest.mark.parametrize(
    ("rows", "views", "cause"),
    [
        (slice(0, 0), IRIS_VIEWS, "no rows"),
        (slice(0, 50), IRIS_VIEWS, "only one class, 'setosa'"),
        (slice(None), {"sepal": "sepal*", "nothing": []}, "empty: 'nothing'"),
        (slice(None), {"sepal": ["sepal girth"]}, "'sepal' names columns that do not exist: 'sepal girth'"),
        (slice(None), {"sepal": [0, 9]}, "do not exist: '9'"),
        (slice(None), {"stem": "stem*"}, r"do not exist: 'stem\*'"),
        (slice(None), [], "no views"),
    ],
)
def test_unusable_data_and_views_name_the_cause(api, rows, views, cause):
    X, y = iris_frame()
    with pytest.raises(ValueError, match=cause):
        api(X[rows], y[rows], views)


def test_no_target_and_several_targets_name_the_cause(iris):
    X, y = iris_frame()
    attributes, target = iris.domain.attributes, iris.domain.class_var
    with pytest.raises(ValueError, match="no target"):
        MultiViewStackingClassifier().fit(X, None)
    with pytest.raises(ValueError, match="several targets"):
        MultiViewStackingClassifier().fit(X, np.column_stack([y, y]))
    with pytest.raises(ValueError, match="no target"):
        MultiViewStackingLearner()(iris.transform(Domain(attributes)))
    with pytest.raises(ValueError, match="several targets: 'sepal length', 'iris'"):
        MultiViewStackingLearner()(iris.transform(Domain(attributes[1:], [attributes[0], target])))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_learner_that_fails_in_one_fold_is_named(api, n_jobs):
    X, y = iris_frame()
    rows = [0, 1, 2, 50, 51, 52]
    learners = {"sepal": LOGISTIC, "petal": KNeighborsClassifier(5)}
    with pytest.raises(LearnerError, match=r"KNeighborsClassifier failed on view 'petal'.*n_neighbors"):
        api(X.iloc[rows], y[rows], IRIS_VIEWS, learners=learners, k=5, n_jobs=n_jobs)


def test_an_orange_learner_that_fails_in_one_fold_is_named(iris):
    with pytest.raises(LearnerError, match="knn failed on view 'sepal'"):
        MultiViewStackingLearner(KNNLearner(), k=5, n_jobs=1)(iris[[0, 1, 2, 50, 51, 52]])


def test_a_failing_meta_learner_is_named(api):
    with pytest.raises(LearnerError, match="LinearRegression failed as the meta-learner: it is a regressor"):
        api(*two_views(), meta_learner=LinearRegression())


class PredictsNaN(Recorder):
    def predict_proba(self, X):
        return super().predict_proba(X) * np.nan


def test_a_learner_that_predicts_nan_is_named(api):
    with pytest.raises(LearnerError, match="PredictsNaN failed on view 'a': it predicted NaN"):
        api(*two_views(), learners=PredictsNaN())


@pytest.mark.parametrize("kind", [Recorder, RecordingLearner])
def test_each_fit_gets_its_own_rows_weights(api, kind, log):
    api = OrangeAPI if kind is RecordingLearner else api
    X, y, _ = numbered_rows()
    weights = 1 + np.arange(60) / 10
    api(X, y, weights=weights, learners=kind(), meta_learner=kind("meta", 6), pass_through="a_1", k=3)
    assert [fit.tag for fit in log] == ["view"] * 8 + ["meta"]
    for fit in log:
        np.testing.assert_array_equal(fit.weights, weights[fit.rows])


def test_weights_become_resampling_for_a_learner_that_takes_none(api, log):
    X, y, _ = numbered_rows()
    weights = np.where(np.arange(60) < 30, 9.0, 1.0)
    meta_learner = WeightlessRecorder("meta", 6)
    api(
        X,
        y,
        weights=weights,
        learners=WeightlessRecorder(),
        meta_learner=meta_learner,
        pass_through="a_1",
        k=3,
    )
    assert len(log) == 9
    for fit in log:
        assert np.mean(np.array(fit.rows) < 30) == pytest.approx(0.9, abs=0.06)
        assert set(fit.rows).isdisjoint(fit.predicted)


@with_each_setup
def test_weights_move_the_model(api, setup):
    X, y = two_views()
    plain, weighted = (api(X, y, weights=w, **setup).predict(X) for w in (None, np.where(y == "c0", 10, 1)))
    assert weighted[:, 0].mean() > plain[:, 0].mean() + 0.05


@pytest.mark.parametrize(("weights", "cause"), [(-1, "not negative"), (np.nan, "finite"), (0, "zero")])
def test_unusable_weights_name_the_cause(api, weights, cause):
    with pytest.raises(ValueError, match=cause):
        api(*two_views(), weights=np.full(120, weights))


@pytest.mark.parametrize("learner", [RandomForestClassifier(5), LogisticRegressionLearner()])
def test_the_callers_learner_is_never_fitted_or_changed(api, learner):
    api = api if hasattr(learner, "get_params") else OrangeAPI
    getattr(learner, "name", None)  # Orange stores the name when it is first read
    before = pickle.dumps(learner)
    first, second = api(*two_views(), learners=learner, meta_learner=learner, k=3).members
    assert pickle.dumps(learner) == before
    assert first.model is not second.model


def test_two_default_models_are_independent(api):
    X, y = two_views()
    first = api(X, y)
    before = first.predict(X)
    api(X, y[::-1])
    np.testing.assert_array_equal(first.predict(X), before)


def test_a_learner_that_works_in_place_changes_nothing_shared():
    X, y = two_views()
    X = X.to_numpy() * 100
    original, views = X.copy(), [[0, 1, 2, 3], [2, 3, 4, 5]]
    results = []
    for copy in (True, False):
        with pytest.warns(ViewWarning):
            stack = MultiViewStackingClassifier(
                views, make_pipeline(StandardScaler(copy=copy), LOGISTIC)
            ).fit(X, y)
        results.append(stack.predict_proba(X))
    np.testing.assert_array_equal(X, original)
    np.testing.assert_array_equal(*results)


@with_each_setup
def test_columns_are_matched_by_name(api, setup):
    X, y = two_views()
    stack = api(X, y, **setup)
    shuffled = X.assign(note="new", extra=1.0)[["b_3", "extra", "a_2", "b_1", "a_1", "note", "b_2", "a_3"]]
    np.testing.assert_array_equal(stack.predict(shuffled), stack.predict(X))


def test_absent_columns_are_named(api):
    X, y = two_views()
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'a_2', 'b_3'"):
        api(X, y).predict(X.drop(columns=["a_2", "b_3"]))


@with_each_setup
def test_one_row_or_none_can_be_predicted(api, setup):
    X, y = two_views()
    stack = api(X, y, **setup)
    np.testing.assert_allclose(stack.predict(X[5:6]), stack.predict(X)[5:6], atol=1e-9)
    assert stack.predict(X[:0]).shape == (0, 3)


def word_counts():
    generator = np.random.default_rng(0)
    y = np.arange(120) % 2
    rates = np.where(np.arange(200) % 4 == y[:, None], 0.25, 0.03)
    return sp.csr_matrix(generator.poisson(rates).astype(float)), y, [range(100), range(100, 200)]


@pytest.mark.parametrize("container", [sp.csr_matrix, sp.csc_array, sp.coo_matrix])
def test_a_sparse_matrix_stays_sparse(container, log):
    X, y, views = word_counts()
    stack = MultiViewStackingClassifier(views, Recorder(), Recorder(), pass_through=[0, 1], k=2)
    stack.fit(container(X), y).predict(container(X))
    assert [sp.issparse(fit.input) for fit in log] == [True] * 7


@pytest.mark.parametrize("marked", [False, True])
def test_a_sparse_table_stays_sparse(marked, log):
    X, y, views = word_counts()
    domain = Domain([ContinuousVariable(f"w{i}") for i in range(200)], DiscreteVariable("y", ("a", "b")))
    data = Table.from_numpy(domain, X, y)
    data = assign_views(data, views) if marked else data
    learners = [RecordingLearner(preprocessors=LogisticRegressionLearner.preprocessors), Recorder()]
    MultiViewStackingLearner(learners, views=None if marked else views, k=2, n_jobs=1)(data)(data)
    assert data.is_sparse()
    assert [sp.issparse(getattr(fit.input, "X", fit.input)) for fit in log] == [True] * 12


@with_each_setup
def test_sparse_and_dense_give_the_same_model(setup):
    X, y, views = word_counts()
    sparse, dense = (
        MultiViewStackingClassifier(views, **setup).fit(cells[:80], y[:80]).predict_proba(cells[80:])
        for cells in (X, X.toarray())
    )
    np.testing.assert_allclose(sparse, dense, atol=1e-6)
    assert np.mean(sparse.argmax(axis=1) == y[80:]) > 0.9


@with_each_setup
def test_constant_columns_and_duplicate_rows(api, setup):
    X, y = two_views()
    X = pd.concat([X, X[:40]]).assign(a_same=7.0, c_1=0.0, c_2=1.0)
    y = np.concatenate([y, y[:40]])
    stack = api(X, y, {**VIEWS, "c": "c_*"}, **setup)
    assert_probabilities(stack.predict(X), (160, 3))
    assert np.mean(stack.labels(X) == y) > 0.8
    assert stack.weights["c"] < 0.05


@with_each_setup
@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_infinity_names_its_column(setup, value, iris):
    spoilt = iris.copy()
    with spoilt.unlocked():
        spoilt.X[3, 2] = value
    X, spoilt_X = (
        pd.DataFrame(t.X, columns=[v.name for v in iris.domain.attributes]) for t in (iris, spoilt)
    )
    learner, estimator = MultiViewStackingLearner(**setup), MultiViewStackingClassifier(IRIS_VIEWS, **setup)
    for call in (
        lambda: learner(spoilt),
        lambda: learner(iris)(spoilt),
        lambda: estimator.fit(spoilt_X, iris.Y),
        lambda: estimator.fit(X, iris.Y).predict(spoilt_X),
    ):
        with pytest.raises(ValueError, match="'petal length' contains infinity"):
            call()


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_auto_takes_any_scale(api, scale):
    X, y = two_views()
    scaled = X.assign(b_2=X["b_2"] * scale)
    np.testing.assert_allclose(api(scaled, y).predict(scaled), api(X, y).predict(X), atol=1e-4)
    assert_probabilities(api(X, y).predict(scaled), (120, 3))


def test_values_too_large_for_a_learner_name_their_column(api):
    X, y = two_views()
    with pytest.raises(ValueError, match=r"'b_2' contains .*too large"):
        api(X.assign(b_2=X["b_2"] * 1e300), y, learners=RandomForestClassifier(5))


def test_meta_features_come_back_in_row_order(api):
    X, y = two_views()
    folds = KFold(5, shuffle=True, random_state=1)
    features = api(X, y, learners=LOGISTIC, blending=folds).meta_features
    expected = cross_val_predict(LOGISTIC, X[["b_1", "b_2", "b_3"]], y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(features[["b: P(c0)", "b: P(c1)", "b: P(c2)"]], expected, atol=1e-9)


def test_autos_meta_features_come_back_in_row_order(api):
    X, y = two_views()
    order = np.random.default_rng(0).permutation(len(X))
    shuffled = api(X.iloc[order], y[order]).meta_features
    np.testing.assert_array_equal(shuffled, api(X, y).meta_features.iloc[order])


def test_features_in_no_view_or_in_two_are_reported(api):
    X, y = two_views()
    with pytest.warns(ViewWarning) as caught:
        stack = api(X, y, {"a": ["a_1", "a_2", "b_1"], "b": "b_*"})
    messages = [str(warning.message) for warning in caught if warning.category is ViewWarning]
    assert messages == ["In no view, and so not used: 'a_3'.", "In more than one view: 'b_1'."]
    np.testing.assert_array_equal(stack.predict(X.drop(columns="a_3")), stack.predict(X))


def test_categories_are_matched_by_value_and_not_by_position(api):
    X, y = two_views()
    X["a_kind"] = np.where(y == "c2", "zebra", np.where(y == "c1", "mole", "ant"))
    stack = api(X, y)
    later = X[y == "c2"]
    np.testing.assert_allclose(stack.predict(later), stack.predict(X)[y == "c2"], atol=1e-9)
    with pytest.warns(UserWarning, match="'a_kind' has values that the model never saw.*'unheard of'"):
        assert_probabilities(stack.predict(X.replace("mole", "unheard of")), (120, 3))


def test_the_data_is_not_changed():
    X, y = two_views()
    table = as_table(X, y)
    MultiViewStackingLearner()(assign_views(table, VIEWS))
    assert all(variable.attributes == {} for variable in table.domain.variables)
    np.testing.assert_array_equal(table.X, X)
