import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from ..apis import VIEWS, two_views
from ..recording import Recorder, numbered_rows


@parametrize_with_checks([MultiViewStackingClassifier(), MultiViewStackingRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_ends_a_pipeline():
    X, y = two_views()
    scaler = StandardScaler().set_output(transform="pandas")
    assert cross_val_score(make_pipeline(scaler, MultiViewStackingClassifier(VIEWS)), X, y, cv=3).min() > 0.75


@pytest.mark.parametrize(
    ("learners", "name"),
    [
        (KNeighborsClassifier(), "learners__n_neighbors"),
        ([KNeighborsClassifier()], "learners__0__n_neighbors"),
        ({"a": KNeighborsClassifier(), "b": []}, "learners__a__n_neighbors"),
        (
            {"a": [make_pipeline(KNeighborsClassifier())], "b": []},
            "learners__a__0__kneighborsclassifier__n_neighbors",
        ),
    ],
)
def test_grid_search_reaches_nested_parameters(learners, name):
    stack = MultiViewStackingClassifier(VIEWS, learners, LogisticRegression(), k=3)
    grid = {name: [1, 15], "meta_learner__C": [1e-4, 1]}
    search = GridSearchCV(stack, grid, scoring="neg_log_loss", cv=3, error_score="raise").fit(*two_views(180))
    assert search.best_params_ == {name: 15, "meta_learner__C": 1}
    assert search.best_estimator_.get_params()[name] == 15
    assert stack.get_params()[name] == 5


def test_a_parameter_set_on_one_view_stays_there():
    shared = LogisticRegression()
    stack = clone(MultiViewStackingClassifier(VIEWS, {"a": shared, "b": shared}))
    stack.set_params(learners={"a": shared, "b": shared}, learners__a__C=5)
    assert (stack.learners["a"].C, stack.learners["b"].C, shared.C) == (5, 1, 1)
    assert isinstance(stack.set_params(learners__b=GaussianNB()).learners["b"], GaussianNB)
    with pytest.raises(ValueError, match="Invalid parameter 'z__C'"):
        stack.set_params(learners__z__C=1)


def test_a_search_on_a_view_is_given_the_groups(log):
    X, y, subjects = numbered_rows()
    search = GridSearchCV(Recorder(), {"column": [0]}, cv=GroupKFold(2), scoring="neg_log_loss")
    MultiViewStackingClassifier(VIEWS, search, k=2).fit(X, y, groups=subjects)
    assert len(log) == 2 * 3 * 3
    assert all(set(subjects[fit.rows]).isdisjoint(subjects[fit.predicted]) for fit in log)


def test_a_learner_gets_a_frame_with_its_names_and_types():
    X, y = two_views()
    X["a_colour"] = pd.Categorical(np.where(y == "c0", "red", "blue"))
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")), remainder="passthrough"
    )
    stack = MultiViewStackingClassifier(VIEWS, make_pipeline(encode, LogisticRegression()), k=3).fit(X, y)
    assert list(stack.members_[0].model.feature_names_in_) == ["a_1", "a_2", "a_3", "a_colour"]
    assert stack.score(X[y == "c0"], y[y == "c0"]) == 1


def test_auto_takes_every_kind_of_frame_column():
    X, y = two_views()
    X = X.assign(
        a_flag=pd.array([True, None, False] * 40, dtype="boolean"),
        a_count=pd.array([1, None, 3, 4] * 30, dtype="Int64"),
        b_text=pd.array(["x", None, "z", "w"] * 30, dtype="string"),
        b_mixed=[1, "two", None, 4.0] * 30,
        b_day=pd.date_range("2020-01-01", periods=120, tz="UTC"),
    )
    assert MultiViewStackingClassifier(VIEWS).fit(X, y).score(X, y) > 0.9


def test_frames_and_arrays_are_interchangeable_by_position():
    X, y = two_views()
    on_frame = MultiViewStackingClassifier(VIEWS).fit(X, y)
    on_array = MultiViewStackingClassifier([slice(0, 3), [3, 4, -1]]).fit(X.to_numpy(), y)
    expected = on_frame.predict_proba(X)
    np.testing.assert_allclose(on_frame.predict_proba(X.to_numpy()), expected, atol=1e-12)
    np.testing.assert_allclose(on_array.predict_proba(X), expected, atol=1e-12)


def test_each_views_model_predicts_from_its_columns_alone():
    X, y = two_views()
    columns = ["b_1", "b_2", "b_3"]
    model = MultiViewStackingClassifier(VIEWS, GaussianNB()).fit(X, y).view_models_["b"]
    np.testing.assert_allclose(
        model.predict_proba(X[columns]), GaussianNB().fit(X[columns], y).predict_proba(X[columns])
    )


def test_class_weights_are_keyed_by_the_users_labels():
    X, y = two_views()
    learner = LogisticRegression(class_weight={"c0": 1, "c1": 1, "c2": 1e4})
    stack = MultiViewStackingClassifier(VIEWS, learner, "average").fit(X, y)
    assert np.mean(stack.predict(X) == "c2") > 0.6


@pytest.mark.parametrize(
    ("parameters", "fit_parameters", "cause"),
    [
        ({"group": "a_1", "views": [["a_1", "a_2"]]}, {}, "includes 'a_1', which is the group column"),
        ({"group": "a_*"}, {}, "group must be one column"),
        ({"group": "a_1"}, {"groups": np.arange(120) // 2}, "given twice"),
        ({}, {"groups": [1, 2]}, "groups needs a value for each of the 120 rows"),
        ({"views": [np.arange(6) < 3]}, {}, "mask"),
    ],
)
def test_wrong_columns_name_the_cause(parameters, fit_parameters, cause):
    with pytest.raises(ValueError, match=cause):
        MultiViewStackingClassifier(**parameters).fit(*two_views(), **fit_parameters)


def test_repeated_column_names_are_refused():
    X, y = two_views()
    with pytest.raises(ValueError, match="same name: 'a_1'"):
        MultiViewStackingClassifier().fit(X.rename(columns={"b_1": "a_1"}), y)


def test_categories_survive_a_round_trip_that_makes_them_numbers():
    X, y = two_views()
    X["a_kind"] = pd.Categorical([label[1] for label in y])
    stack = MultiViewStackingClassifier(VIEWS).fit(X, y)
    np.testing.assert_array_equal(stack.predict_proba(X.astype(float)), stack.predict_proba(X))


def test_a_spreadsheets_error_is_a_gap_and_another_stray_cell_is_named():
    X, y = two_views()

    def fitted(cell):
        frame = X.assign(a_2=[cell, *X["a_2"].astype(str if cell == cell else float)[1:]])
        return MultiViewStackingClassifier(VIEWS).fit(frame, y).predict_proba(X)

    np.testing.assert_allclose(fitted("#DIV/0!"), fitted(np.nan), atol=1e-9)
    with pytest.raises(ValueError, match="'a_2' should hold numbers, but row 1 has '0,5'"):
        fitted("0,5")


def test_time_may_be_written_as_dates():
    X, y = two_views()
    days = pd.date_range("2020-01-01", periods=120)
    as_dates, as_text = (
        MultiViewStackingClassifier(VIEWS, GaussianNB(), time="day")
        .fit(X.assign(day=column), y)
        .meta_features_
        for column in (days, days.strftime("%Y-%m-%d"))
    )
    pd.testing.assert_frame_equal(as_text, as_dates)


def test_the_regressor_names_a_text_target():
    with pytest.raises(ValueError, match="'y' should hold numbers, but row 1 has 'c0'"):
        MultiViewStackingRegressor().fit(*two_views())
