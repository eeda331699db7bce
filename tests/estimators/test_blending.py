"""The expected numbers are those printed in wolpert's guide to its stacking strategies."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union

from orangecontrib.multiview.estimators import BlendingTransformer, Holdout, TimeSeries

from ..apis import two_views

X, Y = np.arange(1, 13).reshape(6, 2), np.array([0, 1, 0, 1, 1, 0])
LOGISTIC = LogisticRegression(solver="liblinear", random_state=1)


@pytest.mark.parametrize(
    ("n_rows", "blending", "first_class", "rows"),
    [
        (4, StratifiedKFold(2), [0.52444526, 0.48601904, 0.15981917, 0.08292124], [0, 1, 2, 3]),
        (5, TimeSeries(min_train_size=2), [0.15981917, 0.74725218, 0.26388084], [2, 3, 4]),
        (6, TimeSeries(2, test_set_size=2), [0.15981917, 0.08292124, 0.26388084, 0.20981736], [2, 3, 4, 5]),
    ],
)
def test_wolperts_printed_outputs(n_rows, blending, first_class, rows):
    transformer = BlendingTransformer(LOGISTIC, blending)
    features, covered = transformer.fit_blend(X[:n_rows], Y[:n_rows])
    np.testing.assert_allclose(features, np.c_[first_class, 1 - np.array(first_class)], atol=1e-7)
    assert covered.tolist() == rows


def test_wolperts_holdout_shape():
    features, rows = BlendingTransformer(LOGISTIC, Holdout(0.5)).fit_blend(X[:5], Y[:5])
    assert (features.shape, len(set(rows))) == ((3, 2), 3)


def test_blend_fits_nothing_and_transform_uses_all_rows():
    transformer = BlendingTransformer(LinearRegression(), k=3)
    assert transformer.blend(X, Y * 1.5)[0].shape == (6, 1)
    assert not hasattr(transformer, "stack_")
    expected = LinearRegression().fit(X, Y * 1.5).predict(X)
    np.testing.assert_allclose(transformer.fit(X, Y * 1.5).transform(X)[:, 0], expected)


def test_in_a_pipeline_the_next_step_learns_from_held_out_predictions():
    cells, y = two_views()
    y = np.random.default_rng(0).permutation(y)
    pipeline = make_pipeline(
        make_union(BlendingTransformer(KNeighborsClassifier(1))), LogisticRegression()
    ).fit(cells, y)
    assert pipeline.predict_proba(cells).max() < 0.6
    assert pipeline[0].get_feature_names_out()[0] == "blendingtransformer__P(c0)"
    with pytest.raises(ValueError, match="Only 30 of 120 rows were held out"):
        BlendingTransformer(LogisticRegression(), Holdout()).fit_transform(cells, y)
