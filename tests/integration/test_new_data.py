"""New data as another file or program writes it gives the clean result, or a message."""

import pickle
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, Domain, Table
from Orange.preprocess import Normalize
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ChunkLearner,
    ForestLearner,
    MultiViewStackingLearner,
    OOBImportance,
    ViewWarning,
    assign_views,
    evaluate_views,
)
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.estimators import MultiViewStackingClassifier
from tests.apis import VIEWS, as_table, two_views

pytestmark = pytest.mark.filterwarnings(
    "error::orangecontrib.multiview.core.exceptions.ViewWarning",
    "ignore:A feature all but gives the target 'y' away. 'a_kind'",  # it does, so that a wrong match shows
)


def with_kind(values):
    X, y = two_views(60, 2)
    return X.assign(a_kind=np.array(values, dtype=object)[(y == "c1").astype(int)]), y


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["0", "1"], ["0.0", "1.0"]),
        (["0.0", "1.0"], ["0", "1"]),
        (["Male", "female"], ["male", "FEMALE "]),
        (["False", "True"], ["FALSE", "TRUE"]),
        (["CD4+", "CD4-"], ["cd4 +", "cd4 -"]),
    ],
)
def test_respelled_categories_match(api, old, new):
    stack = api(*with_kind(old))
    np.testing.assert_allclose(stack.predict(with_kind(new)[0]), stack.predict(with_kind(old)[0]))


def test_a_column_with_no_known_value_is_refused_unless_it_is_one_row(api):
    stack, (X, _) = api(*with_kind(["male", "female"])), with_kind(["M", "F"])
    with pytest.raises(ValueError, match=r"'a_kind' has no value that the model knows\. It has 'F', 'M'"):
        stack.predict(X)
    with pytest.warns(ViewWarning, match="never saw"):
        stack.predict(X[:1])


def test_a_missing_marker_is_no_category(api):
    X, y = with_kind(["x", "y"])
    X.iloc[:9, :3] = np.nan
    marked, empty = (X.assign(a_kind=X.a_kind.mask(X.index < 9, mark)) for mark in ("n/a", None))
    np.testing.assert_allclose(api(marked, y).predict(marked), api(empty, y).predict(empty))


def test_names_match_as_r_rewrites_them(api):
    X, y = two_views()
    X.columns = ["hsa-miR-1", "1abc", "% fat", "CD4+", "IL 6", "_x"]
    stack = api(X, y, {"a": [0, 1, 2], "b": [3, 4, 5]})
    rewritten = X.set_axis(["hsa.miR.1", "X1abc", "X..fat", "CD4.", "IL.6", "X_x"], axis=1)
    np.testing.assert_allclose(stack.predict(rewritten.iloc[:, ::-1]), stack.predict(X))


@pytest.mark.parametrize("renamed", ["wrist_{}", "s__b_{}", "b_{}_v2", "{}"])
def test_columns_in_the_place_of_an_absent_view_are_refused(api, renamed):
    X, y = two_views()
    stack = api(X, y, absent="zero")
    with pytest.raises(ValueError, match=f"view 'b', such as 'b_1'.*'{renamed.format(1)}'"):
        stack.predict(X.rename(columns={f"b_{i}": renamed.format(i) for i in (1, 2, 3)}))


def test_an_absent_view_warns_and_is_never_zero(api):
    X, y = two_views()
    stack, others = api(X, y, absent="zero"), X.iloc[:, :3].assign(**{f"q_{i}": 1.0 for i in range(9)})
    with pytest.warns(ViewWarning, match="lacks every column of 'b'"):
        predicted = stack.predict(others)
    np.testing.assert_allclose(predicted, stack.predict(X.assign(b_1=np.nan, b_2=np.nan, b_3=np.nan)))


@pytest.mark.parametrize(("absent", "value"), [("zero", 0.0), ("missing", np.nan)])
def test_absent_columns_are_refused_or_filled(api, absent, value):
    X, y = two_views()
    stack, new = api(X, y), X.drop(columns="b_3")
    new.iloc[:5, 3:] = np.nan  # these rows lack the view, and must go on lacking it
    expected = stack.predict(new.assign(b_3=np.where(new.index < 5, np.nan, value)))
    with pytest.raises(ValueError, match=r"needs: 'b_3'.*absent=.zero. or absent=.missing."):
        stack.predict(new)
    lenient = api(X, y, absent=absent)
    lenient.model = pickle.loads(pickle.dumps(lenient.model))
    np.testing.assert_allclose(lenient.predict(new), expected)
    if hasattr(stack, "data"):
        aligned = stack.model(stack.model.align(as_table(new), absent), stack.model.Probs)
    else:
        aligned = stack.model.predict_proba(stack.model.align(new, absent))
    np.testing.assert_allclose(aligned, expected)
    with pytest.raises(ValueError, match="absent must be one of"):
        api(X, y, absent="zeros")


def test_zeros_are_filled_in_before_preprocessing():
    X, y = two_views()
    model = MultiViewStackingLearner()(Normalize()(assign_views(as_table(X, y), VIEWS)))
    aligned = model.align(as_table(X.drop(columns="b_3"), np.char.upper(y.astype(str))), "zero")
    np.testing.assert_allclose(aligned.X, as_table(X.assign(b_3=0.0)).transform(model.domain).X)
    np.testing.assert_array_equal(aligned.Y, as_table(X, y).Y)


def test_evaluation_fills_absent_columns_on_request():
    (X, y), (new, truth) = two_views(), two_views(seed=1)
    data, thin = assign_views(as_table(X, y), VIEWS), as_table(new.drop(columns="b_3"), truth)
    with pytest.raises(ValueError, match="Absent columns"):
        evaluate_views(data, test_data=thin)
    expected = evaluate_views(data, test_data=as_table(new.assign(b_3=0.0), truth))
    np.testing.assert_allclose(
        evaluate_views(data, test_data=thin, absent="zero").scores.X, expected.scores.X
    )


class Documents(Table):
    """Like a corpus, it has more than its cells."""

    def lengths(self):
        return np.nan_to_num(self.get_column("a_2"))


def test_a_kind_of_table_reaches_the_columns_computed_from_it():
    X, y = two_views()
    table = as_table(X, y)
    word = ContinuousVariable("B.1", compute_value=Documents.lengths)  # spelled like another column
    domain = Domain([*table.domain.attributes[:3], word], table.domain.class_var)
    documents = Documents.from_table(table.domain, table)
    model = MultiViewStackingLearner(views={"a": "a_*", "words": ["B.1"]})(documents.transform(domain))
    respelled = as_table(X.rename(columns={"a_1": "A.1"}))
    respelled = Documents.from_table(respelled.domain, respelled)
    np.testing.assert_allclose(model(respelled, model.Probs), model(documents, model.Probs))


@pytest.mark.parametrize("combiner", [*COMBINERS, LogisticRegression()], ids=str)
@pytest.mark.parametrize(("n_classes", "seen"), [(2, 0), (3, 0), (2, 9), (3, 10)])
def test_a_view_does_not_rule_out_a_class_that_it_barely_saw(combiner, n_classes, seen):
    (X, y), (new, truth) = two_views(60 * n_classes, n_classes), two_views(900, n_classes, seed=1)
    X.iloc[np.flatnonzero(y == "c0")[seen:], 3:] = np.nan
    with pytest.warns(ViewWarning, match="View 'b' has few") if seen < 10 else nullcontext():
        stack = MultiViewStackingClassifier(VIEWS, GaussianNB(), combiner, k=3).fit(X, y)
    right, alone = (model.predict(new) == truth for model in (stack, stack.view_models_["a"]))
    assert right.mean() > alone.mean() - 0.04
    assert right[truth == "c0"].mean() > 0.65


def test_a_view_that_never_saw_a_class_is_named_and_has_no_weight(api):
    X, y = two_views(n_classes=2)
    X.iloc[y == "c0", 3:] = np.nan
    with pytest.warns(ViewWarning, match="View 'b' has few or no training rows of 'c0'"):
        stack = api(X, y)
    assert stack.weights["a"] == pytest.approx(1)


@pytest.mark.parametrize(
    "learner", [ForestLearner(5), BaggedLearner(t=3), BoostedLearner(t=3), ChunkLearner()]
)
def test_columns_in_no_view_are_not_used(learner):
    X, y = two_views(60)
    data = assign_views(as_table(X.assign(copy=pd.factorize(y)[0]), y), VIEWS)
    data.domain["copy"].attributes.pop("multiview", None)
    with pytest.warns(ViewWarning, match="In no view.*'copy'"):
        learner(data)
    data.domain["copy"].attributes["multiview"] = []
    model = learner(data)
    np.testing.assert_allclose(model(as_table(X), model.Probs), model(data, model.Probs))
    assert "copy" not in OOBImportance(5).tables(data).features.metas[:, 0]


def test_a_bagged_stack_keeps_its_pass_through_columns():
    X, y = two_views(60)
    stack = MultiViewStackingLearner(GaussianNB(), LogisticRegression(), pass_through=["age"], k=2)
    model = BaggedLearner(stack, 2)(assign_views(as_table(X.assign(age=X.a_1), y), VIEWS))
    with pytest.raises(ValueError, match="needs: 'age'"):
        model(as_table(X))


def test_subjects_in_other_capitals_are_one():
    X, y = two_views(60)
    X["subject"] = [f"{'Ss'[row % 2]}{row // 10}" for row in range(60)]
    table = as_table(X, y)
    table.domain["subject"].attributes["multiview_role"] = "group"
    stacks = (
        MultiViewStackingLearner(views=VIEWS)(table).stack,
        MultiViewStackingClassifier(VIEWS, group="subject").fit(X, y).stack_,
    )
    for stack in stacks:
        np.testing.assert_array_equal(stack.held_out.data.groups, np.arange(60) // 10)


@pytest.mark.parametrize("twin", ["C1", "c 1"])
def test_classes_spelled_nearly_alike_are_named(api, twin):
    X, y = two_views()
    with pytest.warns(ViewWarning, match="spelled nearly alike"):
        api(X, np.where(y == "c2", twin, y))


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y %H:%M", "%d %b %Y", "%d.%m.%y"])
def test_written_dates_are_a_time(spelling):
    X, y = two_views(60)
    days = pd.date_range("2024-01-01", periods=60)
    written, real = (
        MultiViewStackingClassifier(VIEWS).fit(X, y, time=t) for t in (days.strftime(spelling), days)
    )
    pd.testing.assert_frame_equal(written.meta_features_, real.meta_features_)


def test_dates_that_can_be_read_two_ways_are_refused():
    X, y = two_views(12)
    with pytest.raises(ValueError, match="day or the month first"):
        MultiViewStackingClassifier(VIEWS).fit(X, y, time=[f"{day}/01/2024" for day in range(1, 13)])


def test_a_class_that_the_new_target_lacks_is_not_replaced_by_another():
    X, y = two_views()
    model = MultiViewStackingLearner()(assign_views(as_table(X, y), VIEWS))
    predicted = model(as_table(X))
    labels = np.resize(["c0", "c1"], len(X))  # the new file's target has no "c2"
    with pytest.raises(ValueError, match="predicts 'c2' for some rows"):
        model(as_table(X, labels))
    np.testing.assert_array_equal(model(model.align(as_table(X, labels))), predicted)
    others = predicted != 2
    np.testing.assert_array_equal(model(as_table(X[others], labels[others])), predicted[others])
