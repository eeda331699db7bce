"""What both APIs do alike, awkward input included."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from matplotlib.figure import Figure
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.multiview import ChunkLearner, ViewWarning
from orangecontrib.multiview.estimators import ChunkClassifier, ChunkWarning, MultiViewStackingClassifier

from ..apis import VIEWS, OrangeAPI, as_table, iris_frame, two_views
from ..chunk_fixtures import OrangeChunks, ScikitChunks

QUICK = {"max_len": 2, "chunk_limit": 10, "cv": 2}


@parametrize_with_checks([ChunkClassifier(**QUICK)])
@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.estimators.ChunkWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_apis_agree():
    X, y = two_views()
    X["colour"] = np.where(y == "c0", "red", np.array(["blue", "green", None, "red"])[np.arange(120) % 4])
    estimator, model = ChunkClassifier(**QUICK).fit(X, y), ChunkLearner(**QUICK)(as_table(X, y))
    pd.testing.assert_frame_equal(estimator.chunkdata(all=True), model.chunkdata(all=True))
    np.testing.assert_allclose(estimator.predict_proba(X), model(as_table(X), model.Probs))


def test_a_class_with_one_row_has_its_column(chunks):
    X, y = iris_frame()
    predicted = chunks(X[:101], y[:101], **QUICK).predict(X[:100])
    assert predicted.shape == (100, 3)
    assert (predicted.argmax(axis=1) == np.arange(100) // 50).all()


def test_rows_without_a_target_or_a_weight_are_left_out(chunks):
    X, y = two_views()
    fit = chunks(X, np.where(np.arange(120) < 10, None, y), np.arange(120) < 100, **QUICK)
    np.testing.assert_allclose(fit.predict(X), chunks(X[10:100], y[10:100], **QUICK).predict(X))


def test_columns_are_found_by_name(chunks):
    X, y = two_views()
    fit = chunks(X, y, **QUICK)
    np.testing.assert_allclose(fit.predict(X.iloc[:, ::-1].assign(extra=1.0)), fit.predict(X))
    assert fit.predict(X[:0]).shape == (0, 3)
    np.testing.assert_allclose(fit.predict(X[5:6]), fit.predict(X)[5:6])
    with pytest.raises(ValueError, match=r"lacks.*'a_2'"):
        fit.predict(X.drop(columns="a_2"))


def test_a_row_with_no_values_gets_the_prior(chunks):
    X, y = iris_frame()
    np.testing.assert_allclose(chunks(X[:125], y[:125], **QUICK).predict(X[:1] * np.nan), [[0.4, 0.4, 0.2]])


@pytest.mark.parametrize(
    ("chunks", "value"), [(ScikitChunks, np.inf), (ScikitChunks, 1e300), (OrangeChunks, 1e300)]
)
def test_a_huge_value_is_refused_by_its_column(chunks, value):
    X, y = two_views()
    bad = X.assign(b_2=np.where(np.arange(120) == 3, value, X["b_2"]))
    with pytest.raises(ValueError, match="'b_2' contains"):
        chunks(bad, y)
    with pytest.raises(ValueError, match="'b_2' contains"):
        chunks(X, y, **QUICK).predict(bad)


@pytest.mark.parametrize(("factor", "parameters"), [(0, {}), (1, {"min_npos": 1000})])
def test_without_a_chunk_it_predicts_the_prior(chunks, factor, parameters):
    X, y = iris_frame()
    with pytest.warns(ChunkWarning, match="No chunk"):
        fit = chunks(X[:125] * factor, y[:125], **parameters)
    np.testing.assert_allclose(fit.predict(X[:2]), [[0.4, 0.4, 0.2]] * 2)
    assert (fit.model.n_chunks(all=True), fit.model.strength_) == (0, None)


def test_sparse_data_gives_the_same_model():
    X, y = two_views()
    cells = np.where(X > 0.5, X, 0)
    dense, sparse = (ChunkClassifier(**QUICK).fit(each, y) for each in (cells, sp.csr_matrix(cells)))
    np.testing.assert_allclose(sparse.predict_proba(sp.csr_matrix(cells)), dense.predict_proba(cells))
    table = as_table(pd.DataFrame(cells, columns=X.columns), y).to_sparse()
    np.testing.assert_allclose(ChunkLearner(**QUICK)(table)(table, 1), dense.predict_proba(cells))


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"preproc": "cut1"}, "no method 'cut1'"),
        ({"preproc": None}, "no method None"),
        ({"preproc": {"z": "cut2"}}, "do not exist: 'z'"),
        ({"preproc": {"a_1": "onehot"}}, "'a_1', which is numeric"),
        ({"max_len": 0}, "max_len"),
        ({"chunk_limit": 1.5}, "chunk_limit"),
        ({"min_conf": 80}, "min_conf must be a number from 0 to 1"),
        ({"max_neg": -1}, "max_neg"),
        ({"budget": 10**12}, "budget"),
        ({"solver": "saga"}, "solver"),
        ({"cv": 1}, "cv must"),
        ({"cv": "five"}, "cv must"),
        ({"cv": object()}, "cv must"),
        ({"cv_score": "best"}, "cv_score"),
        ({"class_weight": {"c9": 2}}, "'c9'"),
        ({"class_weight": {"c0": -2}}, "above 0"),
        ({"across_views": True}, "0 views"),
    ],
)
def test_a_bad_parameter_is_named(chunks, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        chunks(*two_views(30), **parameters)


def test_a_target_of_numbers_or_of_too_few_or_many_classes_is_refused(chunks):
    X, y = two_views()
    with pytest.raises(ValueError, match=r"numeric|continuous"):
        chunks(X, X["a_1"].to_numpy())
    with pytest.raises(ValueError, match="one class"):
        chunks(X[::3], y[::3])
    with pytest.raises(ValueError, match="120 classes"):
        chunks(pd.concat([X, X]), np.tile(np.arange(120), 2).astype(str))


def test_chunks_show_their_views_and_can_be_made_to_span_them(chunks):
    X, y = two_views()
    table = chunks(X, y, views=VIEWS, solver=None).model.chunkdata()
    assert table["views"].tolist() == [
        ", ".join(v for v in "ab" if f"{v}_" in name) for _, name in table.index
    ]
    assert set(table["views"]) == {"a", "b", "a, b"}
    spanning = chunks(X, y, views=VIEWS, solver=None, across_views=True).model.chunkdata()
    assert set(spanning["views"]) == {"a, b"}


def test_a_column_in_no_view_is_not_used(chunks):
    X, y = two_views()
    with pytest.warns(ViewWarning, match="'leak'"):
        fit = chunks(X.assign(leak=y), y, views=VIEWS, **QUICK)
    assert not [name for name in fit.model.features_ if "leak" in name]
    assert len(fit.predict(X)) == 120


def test_a_saved_model_predicts_alike_and_does_not_grow_with_the_rows(chunks):
    sizes = []
    for n_rows in (120, 3000):
        X, y = two_views(n_rows)
        fit = chunks(X, y, preproc="scale", **QUICK)
        predicted, saved = fit.predict(X), pickle.dumps(fit.model)
        fit.model = pickle.loads(saved)
        np.testing.assert_array_equal(fit.predict(X), predicted)
        sizes.append(len(saved))
    assert sizes[1] < 1.1 * sizes[0]


def test_the_plot_shows_the_heaviest_chunks_under_their_plain_names(chunks):
    X, y = two_views()
    model = chunks(X.rename(columns=lambda name: rf"$\{name}^$"), y, **QUICK).model
    axes = model.plot_chunks(5, Figure().subplots())
    axes.figure.savefig(io.BytesIO())
    weights = model.chunkdata()["weight"]
    assert sorted(abs(bar.get_width()) for bar in axes.patches) == sorted(weights.abs())[-5:]
    assert any("^$" in label.get_text() for label in axes.get_yticklabels())


def learner_for(api, **parameters):
    return (ChunkLearner if api is OrangeAPI else ChunkClassifier)(**QUICK, **parameters)


def test_it_is_a_views_learner(api):
    X, y = two_views()
    stack = api(X.assign(subject=np.arange(120.0) // 10), y, learners=learner_for(api), group="subject", k=3)
    assert (stack.labels(X) == y).mean() > 0.8
    assert [{name[0] for name in member.model.features_} for member in stack.members] == [{"a"}, {"b"}]


def meta_model(stack):
    return stack.model.meta_model if isinstance(stack, OrangeAPI) else stack.model.meta_learner_


@pytest.mark.parametrize("kind", ["probabilities", "labels", "paper"])
def test_as_the_meta_learner_it_says_what_the_views_say(api, kind):
    X, y = two_views()
    learner = learner_for(api, across_views=True)
    stack = api(X, y, meta_learner=learner, meta_features=kind, all_views=False)
    table = meta_model(stack).chunkdata(all=True)
    assert table.loc[("c1", "a says c1 and b says c1"), "views"] == "a, b"
    assert set(table["views"]) == {"a, b", ""}  # an intercept has none
    assert (stack.labels(X) == y).mean() > 0.7
    assert learner.opinions is None


def test_the_meta_learner_predicts_rows_that_have_one_view_left(api):
    X, y = two_views()
    stack = api(X, y, meta_learner=learner_for(api, across_views=True, views=VIEWS), all_views=False)
    assert (stack.labels(X.assign(a_1=np.nan, a_2=np.nan, a_3=np.nan)) == y).mean() > 0.6


def test_the_meta_learner_takes_passed_columns_and_one_word_from_each_member(api):
    X, y = two_views()
    stack = api(X, y, meta_learner=learner_for(api, solver=None), pass_through="a_1", all_views=False)
    names = meta_model(stack).chunkdata().index.get_level_values("chunk")
    assert any("a_1⇧" in name for name in names)
    assert max(name.count("a says") for name in names) == 1


def test_the_meta_learner_knows_the_views_of_an_array():
    X, y = two_views()
    stack = MultiViewStackingClassifier(
        {"a": [0, 1, 2], "b": [3, 4, 5]}, meta_learner=ChunkClassifier(**QUICK)
    )
    assert "b says c2" in stack.fit(X.to_numpy(), y).meta_learner_.features_
