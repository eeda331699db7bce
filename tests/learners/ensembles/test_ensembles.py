import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from Orange import classification, modelling
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.evaluation import CA, MSE, CrossValidation
from Orange.preprocess import Impute, Normalize, PreprocessorList
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ChunkLearner,
    ForestLearner,
    LearnerError,
    MultiViewStackingLearner,
    OOBImportance,
    ViewWarning,
    assign_views,
)

from ...apis import VIEWS, as_table, two_views
from ...recording import Recorder, RecordingLearner, WeightlessRecorder, numbered_rows

KINDS = [BaggedLearner, BoostedLearner, lambda **options: ForestLearner(10, **options)]
each_kind = pytest.mark.parametrize("kind", KINDS, ids=["bagging", "boosting", "forest"])


def cross_validated(data, learners, score, repeats=1):
    results = [CrossValidation(k=3, random_state=seed)(data, learners) for seed in range(repeats)]
    assert not any(any(each.failed) for each in results)
    return np.mean([score(each) for each in results], axis=0)


def subjects(n_subjects=20, rows_each=10):
    """The features say who the subject is, and nothing of the class."""
    generator = np.random.default_rng(0)
    subject = np.repeat(np.arange(n_subjects), rows_each)
    cells = generator.normal(size=(n_subjects, 6))[subject] + generator.normal(0, 0.01, (len(subject), 6))
    X = pd.DataFrame(cells, columns=two_views()[0].columns).assign(subject=subject.astype(str))
    return assign_views(as_table(X, (subject % 2).astype(str)), VIEWS, group="subject")


def test_bagged_and_boosted_trees_beat_one_tree():
    tree = classification.SimpleTreeLearner()
    learners = [tree, BaggedLearner(tree), BoostedLearner(tree)]
    alone, bagged, boosted = cross_validated(Table("heart_disease"), learners, CA, repeats=3)
    assert min(bagged, boosted) > alone + 0.01


def test_fifty_trees_reach_the_error_of_the_old_manual_on_housing():
    assert cross_validated(Table("housing"), [ForestLearner(50)], MSE, repeats=10)[0] <= 13.5


def test_a_bag_gives_shares_of_votes_or_averaged_probabilities(iris):
    for average in (False, True):
        model = BaggedLearner(classification.NaiveBayesLearner(), 7, average=average)(iris)
        said = np.array([member(iris, Model.Probs) for member in model.members])
        expected = said if average else np.eye(3)[said.argmax(axis=2)]
        assert model(iris, Model.Probs) == pytest.approx(expected.mean(axis=0))


def test_a_bag_of_regressors_gives_their_mean():
    data = Table("housing")
    model = BaggedLearner(LinearRegression(), 4)(data)
    assert model(data) == pytest.approx(np.mean([member.predict(data.X) for member in model.members], axis=0))


@pytest.mark.parametrize("learner", [Recorder(), WeightlessRecorder(), RecordingLearner()])
def test_a_bag_draws_whole_subjects_and_is_scored_on_the_others(learner, log):
    X, y, subject = numbered_rows()
    data = assign_views(as_table(X.assign(subject=subject), y), VIEWS, group="subject")
    assert 0 <= BaggedLearner(learner, 5, n_jobs=1)(data).oob_score <= 1
    assert len({tuple(fit.rows) for fit in log}) == 5
    for fit in log:
        counts = np.bincount(fit.rows, fit.weights, len(X)).reshape(-1, 5)
        assert counts.sum() == len(X)
        assert (counts == counts[:, :1]).all()
        assert fit.predicted == np.flatnonzero(counts == 0).tolist()


def test_the_out_of_bag_score_is_not_fooled_by_subjects_or_copies():
    data = subjects()
    assert ForestLearner(50)(data).oob_score < 0.65
    assert (
        ForestLearner(50)(data.transform(Domain(data.domain.attributes, data.domain.class_var))).oob_score
        > 0.95
    )
    noise = as_table(two_views()[0], np.random.default_rng(0).choice(["a", "b"], 120))
    assert ForestLearner(50)(noise[np.tile(np.arange(120), 4)]).oob_score < 0.65


def test_the_out_of_bag_score_is_that_of_the_out_of_bag_predictions():
    data = Table("housing")
    model = ForestLearner(40)(data)
    error = np.mean((model.curve().out_of_bag[:, 0] - data.Y) ** 2)
    assert model.errors[-1] == pytest.approx(error)
    assert model.oob_score == pytest.approx(1 - error / data.Y.var())
    assert model.errors[0] > model.errors[-1]


def test_rows_in_time_order_get_no_out_of_bag_score():
    X, y = two_views()
    data = assign_views(as_table(X.assign(when=np.arange(120.0)), y), VIEWS, time="when")
    assert ForestLearner(50)(data).oob_score is None
    assert "time order" in MultiViewStackingLearner(ForestLearner(50))(data).members[0].held_out_by


def test_boosted_stumps_equal_scikit_learns_on_two_classes():
    data = Table("iris")[50:]
    stump = DecisionTreeClassifier(max_depth=1, random_state=0)
    ours = BoostedLearner(stump, 15)(data)
    theirs = AdaBoostClassifier(stump, n_estimators=15, random_state=0)
    theirs.set_params(**{name: "SAMME" for name in theirs.get_params() if name == "algorithm"})
    theirs.fit(data.X, data.Y)
    assert ours.predictor.shares == pytest.approx(theirs.estimator_weights_ / theirs.estimator_weights_.sum())
    assert (ours(data) == theirs.predict(data.X)).all()
    assert ours.errors == pytest.approx([1 - score for score in theirs.staged_score(data.X, data.Y)])


def test_boosting_numbers_follows_adaboost_r2():
    data = Table("housing")
    model = BoostedLearner(DecisionTreeRegressor(max_depth=3), 9)(data)
    said = np.array([member.predict(data.X) for member in model.members])
    weights, votes = np.ones(len(data)), []
    for predictions in said:
        losses = abs(predictions - data.Y) / abs(predictions - data.Y).max()
        error = np.average(losses, weights=weights)
        votes.append(np.log((1 - error) / error))
        weights *= (error / (1 - error)) ** (1 - losses)
    shares = np.array(votes) / sum(votes)
    assert model.predictor.shares == pytest.approx(shares)
    assert (shares @ (said < model(data)) <= 0.5).all()
    assert (shares @ (said > model(data)) <= 0.5).all()
    assert model.errors[-1] < 0.8 * model.errors[0]


def test_boosting_resamples_the_hard_rows_for_a_learner_without_weights(log):
    X, _, _ = numbered_rows(200)
    y = np.where(np.arange(200) < 180, "easy", "hard")  # the recorder always says "easy"
    BoostedLearner(WeightlessRecorder(), 2)(as_table(X, y))
    shares = [np.mean(np.array(fit.rows) >= 180) for fit in log[:2]]
    assert shares == pytest.approx([0.1, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("name", "tree"), [("iris", DecisionTreeClassifier), ("housing", DecisionTreeRegressor)]
)
def test_boosting_goes_on_after_a_round_with_no_error(name, tree):
    model = BoostedLearner(tree(), 5)(Table(name))
    assert model.errors[0] == pytest.approx(0)
    assert len({member.tree_.threshold.tobytes() for member in model.members}) == 5
    assert model.predictor.shares[0] < 0.5


def test_a_learner_that_is_wrong_on_half_the_rows_is_reported_and_fitted_alone():
    data = as_table(*two_views(n_classes=6))
    with pytest.warns(UserWarning, match="too weak to boost"):
        model = BoostedLearner(DecisionTreeClassifier(max_depth=1))(data)
    assert (model(data) == model.members[0].predict(data.X)).all()
    assert len(model.members) == 1


def test_a_forest_has_the_defaults_of_the_old_manual():
    data = Table("housing")
    model = ForestLearner()(data)
    assert len(model.node_counts) == 100
    assert {tree.max_features_ for tree in model.members} == {4}
    assert min(tree.tree_.n_node_samples[tree.tree_.feature >= 0].min() for tree in model.members) == 5


@pytest.mark.parametrize(
    "tree",
    [
        classification.TreeLearner(max_depth=2),
        modelling.TreeLearner(max_depth=2),
        classification.SklTreeLearner(max_depth=2),
        classification.SimpleTreeLearner(max_depth=2),
        DecisionTreeClassifier(max_depth=2, random_state=0),
    ],
)
def test_a_forest_keeps_the_limits_of_its_tree_and_randomises_its_nodes(tree, iris):
    model = ForestLearner(30, 1, tree)(iris)
    assert max(model.node_counts) <= 7
    assert {member.tree_.feature[0] for member in model.members} == {0, 1, 2, 3}
    said = [member.predict_proba(iris.X) for member in model.members]
    assert model(iris, Model.Probs) == pytest.approx(np.mean(said, axis=0))


def test_a_forest_of_another_learner_draws_features_for_each_member(iris):
    model = ForestLearner(20, 2, classification.KNNLearner())(iris)
    drawn = {tuple(v.name for v in member.domain.attributes) for member in model.members}
    assert {len(names) for names in drawn} == {2}
    assert len(drawn) > 3
    assert model.oob_score > 0.9


@pytest.mark.parametrize("data", [Table("heart_disease"), Table("iris")[50:], Table("housing")], ids=len)
def test_the_trees_for_the_viewers_predict_as_the_forest_does(data):
    model = ForestLearner(5)(data)
    ask = Model.Probs if data.domain.has_discrete_class else Model.Value
    assert np.mean([tree(data, ask) for tree in model.trees], axis=0) == pytest.approx(model(data, ask))


@each_kind
def test_the_seed_alone_decides_the_model(kind):
    data = Table("heart_disease")
    first, again, other = (
        kind(random_state=seed, n_jobs=n_jobs)(data)(data, Model.Probs)
        for seed, n_jobs in [(1, 1), (1, 2), (2, 1)]
    )
    assert (first == again).all()
    assert (first != other).any()


@each_kind
def test_progress_rises_to_one_and_can_cancel(kind, iris):
    shares = []
    kind()(iris, shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert len(shares) > 3
    with pytest.raises(ZeroDivisionError):
        kind()(iris, lambda share: 1 / (share < 0.5))


@each_kind
def test_awkward_rows_and_columns(kind):
    iris = Table("iris")
    model = kind()(iris[:101])
    reordered = iris.transform(Domain(iris.domain.attributes[::-1], iris.domain.class_var))
    assert (model(reordered, Model.Probs) == model(iris, Model.Probs)).all()
    assert model(iris[:0], Model.Probs).shape == (0, 3)
    assert model(iris[0]) == 0
    assert model(np.full((1, 4), np.nan), Model.Probs)[0] == pytest.approx(np.array([50, 50, 1]) / 101)
    assert set(kind()(iris[50:])(iris)) == {1, 2}
    assert (kind()(iris.to_sparse())(iris.to_sparse()) == iris.Y).mean() > 0.95
    with pytest.raises(ValueError, match=r"lacks columns.*'petal width'"):
        model(iris.transform(Domain(iris.domain.attributes[:3])))


@each_kind
def test_weights_count(kind):
    X = pd.DataFrame({"x": np.zeros(40)})
    y = np.array(["light"] * 30 + ["heavy"] * 10)
    model = kind()(as_table(X, y, np.where(y == "heavy", 30, 1)))
    assert model.domain.class_var.values[model(np.zeros(1))] == "heavy"


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (BaggedLearner(t=0), "t must be a whole number"),
        (BoostedLearner(t=10**9), "the limit is 10,000"),
        (ForestLearner(attributes=0.5), "attributes must be a whole number"),
        (BaggedLearner("tree"), "is not a learner"),
        (ForestLearner(base_learner=DecisionTreeRegressor()), "it is a regressor"),
        (
            ForestLearner(base_learner=modelling.TreeLearner(preprocessors=[Normalize()])),
            "cannot run the prep",
        ),
        (BaggedLearner(MultiViewStackingLearner()), "View Splitter"),
    ],
)
def test_bad_parameters_are_named(learner, message):
    with pytest.raises(ValueError, match=message):
        learner(Table("iris"))


def test_a_members_failure_is_never_swallowed(iris):
    with pytest.raises(LearnerError, match="LogisticRegression failed in the ensemble"):
        BaggedLearner(LogisticRegression(C=-1))(iris)


@pytest.mark.parametrize(
    "learner",
    [
        ForestLearner(3),
        BaggedLearner(classification.TreeLearner(), 3),
        BoostedLearner(classification.LogisticRegressionLearner(), 3),
        BaggedLearner(BoostedLearner(modelling.TreeLearner(), 2), 2),
    ],
)
def test_a_saved_ensemble_holds_no_rows_and_keeps_its_score(learner):
    data = as_table(*two_views())
    model = learner(data)
    getattr(model, "trees", None)
    saved = pickle.dumps(model)
    assert not any(all(value.tobytes() in saved for value in row) for row in data.X)
    loaded = pickle.loads(saved)
    assert loaded(data, Model.Probs) == pytest.approx(model(data, Model.Probs), abs=1e-12)
    assert loaded.oob_score == learner(data).oob_score


@each_kind
def test_an_ensemble_serves_on_a_view_and_on_top(kind, iris):
    model = MultiViewStackingLearner(kind(), kind(), k=3)(iris[::2])
    assert (model(iris[1::2]) == iris.Y[1::2]).mean() > 0.88
    assert len(model.meta_model.members) == len(model.members[0].model.members) == 10


def test_a_bag_hands_a_stack_its_out_of_bag_predictions(log):
    X, y, subject = numbered_rows()
    data = assign_views(as_table(X.assign(subject=subject), y), VIEWS, group="subject")
    model = MultiViewStackingLearner(BaggedLearner(Recorder(), 50), n_jobs=1)(data)
    assert [member.held_out_by for member in model.members] == ["out-of-bag"] * 2
    assert len(log) == 100
    assert all(set(subject[fit.rows]).isdisjoint(subject[fit.predicted]) for fit in log)
    assert max(MultiViewStackingLearner(ForestLearner(50))(subjects()).weights_table().X[:, 1]) < 0.65


def test_a_bagged_stack_has_its_views_and_can_lack_one(iris):
    model = BaggedLearner(MultiViewStackingLearner(KNeighborsClassifier(), k=3), 3)(iris)
    assert [list(member.views) for member in model.members] == [["sepal", "petal"]] * 3
    petals = iris.transform(Domain(iris.domain.attributes[2:], iris.domain.class_var))
    assert (model(petals) == iris.Y).mean() > 0.9
    with pytest.raises(ValueError, match="lacks columns"):
        model(iris.transform(Domain(iris.domain.attributes[1:])))


def test_a_bagged_stack_never_holds_out_a_row_that_it_trains_on(log):
    X, y, _ = numbered_rows()
    stack = MultiViewStackingLearner(WeightlessRecorder(), views=VIEWS, blending="kfold", k=3)
    BaggedLearner(stack, 3, n_jobs=1)(as_table(X, y))
    assert len(log) == 3 * 2 * 4
    assert all(set(fit.rows).isdisjoint(fit.predicted) for fit in log)


def test_learners_that_take_turns_do_not_wait_for_themselves(iris):
    bag = BaggedLearner(SVC(probability=True), 4, n_jobs=2)
    assert (MultiViewStackingLearner(meta_learner=bag)(iris)(iris) == iris.Y).mean() > 0.9


@each_kind
def test_the_learner_can_be_remade_from_its_parameters(kind):
    learner = deepcopy(kind(random_state=3))
    assert type(learner)(**learner.params).params == learner.params
    assert learner.fitted_parameters[0].name in learner.params
    assert "random_state=3" in repr(learner)


@pytest.mark.parametrize("preprocessor", [Normalize(), Impute(), PreprocessorList([Impute(), Normalize()])])
def test_preprocessors_that_fail_on_weights_serve_all_the_same(preprocessor, iris, log):
    logistic = classification.LogisticRegressionLearner(preprocessors=[preprocessor])
    for learner in (
        BaggedLearner(logistic, 2),
        BoostedLearner(logistic, 2),
        BaggedLearner(modelling.SGDLearner(), 2),
    ):
        assert (learner(iris)(iris) == iris.Y).mean() > 0.8
    weighted = Table.from_numpy(iris.domain, iris.X, iris.Y, W=np.arange(150) % 3 + 1.0)
    MultiViewStackingLearner(RecordingLearner(), k=2, n_jobs=1, preprocessors=[preprocessor])(weighted)
    assert set(log[0].weights) == {1, 2, 3}


def test_copies_of_coarse_measurements_do_not_fool_the_out_of_bag_score():
    iris = Table("iris")
    noise = Table.from_numpy(iris.domain, iris.X, np.random.default_rng(0).permutation(iris.Y))
    assert ForestLearner(50)(noise[np.tile(np.arange(150), 2)]).oob_score < 0.45


def test_a_tree_inside_another_learner_saves_no_names():
    zoo = Table("zoo")
    calibrated = classification.CalibratedLearner(classification.TreeLearner())
    scorer = OOBImportance(2)
    scorer(zoo)
    assert b"aardvark" not in pickle.dumps([BaggedLearner(calibrated, 3)(zoo), scorer])


def test_a_calibrated_member_whose_sample_lacks_a_class_is_still_right():
    iris = Table("iris")[:101]
    bag = BaggedLearner(
        classification.CalibratedLearner(classification.LogisticRegressionLearner()), random_state=1
    )
    assert (bag(iris)(iris) == iris.Y).mean() > 0.95


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1, 1.7e9)])
def test_trees_learn_from_values_that_float32_cannot_tell_apart(factor, offset):
    iris = Table("iris")
    data = Table.from_numpy(iris.domain, iris.X * factor + offset, iris.Y)
    model = ForestLearner(20)(data)
    assert model.oob_score > 0.92
    assert np.mean([tree(data, Model.Probs) for tree in model.trees], axis=0) == pytest.approx(
        model(data, Model.Probs)
    )


def test_a_stack_can_be_bagged_on_three_subjects():
    X, y = two_views()
    data = assign_views(as_table(X.assign(who=np.arange(120) // 40), y), VIEWS, group="who")
    assert len(BaggedLearner(MultiViewStackingLearner(LogisticRegression()), 30)(data).members) == 30


def test_a_forest_of_another_learner_copes_with_empty_columns_and_rows():
    X, y = two_views()
    X[["a_1", "a_2", "a_3"]] = np.nan
    X.loc[0, "b_1"] = np.nan
    data = as_table(X, y)
    model = ForestLearner(10, 1, classification.KNNLearner())(data)
    assert {member.domain.attributes[0].name for member in model.members} == {"b_1", "b_2", "b_3"}
    assert model(data[:1], Model.Probs) == pytest.approx(model(data, Model.Probs)[:1])


def test_chunks_in_a_bag_have_the_columns_and_the_opinions_that_they_have_alone(iris):
    chunks = ChunkLearner(across_views=True, chunk_limit=5)
    with pytest.warns(ViewWarning, match="In no view"):
        bag = BaggedLearner(chunks, 2, n_jobs=1)(assign_views(iris, ["sepal length", "sepal width"]))
    assert not any("petal" in name for name in bag.members[0].features_)
    stack = MultiViewStackingLearner(meta_learner=BaggedLearner(chunks, 2), all_views=False)(iris)
    assert "petal says Iris-setosa" in stack.meta_model.members[0].features_
