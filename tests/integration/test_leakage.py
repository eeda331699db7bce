"""No held-out row, and no row of a held-out group, reaches a fit that predicts it."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.preprocess import SelectBestFeatures
from Orange.preprocess.score import ANOVA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import VIEWS, OrangeAPI, ScikitAPI, as_table, two_views
from ..recording import Recorder, RecordingLearner, RecordingPreprocessor, RecordingTransformer, numbered_rows


def assert_apart(log, groups):
    assert any(fit.predicted for fit in log)
    for fit in log:
        assert not set(groups[fit.rows]) & set(groups[fit.predicted]), fit.tag


RECORDERS = [
    (ScikitAPI, {"learners": make_pipeline(RecordingTransformer(), Recorder())}),
    (OrangeAPI, {"learners": make_pipeline(RecordingTransformer(), Recorder())}),
    (OrangeAPI, {"learners": RecordingLearner(preprocessors=[RecordingPreprocessor()])}),
    (OrangeAPI, {"learners": RecordingLearner(), "preprocessors": [RecordingPreprocessor()]}),
]


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(("api", "parameters"), RECORDERS)
def test_inner_fits_never_see_what_they_predict(api, parameters, grouped, log):
    X, y, subjects = numbered_rows()
    api(
        X.assign(subject=subjects) if grouped else X,
        y,
        group="subject" if grouped else None,
        k=4,
        **parameters,
    )

    assert_apart(log, subjects if grouped else np.arange(len(X)))
    for tag in ("view", "preprocessor"):
        fits = [fit for fit in log if fit.tag == tag]
        assert len(fits) == 2 * (4 + 1)
        assert sorted(row for fit in fits for row in fit.predicted) == sorted([*range(60)] * 2)
        assert sum(fit.rows == [*range(60)] for fit in fits) == 2


@pytest.mark.parametrize("grouped", [False, True])
def test_evaluation_trains_every_level_inside_the_outer_folds(grouped, log):
    X, y, subjects = numbered_rows()
    data = assign_views(as_table(X.assign(subject=subjects), y), VIEWS, group="subject" if grouped else None)
    learner = MultiViewStackingLearner(
        RecordingLearner(),
        RecordingLearner("meta", "a_1"),
        pass_through="a_1",
        preprocessors=[RecordingPreprocessor()],
        k=3,
    )
    results = evaluate_views(data, learner, k=4).results

    groups = subjects if grouped else np.arange(len(X))
    assert_apart(log, groups)
    assert sum(fit.tag == "meta" for fit in log) == 4
    assert sorted(results.row_indices) == [*range(60)]
    # A fit that serves an outer fold's meta-learner has seen nothing of that fold.
    outer = [set(groups[results.row_indices[fold]]) for fold in results.folds]
    for fit in log:
        unseen = [fold for fold in outer if fold.isdisjoint(groups[fit.rows])]
        assert len(unseen) in (1, 2)
        assert set(groups[fit.predicted]) <= set.union(*unseen)


@pytest.mark.parametrize("way", ["column", "params", "routing"])
def test_cross_validate_keeps_groups_whole_at_both_levels(way, log):
    X, y, subjects = numbered_rows()
    stack = MultiViewStackingClassifier(VIEWS, Recorder(), k=3, group="subject" if way == "column" else None)
    arguments = {
        "column": {"X": X.assign(subject=subjects), "groups": subjects},
        "params": {"X": X, "groups": subjects, "params": {"groups": subjects}},
        "routing": {"X": X, "params": {"groups": subjects}},
    }[way]
    with sklearn.config_context(enable_metadata_routing=way == "routing"):
        cross_validate(stack, y=y, cv=GroupKFold(3), error_score="raise", **arguments)
    assert_apart(log, subjects)


def test_a_nested_stack_keeps_groups_whole(api, log):
    X, y, subjects = numbered_rows()
    inner = MultiViewStackingClassifier(learners=Recorder(), k=2)
    api(X.assign(subject=subjects), y, group="subject", learners=inner, k=2)
    assert len(log) == 2 * 3 * 3
    assert_apart(log, subjects)


def test_k_shrinks_to_the_number_of_groups(api, log):
    X, y, _ = numbered_rows()
    subjects = np.repeat(["p", "q", "r"], 20).astype(object)
    stack = api(X.assign(subject=subjects), y, group="subject", learners=Recorder(), k=10)
    assert stack.members[0].held_out_by == "3 folds by subject"
    assert_apart(log, subjects)


def test_a_row_with_no_group_is_named(api):
    X, y, subjects = numbered_rows()
    subjects[[6, 9]] = None
    with pytest.raises(ValueError, match=r"subject is missing from 'subject' in 2 rows, first in row 7"):
        api(X.assign(subject=subjects), y, group="subject")


def test_one_group_is_refused(api):
    X, y, _ = numbered_rows()
    with pytest.raises(ValueError, match="one subject"):
        api(X.assign(subject="only"), y, group="subject")


def test_a_splitter_that_splits_a_group_is_refused(api):
    X, y, subjects = numbered_rows()
    with pytest.raises(ValueError, match="KFold puts a subject on both sides"):
        api(X.assign(subject=subjects), y, group="subject", blending=KFold(5, shuffle=True, random_state=0))


def test_nothing_trains_on_a_later_or_tied_row(api, log):
    X, y, _ = numbered_rows()
    time = np.random.default_rng(0).permutation(60) // 4
    stack = api(X.assign(when=time), y, time="when", learners=Recorder(), k=5)
    assert "in time order" in stack.members[0].held_out_by
    predicting = [fit for fit in log if fit.predicted]
    assert len(predicting) >= 2 * 4
    assert all(time[fit.rows].max() < time[fit.predicted].min() for fit in predicting)


def random_labels(n_rows=100, width=1000):
    generator = np.random.default_rng(0)
    names = [f"{view}_{i}" for view in "ab" for i in range(width // 2)]
    X = pd.DataFrame(generator.normal(size=(n_rows, width)), columns=names)
    return X, generator.permutation(np.resize(np.array(["no", "yes"], dtype=object), n_rows))


def held_out_accuracy(stack, y, view="a"):
    return np.mean((stack.meta_features[f"{view}: P(yes)"] > 0.5) == (y == "yes"))


@pytest.mark.parametrize(
    ("api", "parameters"),
    [
        (ScikitAPI, {"learners": make_pipeline(SelectKBest(k=15), LogisticRegression())}),
        (
            OrangeAPI,
            {"learners": LogisticRegressionLearner(), "preprocessors": [SelectBestFeatures(ANOVA(), 15)]},
        ),
        (
            OrangeAPI,
            {
                "learners": NaiveBayesLearner(
                    preprocessors=[SelectBestFeatures(ANOVA(), 15), *NaiveBayesLearner.preprocessors]
                )
            },
        ),
        (OrangeAPI, {"preprocessors": [SelectBestFeatures(ANOVA(), 15)]}),
        (ScikitAPI, {}),
    ],
)
def test_selecting_features_by_random_labels_gives_chance(api, parameters):
    """Selecting on all rows first would score about 0.8."""
    X, y = random_labels()
    stack = api(X, y, k=5, **parameters)
    assert np.mean([held_out_accuracy(stack, y, view) for view in "ab"]) < 0.62


@pytest.mark.parametrize("learners", [None, KNeighborsClassifier(1)])
def test_a_subject_does_not_predict_itself(api, learners):
    """The features identify the subject, whose label is random."""
    X, y = random_labels(40, 20)
    rows = np.repeat(np.arange(40), 5)
    X = X.iloc[rows] + np.random.default_rng(1).normal(0, 0.05, (200, 20))
    assert held_out_accuracy(api(X, y[rows], learners=learners), y[rows]) > 0.95
    grouped = api(X.assign(subject=rows), y[rows], group="subject", learners=learners)
    assert held_out_accuracy(grouped, y[rows]) < 0.7


@pytest.mark.parametrize("learners", [None, KNeighborsClassifier(1)])
def test_an_oversampled_row_does_not_predict_its_copy(api, learners):
    X, y = random_labels(60, 20)
    rows = np.tile(np.arange(60), 3)
    assert held_out_accuracy(api(X.iloc[rows], y[rows], learners=learners), y[rows]) < 0.7


def test_leave_one_out_does_not_betray_the_label_among_equal_rows(api):
    """With few distinct rows, a tree could read each label from the mean that lacks it."""
    X, y = two_views(300, 2)
    X = (X > 0.75).astype(float)
    features = api(X, y).meta_features[["a: P(c1)"]]
    assert DecisionTreeClassifier(random_state=0).fit(features, y).score(features, y) < 0.95
