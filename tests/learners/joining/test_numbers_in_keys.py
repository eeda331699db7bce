"""Subjects that are only inside the IDs, and keys that two tables count from different starts."""

import numpy as np
import pytest

from orangecontrib.multiview import (
    MultiViewStackingLearner,
    ViewWarning,
    assign_views,
    evaluate_views,
    join_views,
)
from orangecontrib.multiview.core.data.sample_ids import subjects_in
from orangecontrib.multiview.learners.data.id_subjects import with_subjects_like
from orangecontrib.multiview.learners.views.marks import marks_of

from .test_keys import SUBJECTS, N, both, matched_rows, table

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")


def ids(form, n_first, seconds):
    return [form.format(first, second) for second in seconds for first in range(1, n_first + 1)]


@pytest.mark.parametrize(
    ("form", "n_subjects", "visits", "first"),
    [
        ("P{}_V{}", 3, range(12), "P1"),
        ("P{}V{}", 5, range(2), "P1"),
        ("K{}-{}", 4, ["pre", "post"], "K1"),
        ("PTLG{:03}_{}", 8, range(3), "PTLG001"),
        ("{}.{}", 9, "ab", "1"),
        ("sub-{:02}_ses-{}_run-1", 6, range(2), "sub-01"),
        ("TCGA-A1-A{:03}-{}", 20, ["01", "11"], "TCGA-A1-A001"),
        ("K{}{}", 8, ["", "_FU"], "K1"),
        ("K{}_{}", 4, [20240105, 20240301], "K1"),
        ("V{1}_P{0}", 9, range(3), "P1"),
        ("day{1}_{0}", 9, range(3), "1"),
    ],
)
def test_the_subject_is_found_inside_an_id(form, n_subjects, visits, first):
    found = subjects_in(ids(form, n_subjects, visits))
    assert (found[0], len(set(found))) == (first, n_subjects)
    assert found == found[:n_subjects] * len(visits)


@pytest.mark.parametrize(
    "texts",
    [
        ids("P{}_V{}", 2, range(9)),
        ids("P{}_V{}", 30, [1]),
        ids("PTLG{:03}_{}", 7, range(3)),
        ids("B{}_{}", 9, range(20)),
        ids("plate{}_{}", 12, range(4)),
        ids("P{}_A{:02}", 4, range(12)),
        ids("2024-{:02}-{:02}", 12, range(1, 4)),
        ids("{1}_{0}", 20, ["control", "case", "other"]),
        ids("{1}_rep{0}", 3, ["control", "low", "high"]),
        [*ids("IL{}{}", 20, [""]), "IL10RA", "IL10RB"],
        [f"PRISM.{7000 + number}" for number in N],
    ],
)
def test_batches_dates_classes_and_plain_ids_are_no_subjects(texts):
    assert subjects_in(texts) is None


VISITS = [f"P{number // 4}_V{number % 4}" for number in N]


def test_joining_sets_the_subject_from_the_ids_unless_a_column_has_it():
    with pytest.warns(ViewWarning, match="such as 'P0' in 'P0_V0'"):
        data = join_views(both({"tube": VISITS}, {"tube": VISITS}))
    assert (matched_rows(data), marks_of(data.domain).group) == (40, "tube (subject)")
    np.testing.assert_array_equal(data.get_column("tube (subject)"), data.get_column("a_n") // 4)
    named = join_views(both({"tube": VISITS, "donor": SUBJECTS}, {"tube": VISITS, "donor": SUBJECTS}))
    assert "tube (subject)" not in named.domain


def test_marking_names_the_subject_in_the_ids_and_takes_it_on_request():
    data = table("a", tube=VISITS)
    with pytest.warns(ViewWarning, match=r"set the subject to 'tube \(subject\)'"):
        assign_views(data, {"a": "a_n"})
    assert len(assign_views(data, {"a": "a_n"}, group="tube (subject)").domain["tube (subject)"].values) == 10


def test_a_second_cohort_with_one_visit_each_gets_its_subjects_too():
    training = join_views(both({"tube": VISITS}, {"tube": VISITS}))
    new = table("a", tube=[f"P{number + 9}_V7" for number in N])
    new = with_subjects_like(new, training.domain, "tube (subject)")
    assert [row["tube (subject)"].value for row in new[:2]] == ["P9", "P10_V7"]


def test_known_subjects_are_noticed_in_the_ids_of_test_data():
    def cohort(tubes, shift):
        return table("a", tube=tubes, a_x=N + shift, **{"class": np.where(N % 2, "ill", "well")})

    training = assign_views(cohort(VISITS, 0.25), {"a": "a_*"}, group="tube (subject)")
    new, known = (cohort([f"P{number + first}_V7" for number in N], 0.75) for first in (10, 9))
    new, known = (assign_views(each, {"a": "a_*"}) for each in (new, known))
    assert len(evaluate_views(training, test_data=new).results.actual) == 40
    with pytest.raises(ValueError, match="'P9'"):
        evaluate_views(training, test_data=known)
    with pytest.raises(ValueError, match="trained on 1 of the 40 subjects"):
        MultiViewStackingLearner(known_subjects="error")(training)(known)


def test_ids_that_start_with_the_class_give_no_subject():
    key = {"tube": [f"strain{number // 4}_{number % 4}" for number in N]}
    assert marks_of(join_views(both(key | {"class": SUBJECTS}, key)).domain).group is None
    assert marks_of(join_views(both(key | {"class": N // 20}, key)).domain).group == "tube (subject)"


@pytest.mark.parametrize(
    "key",
    [
        lambda start: {"subject": SUBJECTS, "visit": N % 4 + start},
        lambda start: {"subject": SUBJECTS, "visit": [f"V{number % 4 + start}" for number in N]},
        lambda start: {"id": [f"P{number // 4}_V{number % 4 + start}" for number in N]},
        lambda start: {"sample_id": N + start},
    ],
)
def test_keys_that_are_counted_from_different_starts_stop_the_join_until_they_are_chosen(key):
    tables = both(key(0), key(1))
    with pytest.raises(ValueError, match=r"from 1 to (4|40) in 'b', but from 0 to (3|39) in 'a'"):
        join_views(tables)
    with pytest.warns(ViewWarning, match="Rows with the same number were matched"):
        assert len(join_views(tables, list(key(0)))) > 40


@pytest.mark.parametrize(
    ("key", "rows_of_a", "rows_of_b", "expected"),
    [
        ({"subject": SUBJECTS, "visit": N % 4}, N, N[N % 4 > 0], 30),
        ({"subject": N // 4 + 1, "visit": N % 4}, N[:32], N[8:], 24),
        ({"sample_id": N + 1}, N[:-1], N[1:], 38),
    ],
)
def test_a_missed_visit_or_other_samples_are_not_another_way_of_counting(key, rows_of_a, rows_of_b, expected):
    tables = {"a": table("a", rows_of_a, **key), "b": table("b", rows_of_b, **key)}
    assert matched_rows(join_views(tables)) == expected


def test_one_subject_in_the_spellings_of_two_tables_is_one():
    assert subjects_in([*ids("P{:03}-V{}", 3, [1, 2]), "p1.v3"])[-1] == "P001"
