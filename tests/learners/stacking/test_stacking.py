import pickle
from copy import deepcopy

import joblib
import numpy as np
import pytest
from Orange.classification import (
    CalibratedLearner,
    CN2Learner,
    KNNLearner,
    LogisticRegressionLearner,
    NaiveBayesLearner,
    SVMLearner,
    TreeLearner,
)
from Orange.data import ContinuousVariable, Domain, Table
from Orange.evaluation import CA, R2, CrossValidation
from Orange.modelling import KNNLearner as KNNFitter
from Orange.modelling import TreeLearner as TreeFitter
from Orange.preprocess import Continuize, Normalize
from Orange.projection import PCA
from sklearn.linear_model import LogisticRegression

from orangecontrib.multiview import MultiViewStackingLearner, assign_views
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.learners.views.remembered import Remembered

from ...apis import IRIS_VIEWS, VIEWS, as_table
from ...recording import RecordingLearner, numbered_rows
from ..views.test_marks import HEART_VIEWS


def validated(data, learner):
    return CrossValidation(k=3)(data, [learner], suppresses_exceptions=False)


def test_without_views_it_names_view_splitter():
    with pytest.raises(ValueError, match="View Splitter"):
        MultiViewStackingLearner()(Table("iris"))


def test_given_views_take_the_place_of_marks(iris):
    model = MultiViewStackingLearner(views={"length": "*length", "width": "*width"})(iris)
    assert list(model.view_weights) == ["length", "width", "All views"]


@pytest.mark.parametrize(
    "learner",
    [None, NaiveBayesLearner(), TreeFitter(), SVMLearner(), LogisticRegression(max_iter=5000)],
)
def test_learners_take_categories_and_gaps(learner):
    data = assign_views(Table("heart_disease"), HEART_VIEWS)
    assert CA(validated(data, MultiViewStackingLearner(learner, k=3)))[0] > 0.72


@pytest.mark.parametrize("meta_learner", [NaiveBayesLearner(), TreeLearner(), CN2Learner()])
def test_any_learner_can_be_on_top(meta_learner, iris):
    model = MultiViewStackingLearner(KNNLearner(), meta_learner, k=3)(iris)
    assert np.mean(model(iris) == iris.Y) > 0.9
    assert model.meta_model.original_domain.attributes[0].name == "sepal: P(Iris-setosa)"


@pytest.mark.parametrize("learner", [None, TreeFitter()])
def test_regression(learner):
    data = assign_views(Table("housing"), [range(6), range(6, 13)])
    assert R2(validated(data, MultiViewStackingLearner(learner, k=3)))[0] > 0.7


def test_a_views_learner_gets_only_its_columns(log):
    X, y, _ = numbered_rows()
    MultiViewStackingLearner(RecordingLearner(), views=VIEWS, k=2)(as_table(X, y))
    seen = {tuple(variable.name for variable in fit.input.domain.attributes) for fit in log}
    assert seen == {("a_1", "a_2", "a_3"), ("b_1", "b_2", "b_3")}


def test_preprocessors_add_to_a_learners_own():
    data = assign_views(Table("heart_disease"), HEART_VIEWS)
    model = MultiViewStackingLearner(KNNFitter(), preprocessors=Normalize(), k=3)(data)
    plain = MultiViewStackingLearner(KNNFitter(), k=3)(data)
    assert np.mean(model(data) == data.Y) > np.mean(plain(data) == data.Y)


def test_a_preprocessor_may_not_change_the_target():
    data = assign_views(Table("housing"), [range(6), range(6, 13)])
    with pytest.raises(ValueError, match="changed the target"):
        MultiViewStackingLearner(preprocessors=Normalize(transform_class=True), n_jobs=1)(data)


def test_the_model_predicts_from_tables_rows_and_arrays(iris):
    model = MultiViewStackingLearner(LogisticRegressionLearner())(iris)
    expected = model(iris, model.Probs)
    raw = Table("iris")
    np.testing.assert_allclose(model(raw, model.Probs), expected, rtol=1e-12)
    np.testing.assert_allclose(model(raw.X, model.Probs), expected, rtol=1e-12)
    np.testing.assert_allclose(model(raw[70], model.Probs), expected[70])
    assert model(raw[0]) == model(raw.X[0]) == 0


def test_data_preprocessed_unlike_the_training_data_is_refused(iris):
    with pytest.raises(ValueError, match="were preprocessed"):
        MultiViewStackingLearner()(iris)(Normalize()(iris))


def test_each_views_model_and_weight(iris):
    model = MultiViewStackingLearner(LogisticRegressionLearner())(iris)
    petals = iris.transform(Domain(iris.domain.attributes[2:], iris.domain.class_var))
    expected = LogisticRegressionLearner()(petals)(petals, model.Probs)
    np.testing.assert_allclose(model.view_models["petal"](petals, model.Probs), expected)
    np.testing.assert_allclose(model.members[1].model(iris, model.Probs), expected)
    assert model.view_weights["petal"] > model.view_weights["sepal"]
    assert model.weights_table().metas[1].tolist() == ["petal", "logistic regression", "10 folds"]


def test_calibrated_learner_wraps_it(iris):
    binary = assign_views(Table("heart_disease"), HEART_VIEWS)
    model = CalibratedLearner(MultiViewStackingLearner())(binary)
    assert model(binary, model.Probs).shape == (303, 2)
    assert model.base_model.views["patient"] == HEART_VIEWS["patient"]


def test_params_rebuild_the_learner(iris):
    learner = MultiViewStackingLearner(TreeLearner(), views=IRIS_VIEWS, k=3, preprocessors=Normalize())
    twin = type(learner)(**learner.params)
    np.testing.assert_array_equal(twin(iris)(iris, 1), deepcopy(learner)(iris)(iris, 1))
    assert len({learner, twin}) == 2


def test_a_saved_model_holds_no_names_of_rows():
    zoo = assign_views(Table("zoo"), [range(8), range(8, 16)])
    saved = pickle.dumps(MultiViewStackingLearner(None, LogisticRegressionLearner())(zoo))
    assert "aardvark" in zoo.metas
    assert b"aardvark" not in saved


def test_remembered_views_and_groups_serve_unmarked_data(log):
    X, y, subjects = numbered_rows()
    raw = as_table(X.assign(subject=subjects), y)
    remembered = Remembered.of(assign_views(raw, VIEWS, group="subject").domain)
    model = MultiViewStackingLearner(RecordingLearner(), remembered=remembered, k=3)(raw)
    assert [member.held_out_by for member in model.members] == ["3 folds by subject"] * 2
    with pytest.raises(ValueError, match="subject column 'subject' does not exist"):
        MultiViewStackingLearner(remembered=remembered)(as_table(X, y))


def test_views_remembered_after_preprocessing_serve_raw_data():
    raw = Table("heart_disease")
    remembered = Remembered.of(Continuize()(assign_views(raw, HEART_VIEWS)).domain)
    assert MultiViewStackingLearner(remembered=remembered)(raw).views["patient"] == HEART_VIEWS["patient"]


def test_progress_rises_to_one_and_can_cancel(iris):
    shares = []
    MultiViewStackingLearner(TreeLearner())(iris, shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], len(set(shares))) == (0, 1, 24)
    with pytest.raises(ZeroDivisionError):
        MultiViewStackingLearner(TreeLearner())(iris, lambda share: 1 / (share < 0.5))


def test_processes_give_the_same_model_even_for_a_column_made_by_a_lambda(iris):
    area = ContinuousVariable("petal area", compute_value=lambda data: data.X[:, 2] * data.X[:, 3])
    data = assign_views(iris.transform(Domain([*iris.domain.attributes, area], iris.domain.class_var)))
    learner = MultiViewStackingLearner(LogisticRegressionLearner(), k=2, n_jobs=2)
    with joblib.parallel_config(backend="loky", n_jobs=2):
        model = learner(data)
    assert model.members[1].model.original_data is None  # it was pickled
    np.testing.assert_array_equal(model(iris, model.Probs), learner(data)(iris, model.Probs))


def test_a_remembered_group_outlasts_its_mark():
    X, y, subjects = numbered_rows()
    raw = as_table(X.assign(subject=subjects), y)
    learner = MultiViewStackingLearner(
        remembered=Remembered.of(assign_views(raw, VIEWS, group="subject").domain)
    )
    assert learner(assign_views(raw, VIEWS)).members[0].held_out_by == "leave-one-subject-out"
    with pytest.raises(ValueError, match="subject column 'subject' does not exist"):
        learner(assign_views(as_table(X, y), VIEWS))


def test_remembered_views_are_not_used_for_another_target():
    raw = Table("iris")
    remembered = Remembered.of(assign_views(raw, {"sepal": "sepal*"}, target="petal width").domain)
    with pytest.raises(ValueError, match="made for the target 'petal width'"):
        MultiViewStackingLearner(remembered=remembered)(raw)


def test_columns_absent_behind_principal_components_are_named():
    raw = Table("iris")
    data = assign_views(PCA()(raw)(raw), [[0, 1], [2, 3]])
    model = MultiViewStackingLearner()(data)
    np.testing.assert_allclose(model(raw, model.Probs), model(data, model.Probs), atol=1e-9)
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'sepal length'"):
        model(raw.transform(Domain(raw.domain.attributes[1:])))


def test_explanations_show_each_views_say_beside_the_stacks(iris):
    model = MultiViewStackingLearner(KNNLearner(1))(iris)
    held_out, anew = model.explain(), model.explain(Table("iris"))
    np.testing.assert_array_equal(anew.get_column("Stack says"), model(iris))
    np.testing.assert_array_equal(anew.get_column("sepal says"), model.view_models["sepal"](iris))
    accuracy = np.mean(held_out.get_column("sepal says") == iris.Y)
    assert accuracy < 0.8 < np.mean(anew.get_column("sepal says") == iris.Y)
    assert model.weights_table().get_column("Held-out CA")[0] == pytest.approx(accuracy)
    petals = iris.transform(Domain(iris.domain.attributes[2:]))
    assert np.isnan(model.explain(petals).get_column("sepal says")).all()


def test_comparing_combiners_fits_no_view_again(log):
    X, y, _ = numbered_rows(120)
    model = MultiViewStackingLearner(RecordingLearner(), LogisticRegressionLearner(), views=VIEWS, k=2)(
        as_table(X, y)
    )
    log.clear()
    table = model.compare_combiners()
    assert log == []
    assert table.get_column("Combiner").tolist() == [*COMBINERS, "logistic regression"]
    np.testing.assert_allclose(table.get_column("LogLoss"), np.log(3), atol=0.01)
