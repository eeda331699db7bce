import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from orangecontrib.multiview import MultiViewStackingLearner, ViewWarning, assign_views, evaluate_features
from orangecontrib.multiview.core.explanation import stability

from ...apis import as_table


def marked(X, y, **roles):
    frame = pd.DataFrame(X, columns=[f"{'ab'[i % 2]}__{i}" for i in range(X.shape[1])])
    y = np.array(["no", "yes"], dtype=object)[y.astype(int)] if y.dtype.kind != "f" else y
    return assign_views(as_table(frame.assign(**roles), y), **{role: role for role in roles})


def reliable(data, **options):
    return np.flatnonzero(evaluate_features(data, repeats=2, **options).get_column("Reliable")).tolist()


def test_needles_are_found_with_their_signs():
    X, y = np.random.default_rng(0).normal(size=(160, 300)), np.arange(160) % 2
    X[:, :4] += y[:, None] * [1.2, -1.2, 1.2, -1.2]
    features = evaluate_features(marked(X, y), repeats=2)
    assert [v.name for v in features.domain.attributes] == [
        "Importance",
        "Direction",
        "Stability",
        "Reliable",
    ]
    assert features.metas[:2].tolist() == [["a__0", "a"], ["b__1", "b"]]
    importance, direction, stability, is_reliable = features.X.T
    assert set(np.argsort(-importance)[:4]) == set(np.flatnonzero(is_reliable)) == {0, 1, 2, 3}
    assert np.sign(direction[:4]).tolist() == [1, -1, 1, -1]
    assert stability[:4].min() == 1 > 5 * stability[4:].mean()


def test_a_weak_term_of_a_number_shows_beside_a_strong_one():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(120, 8))
    assert reliable(marked(X, 10 * X[:, 0] + X[:, 1] + generator.normal(size=120))) == [0, 1]


def test_features_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(300, 8))
    assert reliable(marked(X, X[:, 0] * X[:, 3] > 0)) == [0, 3]


@pytest.mark.parametrize("design", ["rows", "subjects", "copies", "drift"])
def test_nothing_is_reliable_with_random_labels(design):
    generator, who = np.random.default_rng(1), np.arange(20).repeat(6)
    X, y, roles = generator.normal(size=(120, 40)), generator.permutation(120) % 2, {}
    if design == "subjects":
        X, y, roles = X[who] + 0.2 * X, y[who], {"group": who}
    elif design == "copies":
        X, y = X[who], y[who]
    elif design == "drift":
        X, y, roles = X.cumsum(axis=0), generator.normal(size=120).cumsum(), {"time": np.arange(120)}
    assert reliable(marked(X, y, **roles)) == []


def test_an_effect_within_subjects_is_found():
    generator, who, y = np.random.default_rng(0), np.arange(12).repeat(10), np.arange(120) % 10 // 5
    X = generator.normal(size=(120, 6)) + generator.normal(0, 0.5, (12, 6))[who]
    X[:, 2] += 3 * y
    assert reliable(marked(X, y, group=who)) == [2]
    with pytest.warns(ViewWarning, match="estimates"):
        assert reliable(marked(X, y, group=who), learner=LogisticRegression()) == [2]
    with pytest.raises(ValueError, match="at least 4 subjects, or 4 rows"):
        reliable(marked(X, y, group=who % 3))


@pytest.mark.parametrize(("enough_rows", "n_fits"), [(40, 4), (41, 8), (10_000, 20)])
def test_long_data_is_refitted_fewer_times(monkeypatch, enough_rows, n_fits):
    monkeypatch.setattr(stability, "ENOUGH_ROWS", enough_rows)
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    task = MultiViewStackingLearner().prepare(assign_views(as_table(X, X["a"].to_numpy()), ["a", "b"]))
    assert stability.stability(task.stack, task.data, task.seed).n_fits == n_fits
