import numpy as np
import pandas as pd
import pytest
from AnyQt.QtWidgets import QFileDialog
from Orange.data import Table, table_from_frame

from orangecontrib.multiview import ForestLearner, views_of, window_signals
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owsignalwindows import OWSignalWindows

from ..signal_files import motion, phone_and_watch, texts, write


@pytest.fixture
def widget(canvas, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(phone_and_watch(tmp_path)))
    widget = canvas.open(OWSignalWindows)
    widget.folder_button.click()
    canvas.settle(widget)
    return widget


def test_a_model_decides_how_new_recordings_are_cut(canvas, widget, tmp_path):
    training = window_signals(tmp_path, size=2, step=2)
    canvas.send(widget.Inputs.model, ForestLearner(2)(training))
    np.testing.assert_array_equal(canvas.output(widget.Outputs.data).X, training.X)
    size, step = widget.controls.window_size, widget.controls.window_step
    assert (size.value(), size.isEnabled(), step.text()) == (2, False, "As in training")
    step.setValue(1)
    assert len(canvas.output(widget.Outputs.data)) == 21
    canvas.send(widget.Inputs.model, ForestLearner(2)(Table("iris")))
    assert canvas.output(widget.Outputs.data) is None
    assert "did not come from Signal Windows" in str(widget.Error.failed)
    canvas.send(widget.Inputs.model, None)
    assert (size.isEnabled(), len(canvas.output(widget.Outputs.data))) == (True, 21)


def test_several_columns_of_0_and_1_can_be_chosen_as_the_label(canvas, widget):
    first = np.repeat([1, 0], 100)
    canvas.send(widget.Inputs.signals, table_from_frame(motion(tv=first, desk=1 - first, mood=first + 5)), 0)
    for name in ("mood", "tv", "desk"):
        canvas.choose(widget.role_list.boxes[name], "Label")
        canvas.settle(widget)
    assert widget.columns == {"tv": "label", "desk": "label"}
    canvas.choose(widget.role_list.boxes["mood"], "Ignored")
    assert canvas.output(widget.Outputs.data).domain.class_var.values == ("desk", "tv")


def test_a_folder_alone_gives_scores_by_subject(canvas, widget, tmp_path):
    table = canvas.output(widget.Outputs.data)
    np.testing.assert_array_equal(table.X, window_signals(tmp_path).X)
    assert widget.pattern_edit.placeholderText() == "{subject}/{subject}_{recording}_{sensor}.csv"
    assert widget.files.rows[1][0] == [
        "s1/s1_01_watch.csv",
        "s1",
        "s1 01",
        "watch_acc",
        "run, walk",
        "'time' in s, 25 Hz",
    ]
    evaluation = canvas.open(OWPerViewEvaluation)
    canvas.send(evaluation.Inputs.data, table)
    assert "3 folds by subject" in canvas.report(evaluation)
    assert widget.minimumSizeHint().width() <= 1280
    assert widget.minimumSizeHint().height() <= 720


def test_a_click_on_a_file_previews_its_recording(canvas, widget):
    table = canvas.output(widget.Outputs.data)
    assert widget.preview.name == "s1 01"
    widget.files_view.selectRow(4)
    assert canvas.output(widget.Outputs.data) is table
    assert (widget.preview.name, list(widget.preview.lines)) == ("s3 01", ["phone_acc", "watch_acc"])
    assert {"walk", "run"} <= {item.text() for item in widget.plot_view.plot.items() if hasattr(item, "text")}


def test_choices_overrule_the_guesses_and_are_saved(canvas, widget):
    widget.pattern = "*/{recording}_{sensor}.csv"
    canvas.choose(widget.role_list.boxes["acc_z"], "Ignored")
    canvas.settle(widget)
    table = canvas.output(canvas.reopen(widget).Outputs.data)
    assert "Subject" not in table.domain
    assert "watch_acc z mean" not in table.domain
    assert "watch_acc y mean" in table.domain


def test_a_bad_file_stops_the_output_and_is_listed_first(canvas, widget, tmp_path):
    write(tmp_path, {"s3/s3_02_phone.csv": "time;x\n0;1\n"})
    widget.commit.now()
    assert canvas.output(widget.Outputs.data) is None
    assert "'s3/s3_02_phone.csv': Its columns are separated by semicolons" in str(widget.Error.failed)
    assert widget.notice.text() == str(widget.Error.failed)
    assert widget.files.rows[0][0][0] == "s3/s3_02_phone.csv"


def test_tables_on_the_inputs_take_the_folders_place(canvas, widget):
    for link, name in enumerate(("acc", "gyro")):
        table = table_from_frame(motion(prefix=""))
        table.name = name
        canvas.send(widget.Inputs.signals, table, link)
    intervals = pd.DataFrame({"start": [0.0, 2.1], "end": [2.1, 4.0], "label": ["<b>a", "b"]})
    canvas.send(widget.Inputs.labels, table_from_frame(intervals))
    table = canvas.output(widget.Outputs.data)
    assert list(views_of(table)) == ["acc", "gyro"]
    assert texts(table, "label") == ["<b>a"] * 4 + ["b"] * 3
    assert "in time order, with a gap" in canvas.report(widget)


def test_new_settings_cancel_the_running_work(canvas, widget):
    for size in (0.5, 2):
        widget.controls.window_size.setValue(size)
    assert len(canvas.output(widget.Outputs.data)) == 21
