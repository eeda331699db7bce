import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QLineEdit
from Orange.data import Domain, StringVariable, Table

from orangecontrib.multiview import assign_views, views_of
from orangecontrib.multiview.learners.views.marks import marks_of
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..apis import as_table, two_views
from ..learners.joining.test_joining import mice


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


def test_dragging_moves_adds_and_makes_views(canvas, widget):
    editor = widget.editor
    widget.show()

    def drop(rows, view_row, *modifiers):
        point = editor.views_table.visualRect(editor.views_model.index(0, 0)).center()
        point += QPoint(0, view_row * editor.views_table.rowHeight(0))
        canvas.drop(editor.columns_table, rows, editor.views_table, point, *modifiers)
        return marks(canvas, widget).views

    assert drop([1, 2], 1) == {"a": ["a_1"], "b": ["a_2", "a_3", "b_1", "b_2", "b_3"]}
    assert drop([5], 0, Qt.ControlModifier)["a"] == ["a_1", "b_3"]
    assert drop([3], 6)["view"] == ["b_1"]
    assert editor.kind_box.itemText(2) == "In several views (1)"
    editor.kind_box.setCurrentIndex(1)
    assert editor.columns_model.listed == ["activity"]


def test_views_are_merged(canvas, widget):
    widget.editor.views_table.selectAll()
    widget.editor.merge_button.click()
    assert list(marks(canvas, widget).views) == ["a + b"]


def test_each_source_has_its_control_and_is_saved(canvas, widget):
    box = widget.source_box
    canvas.choose(widget.combos["target"], "activity")
    canvas.choose(box.source_box, "Suffix")
    assert list(marks(canvas, widget).views) == ["1", "2", "3"]
    canvas.choose(box.source_box, "Random subspaces")
    box.count_box.setValue(2)
    assert list(marks(canvas, widget).views) == ["subspace 1", "subspace 2"]
    canvas.choose(box.source_box, "Ranges of columns")
    for text, broken in (("x: 1-9", True), ("x: 1-2; y: 3-6", False)):
        box.text_edit.setText(text)
        QTest.keyClick(box.text_edit, Qt.Key_Return)
        assert (canvas.output(widget.Outputs.data) is None) == widget.Error.failed.is_shown() == broken
    reopened = canvas.reopen(widget)
    canvas.send(reopened.Inputs.data, study())
    assert marks(canvas, reopened).views["x"] == ["a_1", "a_2"]


def test_views_come_from_an_annotation_or_a_connected_mapping(canvas, widget):
    table = Table.from_list(
        Domain([], metas=[StringVariable("f"), StringVariable("v")]), [["a_1", "x"], ["b_1", "y"]]
    )
    canvas.send(widget.Inputs.mapping, table)
    assert marks(canvas, widget).views == {"x": ["a_1"], "y": ["b_1"]}
    data = study()
    data.domain["b_2"].attributes["assay"] = "rna"
    canvas.send(widget.Inputs.data, data)
    canvas.choose(widget.source_box.source_box, "Column annotation")
    canvas.settle(widget)
    canvas.choose(widget.source_box.key_box, "assay")
    assert marks(canvas, widget).views == {"rna": ["b_2"]}


def test_several_tables_are_joined_on_their_id(canvas, widget):
    gene, lipid = mice(lipid_rows=slice(1, None)).values()
    canvas.send(widget.Inputs.data, gene)
    canvas.send(widget.Inputs.more_data, lipid, 1)
    assert list(marks(canvas, widget).views) == ["gene", "lipid"]
    assert "'lipid' lacks 1 ID: '0'" in str(widget.Warning.unmatched)
    assert widget.editor.views_model.item(1, 2).text() == "1"
    canvas.choose(widget.tables_box.key_boxes["lipid"], "(position)")
    assert canvas.output(widget.Outputs.data) is None
    assert "differ in length" in str(widget.Error.failed)


def test_the_selected_view_and_the_summary_are_sent(canvas, widget):
    widget.editor.views_table.selectRow(1)
    assert [v.name for v in canvas.output(widget.Outputs.selected_view).domain.attributes] == [
        "b_1",
        "b_2",
        "b_3",
    ]
    assert canvas.output(widget.Outputs.summary).get_column("Columns").tolist() == [3, 3]


def test_an_ignored_subject_is_pointed_out(canvas, widget):
    canvas.choose(widget.combos["group"], "(none)")
    canvas.settle(widget)
    assert "not set as one: 'subject'" in str(widget.Warning.suspects)


def test_classes_that_are_partly_numbers_stay_classes(canvas):
    X, _ = two_views()
    widget = canvas.open(OWViewSplitter)
    canvas.send(widget.Inputs.data, as_table(X, np.resize(["4", "4", "1 to 3"], len(X))))
    assert canvas.output(widget.Outputs.data).domain.class_var.values == ("1 to 3", "4")
