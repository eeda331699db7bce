"""Equal fits are made once, and a changed one is never served an old result."""

import pickle

import joblib
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview.core.auto.learner import Auto
from orangecontrib.multiview.core.stacking import store
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import VIEWS, as_table, two_views
from ..recording import Recorder, numbered_rows


@pytest.fixture(autouse=True)
def empty_store(monkeypatch):
    monkeypatch.setattr(store, "_in_this_process", store._InMemory())
    return store._in_this_process


@pytest.fixture(autouse=True)
def same_row_ids(monkeypatch):
    """As when one table is used again; Orange gives each new table's rows new IDs."""

    def with_fixed_ids(*arguments):
        table = as_table(*arguments)
        table.ids = np.arange(len(table))
        return table

    monkeypatch.setattr("tests.apis.as_table", with_fixed_ids)


def fits(log):
    tags = [fit.tag for fit in log]
    log.clear()
    return {tag: tags.count(tag) for tag in tags}


LEARNERS = {"a": Recorder("a"), "b": Recorder("b")}


@pytest.mark.parametrize("kind", ["process", "folder", "joblib"])
def test_only_what_changed_is_refitted(api, kind, log, tmp_path):
    memory = {"process": True, "folder": tmp_path, "joblib": joblib.Memory(tmp_path)}[kind]
    X, y, _ = numbered_rows()
    api(X, y, learners=LEARNERS, k=2, memory=memory)
    assert fits(log) == {"a": 3, "b": 3}
    api(X, y, learners=LEARNERS, meta_learner=Recorder("meta"), k=2, memory=memory)
    assert fits(log) == {"meta": 1}
    api(X, y, learners={**LEARNERS, "b": Recorder("new")}, k=2, memory=memory)
    assert fits(log) == {"new": 3}
    api(X, y, learners=LEARNERS, k=2)
    assert fits(log) == {"a": 3, "b": 3}


def test_auto_is_not_refitted_for_another_combiner_or_another_views_learner(api, monkeypatch):
    X, y = two_views()
    X["c_1"], views = X["a_1"] ** 2, {**VIEWS, "c": "c_*"}
    expected = api(X, y, views, memory=True).predict(X)
    monkeypatch.setattr(Auto, "fit_held_out", None)
    api(X, y, views, meta_learner="average", memory=True)
    api(X, y, views, learners={"c": GaussianNB()}, memory=True)
    np.testing.assert_array_equal(api(X, y, views, memory=True).predict(X), expected)


X, Y = two_views()
X["subject"] = np.arange(120) // 10
BASE = {"X": X, "y": Y, "group": "subject", "learners": LogisticRegression(), "k": 3}


@pytest.mark.parametrize("learners", [None, LogisticRegression()])
@pytest.mark.parametrize(
    "change",
    [
        {"X": X.assign(b_2=np.r_[9.0, X["b_2"][1:]])},
        {"X": X.assign(subject=np.arange(120) % 12 // 2)},
        {"y": np.r_[["c1"], Y[1:]]},
        {"views": {"a": ["a_1", "a_2"], "b": ["a_3", "b_*"]}},
        {"weights": np.r_[5, np.ones(119)]},
        {"learners": LogisticRegression(C=0.01)},
        {"blending": "kfold", "k": 2},
        {"random_state": 1},
    ],
    ids=["cell", "group", "target", "view", "weight", "parameter", "folds", "seed"],
)
def test_a_change_is_never_served_an_old_result(api, learners, change):
    base = {**BASE, "learners": learners}
    old = api(**base, memory=True).meta_features
    new = api(**{**base, **change}, memory=True).meta_features
    assert not new.equals(old)
    assert new.equals(api(**{**base, **change}).meta_features)


def test_a_class_defined_anew_is_another_learner():
    def learner(share):
        class Local(Recorder):
            def predict_proba(self, X):
                return np.tile([share, 1 - share, 0], (len(X), 1))

        return Local()

    for share in (0.2, 0.7):
        stack = MultiViewStackingClassifier(VIEWS, learner(share), memory=True).fit(*two_views())
        assert stack.meta_features_.iloc[0, 0] == share


def test_changing_a_fitted_model_does_not_reach_the_store():
    stack = MultiViewStackingClassifier(VIEWS, LogisticRegression(), memory=True)
    expected = stack.fit(*two_views()).members_[0].model.coef_.copy()
    stack.members_[0].model.coef_[:] = 0
    np.testing.assert_array_equal(stack.fit(*two_views()).members_[0].model.coef_, expected)


def test_the_store_is_bounded_and_no_part_of_a_saved_model(api, empty_store, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 30_000)
    for seed in range(12):
        kept = api(*two_views(seed=seed), learners=GaussianNB(), memory=True).model
    assert 2 <= len(empty_store.entries) < 24
    assert sum(len(packed.content) for packed in empty_store.entries.values()) <= 30_000
    plain = api(*two_views(seed=11), learners=GaussianNB()).model
    assert len(pickle.dumps(kept)) == pytest.approx(len(pickle.dumps(plain)), abs=500)


def test_a_wrong_memory_is_refused(api):
    with pytest.raises(ValueError, match="memory must be"):
        api(*two_views(), memory=5)
