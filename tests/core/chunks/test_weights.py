import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold

from orangecontrib.multiview.core.chunks import strength, trainer, weights
from orangecontrib.multiview.core.chunks.weights import signed_values
from orangecontrib.multiview.estimators import ChunkClassifier, ChunkWarning

from ...apis import two_views


@pytest.mark.parametrize("most_for_newton", [0, 1000])
@pytest.mark.parametrize(("l1_ratio", "fit_intercept"), [(1, True), (0.5, True), (0, True), (0.5, False)])
def test_the_weights_are_the_elastic_nets_optimum(l1_ratio, fit_intercept, most_for_newton, monkeypatch):
    monkeypatch.setattr(weights, "MOST_FOR_NEWTON", most_for_newton)
    X, y = two_views(n_classes=2)
    rows = np.random.default_rng(0).uniform(1, 3, len(y))
    model = ChunkClassifier(l1_ratio=l1_ratio, fit_intercept=fit_intercept, chunk_limit=30).fit(X, y, rows)
    fitted = model.chunks_
    values, sizes = signed_values(fitted.chunks, X.to_numpy()), np.abs(fitted.weights)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(sizes @ values))
    assert all(weight * chunk.sign >= 0 for weight, chunk in zip(fitted.weights, fitted.chunks, strict=True))

    is_chunk = np.array([bool(chunk.items) for chunk in fitted.chunks])
    pulls = values @ (rows * ((y == "c1") - expit(sizes @ values))) / rows.sum()
    slack = is_chunk * model.strength_ * (l1_ratio + (1 - l1_ratio) * sizes) - pulls
    assert (~is_chunk).sum() == fit_intercept
    assert np.abs(slack[sizes > 0]).max() < 1e-7
    # x⇩ against the class is x⇧ for it, and only one of the two is weighed.
    pairs = [len(chunk.items) == 1 and fit_intercept for chunk in fitted.chunks]
    assert slack[~np.array(pairs)].min() > -1e-7


def test_of_equal_chunks_only_one_gets_a_weight():
    X, y = two_views(n_classes=2)
    assert (
        ChunkClassifier(max_len=1, l1_ratio=0.5).fit(X[["a_1"]].assign(twin=X["a_1"] * 2), y).n_chunks() <= 1
    )


def test_random_labels_get_no_confident_model():
    generator = np.random.default_rng(0)
    X, y = generator.random((400, 25)), np.arange(400) % 2
    model = ChunkClassifier("ecut3", max_len=2).fit(X[:100], y[:100])
    assert np.abs(model.predict_proba(X[100:]) - 0.5).mean() < 0.1


@pytest.fixture
def searched(monkeypatch):
    """The first column of the rows that each search saw."""
    seen, real = [], trainer.enumerate_chunks
    monkeypatch.setattr(
        trainer,
        "enumerate_chunks",
        lambda data, *rest: seen.append(data.features.numbers[:, 0]) or real(data, *rest),
    )
    return seen


def with_role(values):
    X, y = two_views(len(values))
    return pd.DataFrame({"copy": values * 1.0, "a": X["a_1"], "role": values * 1.0}), y


def test_groups_stay_whole(chunks, searched):
    chunks(*with_role(np.arange(60) // 6), group="role")
    assert len(searched) == 6
    assert all(len(rows) < 60 and set(np.unique(rows, return_counts=True)[1]) == {6} for rows in searched[1:])


def test_folds_train_only_on_the_past(chunks, searched):
    time = np.random.default_rng(0).permutation(60) // 3
    chunks(*with_role(time), time="role")
    assert len(searched) == 6
    assert all(len(rows) == (time <= rows.max()).sum() < 60 for rows in searched[1:])


def test_copies_of_a_row_stay_together(searched):
    X, y = two_views(30)
    ChunkClassifier(max_len=1).fit(pd.concat([X, X]), np.tile(y, 2))
    assert all(len(rows) == 2 * len(set(rows)) for rows in searched)


def test_a_splitter_that_splits_a_group_is_refused():
    with pytest.raises(ValueError, match="subject on both sides"):
        ChunkClassifier(cv=KFold(3)).fit(*two_views(), groups=np.arange(120) % 7)


def test_one_group_fits_with_a_warning():
    X, y = two_views()
    with pytest.warns(ChunkWarning, match="not cross-validated"):
        assert ChunkClassifier(max_len=2).fit(X, y, groups=np.zeros(120)).score(X, y) > 0.8


@pytest.mark.parametrize(("cv", "n_folds"), [(None, 2), (4, 4), ([(range(60), range(60, 120))], 1)])
def test_by_default_large_data_takes_fewer_folds(searched, monkeypatch, cv, n_folds):
    monkeypatch.setattr(strength, "ENOUGH_HELD_OUT_ROWS", 40)
    ChunkClassifier(max_len=1, cv=cv).fit(*two_views())
    assert len(searched) == 1 + n_folds


@pytest.mark.parametrize(
    "score", ["accuracy", "roc_auc_ovr", "neg_log_loss", make_scorer(f1_score, average="macro")], ids=str
)
def test_any_scorer_chooses_the_strength(score):
    X, y = two_views()
    assert ChunkClassifier(max_len=1, cv_score=score).fit(X, y).score(X, y) > 0.8


def test_the_score_is_maximised():
    worst = make_scorer(f1_score, average="macro", greater_is_better=False)
    assert ChunkClassifier(max_len=1, cv_score=worst).fit(*two_views()).n_chunks() == 0


def test_class_weights_shift_the_probabilities(chunks):
    X, y = two_views(200, n_classes=2)
    X, y = X[["a_3", "a_1"]], np.where(np.arange(200) < 40, y, "c0")
    shares = [
        chunks(X, y, class_weight=weight).predict(X)[:, 1].mean() for weight in (None, "balanced", {"c1": 9})
    ]
    assert shares[0] == pytest.approx(0.1)
    assert shares[1] == pytest.approx(shares[2])
    assert shares[1] > 0.3
