"""Each view trains on the rows that have it, and each row is predicted from the views it has."""

import multiviewstacking
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.classification import KNNLearner
from Orange.data import Domain
from Orange.preprocess import Impute
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression

from orangecontrib.multiview import (
    Holdout,
    MultiViewStackingLearner,
    ViewWarning,
    assign_views,
    evaluate_views,
    rows_lacking,
)
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import VIEWS, OrangeAPI, as_table, two_views
from ..recording import Recorder, numbered_rows
from .test_stacking import regression_data

LOGISTIC = LogisticRegression()
A, B = ["a_1", "a_2", "a_3"], ["b_1", "b_2", "b_3"]
SETUPS = [
    {},
    *({"learners": LOGISTIC, "meta_learner": combiner} for combiner in COMBINERS),
    {"learners": LOGISTIC, "meta_learner": RandomForestClassifier(20)},
    {"learners": LOGISTIC, "meta_learner": LOGISTIC, "meta_features": "paper"},
]


def blanked(X, columns, rows=slice(None)):
    X = X.copy()
    X.iloc[rows, X.columns.get_indexer(columns)] = np.nan
    return X


@pytest.mark.parametrize("setup", SETUPS)
def test_a_view_absent_at_prediction_gives_the_stack_trained_without_it(api, setup):
    X, y = two_views()
    stack, without = api(X, y, k=3, **setup), api(X[B], y, {"b": B}, k=3, **setup)
    new = two_views(seed=1)[0]
    np.testing.assert_allclose(stack.predict(blanked(new, A)), without.predict(new), atol=1e-9)
    np.testing.assert_allclose(stack.predict(new[B]), without.predict(new), atol=1e-9)


@pytest.mark.parametrize("setup", SETUPS)
def test_a_row_gets_the_same_answer_alone_or_in_a_batch(api, setup):
    X, y = two_views()
    X = blanked(blanked(X, A, slice(0, None, 4)), B, slice(0, None, 5))
    stack = api(X, y, k=3, **setup)
    batch = stack.predict(X)
    np.testing.assert_allclose([stack.predict(X[row : row + 1])[0] for row in range(6)], batch[:6], atol=1e-9)
    np.testing.assert_allclose(batch[0], 1 / 3)  # no view at all: the prior
    assert np.mean(batch.argmax(axis=1) == np.arange(120) % 3) > 0.7


def test_a_row_with_no_view_gets_the_mean(api):
    X, y = regression_data()
    stack = api(X, y, learners=LinearRegression())
    np.testing.assert_allclose(stack.predict(blanked(X, A + B)[:2]), y.mean())


def test_each_view_trains_on_the_rows_that_have_it(api, log):
    X, y, _ = numbered_rows()
    stack = api(blanked(X, A, slice(0, 20)), y, learners={"a": Recorder("a"), "b": Recorder("b")}, k=3)
    for tag, rows in (("a", range(20, 60)), ("b", range(60))):
        assert {row for fit in log if fit.tag == tag for row in fit.rows} == set(rows)
    assert stack.meta_features["a: P(c0)"].isna().tolist() == [True] * 20 + [False] * 40


@pytest.mark.parametrize("learners", [None, LOGISTIC])
@pytest.mark.parametrize("n_rows_with", [0, 1])
def test_a_view_empty_in_training_is_not_used(api, learners, n_rows_with):
    X, y = two_views()
    with pytest.warns(ViewWarning, match="Not used.*'a'"):
        stack = api(blanked(X, A, slice(n_rows_with, None)), y, learners=learners)
    assert (stack.weights["a"], stack.members[0].held_out_by) == (0, "not used: too few rows")
    np.testing.assert_allclose(
        stack.predict(X), api(X[B], y, {"b": B}, learners=learners).predict(X), atol=1e-9
    )


def test_views_that_never_meet_in_training_still_combine(api):
    X, y = two_views(300)
    stack = api(blanked(blanked(X, A, slice(0, 150)), B, slice(150, None)), y, learners=LOGISTIC)
    new, truth = two_views(900, seed=1)
    assert np.mean(stack.labels(new) == truth) > 0.82


def test_a_view_that_only_one_group_has_cannot_vouch_for_itself(api):
    X, y = two_views()
    X = blanked(X, A, slice(30, None)).assign(who=np.arange(120) // 30)
    assert api(X, y, group="who").weights["a"] == 0


def test_no_view_in_the_data_is_an_error(api):
    X, y = two_views()
    with pytest.raises(ValueError, match="No view has values"):
        api(blanked(X, A + B), y)
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'a_1'"):
        api(X, y).predict(X.set_axis(list("uvwxyz"), axis=1))


def test_an_orange_learner_is_not_given_imputed_rows():
    X, y = two_views()
    stack, without = (
        OrangeAPI(X[c], y, v, learners=KNNLearner()) for c, v in ((A + B, VIEWS), (B, {"b": B}))
    )
    np.testing.assert_allclose(stack.predict(blanked(X, A)[:1]), without.predict(X[:1]))


def test_an_absent_view_is_not_imputed_by_a_preprocessor_upstream(iris):
    model = MultiViewStackingLearner()(Impute()(iris))
    petals = iris.transform(Domain(iris.domain.attributes[2:]))
    alone = MultiViewStackingLearner()(
        iris.transform(Domain(petals.domain.attributes, iris.domain.class_var))
    )
    np.testing.assert_allclose(model(petals, model.Probs), alone(petals, model.Probs), atol=1e-9)


def test_zeros_in_a_sparse_view_are_no_gap():
    X, y = two_views()
    stack = MultiViewStackingClassifier([range(3), range(3, 6)], LOGISTIC).fit(sp.csr_matrix(X), y)
    rows = np.array([[0, 0, 0, 1, 2, 3], [np.nan] * 3 + [1, 2, 3]])
    sparse = stack.predict_proba(sp.csr_matrix(rows))
    np.testing.assert_allclose(sparse, stack.predict_proba(rows))
    assert not np.allclose(*sparse)


def test_htad_without_either_view_is_as_good_as_the_other_alone():
    X, y, new, truth, audio, accelerometer, _ = multiviewstacking.load_example_data()
    stack = MultiViewStackingClassifier([audio, accelerometer]).fit(X, y)
    for gone, left in ((audio, accelerometer), (accelerometer, audio)):
        alone = MultiViewStackingClassifier().fit(X.iloc[:, left], y).score(new.iloc[:, left], truth)
        assert stack.score(blanked(new, new.columns[gone]), truth) == pytest.approx(alone, abs=0.02)


def test_many_views_with_random_gaps_need_few_combiners():
    generator = np.random.default_rng(0)
    y = np.arange(600) % 2
    cells = generator.normal(size=(600, 30)) + 0.7 * y[:, None]
    X = pd.DataFrame(np.where(generator.random(cells.shape) < 0.3, np.nan, cells))
    stack = MultiViewStackingClassifier([[i] for i in range(30)], LOGISTIC, k=3).fit(X[:300], y[:300])
    assert stack.score(X[300:], y[300:]) > 0.9
    assert len(stack.stack_.combinations.fitted) == 1


def test_evaluation_counts_and_uses_rows_with_gaps():
    X, y = two_views(240)
    data = assign_views(as_table(blanked(X, A, slice(0, 80)), y))
    evaluation = evaluate_views(data, k=3)
    assert evaluation.lacking == rows_lacking(data) == {"a": 80, "b": 0}
    assert len(evaluation.results.row_indices) == 240
    loss = evaluation.scores.get_column("LogLoss")
    assert loss[-1] < loss[1] < loss[0]


def test_a_view_that_the_holdout_misses_is_still_used(api):
    X, y = two_views(300)
    stack = api(
        blanked(X, A, slice(200, None)).assign(when=np.arange(300)), y, time="when", blending=Holdout()
    )
    new, truth = two_views(600, seed=1)
    assert np.mean(stack.labels(new[A]) == truth) > 0.65


def test_a_blank_view_is_not_imputed_by_a_preprocessor_upstream():
    X, y = two_views()
    model = MultiViewStackingLearner()(Impute()(assign_views(as_table(X, y))))
    rows = blanked(X, A, slice(0, 60))
    np.testing.assert_allclose(model(as_table(rows), 1)[:60], model(as_table(X[B][:60]), 1), atol=1e-9)


def test_a_view_whose_names_changed_case_is_not_taken_for_absent(api):
    X, y = two_views()
    stack = api(X, y)
    np.testing.assert_array_equal(
        stack.predict(X.rename(columns={name: f"{name.upper()} " for name in A})), stack.predict(X)
    )


def test_a_stack_inside_a_stack_does_without_an_inner_view():
    X, y = two_views()
    inner = MultiViewStackingLearner(views={"first": ["a_1"], "rest": ["a_2", "a_3"]})
    model = OrangeAPI(X, y, learners={"a": inner}, k=3)
    assert model.predict(X.drop(columns="a_1")) == pytest.approx(model.predict(X.assign(a_1=np.nan)))
    with pytest.raises(ValueError, match=r"lacks columns.*'a_2', 'b_1'"):
        model.predict(X.drop(columns=["a_2", "b_1"]))
