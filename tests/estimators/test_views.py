import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.model_selection import cross_val_score

from orangecontrib.multiview.estimators import (
    ChunkClassifier,
    MultiViewStackingClassifier,
    ViewWarning,
    concatenate_views,
)
from tests.apis import VIEWS, two_views

X, y = two_views(60)
A, B = X.iloc[:, :3], X.iloc[:, 3:]


@pytest.mark.parametrize(
    "Xs",
    [
        [A.to_numpy(), B.to_numpy()],
        (A.to_numpy().tolist(), B.to_numpy().tolist()),
        {"a": A, "b": B.to_numpy()},
        {"a": A, "b": B.set_axis(A.columns, axis=1)},
    ],
)
def test_a_matrix_per_view_equals_one_matrix_with_views(Xs):
    expected = MultiViewStackingClassifier(VIEWS).fit(X, y).predict_proba(X)
    stack = MultiViewStackingClassifier().fit(Xs, y)
    np.testing.assert_allclose(stack.predict_proba(Xs), expected, atol=1e-6)


def test_a_list_of_rows_is_one_matrix():
    assert list(MultiViewStackingClassifier().fit(X.to_numpy().tolist(), y).view_weights_) == ["all"]
    assert list(MultiViewStackingClassifier().fit(list(X.to_numpy()), y).view_weights_) == ["all"]


@pytest.mark.parametrize("kind", [lambda frame: frame, np.asarray, sp.csr_matrix])
def test_views_go_by_name_and_may_be_absent(kind):
    stack = MultiViewStackingClassifier().fit({"a": A, "b": kind(B)}, y)
    expected = stack.predict_proba([A, kind(B)])
    np.testing.assert_allclose(stack.predict_proba({"b": kind(B), "a": A.iloc[:, ::-1]}), expected)
    alone = stack.predict_proba([A, kind(B * np.nan)])
    for Xs in ({"a": A}, [A, None]):
        with pytest.warns(ViewWarning, match="lacks every column of 'b'"):
            np.testing.assert_allclose(stack.predict_proba(Xs), alone)


@pytest.mark.parametrize(
    ("Xs", "message"),
    [
        ([A], "X has 1 view, but the model has 'a', 'b'"),
        ({"a": A, "c": B}, "X has the views 'c'"),
        ([A, B[:5]], "'a' has 60, 'b' has 5"),
        ([A, B[::-1]], "different row indexes"),
        ([A, X.to_numpy()], "View 'b' has 6 columns, but had 3"),
        ([A, B.iloc[:, :2]], "needs: 'b_3'"),
    ],
)
def test_views_that_do_not_fit_are_named(Xs, message):
    with pytest.raises(ValueError, match=message):
        MultiViewStackingClassifier().fit({"a": A, "b": B}, y).predict(Xs)


def test_a_group_among_a_views_columns_is_no_feature():
    stack = MultiViewStackingClassifier(group="subject").fit([A.assign(subject=A.index // 6), B], y)
    assert len(stack.stack_.members[0].columns) == 3


def test_chunks_and_cross_validation():
    assert ChunkClassifier(max_len=1).fit({"a": A, "b": B}, y).score({"b": B, "a": A}, y) > 0.6
    joined, views = concatenate_views({"a": A, "b": B})
    scores = cross_val_score(MultiViewStackingClassifier(views), joined, y, cv=3)
    np.testing.assert_allclose(scores, cross_val_score(MultiViewStackingClassifier(VIEWS), X, y, cv=3))
