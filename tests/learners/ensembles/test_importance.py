import numpy as np
import pandas as pd
import pytest
from Orange.classification import KNNLearner
from Orange.data import Domain, Table
from scipy.signal import lfilter

from orangecontrib.multiview import ForestLearner, OOBImportance, assign_views, views_of
from orangecontrib.multiview.core.ensembles.bagging import Bootstrap
from orangecontrib.multiview.core.ensembles.forward import ForwardBootstrap
from orangecontrib.multiview.core.targets import Numbers
from orangecontrib.multiview.learners.ensembles import importance

from ...apis import as_table, two_views
from .test_ensembles import subjects


def test_iris_is_scored_as_in_the_old_manual():
    sepal_length, sepal_width, *petals = OOBImportance()(Table("iris"))
    assert min(petals) > 20
    assert sepal_length < 8
    assert sepal_width < 3


def by_the_definition(data, trees):
    """Every tree predicts its out-of-bag rows again, for each feature and each view in turn."""
    learner = ForestLearner(trees)
    training, forest = learner.prepare(data).data, learner(data).predictor
    names, bootstrap = training.features.names, Bootstrap.of(training, 0)
    sets = [[name] for name in names] + list(views_of(data).values())
    rises = np.zeros((trees, len(sets)))
    for number, tree in enumerate(forest.predictors):
        rows = bootstrap.left_out(number)
        order = np.random.default_rng([0, number, 1]).permutation(len(rows))
        left_out = training.take(rows)

        def loss(columns, tree=tree, left_out=left_out, order=order):
            features = left_out.features.take(np.arange(len(left_out)))
            for column in columns:
                cells = left_out.features.native[:, column]
                for place in np.flatnonzero(~np.isnan(cells)):
                    donor = order[place]
                    while np.isnan(cells[donor]):
                        donor = order[donor]
                    features.native[place, column] = cells[donor]
            said = tree.predict(forest.member.completed(features))
            if isinstance(training.target, Numbers):
                return np.average((said[:, 0] - left_out.y) ** 2, weights=left_out.weights)
            return 100 * np.average(said.argmax(axis=1) != left_out.y, weights=left_out.weights)

        rises[number] = [loss([names.index(name) for name in some]) - loss([]) for some in sets]
    return np.column_stack([rises.mean(axis=0), rises.std(axis=0)])


@pytest.mark.parametrize("name", ["heart_disease", "housing"])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_quick_way_equals_the_definition(name, weighted):
    data = Table(name)
    weights = np.arange(len(data)) % 3 + 1.0 if weighted else None
    gaps = np.random.default_rng(0).random(data.X.shape) < 0.3 * (np.arange(13) % 2)
    data = Table.from_numpy(data.domain, np.where(gaps, np.nan, data.X), data.Y, W=weights)
    data = assign_views(data, {"first": range(6), "overlapping": range(4, 9), "last": range(10, 13)})
    found = OOBImportance(8).tables(data)
    assert np.vstack([found.features.X, found.views.X]) == pytest.approx(by_the_definition(data, 8))


def test_a_view_of_redundant_columns_matters_more_than_they_do_one_by_one():
    X, y = two_views(300)
    X = pd.DataFrame({f"a_{copy}": X["a_1"] + copy for copy in range(5)} | {"b_1": X["b_1"][::-1].to_numpy()})
    data, scorer = assign_views(as_table(X, y), {"a": "a_*", "b": "b_*"}), OOBImportance()
    assert scorer.of_views(data)["a"] > 1.5 * scorer(data)[:5].max()
    assert scorer.of_views(data)["b"] == scorer(data, "b_1")


def test_features_that_only_identify_the_subject_do_not_matter():
    data = subjects(60, 5)
    assert max(OOBImportance().of_views(data).values()) < 8
    ungrouped = data.transform(Domain(data.domain.attributes, data.domain.class_var))
    assert min(OOBImportance().of_views(ungrouped).values()) > 15


def test_features_that_only_tell_the_time_do_not_matter():
    generator = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a_1": np.arange(1000.0), "b_1": generator.normal(size=1000), "when": np.arange(1000.0)}
    )
    table = as_table(X, np.repeat(generator.choice(["a", "b"], 100), 10))
    views = {"a": "a_*", "b": "b_*"}
    assert OOBImportance()(assign_views(table, views, time="when"), "a_1") < 8
    assert OOBImportance()(as_table(X.drop(columns="when"), table.Y.astype(str)), "a_1") > 15


def drifting(seed, target):
    generator = np.random.default_rng(seed)
    series = lfilter([1], [1, -0.98], generator.normal(size=(400, 7)), axis=0)
    y = {
        "slow": series[:, 6] > np.median(series[:, 6]),
        "trend": generator.random(400) < np.linspace(0.1, 0.9, 400),
        "real": series[:, 0] > np.median(series[:, 0]),
    }[target]
    X = pd.DataFrame(series[:, :6], columns=[f"{view}_{i}" for view in "ab" for i in range(3)])
    table = as_table(X.assign(when=np.arange(400)), np.where(y, "yes", "no"))
    return assign_views(table, {"a": "a_*", "b": "b_*"}, time="when")


@pytest.mark.parametrize(("target", "low", "high"), [("slow", -2, 2), ("trend", -1, 1), ("real", 20, 50)])
def test_a_drifting_view_matters_only_if_the_target_follows_it(target, low, high):
    scores = [OOBImportance(10, n_jobs=1).of_views(drifting(seed, target))["a"] for seed in range(12)]
    assert low < np.mean(scores) < high


@pytest.mark.parametrize(("n_times", "overlap", "gap"), [(2, 0, 0), (100, 0, 5), (100, 30, 30)])
def test_in_time_order_a_tree_is_tested_after_a_gap(n_times, overlap, gap):
    time = np.random.default_rng(0).permutation(200) % n_times
    bootstrap = ForwardBootstrap(time, 0, overlap)
    for number in range(10):
        assert time[bootstrap.left_out(number)].min() - time[bootstrap.draw(number)[0] > 0].max() > gap


def test_sparse_data_gets_the_scores_of_dense_data(iris):
    assert OOBImportance(20)(iris.to_sparse()) == pytest.approx(OOBImportance(20)(iris))


def test_one_forest_answers_for_every_feature_until_the_table_changes(monkeypatch):
    forests, compute = [], importance.importances
    monkeypatch.setattr(importance, "importances", lambda *given: forests.append(1) or compute(*given))
    data, scorer = Table("iris").copy(), OOBImportance(20)
    scores = scorer(data)
    assert [scorer(data, 0), scorer(data, "sepal width"), scorer(data, data.domain[2])] == scores[:3].tolist()
    assert len(forests) == 1
    with data.unlocked():
        data.X[:, 3] = 1
    assert scorer(data, 3) == 0
    assert list(scorer.of_views(assign_views(data))) == ["sepal", "petal"]
    assert len(forests) == 3


def test_bad_input_is_named(iris):
    for feature in ("iris", "colour", 17):
        with pytest.raises(ValueError, match=f"no feature '{feature}'"):
            OOBImportance()(iris, feature)
    with pytest.raises(ValueError, match="no views"):
        OOBImportance(5).of_views(Table("iris"))
    with pytest.raises(ValueError, match="needs a tree"):
        OOBImportance(base_learner=KNNLearner())(iris)
    with pytest.raises(ValueError, match="same subject"):
        OOBImportance()(assign_views(as_table(two_views()[0].assign(who="me"), two_views()[1]), group="who"))
