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
from orangecontrib.multiview.core.data.sample_ids import subjects_in, subjects_of_new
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
        ids("{1}_day{0}", 3, ["control", "low", "high"]),
        ids("{}{}", 10, range(2, 7)),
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


NAMES = ["anna", "ben", "cleo", "dan", "eva", "finn", "gia", "hugo", "ida", "jo"]


@pytest.mark.parametrize(
    ("form", "subjects", "visits"),
    [
        ("{}_{}", range(1001, 1011), ["V1", "V2", "V3", "V4"]),
        ("{}-{}", range(1001, 1021), ["BL", "FU"]),
        ("{}{}", range(101, 121), "LR"),
        ("{}{}", range(1, 21), "ab"),
        ("{}.{}", range(101, 121), [1, 2]),
        ("{}_{}", range(1001, 1011), [2, 3, 4, 5]),  # Orange reads these as numbers
        ("{}_{}", NAMES, ["baseline", "wk4", "wk8", "M6"]),
    ],
)
def test_ids_that_look_like_numbers_or_hold_names_are_the_key_and_give_the_subject(form, subjects, visits):
    key = {"sample": [form.format(subject, visit) for subject in subjects for visit in visits]}
    data = join_views(both(key, key))
    assert (matched_rows(data), marks_of(data.domain).group) == (40, "sample (subject)")
    assert [row["sample (subject)"].value for row in data] == [str(s) for s in subjects for _ in visits]


@pytest.mark.parametrize(
    ("form", "visits", "fewest"),
    [("{}_V{}", range(6), 3), ("{}_V{}", range(7), 8), ("{}_rep{}", "12", 8), ("M{1}_{0}", "12", 8)],
)
def test_it_takes_more_names_where_they_could_be_classes(form, visits, fewest):
    texts = [form.format(name, visit) for name in NAMES[:fewest] for visit in visits]
    assert set(subjects_in(texts)) == set(NAMES[:fewest])
    assert subjects_in(texts[: -len(visits)]) is None


@pytest.mark.parametrize("form", ["{}_{}", "{}{}"])
def test_a_first_part_that_repeats_is_the_subject_only_on_request(form):
    data = table("a", tube=[form.format(NAMES[number // 4], number % 4) for number in N])
    assert marks_of(join_views({"a": data}).domain).group is None
    subjects = assign_views(data, {"a": "a_n"}, group="tube (subject)").domain["tube (subject)"].values
    assert list(subjects) == NAMES
    new = [form.format(*parts) for parts in (("ben", 7), ("zoe", 1), ("zoe", 2))]
    assert subjects_of_new(new, subjects) == ["ben", "zoe", "zoe"]


def test_decimals_in_another_order_stop_the_join_until_they_are_chosen():
    key = {"tube": 101.1 + N // 2 + N % 2 / 10}
    with pytest.raises(ValueError, match="same values of 'tube' in different rows"):
        join_views(both(key, key))
    assert matched_rows(join_views(both(key, key), "tube")) == 40
    with pytest.warns(ViewWarning, match="by position"):
        join_views(both(key, key, N))


def test_ids_that_start_with_a_digit_are_a_key_under_any_header():
    tubes = [f"{1001 + number // 2}_V{number % 2}" for number in N]
    assert matched_rows(join_views(both({"tube": tubes}, {"Probe": tubes}))) == 40


@pytest.mark.parametrize("units", [["mg"], [" mg", " g"], ["mg", "g"], ["%"], ["day", "weeks"]])
def test_numbers_with_units_are_no_ids(units):
    with pytest.raises(ValueError, match="'dose' should hold numbers"):
        join_views({"a": table("a", dose=[f"{n // len(units)}{units[n % len(units)]}" for n in N])})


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
