"""View Splitter on files as a plain drag connects them: all to Data and More Views."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import MultiViewStackingLearner, views_of
from orangecontrib.multiview.widgets.splitter.uses import DETAILS, sorted_inputs

from ..learners.joining.files import read
from ..learners.joining.test_keys import IDS, SUBJECTS, N, in_columns, table
from ..learners.joining.test_numbers_in_keys import NAMES, VISITS
from .test_owviewsplitter import marks
from .test_owviewsplitter_studies import opened

FORMAT_1 = {"__version__": 1}


def named(name, **columns):
    return read(pd.DataFrame({"id": IDS} | columns), name)


def test_a_file_of_metadata_is_used_as_the_details_until_the_user_says_otherwise(canvas):
    tables = named("rna", g=N / 3), named("cohort2_metadata", outcome=N / 7, age=N % 9 + 20)
    widget = opened(canvas, *tables)
    assert marks(canvas, widget).views == {"rna": ["g"]}
    assert canvas.output(widget.Outputs.data).domain.class_var.name == "outcome"
    canvas.choose(widget.tables_box.use_boxes["cohort2_metadata"], "View")
    for settings in (widget.settingsHandler.pack_data(widget), dict(FORMAT_1)):
        assert "age" in marks(canvas, opened(canvas, *tables, settings=settings)).views["cohort2_metadata"]


@pytest.mark.parametrize(
    ("name", "column", "n_numbers", "is_details"),
    [
        ("Patients", "status", 4, True),
        ("diagnoses", "status", 1, True),
        ("cohort2_labels", "status", 0, True),
        ("plant_phenotypes", "site", 5, False),
        ("samples", "outcome", 29, True),
        ("samples", "outcome", 30, False),
        ("metadata", "status", 30, True),
        ("clinical", "status", 1, False),
    ],
)
def test_a_doubtful_name_makes_the_details_unless_they_are_measurements(name, column, n_numbers, is_details):
    columns = {column: np.where(N % 2, "a", "b")} | {f"m{i}": N / 7 + i for i in range(n_numbers)}
    inputs = sorted_inputs([named("rna", g=N / 3), named(name, **columns)], {}, {}, False)
    assert list(inputs.used_as(DETAILS)) == [name] * is_details


def test_it_says_what_the_use_of_the_targets_table_means_for_its_other_columns(canvas):
    tables = named("rna", g=N / 3), named("clinic", score=N / 7, age=N % 9 + 20)
    widget = opened(canvas, *tables, settings={"chosen_roles": {"target": "score"}})
    assert "its other columns: 'age'. If they only" in str(widget.Information.remarks)
    canvas.choose(widget.tables_box.use_boxes["clinic"], "Details")
    assert marks(canvas, widget).views == {"rna": ["g"]}
    assert str(widget.Information.remarks).startswith(
        "The model does not use these numbers from 'clinic': 'age'."
    )


@pytest.mark.parametrize("n_names", [7, 8])
def test_a_first_part_that_repeats_is_offered_as_the_subject(canvas, n_names):
    tubes = [f"{NAMES[number % n_names]}_{number // n_names}" for number in N]
    widget = opened(canvas, table("a", tube=tubes, a_m=N / 3, b_m=N / 7, b_n=N / 9))
    assert marks(canvas, widget).group is None
    assert ("choose 'tube (subject)'" in str(widget.Information.remarks)) == (n_names == 8)
    canvas.choose(widget.combos["group"], "tube (subject)")
    assert len(canvas.output(widget.Outputs.data).domain["tube (subject)"].values) == n_names


def test_any_one_table_can_be_made_the_details(canvas):
    widget = opened(canvas, named("rna", g=N / 3), named("clinic", age=N / 5), named("metadata", bmi=N / 7))
    canvas.choose(widget.tables_box.use_boxes["clinic"], "Details")
    assert list(marks(canvas, widget).views) == ["rna", "metadata"]


def test_a_list_of_the_features_is_used_as_the_mapping(canvas):
    genes = list("ghijklmn")
    measured = in_columns([N + shift for shift in np.arange(8) / 8], gene=genes)
    listing = read(pd.DataFrame({"featureID": genes, "featureType": ["rna"] * 5 + ["lipid"] * 3}), "features")
    widget = opened(canvas, measured, listing, named("sample_info", Y=N / 7, donor=SUBJECTS))
    assert marks(canvas, widget).views == {"rna": genes[:5], "lipid": genes[5:]}
    canvas.choose(widget.tables_box.use_boxes["features"], "View")
    assert widget.source == "names"


def test_a_compressed_file_gives_a_plain_name_and_a_saved_workflow_keeps_its_own(canvas):
    tables = named("acc.csv", mean=N / 3), named("gyro.TSV", mean=N % 7 / 3, target=N / 7)
    new = canvas.output(opened(canvas, *tables).Outputs.data)
    old = canvas.output(opened(canvas, *tables, settings=dict(FORMAT_1)).Outputs.data)
    assert (list(views_of(new)), list(views_of(old))) == (["acc", "gyro"], ["acc.csv", "gyro.TSV"])
    model = MultiViewStackingLearner()(old)
    np.testing.assert_array_equal(model(new), model(old))


def test_the_subject_inside_the_ids_is_proposed_shown_and_can_be_refused(canvas):
    widget = opened(canvas, table("a", tube=VISITS, a_m=N / 3, b_m=N / 7, b_n=N / 9))
    assert marks(canvas, widget).group == widget.combos["group"].currentText() == "tube (subject)"
    assert "'P0' in 'P0_V0'" in str(widget.Information.remarks)
    canvas.choose(widget.combos["group"], "(none)")
    assert "tube (subject)" not in canvas.output(widget.Outputs.data).domain
    canvas.choose(widget.combos["group"], "tube (subject)")
    assert marks(canvas, widget).group == "tube (subject)"


@pytest.mark.parametrize("is_joined", [False, True])
def test_a_stray_word_among_numbers_counts_as_missing_once_the_user_says_so(canvas, is_joined):
    nodes, sizes = (np.where(N == 28, word, N % 4) for word in ("x", "na"))
    tables = [named("a", a_nodes=nodes, a_size=sizes, b_m=N / 3, b_n=N / 7), named("c", c_m=N / 9)]
    widget = opened(canvas, *tables[: 1 + is_joined])
    assert "'a_nodes' should hold numbers, but row 29 has 'x'. To go on, tick" in str(widget.Error.failed)
    assert widget.words_box.text() == "Count 'x' as missing"
    widget.words_box.click()
    data = canvas.output(widget.Outputs.data)
    for name in ("a_nodes", "a_size"):
        assert name in views_of(data)["a"]
        np.testing.assert_array_equal(data.get_column(name), np.where(N == 28, np.nan, N % 4))
    assert canvas.reopen(widget).missing_words == ["x"]
    widget.words_box.click()
    assert canvas.output(widget.Outputs.data) is None
