"""Each kind of key, and each kind of doubt about one. The column `<table>_n` holds the sample's number."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import ViewWarning, assign_views, join_views, suspect_columns, views_of
from orangecontrib.multiview.learners.views.marks import marks_of

from .files import read

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")

N = np.arange(40)
ORDER = np.random.default_rng(0).permutation(40)
IDS = np.array([f"S-{i}" for i in N])
SUBJECTS = np.array([f"D{i // 4}" for i in N])
MOMENTS = pd.date_range("2024-03-01", periods=40, freq="20ms").strftime("%Y-%m-%d %H:%M:%S.%f")


def table(name, rows=N, index=False, **columns):
    frame = pd.DataFrame(columns | {f"{name}_n": N + 0.5})
    return read(frame.iloc[rows].reset_index(drop=True), name, index)


def both(first, second, rows=ORDER, index=False):
    return {"a": table("a", N, index, **first), "b": table("b", rows, index, **second)}


def matched_rows(data):
    a, b = data.get_column("a_n"), data.get_column("b_n")
    assert not (np.abs(a - b) > 0).any()
    assert views_of(data) == {"a": ["a_n"], "b": ["b_n"]}
    return np.count_nonzero(a == b)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"tube": IDS}, {"Probe": IDS}),
        ({"tube": IDS}, {"Probe": np.char.replace(np.char.lower(IDS), "-", ".")}),
        ({"sample_id": N + 1}, {"SampleID": N + 1}),
        ({"Tier": N + 1}, {"Tier": N + 1}),
        ({"tube": N + 1001}, {"Probe": N + 1001}),
        ({"id": [f"{i}-A" for i in N]}, {"id": [f"X{i}.A" for i in N]}),
        ({"when": MOMENTS}, {"clock": MOMENTS}),
        ({"time": N / 50}, {"time": N / 50}),
        ({"subject": SUBJECTS, "visit": N % 4}, {"donor": SUBJECTS, "Visit": N % 4}),
        ({"subject": N // 4, "timestamp": N % 4 * 20}, {"subject": N // 4, "timestamp": N % 4 * 20}),
        ({"p": N // 4, "q": N % 4}, {"p": N // 4, "q": N % 4}),
        ({"who": SUBJECTS, "v": N % 4}, {"who": SUBJECTS, "v": N % 4}),
    ],
)
def test_the_key_is_found_and_is_no_feature(first, second, index):
    assert matched_rows(join_views(both(first, second, ORDER[3:], index))) == 37


def test_timestamps_may_be_shared_only_in_part():
    tables = {"a": table("a", N[:25], timestamp=N * 20), "b": table("b", N[15:], timestamp=N * 20)}
    assert matched_rows(join_views(tables)) == 10


def test_another_visit_of_the_same_subject_is_another_row():
    key = {"subject": SUBJECTS, "visit": N % 4}
    tables = {"a": table("a", N[::4], **key), "b": table("b", np.r_[N[:20:4], N[21::4]], **key)}
    assert matched_rows(join_views(tables)) == 5


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"id": IDS}, {}, "No value of 'id' in 'a' occurs"),
        ({"id": IDS}, {"id": [f"sample {i}" for i in N]}, "No value of 'id' in 'b' occurs"),
        ({"sample_id": N + 1}, {"score": N + 1}, "in doubt"),
        ({"id": IDS, "barcode": N + 500}, {"id": IDS, "barcode": ORDER + 500}, "the two disagree"),
        ({"id": IDS, "well": IDS[ORDER]}, {"id": N, "well": IDS}, "could be matched by 'well'|disagree"),
        ({"id": np.r_[["s.1"], IDS[1:]]}, {"id": np.char.lower(IDS)}, "'s.1', 'S-1' cannot be told apart"),
        ({"id": IDS, "date": MOMENTS}, {"id": N, "date": MOMENTS[ORDER]}, "could be matched by 'date'"),
        ({"subject": SUBJECTS}, {"subject": SUBJECTS}, "values of 'subject' are repeated"),
    ],
)
def test_doubt_stops_the_join(first, second, cause):
    with pytest.raises(ValueError, match=cause):
        join_views(both(first, second))


def test_the_user_settles_the_doubt():
    tables = both({"id": IDS, "well": IDS[ORDER]}, {"tube": IDS, "well": IDS})
    assert matched_rows(join_views(tables, {"a": "ID", "b": ["tube"]})) == 40
    assert (
        matched_rows(join_views(both({"p": N // 4, "q": N % 4}, {"p": N // 4, "q": N % 4}), ["p", "q"])) == 40
    )
    with pytest.raises(ValueError, match="given for 'c'"):
        join_views(tables, {"c": "id"})


@pytest.mark.parametrize("shared", [{}, {"subject": SUBJECTS}, {"timestamp": N - N % 10 // 9}])
def test_tables_without_a_key_are_joined_by_position_with_a_warning(shared):
    with pytest.warns(ViewWarning, match="matched by position"):
        assert matched_rows(join_views(both(shared, shared, N, index=True))) == 40


@pytest.mark.parametrize("subjects", [SUBJECTS, N // 4 + 1])
def test_a_row_for_each_subject_serves_all_the_subjects_rows(subjects):
    key = {"sample_id": N + 1, "patient_id": subjects}
    tables = {
        "genes": table("genes", N[::-4], patient_id=subjects),
        "a": table("a", N[8:], **key),
        "b": table("b", ORDER[ORDER < 36], **key),
    }
    data = join_views(tables)
    rows = np.fmax(data.get_column("a_n"), data.get_column("b_n"))
    assert sorted(rows) == list(N + 0.5)
    np.testing.assert_array_equal(data.get_column("genes_n") // 4, rows // 4)
    assert marks_of(data.domain).group == "patient_id"


def test_details_may_link_tables_that_have_ids_of_their_own():
    tubes = np.char.add("T", IDS)
    details = read(pd.DataFrame({"rna": IDS, "tube": tubes, "label": N % 2}))
    assert matched_rows(join_views(both({"id": IDS}, {"barcode": tubes}), details=details)) == 40


@pytest.mark.parametrize("width", [1, 12])
def test_assays_of_the_same_things_are_two_views(width):
    calls = (np.random.default_rng(0).random((40, width)) < 0.3).astype(int)
    other = calls.copy()
    other[:2, ::2] ^= 1
    frames = {name: pd.DataFrame(cells).add_prefix("g") for name, cells in (("a", calls), ("b", other))}
    data = join_views({name: read(frame.assign(id=IDS)) for name, frame in frames.items()})
    assert views_of(data) == {name: [f"{name}: g{j}" for j in range(width)] for name in "ab"}


def in_columns(rows, **descriptions):
    return read(
        pd.DataFrame(descriptions).join(pd.DataFrame([row[ORDER] for row in rows], columns=IDS[ORDER]))
    )


def test_a_turned_table_keeps_its_values_whatever_the_reader_made_of_them():
    gappy = np.where(N == 3, "n/a", N.astype(str))
    rna = in_columns([N + 0.5, gappy, np.resize(["AA", "AG"], 40)], gene=["n", "m", "snp"], kind=list("xxy"))
    data = join_views({"a": table("a", id=IDS), "rna": rna})
    np.testing.assert_array_equal(data.get_column("n"), N + 0.5)
    np.testing.assert_array_equal(data.get_column("m"), np.where(N == 3, np.nan, N))
    assert (data.domain["snp"].values, data.domain["snp"].attributes["kind"]) == (("AA", "AG"), "y")
    calls = join_views({"a": table("a", id=IDS), "b": in_columns([N % 2 + 1, N * 0 + 2], gene=["p", "q"])})
    np.testing.assert_array_equal(calls.get_column("p"), N % 2 + 1)


def test_two_turned_tables_are_not_matched_by_their_genes():
    genes = [f"g{j}" for j in range(12)]
    tables = {
        name: in_columns([N + j + shift for j in range(12)], gene=genes)
        for name, shift in (("a", 0.5), ("b", 0.25))
    }
    data = join_views(tables, details=table("d", id=IDS))
    np.testing.assert_array_equal(data.get_column("b: g0"), data.get_column("d_n") - 0.25)


def test_details_give_the_roles_and_are_no_features_until_asked_for():
    ill = N // 4 % 2
    columns = {"outcome": np.array(["well", "ill"])[ill], "copy": ill, "age": N % 7 + 20, "donor": SUBJECTS}
    with pytest.warns(ViewWarning, match="No view has 1 ID of 'details': 'S-0'"):
        data = join_views({"a": table("a", N[1:], id=IDS)}, details=table("d", ORDER, sample=IDS, **columns))
    assert (len(data), data.domain.class_var.name, marks_of(data.domain).group) == (39, "outcome", "donor")
    assert [variable.name for variable in data.domain.attributes] == ["a_n"]
    assert views_of(assign_views(data)) == views_of(assign_views(data, {"a": "*"})) == {"a": ["a_n"]}
    more = assign_views(data, {"a": "a_*", "clinical": ["age", "copy"]})
    np.testing.assert_array_equal(more.get_column("age"), N[1:] % 7 + 20)
    assert any("gives the target 'outcome' away: 'copy'." in note for note in suspect_columns(more))


def test_totals_and_blank_rows_are_no_samples():
    frame = pd.DataFrame({"id": [*IDS, None, "Total"], "b_n": [*N + 0.5, None, 800]})
    with pytest.warns(ViewWarning, match="row 41 is a total"):
        data = join_views({"a": table("a", id=IDS), "b": read(frame)})
    assert len(data) == matched_rows(data) == 40


def test_a_subject_does_not_stand_in_for_sample_ids_that_fail_to_match():
    tables = {
        "a": table("a", sample_id=IDS, subject=SUBJECTS),
        "b": table("b", N[::4], sample_id=N, subject=SUBJECTS),
    }
    with pytest.raises(ValueError, match="no value of its 'sample_id' occurs"):
        join_views(tables)
    assert len(join_views(tables, "subject")) == 40


def test_a_title_row_is_named_and_a_trailing_separator_makes_no_feature():
    frame = pd.DataFrame({"id": IDS, "b_n": N + 0.5, "": np.nan})
    assert matched_rows(join_views({"a": table("a", id=IDS), "b": read(frame)})) == 40
    titled = pd.DataFrame([["id", "b_n", "b_m"], *frame.to_numpy()], columns=["My study", "", ""])
    with pytest.raises(ValueError, match="title row above the header"):
        join_views({"a": table("a", id=IDS), "b": read(titled)})
