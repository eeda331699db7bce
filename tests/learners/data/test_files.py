"""Files as people save them, read by Orange."""

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, views_of

HEADER = ["acc_mean", "acc_sd", "audio_mfcc1", "audio_energy", "label"]


def rows(n_rows):
    generator = np.random.default_rng(0)
    return [
        [*(f"{x:.3f}" for x in generator.normal(row % 3, 1, 4)), str(row % 3 + 1)] for row in range(n_rows)
    ]


@pytest.fixture
def read(tmp_path):
    def read(lines, separator=","):
        path = tmp_path / "data.csv"
        path.write_text("\n".join(map(separator.join, lines)), encoding="utf-8")
        return Table(str(path))

    return read


def with_cell(lines, text, row=4, column=0):
    lines[row][column] = text
    return [HEADER, *lines]


@pytest.mark.parametrize("n_rows", [12, 300])
@pytest.mark.parametrize("mark", ["n/a", "#DIV/0!", "N/A", "-", "null"])
def test_a_mark_for_missing_is_a_gap(read, mark, n_rows):
    clean, marked = (
        assign_views(read(with_cell(rows(n_rows), text)), as_classes=True) for text in ("", mark)
    )
    assert sorted(views_of(marked)["acc"]) == ["acc_mean", "acc_sd"]
    for name in HEADER:
        np.testing.assert_array_equal(marked.get_column(name), clean.get_column(name))


@pytest.mark.parametrize("n_rows", [12, 300])
@pytest.mark.parametrize("text", ["1,234.5", "0,8", "m/s2", "see notes"])
def test_another_stray_cell_is_named(read, text, n_rows):
    data = read(with_cell(rows(n_rows), text), separator=";")
    with pytest.raises(
        ValueError, match=f"(?s)'acc_mean' should hold numbers, but row 5 has '{text}'.*CSV File Import"
    ):
        assign_views(data)
    assert views_of(assign_views(data, [["acc_sd"], "audio*"]))["view 1"] == ["acc_sd"]


def test_decimal_commas_are_named(read):
    lines = [[cell.replace(".", ",") for cell in row] for row in rows(200)]
    with pytest.raises(ValueError, match="should hold numbers, but row 1 has"):
        assign_views(read([HEADER, *lines], separator="\t"))


def test_real_categories_stay_categories(read):
    lines = [
        [["2", "4", "more"][i % 3], ["yes", "no", "n/a"][i % 3], *row[2:]] for i, row in enumerate(rows(60))
    ]
    domain = assign_views(read([HEADER, *lines])).domain
    assert (domain["acc_mean"].values, domain["acc_sd"].values) == (("2", "4", "more"), ("no", "yes"))


def test_a_title_row_is_named_as_the_likely_cause(read):
    with pytest.raises(ValueError, match="title row above the header"):
        assign_views(read([["My study", "", "", "", ""], HEADER, *rows(50)]))


def test_numeric_labels_can_be_classes(read):
    data = read([HEADER, *rows(60)])
    assert assign_views(data).domain.class_var.is_continuous
    assert assign_views(data, as_classes=True).domain.class_var.values == ("1", "2", "3")


def test_a_model_predicts_alike_from_clean_and_untidy_files(read):
    clean, untidy = (read(with_cell(rows(300), text)) for text in ("", "n/a"))
    assert untidy.domain["acc_mean"].is_string
    for training in (clean, untidy):
        model = MultiViewStackingLearner()(assign_views(training, as_classes=True))
        np.testing.assert_array_equal(model(untidy, model.Probs), model(clean, model.Probs))


@pytest.mark.parametrize("spelling", ["{} g", "{}-", "${}"])
def test_a_column_of_numbers_with_units_does_not_slip_out_of_its_view(read, spelling):
    lines = [[spelling.format(row[0].lstrip("-")), *row[1:]] for row in rows(200)]
    with pytest.raises(ValueError, match="'acc_mean' should hold numbers, but row 1 has"):
        assign_views(read([HEADER, *lines]))


@pytest.mark.parametrize("values", [("<5", "5", ">5"), ("1", "2", "none"), ("10 mg", "20 mg", "5 mg")])
def test_a_few_repeating_values_stay_categories(read, values):
    lines = [[values[i % 3], *row[1:]] for i, row in enumerate(rows(60))]
    assert sorted(assign_views(read([HEADER, *lines])).domain["acc_mean"].values) == sorted(values)


def test_an_id_declared_as_text_is_no_feature(read):
    data = read([["mS#acc_id", *HEADER], *([str(1000 + i), *row] for i, row in enumerate(rows(60)))])
    assert views_of(assign_views(data))["acc"] == ["acc_mean", "acc_sd"]


def test_a_class_may_be_called_na(read):
    lines = [[*row[:4], ["K", "Na", "Ca", "n/a"][i % 4]] for i, row in enumerate(rows(60))]
    data = assign_views(read([HEADER, *lines]))
    assert data.domain.class_var.values == ("Ca", "K", "Na")
    assert np.isnan(data.Y).sum() == 15


def test_a_numeric_target_with_a_gap_is_found(read):
    lines = [[*row[:4], row[0]] for row in rows(300)]
    data = assign_views(read(with_cell(lines, "n/a", column=4)))
    assert data.domain.class_var.is_continuous
    assert np.flatnonzero(np.isnan(data.Y)).tolist() == [4]


def test_a_subject_is_one_group_however_its_number_is_spelled(read):
    lines = [[["1", "1.0", " 1", "x12"][i % 4], *row] for i, row in enumerate(rows(60))]
    assert assign_views(read([["who", *HEADER], *lines]), group="who").domain["who"].values == ("1", "x12")
