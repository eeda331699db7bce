"""View Splitter on the tables of a study, and on a saved workflow whose files have changed."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import views_of
from orangecontrib.multiview.widgets.common.column_picker import ColumnPicker
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..learners.joining.files import read
from ..learners.joining.test_keys import IDS, ORDER, SUBJECTS, N, both, in_columns, matched_rows, table
from .test_owviewsplitter import marks, study


def opened(canvas, first, *others, details=None, settings=None):
    widget = canvas.open(OWViewSplitter, settings)
    canvas.send(widget.Inputs.data, first, wait=False)
    for link, other in enumerate(others):
        canvas.send(widget.Inputs.more_data, other, link, wait=False)
    canvas.send(widget.Inputs.details, details)
    return widget


def test_it_shows_each_tables_key_and_the_rows_that_did_not_match(canvas):
    widget = opened(canvas, *both({"tube": IDS}, {"Probe": np.char.lower(IDS)}, N[1:]).values())
    assert widget.tables_box.key_boxes["b"].currentText() == "Probe (automatic)"
    assert widget.tables_box.row_labels["a"].text() == "39 of 40; no match for 'S-0'"
    assert "such as 'S-1' and 's-1'" in str(widget.Information.remarks)
    assert "39 of 40" in canvas.report(widget)


def test_the_user_picks_a_key_where_two_disagree(canvas):
    tables = both({"id": IDS, "barcode": N + 500}, {"id": IDS, "barcode": ORDER + 500}).values()
    widget = opened(canvas, *tables)
    assert canvas.output(widget.Outputs.data) is None
    canvas.choose(widget.tables_box.key_boxes["b"], "id")
    assert matched_rows(canvas.output(widget.Outputs.data)) == 40
    assert canvas.reopen(widget).chosen_keys == {"b": ["id"]}


def test_the_user_picks_several_columns(canvas, monkeypatch):
    key = {"p": N // 4, "q": N % 4}
    widget = opened(canvas, *both(key, key).values())
    monkeypatch.setattr(ColumnPicker, "exec", lambda picker: picker.list.selectAll() or True)
    canvas.choose(widget.tables_box.key_boxes["b"], "Several columns...")
    assert widget.chosen_keys == {"b": ["p", "q"]}
    assert matched_rows(canvas.output(widget.Outputs.data)) == 40


def test_matching_by_position_is_said(canvas):
    assert "matched by position" in str(opened(canvas, *both({}, {}, N).values()).Warning.unmatched)


def test_a_table_is_turned_and_details_become_a_view_only_when_ticked(canvas):
    rna = in_columns([N + 0.5, N % 3], gene=["g", "h"])
    details = read(
        pd.DataFrame({"": IDS, "Y": N % 11 + 0.5, "donor": SUBJECTS, "age": N % 7 + 20}), "details"
    )
    widget = opened(canvas, rna, details=details)
    data = canvas.output(widget.Outputs.data)
    np.testing.assert_array_equal(data.get_column("g") // 1 % 11 + 0.5, data.Y)
    assert (views_of(data), marks(canvas, widget).group) == ({"table": ["g", "h"]}, "donor")
    assert not widget.Warning.active
    canvas.tick(widget.editor.columns_table, widget.editor.columns.index("age"), 0)
    assert marks(canvas, widget).views == {"table": ["g", "h", "age"]}
    widget.tables_box.turn_boxes["table"].click()
    assert canvas.output(widget.Outputs.data) is None


def test_a_lone_table_is_turned_by_its_switch(canvas):
    widget = opened(canvas, in_columns([N] * 4, gene=["a_1", "a_2", "b_1", "b_2"]))
    widget.tables_box.turn_boxes["table"].click()
    assert canvas.output(widget.Outputs.data).X.shape == (40, 4)


def test_it_asks_whether_the_day_comes_first(canvas):
    dates = [f"{i % 12 + 1}/2/2024" for i in N]
    widget = opened(canvas, table("a", date=dates, a_m=N / 3, b_m=N / 7, b_n=N / 9))
    assert "day or the month first" in str(widget.Error.failed)
    assert not widget.roles_box.day_box.isHidden()
    canvas.choose(widget.roles_box.day_box, "Day first (31/12)")
    assert np.diff(canvas.output(widget.Outputs.data).get_column("date"))[0] == 86400


def saved(**renamed):
    data = study(label=np.arange(120) % 2)
    frame = pd.DataFrame(data.X, columns=[variable.name for variable in data.domain.attributes])
    settings = {"chosen_roles": {"target": "activity", "group": "subject"}, "moved_columns": {"a_3": []}}
    return read(frame.rename(columns=renamed)), settings


def test_saved_choices_follow_respelled_names_and_an_unticked_column_raises_no_warning(canvas):
    data, settings = saved(activity="Activity", subject="SUBJECT.", a_3="A.3")
    widget = opened(canvas, data, settings=settings)
    data, found = canvas.output(widget.Outputs.data), marks(canvas, widget)
    assert (data.domain.class_var.name, found.group, found.views["a"]) == (
        "Activity",
        "SUBJECT.",
        ["a_1", "a_2"],
    )
    assert data.domain["A.3"].attributes == {"multiview": []}
    assert str(widget.Warning.coverage) == "In no view, and so not used: 'label'."


@pytest.mark.parametrize("column", ["activity", "subject", "a_3"])
def test_a_saved_choice_that_is_gone_stops_the_widget_until_it_is_replaced(canvas, column):
    data, settings = saved(**{column: "a_new"})
    widget = opened(canvas, data, settings=settings)
    assert canvas.output(widget.Outputs.data) is None
    assert f"'{column}'" in str(widget.Error.failed)
    if column == "a_3":
        widget.editor.forget_button.click()
    else:
        canvas.choose(widget.combos["target" if column == "activity" else "group"], "a_new")
    assert canvas.output(widget.Outputs.data) is not None


def test_the_filter_shows_one_views_columns(canvas):
    editor = opened(canvas, study()).editor
    canvas.choose(editor.kind_box, "In the selected view")
    editor.views_table.selectRow(1)
    assert editor.columns_model.listed == ["b_1", "b_2", "b_3"]


@pytest.mark.parametrize(("key", "rows"), [("id", ORDER), ("", N)])
def test_the_key_of_format_1_still_holds(canvas, key, rows):
    rival = {"id": IDS, "barcode": ORDER + 500} if key else {}
    tables = both({"id": IDS} | ({"barcode": N + 500} if key else {}), rival, rows)
    widget = opened(canvas, *tables.values(), settings={"chosen_roles": {"id": key}, "__version__": 1})
    assert matched_rows(canvas.output(widget.Outputs.data)) == 40
    assert widget.tables_box.key_boxes["a"].currentText() == (key or "(position)")


@pytest.mark.parametrize("text", ["x: 3-4", "3-4; 3"])
def test_the_ranges_of_format_1_still_count_columns(canvas, text):
    data = study()
    data = data.transform(
        type(data.domain)([v.renamed(str(i + 3)) for i, v in enumerate(data.domain.attributes)])
    )
    widget = opened(
        canvas, data, settings={"source": "ranges", "arguments": {"ranges": text}, "__version__": 1}
    )
    assert next(iter(marks(canvas, widget).views.values())) == ["5", "6"]
