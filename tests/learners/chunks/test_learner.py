import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, CrossValidation

from orangecontrib.multiview import BaggedLearner, ChunkLearner, MultiViewStackingLearner
from orangecontrib.multiview.estimators import ChunkClassifier, ChunkWarning

from ...apis import as_table, iris_frame


@pytest.fixture(scope="module")
def heart():
    return Table("heart_disease")


@pytest.fixture(scope="module")
def model(heart):
    return ChunkLearner("qcut3", max_len=2)(heart[:200])


def test_heart_disease(heart):
    assert AUC(CrossValidation(k=5)(heart, [ChunkLearner()], suppresses_exceptions=False))[0] >= 0.88


def test_an_unused_class_value_keeps_its_place():
    data = Table("iris")[50:]
    model = ChunkLearner(max_len=2)(data)
    predicted = model(data, model.Probs)
    assert not predicted[:, 0].any()
    assert (predicted.argmax(axis=1) == data.Y).mean() > 0.9
    assert list(model.chunkdata().index.unique("label")) == ["Iris-virginica", "Iris-versicolor"]


def test_infinity_in_a_table_is_refused():
    data = Table("iris").copy()
    with data.unlocked():
        data.X[3, 1] = np.inf  # a new table would turn it into a missing value
    with pytest.raises(ValueError, match="'sepal width' contains infinity"):
        ChunkLearner()(data)


def test_the_table_of_chunks(model):
    table, frame = model.chunks_table(), model.chunkdata()
    np.testing.assert_array_equal(table.X, frame)
    assert list(map(tuple, table.metas)) == [(label, name or "(intercept)") for label, name in frame.index]


def test_the_features_are_the_chunks_values(model, heart):
    features, frame = model.chunk_features(heart[:200]), model.chunkdata().query("len > 0")
    assert [variable.name for variable in features.domain.attributes] == [name for _, name in frame.index]
    np.testing.assert_allclose(features.X.sum(axis=0), frame["npos"] + frame["nneg"])
    np.testing.assert_array_equal(features.Y, heart.Y[:200])


def test_the_features_apply_to_new_data_after_saving(model, heart):
    domain = model.chunk_features(heart[:200]).domain
    saved = pickle.loads(pickle.dumps(domain))
    assert saved == domain
    assert hash(saved) == hash(domain)
    other = ChunkLearner("qcut3", max_len=2)(heart[100:]).chunk_features(heart).domain
    assert other[0].compute_value != domain[0].compute_value != domain[1].compute_value

    turned = [
        DiscreteVariable(v.name, v.values[::-1]) if v.is_discrete else v for v in heart.domain.attributes
    ]
    new = heart[200:].transform(Domain(turned[::-1]))
    np.testing.assert_array_equal(new.transform(saved).X, model.chunk_features(heart).X[200:])
    with pytest.raises(ValueError, match="lacks columns"):
        heart.transform(Domain(heart.domain.attributes[:2])).transform(saved)


def test_covered_rows():
    X, y = iris_frame()
    data, name = as_table(X, y), "petal length (cm)"
    model = ChunkLearner({"*": "cut7", name: "scale"}, solver=None)(data)
    place = list(model.chunkdata(all=True).index).index
    crisp, fuzzy = place(("setosa", "petal width (cm)<0.8")), place(("virginica", f"{name}↗"))
    assert model.covered_rows(data, [crisp]).tolist() == list(range(50))
    assert model.covered_rows(data, [crisp, fuzzy]).tolist() == list(
        X.index[(y == "setosa") | (X[name] >= 3.95)]
    )


def test_it_keeps_its_own_views_in_an_ensemble():
    data, views = Table("iris"), {"sepal": "sepal*", "petal": "petal*"}
    model = BaggedLearner(ChunkLearner(views=views, across_views=True, max_len=2, cv=2), t=2)(data)
    assert (model(data) == data.Y).mean() > 0.85


def test_progress_rises_to_one_and_can_cancel(heart):
    shares = []
    ChunkLearner(max_len=2)(heart, shares.append)
    assert np.diff(shares).min() > -1e-12
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ChunkLearner(max_len=None)(heart, cancel)


def test_its_parameters_make_an_equal_learner():
    learner = ChunkLearner("cut3", max_len=2, l1_ratio=0.5)
    assert type(learner)(**learner.params).params == learner.params
    assert {each.name for each in learner.fitted_parameters} <= learner.params.keys()


def test_the_estimator_keeps_its_names_in_an_orange_stack(iris):
    model = MultiViewStackingLearner(ChunkClassifier(), ChunkClassifier(), k=3)(iris)
    assert "petal says Iris-setosa" in model.meta_model.features_
    assert "petal width⇧" in model.members[1].model.features_


def test_float32_columns_give_the_chunks_of_their_written_values():
    X, y = iris_frame()
    narrow, wide = (
        ChunkClassifier("qcut5", max_len=1, solver=None).fit(X.astype(kind), y) for kind in ("f4", "f8")
    )
    assert narrow.chunkdata().equals(wide.chunkdata())
    assert (narrow.predict_proba(X) == wide.predict_proba(X)).all()


def test_a_model_that_keeps_no_chunk_says_so():
    X, y = iris_frame()
    with pytest.warns(ChunkWarning, match="No chunk helps"):
        model = ChunkClassifier(max_len=2).fit(X, np.random.default_rng(0).permutation(y))
    assert model.n_chunks() == 0
