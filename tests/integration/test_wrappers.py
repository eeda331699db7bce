"""A trainer or a predictor behaves the same behind a wrapper."""

import numpy as np
import pytest
from Orange.base import Model
from Orange.preprocess import Continuize, Impute
from Orange.projection import PCA
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import MultiViewStackingLearner, assign_views
from orangecontrib.multiview.core.auto.learner import Auto
from orangecontrib.multiview.core.stacking import stack

from ..apis import VIEWS, as_table, two_views


def test_nested_views_do_without_an_inner_view_after_a_cache_hit(tmp_path):
    X, y = two_views()
    data = assign_views(as_table(X, y), {"outer": {"first": ["a_1", "a_2"], "second": ["a_3"]}, "b": "b_*"})
    first, second = (MultiViewStackingLearner(GaussianNB(), k=3, memory=tmp_path)(data) for _ in range(2))
    assert type(first.members[0].predictor) is not type(second.members[0].predictor)  # it was a hit
    lacking = as_table(X.drop(columns="a_3"))
    np.testing.assert_array_equal(second(lacking, Model.Probs), first(lacking, Model.Probs))
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'a_1'"):
        second(as_table(X.drop(columns="a_1")))


def test_an_idle_preprocessor_does_not_change_auto_on_all_views():
    data = assign_views(as_table(*two_views()), {"narrow": "a_1", "wide": ["a_2", "a_3", "b_*"]})
    plain, behind = (MultiViewStackingLearner(preprocessors=some)(data) for some in (None, [Impute()]))
    assert behind(data, Model.Probs) == pytest.approx(plain(data, Model.Probs), abs=1e-9)


@pytest.mark.parametrize(
    ("preprocessor", "expected"),
    [
        (Continuize(), [["colour=b", "colour=g", "colour=r", "a_1", "a_2", "a_3"], ["b_1", "b_2", "b_3"]]),
        (lambda data: PCA(n_components=2)(data)(data), [["PC1", "PC2"]]),
    ],
)
def test_views_follow_their_columns_through_a_preprocessor(preprocessor, expected, monkeypatch):
    X, y = two_views()
    X.insert(0, "colour", np.resize(list("rgbr"), len(X)))
    seen, fit = [], Auto.fit_held_out

    def recording(self, data, seed):
        if self.views:
            seen.append([[data.features.names[column] for column in view] for view in self.views])
        return fit(self, data, seed)

    monkeypatch.setattr(Auto, "fit_held_out", recording)
    data = assign_views(as_table(X, y), {"a": ["colour", "a_*"], "b": "b_*"})
    MultiViewStackingLearner(preprocessors=[preprocessor], k=2, n_jobs=1)(data)
    assert seen[-1] == expected


def test_folds_are_made_only_for_a_learner_that_needs_them(api, monkeypatch):
    made, make_folds = [], stack.make_folds
    monkeypatch.setattr(stack, "make_folds", lambda *given: made.append(1) or make_folds(*given))
    api(*two_views(), VIEWS)
    assert not made
    api(*two_views(), VIEWS, learners=GaussianNB())
    assert len(made) == 1
