"""Auto takes data of any kind and size."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview.core.auto import kernel, learner, linear, problem, trees
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor

from ...apis import VIEWS, ScikitAPI, two_views


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_ROWS_LEFT_OUT", 50)
    monkeypatch.setattr(kernel, "MOST_LANDMARKS", 40)
    monkeypatch.setattr(linear, "LARGEST_DECOMPOSITION", 2)
    monkeypatch.setattr(learner, "ROWS_TO_TRY_BOOSTING", 50)
    monkeypatch.setattr(problem, "FIRST_ROWS", 150)
    monkeypatch.setattr(problem, "MOST_JUDGED_ROWS", 200)
    monkeypatch.setattr(trees, "MOST_ROWS", 100)


def test_the_methods_for_large_data_are_about_as_accurate(request):
    def accuracy():
        new, truth = two_views(1500, seed=1)
        return np.mean(ScikitAPI(*two_views(300)).labels(new) == truth)

    exact = accuracy()
    request.getfixturevalue("as_if_large")
    assert accuracy() > exact - 0.02


def test_long_data_in_which_one_of_two_groups_is_a_single_row(as_if_large):
    X, y = two_views(600)
    stack = MultiViewStackingClassifier().fit(X, y, groups=np.arange(600) == 7)
    assert stack.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_a_hundred_classes():
    generator = np.random.default_rng(0)
    y = np.arange(800) % 100
    X = generator.normal(size=(100, 20))[y] + generator.normal(0, 0.6, (800, 20))
    stack = MultiViewStackingClassifier([range(10), range(10, 20)]).fit(X[:500], y[:500])
    assert stack.score(X[500:], y[500:]) > 0.95


def test_twenty_rows_and_far_more_columns():
    generator = np.random.default_rng(0)
    y = np.arange(220) % 2
    X = generator.normal(size=(220, 3000)) + 0.5 * y[:, None] * (np.arange(3000) % 5 == 0)
    stack = MultiViewStackingClassifier([range(1500), range(1500, 3000)]).fit(X[:20], y[:20])
    assert stack.score(X[20:], y[20:]) > 0.9


def test_all_views_together_find_an_interaction_and_can_be_switched_off(api):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a_1", "b_1"])
    y = np.where(X["a_1"] * X["b_1"] > 0, "same", "opposite").astype(object)
    stack, without = (api(X[:300], y[:300], all_views=on) for on in (True, False))
    assert np.mean(stack.labels(X[300:]) == y[300:]) > 0.93
    assert stack.weights["All views"] > 0.8
    assert list(without.weights) == ["a", "b"]


def test_gaps_categories_and_a_target_of_any_scale():
    X, _ = two_views(400)
    kind = np.resize(np.array(["x", "y", "z", "w"], dtype=object), 400)
    y = 1e12 + 1e9 * (X["a_1"] + 2 * (kind == "z"))
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.05).assign(b_kind=kind)
    assert MultiViewStackingRegressor(VIEWS).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.85


def test_two_valued_categories_among_counts_are_counts(api):
    """Orange reads a column of 0 and 1 as categorical."""
    generator = np.random.default_rng(0)
    y = np.arange(300) % 2
    counts = generator.poisson(np.where(np.arange(400) % 8 == y[:, None], 0.1, 0.01)).astype(float)
    X = pd.DataFrame(
        {f"a_{i}": (c > 0).astype(int).astype(str) if i % 5 == 0 else c for i, c in enumerate(counts.T)}
    )
    y = y.astype(str).astype(object)
    assert np.mean(api(X[:120], y[:120], {"a": "*"}).labels(X[120:]) == y[120:]) > 0.9


def test_an_id_as_the_target_is_refused():
    with pytest.raises(ValueError, match="2,000 classes, and the limit is 1,000"):
        MultiViewStackingClassifier().fit(np.zeros((2000, 1)), np.arange(2000))


@pytest.mark.parametrize(("n_rows", "width", "n_classes"), [(300, 1, 3), (100, 2, 5), (60, 20, 3)])
def test_on_noise_the_held_out_predictions_are_no_better_than_guessing(n_rows, width, n_classes):
    """A left-out row's score leans away from its class, from which a discriminant could read the label."""
    y, losses = np.arange(n_rows) % n_classes, []
    for seed in range(5):
        stack = MultiViewStackingClassifier().fit(np.random.default_rng(seed).normal(size=(n_rows, width)), y)
        losses.append(-np.log(stack.meta_features_.to_numpy()[np.arange(n_rows), y]).mean())
    assert np.mean(losses) > 0.97 * np.log(n_classes)
