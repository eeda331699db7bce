import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QLineEdit
from Orange.data import Table

from orangecontrib.multiview import assign_views, views_of
from orangecontrib.multiview.learners.marks import marks_of
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..faces import as_table, two_views


def study(**more):
    """As a plain CSV arrives: no target, and labels as numbers."""
    X, _ = two_views()
    return as_table(X.assign(subject=np.arange(120) // 10, activity=np.arange(120) % 3 + 1, **more))


@pytest.fixture
def widget(canvas):
    widget = canvas.open(OWViewSplitter)
    canvas.send(widget.Inputs.data, study())
    return widget


def marks(canvas, widget):
    return marks_of(canvas.output(widget.Outputs.data).domain)


def type_name(canvas, widget, name):
    editor = widget.editor.views_table.findChild(QLineEdit)
    QTest.keyClicks(editor, name)
    QTest.keyClick(editor, Qt.Key_Return)
    canvas.qtbot.waitUntil(lambda: widget.editor.current_view == name)


def rename(canvas, widget, name):
    widget.editor.views_table.edit(widget.editor.views_table.currentIndex())
    type_name(canvas, widget, name)


def test_it_proposes_views_and_the_subject_with_no_click(canvas, widget):
    found = marks(canvas, widget)
    assert (list(found.views), found.group) == (["a", "b"], "subject")
    assert widget.Warning.no_target.is_shown()
    assert "'activity'" in str(widget.Warning.coverage)


def test_the_user_picks_the_roles(canvas, widget):
    canvas.choose(widget.combos["target"], "activity")
    assert canvas.output(widget.Outputs.data).domain.class_var.values == ("1", "2", "3")
    assert not widget.Warning.active
    widget.as_classes_box.click()
    assert canvas.output(widget.Outputs.data).domain.class_var.is_continuous
    canvas.choose(widget.combos["group"], "(none)")
    canvas.choose(widget.combos["time"], "a_3")
    found = marks(canvas, widget)
    assert (found.group, found.time, found.views["a"]) == (None, "a_3", ["a_1", "a_2"])


def test_ticks_move_columns_in_and_out(canvas, widget):
    canvas.tick(widget.editor.columns_table, 0, 0)
    canvas.tick(widget.editor.columns_table, 3, 0)
    assert marks(canvas, widget).views == {"a": ["a_2", "a_3", "b_1"], "b": ["b_1", "b_2", "b_3"]}
    widget.editor.reset_button.click()
    assert marks(canvas, widget).views["a"] == ["a_1", "a_2", "a_3"]


def test_views_are_made_renamed_and_deleted(canvas, widget):
    widget.show()
    widget.editor.filter_edit.setText("_3")
    widget.editor.columns_table.selectAll()
    widget.editor.new_button.click()
    type_name(canvas, widget, "thirds")
    assert marks(canvas, widget).views["thirds"] == ["a_3", "b_3"]
    widget.editor.views_table.selectRow(0)
    widget.editor.delete_button.click()
    assert list(marks(canvas, widget).views) == ["thirds", "b"]


def test_edits_survive_reopening_on_a_file_with_more_columns(canvas, widget):
    canvas.choose(widget.combos["target"], "activity")
    canvas.settle(widget)
    canvas.tick(widget.editor.columns_table, 0, 0)
    rename(canvas, widget, "audio")
    canvas.send(widget.Inputs.data, None)
    reopened = canvas.reopen(widget)
    canvas.send(reopened.Inputs.data, study(a_4=1.5))
    data = canvas.output(reopened.Outputs.data)
    assert views_of(data)["audio"] == ["a_2", "a_3", "a_4"]
    assert data.domain.class_var.name == "activity"
    assert canvas.open(OWViewSplitter).moved_columns == {}


def test_marks_on_the_input_are_the_proposal(canvas, widget, iris):
    data = assign_views(iris, {"length": "*length", "width": "*width"})
    canvas.send(widget.Inputs.data, data)
    assert marks(canvas, widget).views == views_of(data)


def test_without_views_there_is_no_output(canvas, widget):
    canvas.send(widget.Inputs.data, Table("heart_disease"), wait=False)
    assert canvas.output(widget.Outputs.data, wait=False) is None
    assert canvas.output(widget.Outputs.data) is None
    assert widget.Warning.no_views.is_shown()


def test_a_spoilt_column_stops_it_until_it_is_left_out(canvas, widget):
    canvas.send(widget.Inputs.data, study(a_4=["kg", *map(str, range(119))]))
    assert "'a_4' should hold numbers, but row 1 has 'kg'" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.data) is None
    canvas.tick(widget.editor.columns_table, widget.editor.columns.index("a_4"), 0)
    assert marks(canvas, widget).views["a"] == ["a_1", "a_2", "a_3"]
    assert not widget.Error.active


def test_names_stay_text_in_the_label_and_the_report(canvas, widget):
    rename(canvas, widget, "<b>x</b>")
    canvas.settle(widget)
    assert widget.editor.hint.textFormat() == Qt.PlainText
    assert "&lt;b&gt;x&lt;/b&gt;" in canvas.report(widget)
    assert "<b>x</b>" not in canvas.report(widget)
