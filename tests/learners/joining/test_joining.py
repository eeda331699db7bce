import numpy as np
import pytest

from orangecontrib.multiview import (
    MultiViewStackingLearner,
    ViewWarning,
    assign_views,
    join_views,
    rows_lacking,
    views_of,
)
from orangecontrib.multiview.learners.joining.joiner import Joiner
from orangecontrib.multiview.learners.views.marks import with_only

from ...apis import as_table, two_views

X, Y = two_views(30)
X["id"] = np.arange(30)


pytestmark = pytest.mark.filterwarnings("ignore:The tables have no IDs")


def mice(gene_rows=slice(None), lipid_rows=slice(None), **lipid_columns):
    tables = {
        "gene": as_table(X[["id", "a_1", "a_2"]].iloc[gene_rows], Y[gene_rows]),
        "lipid": as_table(X[["id", "b_1"]].assign(**lipid_columns).iloc[lipid_rows], Y[lipid_rows]),
    }
    for name, table in tables.items():
        table.name = name
    return tables


def test_rows_are_matched_by_id_and_a_missing_one_is_a_missing_view():
    with pytest.warns(ViewWarning, match="'lipid' lacks 1 ID: '0'"):
        data = join_views(mice(lipid_rows=slice(None, 0, -1)), on="id")
    assert views_of(data) == {"gene": ["a_1", "a_2"], "lipid": ["b_1"]}
    np.testing.assert_array_equal(data.get_column("b_1"), np.r_[np.nan, X["b_1"][1:]])
    assert rows_lacking(data) == {"gene": 0, "lipid": 1}
    assert len(MultiViewStackingLearner()(data)(data)) == 30


def test_a_row_that_the_first_table_lacks_keeps_its_target():
    with pytest.warns(ViewWarning, match="'gene' lacks 2 IDs"):
        data = join_views(mice(gene_rows=slice(2, None)), on="id")
    assert [str(row.get_class()) for row in data] == [*Y[2:], *Y[:2]]


def test_ids_match_however_they_are_spelled():
    spelled = [[str(i), f"{i}.0", f" {i}"][i % 3] for i in range(30)]
    np.testing.assert_array_equal(join_views(mice(id=spelled), on="id").get_column("b_1"), X["b_1"])


def test_the_key_is_no_feature_and_namesakes_get_their_tables_name():
    data = join_views(mice(a_1=np.arange(30.0) * 2))
    assert views_of(data) == {"gene": ["gene: a_1", "a_2"], "lipid": ["b_1", "lipid: a_1"]}
    assert [variable.name for variable in data.domain.metas] == ["id"]


@pytest.mark.parametrize(
    ("tables", "on", "cause"),
    [
        (mice(lipid_rows=slice(1, None)), [], "differ in length.*'gene' has 30 rows, 'lipid' has 29 rows"),
        (mice(id=np.r_[1, 1:30]), "id", "In 'lipid', values of 'id' are repeated: '1'"),
        (mice(id=np.r_[np.nan, 1:30]), "id", "row 1 has no 'id'"),
        (mice(id=np.arange(30) + 100), "id", "occurs in another table"),
        (
            mice(id=np.r_[1, 0, 2:30]),
            "id",
            "conflict on 'y' in 2 rows: for 0 it is 'c0' in 'gene' and 'c1' in 'lipid'",
        ),
        (mice(lipid_rows=slice(None, None, -1)), [], "conflict on 'id' in 30 rows"),
        (mice(), "name", "'gene' has no column 'name'"),
    ],
)
def test_tables_that_do_not_match_are_refused(tables, on, cause):
    with pytest.raises(ValueError, match=cause):
        join_views(tables, on)


def test_a_label_column_with_a_slip_does_not_become_two_features():
    slipped = np.r_[["c1"], Y[1:]]
    tables = {
        name: as_table(X[["id", column]].assign(diet=y))
        for name, column, y in (("g", "a_1", Y), ("l", "b_1", slipped))
    }
    with pytest.raises(ValueError, match="conflict on 'diet' in 1 row"):
        join_views(tables, "id")


def test_sparse_views_stay_sparse_and_weights_follow_their_rows():
    tables = mice()
    tables["gene"] = tables["gene"].to_sparse()
    tables["lipid"] = as_table(X[["id", "b_1"]][::-1], weights=np.arange(30, 0, -1))
    data = join_views(tables, "id")
    assert data.is_sparse()
    assert data.W.tolist() == [*range(1, 31)]


def plain(name, **columns):
    return as_table(X[[name]].assign(**columns))


def test_a_label_spelled_differently_in_each_table_is_one_column():
    tables = {
        "g": plain("a_1", ID=X["id"], diet=Y),
        "l": plain("b_1", id=X["id"], Diet=np.char.upper(Y.astype(str))),
    }
    data = assign_views(join_views(tables, "id"), {"all": "*"}, target="diet")
    assert views_of(data) == {"all": ["a_1", "b_1"]}
    assert data.domain.class_var.values == ("c0", "c1", "c2")


def test_a_target_that_differs_between_the_tables_is_not_left_as_a_feature():
    data = join_views({"g": plain("a_1", score=X["b_3"]), "l": plain("b_1", score=X["b_3"].round(1))})
    with pytest.raises(ValueError, match="'g: score' has another version among the features: 'l: score'"):
        assign_views(data, {"all": "*"}, target="g: score")


@pytest.mark.parametrize("key", ["id", "mouse"])
def test_position_is_refused_where_an_id_contradicts_it(key):
    tables = {"g": plain("a_1", **{key: X["id"]}), "l": plain("b_1", **{key: X["id"][::-1].to_numpy()})}
    np.testing.assert_array_equal(join_views(tables).get_column("b_1"), X["b_1"][::-1])
    with pytest.raises(ValueError, match=f"conflict on '{key}'"):
        join_views(tables, on=[])


def test_shared_covariates_stay_features_in_no_view_and_labels_need_no_view():
    shared = {"id": X["id"], "age": X["b_3"]}
    tables = {"g": plain("a_1", **shared), "l": plain("b_1", **shared), "labels": as_table(X[["id"]], Y)}
    with pytest.warns(ViewWarning, match="'labels' has no features of its own"):
        data = join_views(tables, "id")
    assert [variable.name for variable in data.domain.variables] == ["a_1", "b_1", "age", "y"]
    assert views_of(data) == {"g": ["a_1"], "l": ["b_1"]}


def test_one_new_row_keeps_its_columns_apart_though_they_agree():
    tables = {
        name: as_table(X[[column]][:1].assign(mean=0.5)) for name, column in (("g", "a_1"), ("l", "b_1"))
    }
    assert views_of(join_views(tables))["l"] == ["b_1", "l: mean"]


@pytest.fixture(scope="module")
def sensors():
    """Two of the three files call their columns the same."""
    X, y = two_views()
    columns = {"acc": X[["a_1", "a_2"]], "gyro": X[["b_1", "b_2"]]}
    frames = {name: frame.set_axis(["mean", "sd"], axis=1) for name, frame in columns.items()}
    frames["pulse"] = X[["a_3"]]
    tables = {name: as_table(frame.assign(id=np.arange(len(X))), y) for name, frame in frames.items()}
    whole = join_views(tables, "id")
    return tables, whole, MultiViewStackingLearner()(whole)


def only(whole, *views):
    return with_only(whole, [name for view in views for name in views_of(whole)[view]])


def test_an_absent_file_does_not_take_its_namesake_along(sensors):
    tables, whole, model = sensors
    for absent in ({}, {"gyro": tables["gyro"][:0]}):
        joined = Joiner({"acc": tables["acc"], **absent, "pulse": tables["pulse"]}).join()
        assert model(joined, model.Probs) == pytest.approx(model(only(whole, "acc", "pulse"), model.Probs))
    lone = tables["gyro"].copy()
    lone.name = "Gyro"
    assert model(lone, model.Probs) == pytest.approx(model(only(whole, "gyro"), model.Probs))


def test_a_renamed_file_is_refused_until_its_view_has_the_old_name(sensors):
    tables, whole, model = sensors
    later = join_views({"acc": tables["acc"], "gyro_feb": tables["gyro"]}, "id")
    with pytest.raises(ValueError, match="like those of 'gyro', such as 'gyro_feb: mean'"):
        model(later)
    with pytest.raises(ValueError, match="like those of 'acc', such as 'mean'"):
        model(tables["gyro"])
    mended = assign_views(later, {"acc": "acc: *", "gyro": "gyro_feb: *"})
    assert model(mended, model.Probs) == pytest.approx(model(only(whole, "acc", "gyro"), model.Probs))


def test_two_files_in_one_view_are_not_told_apart_by_it(sensors):
    tables, whole, _ = sensors
    model = MultiViewStackingLearner()(assign_views(whole, {"motion": "*: *", "pulse": "a_3"}))
    later = join_views({"gyro_feb": tables["gyro"], "acc_feb": tables["acc"]}, "id")
    with pytest.raises(ValueError, match="from a table of another name"):
        model(assign_views(later, {"motion": "*: *"}))


def test_a_conflict_between_unmatched_rows_points_to_the_position(sensors):
    tables, _, _ = sensors
    with pytest.raises(ValueError, match=r"matched by position\. Give each table an ID column"):
        join_views({"acc": tables["acc"], "gyro": tables["gyro"][::-1]}, on=[])
