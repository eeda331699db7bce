"""Holdout, time series and repeated folds, through both APIs."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TimeSeriesSplit

from orangecontrib.multiview import (
    Holdout,
    MultiViewStackingLearner,
    Repeated,
    TimeSeries,
    assign_views,
    evaluate_views,
)
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import VIEWS, as_table, two_views
from ..recording import Recorder, RecordingLearner, numbered_rows
from .test_leakage import assert_apart

ONE_VIEW = {"a": Recorder(), "b": []}
SHUFFLED_TIME = np.random.default_rng(0).permutation(60) // 4


def assert_forward(log, time):
    predicting = [fit for fit in log if fit.predicted]
    assert predicting
    assert all(time[fit.rows].max() < time[fit.predicted].min() for fit in predicting)


@pytest.mark.parametrize(("size", "n_held"), [(0.25, 15), (21, 21)])
@pytest.mark.parametrize("refit", [True, False])
def test_a_stratified_holdout_trains_the_meta_learner(api, size, n_held, refit, log):
    X, y, _ = numbered_rows()
    stack = api(
        X,
        y,
        learners=ONE_VIEW,
        meta_learner=Recorder("meta", 3),
        pass_through="a_1",
        blending=Holdout(size, refit),
    )
    (held,) = [fit.predicted for fit in log if fit.predicted]
    assert np.unique(y[held], return_counts=True)[1].tolist() == [n_held // 3] * 3
    assert log[-1].rows == held
    assert len(log) == 2 + refit
    assert len(stack.members[0].model.fit_.rows) == (60 if refit else 60 - n_held)


def test_a_holdout_takes_whole_groups_or_the_latest_rows(api, log):
    X, y, subjects = numbered_rows()
    api(X.assign(who=subjects), y, group="who", learners=Recorder(), blending=Holdout(0.3))
    assert_apart(log, subjects)
    log.clear()
    api(X.assign(when=SHUFFLED_TIME), y, time="when", learners=Recorder(), blending=Holdout(0.3))
    assert_forward(log, SHUFFLED_TIME)


@pytest.mark.parametrize(
    ("blending", "folds"),
    [
        (TimeSeries(4, 3), [(0, 4, 4, 7), (0, 7, 7, 10)]),
        (TimeSeries(4, 3, offset=2), [(0, 4, 6, 9), (0, 7, 9, 12)]),
        (TimeSeries(3, 3, max_train_size=4), [(0, 3, 3, 6), (2, 6, 6, 9), (5, 9, 9, 12)]),
        (TimeSeries(), [(0, 4, 4, 8), (0, 8, 8, 12)]),
    ],
)
def test_windows_grow_slide_and_skip(api, blending, folds, log):
    X, y, _ = numbered_rows(12)
    api(X, y, learners=ONE_VIEW, blending=blending, k=2)
    seen = [(fit.rows, fit.predicted) for fit in log if fit.predicted]
    assert seen == [([*range(a, b)], [*range(c, d)]) for a, b, c, d in folds]


@pytest.mark.parametrize("blending", ["auto", "kfold", Repeated(), TimeSeries(9, 7), TimeSeries(6, 5, 3, 20)])
def test_unsorted_tied_times_never_train_on_the_same_or_a_later_time(api, blending, log):
    X, y, _ = numbered_rows()
    api(X.assign(when=SHUFFLED_TIME), y, time="when", learners=Recorder(), blending=blending)
    assert_forward(log, SHUFFLED_TIME)


def test_a_scikit_learn_splitter_follows_the_time_column(api, log):
    X, y, _ = numbered_rows()
    time = np.random.default_rng(0).permutation(60)
    api(X.assign(when=time), y, time="when", learners=Recorder(), blending=TimeSeriesSplit(3))
    assert_forward(log, time)


def test_a_stack_inside_a_stack_keeps_the_order_of_time(api, log):
    X, y, _ = numbered_rows()
    inner = MultiViewStackingClassifier(learners=Recorder(), k=2)
    api(X.assign(when=SHUFFLED_TIME), y, time="when", learners=inner, k=2)
    assert_forward(log, SHUFFLED_TIME)


def test_evaluation_keeps_the_order_of_time_at_both_levels(log):
    X, y, _ = numbered_rows()
    data = assign_views(as_table(X.assign(when=SHUFFLED_TIME), y), VIEWS, time="when")
    evaluation = evaluate_views(data, MultiViewStackingLearner(RecordingLearner(), k=2), k=3)
    assert evaluation.method == "3 folds in time order"
    assert_forward(log, SHUFFLED_TIME)


def test_with_both_marked_groups_decide_unless_time_series_is_chosen(api, log):
    X, y, subjects = numbered_rows()
    both = {"X": X.assign(who=subjects, when=SHUFFLED_TIME), "y": y, "group": "who", "time": "when"}
    api(**both, learners=Recorder())
    assert_apart(log, subjects)
    log.clear()
    api(**both, learners=Recorder(), blending=TimeSeries())
    assert_forward(log, SHUFFLED_TIME)


def test_repeated_folds_differ_and_keep_groups_whole(api, log):
    X, y, subjects = numbered_rows()
    stack = api(X.assign(who=subjects), y, group="who", learners=ONE_VIEW, blending=Repeated(3), k=3)
    assert stack.members[0].held_out_by == "3 folds by subject, 3 times"
    assert len({tuple(fit.predicted) for fit in log if fit.predicted}) > 3
    assert_apart(log, subjects)


def test_a_class_that_the_held_out_rows_lack_can_still_be_predicted(api):
    X, y = two_views()
    X.loc[:9], y[:10] = X.loc[:9] - 8, "early"
    stack = api(X, y, learners=LogisticRegression(), blending=TimeSeries(30))
    assert set(stack.labels(X[:10])) == {"early"}


@pytest.mark.parametrize(
    ("blending", "cause"),
    [
        (Holdout(1.5), "must be a share"),
        (Holdout(120), "fewer than 120 rows"),
        (TimeSeries(500), "leaves none of the 120 rows"),
        (TimeSeries(20, max_train_size=10), "must not be above"),
        (TimeSeries(offset=-1), "offset must be a whole number of 0 or more"),
        (Repeated(0), "times must be"),
    ],
)
def test_impossible_sizes_name_the_cause(api, blending, cause):
    with pytest.raises(ValueError, match=cause):
        api(*two_views(), blending=blending)


def test_evaluation_by_time_reaches_into_nested_views(log):
    X, y, _ = numbered_rows()
    X["a_3"] = X["a_1"]
    data = assign_views(as_table(X, y), {"a": {"x": ["a_1", "a_2"], "y": "a_3"}, "b": "b_*"})
    evaluate_views(data, MultiViewStackingLearner(RecordingLearner(), k=2), k=2, by_time=True)
    assert_forward(log, np.arange(60))


@pytest.mark.parametrize(("n_dates", "blending"), [(5, "auto"), (300, TimeSeries(50, 25))])
def test_evaluation_begins_where_the_past_can_train_the_stack(n_dates, blending):
    X, y = two_views(300)
    data = assign_views(as_table(X.assign(when=np.arange(300) * n_dates // 300), y), VIEWS, time="when")
    evaluation = evaluate_views(data, MultiViewStackingLearner(LogisticRegression(), blending=blending, k=3))
    assert len(evaluation.results.actual) >= 160
    assert evaluation.scores.get_column("CA")[-1] > 0.75
