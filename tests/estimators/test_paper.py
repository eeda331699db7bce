import multiviewstacking
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from orangecontrib.multiview.estimators import MultiViewStacking, load_example_data

from ..apis import two_views


@pytest.fixture(scope="module")
def htad():
    return multiviewstacking.load_example_data()


def fit_on_htad(kind, htad, meta_learner):
    X_train, y_train, _, _, audio, accelerometer, _ = htad
    learners = [KNeighborsClassifier(n_neighbors=3), GaussianNB()]
    return kind([audio, accelerometer], learners, meta_learner, k=10, random_state=123).fit(X_train, y_train)


def test_it_matches_the_papers_package_on_htad(htad):
    ours, theirs = (
        fit_on_htad(kind, htad, LogisticRegression(max_iter=1000)).predict_proba(htad[2])
        for kind in (MultiViewStacking, multiviewstacking.MultiViewStacking)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=0)


def test_it_reaches_the_papers_accuracy_on_htad(htad):
    _, _, X_test, y_test, audio, accelerometer, _ = htad
    model = fit_on_htad(MultiViewStacking, htad, RandomForestClassifier(n_estimators=50, random_state=123))
    assert model.score(X_test, y_test) >= 0.86
    for learner, view in zip(model.fitted_first_level_learners_, (audio, accelerometer), strict=True):
        assert 0.7 < learner.score(X_test.values[:, view], y_test) < 0.8


def test_the_papers_usage_runs_on_our_sample():
    X_train, y_train, X_test, y_test, ind_v1, ind_v2, encoder = load_example_data()
    assert (len(X_train), len(X_test), ind_v1, ind_v2) == (300, 300, [*range(76)], [*range(76, 82)])
    model = MultiViewStacking(
        views_indices=[ind_v1, ind_v2],
        first_level_learners=[KNeighborsClassifier(), GaussianNB()],
        meta_learner=RandomForestClassifier(50),
    ).fit(X_train, y_train)
    fourier = model.fitted_first_level_learners_[0]
    assert model.score(X_test, y_test) > fourier.score(X_test.values[:, ind_v1], y_test)
    assert "seven" in encoder.inverse_transform(model.predict(X_test))


def test_ranges_include_both_ends():
    X, y = two_views()
    by_range, by_list = (
        MultiViewStacking(views, [GaussianNB()] * 2, GaussianNB()).fit(X, y)
        for views in ([(0, 1), (2, 5)], [[0, 1], [2, 3, 4, 5]])
    )
    assert by_range.views_indices == [(0, 1), (2, 5)]
    assert by_range.num_views_ == 2
    np.testing.assert_array_equal(by_range.predict_proba(X), by_list.predict_proba(X))


def test_the_defaults_are_one_view_and_forests_with_a_warning_each():
    with (
        pytest.warns(UserWarning, match="single view"),
        pytest.warns(UserWarning, match="RandomForestClassifier"),
    ):
        model = MultiViewStacking(k=2).fit(*two_views(30))
    (forest,) = model.fitted_first_level_learners_
    assert (forest.n_features_in_, forest.n_estimators, forest.random_state) == (6, 100, 123)
    assert isinstance(model.meta_learner_, RandomForestClassifier)


def test_shared_columns_are_listed_in_a_warning():
    with pytest.warns(UserWarning, match=r"more than one view: \[2, 3\]"):
        MultiViewStacking([(0, 3), (2, 5)], [GaussianNB()] * 2, GaussianNB()).fit(*two_views())


class NearestMean:
    """No base class, no classes_, and fit returns nothing."""

    def fit(self, X, y):
        self.labels = np.unique(y)
        self.means = np.array([X[y == label].mean(axis=0) for label in self.labels])

    def predict_proba(self, X):
        closeness = np.exp(-((X[:, None] - self.means) ** 2).sum(axis=2) / 2)
        return closeness / closeness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.labels[self.predict_proba(X).argmax(axis=1)]


def test_a_learner_needs_only_three_methods():
    X, y = two_views()
    y[0] = "a class of one row"
    learner = NearestMean()
    model = MultiViewStacking([(0, 2), (3, 5)], [learner, learner], learner).fit(X, y)
    assert model.score(X, y) > 0.7
    assert vars(learner) == {}


def test_grid_search_reaches_a_views_learner():
    model = MultiViewStacking(
        [(0, 2), (3, 5)], [KNeighborsClassifier(), GaussianNB()], LogisticRegression(), k=3
    )
    search = GridSearchCV(model, {"first_level_learners__0__n_neighbors": [3, 9]}, cv=2).fit(*two_views())
    assert search.best_estimator_.fitted_first_level_learners_[0].n_neighbors in (3, 9)


@pytest.mark.parametrize(
    ("views", "cause"),
    [([(0, 2)], "must match"), ([(0, 2), (3, 6)], "do not exist: '6'"), ([(0, 1, 2), (3, 5)], "is a range")],
)
def test_wrong_views_name_the_cause(views, cause):
    with pytest.raises(ValueError, match=cause):
        MultiViewStacking(views, [GaussianNB()] * 2).fit(*two_views())


@pytest.mark.parametrize(
    ("learners", "meta_learner", "error"),
    [
        ([GaussianNB()], GaussianNB(), ValueError),
        ([GaussianNB(), object()], GaussianNB(), TypeError),
        ([object()], GaussianNB(), TypeError),
        ([LinearSVC(), GaussianNB()], GaussianNB(), AttributeError),
        ([GaussianNB()] * 2, LinearSVC(), AttributeError),
    ],
)
def test_fit_refuses_learners_as_the_packages_constructor_does(learners, meta_learner, error):
    parameters = [(0, 2), (3, 5)], learners, meta_learner
    with pytest.raises(error) as theirs:
        multiviewstacking.MultiViewStacking(*parameters)
    model = MultiViewStacking(*parameters)
    with pytest.raises(error) as ours:
        model.fit(*two_views())
    assert str(ours.value).startswith(str(theirs.value).partition(". ")[0])


@pytest.mark.parametrize("kind", [MultiViewStacking, multiviewstacking.MultiViewStacking])
def test_several_learners_need_views(kind):
    with pytest.raises(ValueError, match=r"^views_indices must be defined"):
        kind(None, [GaussianNB()] * 2, GaussianNB()).fit(*two_views())


def test_one_learner_without_views_gets_all_columns_as_the_paper_says():
    with pytest.warns(UserWarning, match="single view"):
        model = MultiViewStacking(None, [GaussianNB()], GaussianNB()).fit(*two_views())
    assert model.fitted_first_level_learners_[0].n_features_in_ == 6
