"""Contributions and importances, through both APIs."""

import gzip
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.base import Model
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table
from Orange.preprocess import Continuize, Impute
from scipy.special import softmax
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from orangecontrib.multiview import MultiViewStackingLearner, ViewWarning, assign_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import VIEWS, OrangeAPI, as_table, two_views
from ..stored.reading import read_frame
from ..stored.test_formats import MODELS

OLD_STACKS = [
    path
    for path in MODELS
    if "format-1" in path.parent.name and path.name.startswith(("stack", "classifier", "regressor"))
]


def given(fit, X):
    return as_table(X) if isinstance(fit, OrangeAPI) else X


def contributions(fit, X):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "These contributions are estimates")
        return fit.model.contributions(given(fit, X))


def output(values, base):
    total = values.sum(axis=1) + base
    return total[:, 0] if total.shape[1] == 1 else softmax(total, axis=1)


def importances(fit, X):
    found = fit.model.feature_importances(given(fit, X))
    if not isinstance(found, Table):
        return found
    frame = pd.DataFrame(
        found.X,
        found.get_column("Feature"),
        [v.name[0].lower() + v.name[1:] for v in found.domain.attributes],
    )
    return frame.assign(view=found.get_column("View"))


def with_gaps(X):
    X = X.copy()
    X.iloc[0, :3], X.iloc[1, 3:6], X.iloc[2, :], X.iloc[3, 0] = np.nan, np.nan, np.nan, np.nan
    return X


def linear_data(n_rows=800):
    X = two_views(n_rows, n_classes=1)[0]
    return X, (3 * X["a_2"] - X["b_3"]).to_numpy()


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"memory": True},
        {"class_weight": {"c0": 5, "c1": 1, "c2": 1}},
        {"meta_learner": "sparse"},
        {"meta_learner": "layered"},
        {"views": {"x": {"a": "a_*", "b": ["b_1", "b_2"]}, "y": ["b_2", "b_3"]}},
        {"learners": KNeighborsClassifier(), "meta_learner": "average", "k": 3},
        {"meta_learner": LogisticRegression(), "pass_through": "b_1"},
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")
def test_contributions_add_up_to_the_probabilities(api, parameters):
    X, y = two_views(90)
    fit, new = api(X, y, **parameters), with_gaps(X[:12])
    if "learners" in parameters or "pass_through" in parameters:
        new = new.drop(index=[1, 2, 3])  # these learners take no gaps
    values, base = contributions(fit, new)
    assert output(values, base) == pytest.approx(fit.predict(new), abs=1e-3 if parameters else 1e-9)
    assert not values[0, :3].any()
    assert contributions(fit, new[-1:])[0] == pytest.approx(values[-1:], abs=1e-5)


@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")
def test_they_add_up_where_a_view_barely_saw_a_class(api):
    X, y = two_views(150)
    training = X.copy()
    training.loc[y == "c2", "b_1":] = np.nan
    fit = api(training, y)
    assert fit.model.stack.held_out.uneven if api is OrangeAPI else fit.model.stack_.held_out.uneven
    assert output(*contributions(fit, X)) == pytest.approx(fit.predict(X), abs=1e-6)


def test_a_class_without_rows_keeps_no_probability(iris):
    model = MultiViewStackingLearner()(iris[50:])
    values, base = model.contributions(iris)
    assert output(values, base) == pytest.approx(model(iris, Model.Probs))
    assert not values[:, :, 0].any()
    assert model.contributions(iris[70])[0] == pytest.approx(values[70:71], abs=1e-5)


@pytest.mark.parametrize("unit", [1, 1e60])
@pytest.mark.parametrize("learners", [None, LinearRegression()])
@pytest.mark.filterwarnings("ignore:These contributions")
def test_a_linear_target_gives_its_own_terms(api, learners, unit):
    X, y = linear_data()
    fit = api(X, y * unit, learners=learners, k=3)
    values, base = contributions(fit, X)
    assert output(values, base) == pytest.approx(fit.predict(X), abs=1e-9 * unit)
    assert np.polyfit(X["a_2"], values[:, 1, 0] / unit, 1)[0] == pytest.approx(3, rel=0.1)
    found = importances(fit, X)
    assert found["importance"][["a_2", "b_3"]].tolist() == pytest.approx([2.4 * unit, 0.8 * unit], rel=0.2)
    assert found["importance"].drop(["a_2", "b_3"]).max() < 0.25 * unit
    assert found["direction"][["a_2", "b_3"]].tolist() == pytest.approx([1, -1], abs=0.1)
    assert found["view"].tolist() == list("aaabbb")


def test_directions_point_to_the_second_class_or_to_each(api):
    X, y = two_views(n_classes=2)
    assert np.sign(importances(api(X, y), X)["direction"][["a_1", "a_2"]]).tolist() == [-1, 1]
    X, y = two_views(n_classes=3)
    found = importances(api(X, y), X)
    for number in range(3):
        assert found[f"direction for c{number}"][f"a_{number + 1}"] > 0.8
        assert found[f"importance for c{number}"].idxmax()[-1] == str(number + 1)


def test_only_sampled_contributions_are_called_estimates(api):
    X, y = two_views(60)
    with warnings.catch_warnings():
        warnings.simplefilter("error", ViewWarning)
        importances(api(X, y), X)
    for parameters in ({"learners": LogisticRegression(), "k": 2}, {"meta_learner": LogisticRegression()}):
        with pytest.warns(ViewWarning, match="estimates"):
            importances(api(X, y, **parameters), X)


@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")
@pytest.mark.parametrize("encoded_by_user", [False, True])
def test_a_category_gets_the_terms_of_its_indicators_and_an_unused_column_none(encoded_by_user):
    X, y = two_views(90)
    X = X.assign(a_colour=pd.Categorical(np.where(np.arange(90) % 10, y, "c0")), note=1.0)
    encoder = make_column_transformer((OneHotEncoder(), ["a_colour"]), remainder="passthrough")
    learners = {"a": make_pipeline(encoder, LogisticRegression())} if encoded_by_user else None
    model = MultiViewStackingClassifier(VIEWS, learners, k=3).fit(X, y)
    found = model.feature_importances(X[X.columns[::-1]])
    assert found.index.tolist() == X.columns[::-1].tolist()
    assert found["importance"].idxmax() == "a_colour"
    assert np.isnan(found["direction"]["a_colour"])
    assert found["importance"]["note"] == 0
    assert model.contributions(X[X.columns[::-1]])[0] == pytest.approx(model.contributions(X)[0][:, ::-1])


@pytest.mark.filterwarnings("ignore:These contributions")
@pytest.mark.parametrize("learners", [None, LogisticRegression()])
def test_sparse_counts(learners):
    generator, y = np.random.default_rng(0), np.arange(120) % 2
    X = generator.poisson(0.04, (120, 400)).astype(float)
    X[:, 7] = generator.poisson(2 * y)
    X = sp.csr_matrix(X)
    model = MultiViewStackingClassifier([range(200), range(200, 400)], learners, k=3).fit(X, y)
    assert output(*model.contributions(X)) == pytest.approx(model.predict_proba(X), abs=1e-6)
    assert model.feature_importances(X)["importance"].argmax() == 7


@pytest.mark.parametrize(
    ("learner", "is_estimate"),
    [
        (MultiViewStackingLearner(preprocessors=[Impute(), Continuize()]), False),
        (MultiViewStackingLearner(MultiViewStackingLearner(), k=2), False),
        (MultiViewStackingLearner(LogisticRegressionLearner(), k=2), True),
    ],
)
def test_oranges_preprocessors_and_learners(learner, is_estimate):
    data = assign_views(Table("heart_disease")[::2], [range(6), range(6, 13)])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = learner(data)
        assert output(*model.contributions(data)) == pytest.approx(model(data, Model.Probs), abs=1e-6)
    assert any("estimates" in str(each.message) for each in caught) == is_estimate


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", OLD_STACKS, ids=lambda path: path.name)
def test_a_stack_of_format_1_is_explained_or_asks_to_be_trained_again(path):
    model, table = (
        pickle.loads(gzip.decompress(path.read_bytes())),
        Table(str(path.with_name("marked.tab")))[:6],
    )
    stack = getattr(model, "stack_", None) or model.stack
    if isinstance(model, Model):
        table = model.align(table)
        predicted = model.predictor.predict(model.features_of(table))
    else:
        table = read_frame(table)[0]
        predicted = model._predict(table)
    has_others = any(leaf.name != "Auto" for member in stack.members for leaf in member.trainer.leaves())
    if has_others:
        with pytest.raises(ValueError, match="needs training again"):
            model.contributions(table)
    else:
        assert output(*model.contributions(table)) == pytest.approx(predicted.squeeze(), abs=1e-3)


def test_no_rows(api):
    X, y = two_views(30)
    fit = api(X, y)
    empty = fit.data[:0] if api is OrangeAPI else X[:0]
    with pytest.raises(ValueError, match=r"no rows|0 sample"):
        fit.model.feature_importances(empty)
