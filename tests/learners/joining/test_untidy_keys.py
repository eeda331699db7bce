"""Keys that could pair rows wrongly, and tables whose orientation only their names show."""

import warnings

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.multiview import ViewWarning, join_views, views_of
from orangecontrib.multiview.learners.views.marks import marks_of

from .files import read
from .test_keys import IDS, ORDER, N, both, in_columns, matched_rows, table

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")

DAYS = pd.date_range("2024-01-01", periods=40, freq="8D")
SHIFTS = [("rna", 100), ("cnv", 200)]


def test_a_numbered_visit_is_not_matched_with_a_numbered_subject():
    first, second = {"subject": N // 4 + 1, "visit": N % 4 + 1}, {"ID": N // 4 + 1, "wave": N % 4 + 1}
    assert matched_rows(join_views(both(first, second))) == 40


def test_zeros_before_an_ids_number_do_not_matter_unless_they_tell_ids_apart():
    padded = [f"S{i:02}" for i in N]
    assert matched_rows(join_views(both({"id": IDS}, {"id": padded}))) == 40
    with pytest.raises(ValueError, match="cannot be told apart"):
        join_views(both({"id": IDS}, {"id": [*padded[:-1], "S001"]}))


@pytest.mark.parametrize(
    ("first", "second"),
    [("%Y-%m-%d", "%d/%m/%Y"), ("%d/%m/%Y", "%m/%d/%Y"), ("%d %b %Y", "%m/%d/%y"), ("%d.%m.%Y", "%d.%m.%Y")],
)
def test_dates_match_however_they_are_written(first, second):
    tables = both({"date": DAYS.strftime(first)}, {"date": DAYS.strftime(second)}, ORDER[:30])
    assert matched_rows(join_views(tables)) == 30


def test_dates_that_match_in_two_ways_are_refused():
    days = pd.DatetimeIndex([f"2024-{month}-{day}" for month in range(1, 9) for day in range(1, 6)])
    with pytest.raises(ValueError, match="with the day first than with the month first"):
        join_views(both({"date": days.strftime("%d/%m/%Y")}, {"date": days.strftime("%m/%d/%Y")}))
    same = {"date": days.strftime("%d/%m/%Y")}
    tables = {"a": table("a", N[:35], **same), "b": table("b", N[5:], **same)}
    assert matched_rows(join_views(tables)) == 30


def test_details_that_list_both_ids_decide_even_where_the_ids_look_alike():
    details = read(pd.DataFrame({"rna_id": IDS, "protein_id": IDS[ORDER]}))
    tables = both({"rna_id": IDS}, {"protein_id": IDS[ORDER]})
    assert matched_rows(join_views(tables, details=details)) == 40


@pytest.mark.parametrize("values", [N // 4, np.where(N < 15, "f", "m")])
def test_position_is_refused_where_a_shared_column_shows_another_order(values):
    with pytest.raises(ValueError, match=r"different orders.*'Tier'"):
        join_views(both({"Tier": values}, {"Tier": values}))
    assert len(join_views(both({"Tier": values}, {"Tier": values}, N))) == 40


def test_two_features_of_few_values_may_have_the_same_counts():
    assert len(join_views(both({"grade": N % 4}, {"grade": N % 4}))) == 40


def test_shuffled_row_numbers_alone_are_named():
    frame = pd.DataFrame({"n": N + 0.5})
    with pytest.raises(ValueError, match="'b' has only row numbers"):
        join_views({"a": read(frame, index=True), "b": read(frame.iloc[ORDER] * 3, index=True)})


def test_a_second_id_is_no_feature():
    assert matched_rows(join_views(both({"id": IDS, "lab_id": 7919 * ORDER}, {"id": IDS}))) == 40


def assays(header):
    names = {header: [f"G{i}" for i in range(12)]}
    return {name: in_columns([N + 0.5 + shift * i for i in range(1, 13)], **names) for name, shift in SHIFTS}


@pytest.mark.parametrize("header", ["gene", "Hugo_Symbol", "OTU ID"])
def test_tables_that_all_have_a_row_for_each_gene_are_turned(header):
    with pytest.warns(ViewWarning, match="so they were turned"):
        data = join_views(assays(header))
    np.testing.assert_array_equal(data.get_column("cnv: G0") - data.get_column("rna: G0"), np.full(40, 100))
    assert len(join_views(assays(header), on=header)) == 12


def test_columns_that_are_named_like_samples_are_pointed_out_unless_the_rows_are():
    with pytest.warns(ViewWarning, match="named like samples"):
        assert len(join_views(assays("name"))) == 12
    with warnings.catch_warnings():
        warnings.simplefilter("error", ViewWarning)
        assert len(join_views(assays("sample"))) == 12


def test_a_header_without_a_name_for_the_genes_is_refused(tmp_path):
    rows = [IDS, *([f"G{i}", *map(str, N + i / 8)] for i in range(5))]
    (path := tmp_path / "rna.csv").write_text("\n".join(map(",".join, rows)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Orange drops the last column
        rna = Table(str(path))
    with pytest.raises(ValueError, match="the sample 'S-0' heads the features' names"):
        join_views({"a": table("a", id=IDS), "rna": rna})


def test_details_may_have_their_samples_in_columns():
    rows = [np.where(N < 9, "ill", "well"), np.resize(["f", "m"], 40), (N + 20).astype(str)]
    data = join_views({"a": table("a", id=IDS)}, details=in_columns(rows, field=["diagnosis", "sex", "age"]))
    assert [str(row.get_class()) for row in data] == rows[0].tolist()
    np.testing.assert_array_equal(data.get_column("age"), N + 20)


def test_a_subject_among_a_tables_features_is_found_by_its_codes_and_outcomes():
    details = read(pd.DataFrame({"id": IDS, "outcome": np.where(ORDER // 4 % 2, "ill", "well")}))
    data = join_views(both({"id": IDS, "who": [f"K{i // 4}" for i in ORDER]}, {"id": IDS}), details=details)
    assert marks_of(data.domain).group == "who"
    assert views_of(data) == {"a": ["a_n"], "b": ["b_n"]}
