import pickle
import time
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from Orange.data import Table

from orangecontrib.multiview import ChunkWarning, assign_views, load_sample
from orangecontrib.multiview.widgets.common.tables import BAR_ROLE
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks

from ..apis import as_table, two_views


@pytest.fixture
def widget(canvas, iris):
    widget = canvas.open(OWKnowledgeChunks, {"numeric": "ecut", "intervals": 3})
    canvas.send(widget.Inputs.data, iris)
    return widget


def column(widget, title):
    header, rows = widget.chunk_list.texts(10_000)
    return [row[header.index(title)] for row in rows]


def test_the_outputs(canvas, widget, iris):
    model = canvas.output(widget.Outputs.model)
    assert (model(iris) == iris.Y).mean() > 0.9
    assert canvas.output(widget.Outputs.chunks).get_column("label").tolist() == column(widget, "Label")
    features = canvas.output(widget.Outputs.features)
    np.testing.assert_array_equal(Table("iris").transform(features.domain).X, features.X)
    assert canvas.output(widget.Outputs.covered_data) is None

    learner = pickle.loads(pickle.dumps(deepcopy(canvas.output(widget.Outputs.learner))))
    pd.testing.assert_frame_equal(learner(Table("iris")).chunkdata(), model.chunkdata())  # it has the views

    canvas.send(widget.Inputs.data, None)
    outputs = widget.Outputs.model, widget.Outputs.chunks, widget.Outputs.features
    assert [canvas.output(output) for output in outputs] == [None] * 3
    assert column(widget, "Chunk") == []
    assert canvas.output(widget.Outputs.learner) is not None


def test_the_figures_are_said_to_be_of_the_training_rows(canvas, widget):
    assert "measured on the training rows" in widget.chunk_list.caption.text()
    assert "measured on the training rows" in canvas.report(widget)


def test_the_controls_set_the_learner(canvas):
    widget = canvas.open(OWKnowledgeChunks)
    canvas.choose(widget.options.numeric_box, "Bins of equal width")
    canvas.choose(widget.options.categorical_box, "Equals or differs from a value")
    widget.controls.max_len.setValue(0)
    widget.controls.min_conf.setValue(80)
    widget.controls.fit_weights.click()
    learner = canvas.output(widget.Outputs.learner)
    assert learner.preproc == ("bin5", "onehot", "onecold")
    assert (learner.max_len, learner.min_conf, learner.solver) == (None, 0.8, None)
    assert not widget.controls.balanced.isEnabled()


def test_filtering_and_sorting(canvas, widget):
    chunks, n_weighted = widget.chunk_list, len(column(widget, "Chunk"))
    chunks.all_box.click()
    assert len(column(widget, "Chunk")) > n_weighted
    canvas.choose(chunks.class_box, "Iris-virginica")
    canvas.choose(chunks.view_box, "sepal")
    assert set(column(widget, "Label")) == {"Iris-virginica", "¬Iris-virginica"}
    assert set(column(widget, "Views")) == {"sepal", "sepal, petal"}
    chunks.table.horizontalHeader().setSortIndicator(2, Qt.DescendingOrder)
    weights = [float(text) for text in column(widget, "Weight")]
    assert weights == sorted(weights, reverse=True)
    assert max(chunks.model.index(row, 2).data(BAR_ROLE)[0] for row in range(len(weights))) == 1


def test_a_selection_sends_its_rows_and_outlasts_sorting_and_saving(canvas, widget, iris):
    chunks = widget.chunk_list
    chunks.table.selectRow(0)
    name = column(widget, "Chunk")[0]
    assert canvas.output(widget.Outputs.covered_data).ids.tolist() == iris.ids[:50].tolist()
    chunks.table.horizontalHeader().setSortIndicator(2, Qt.AscendingOrder)
    (index,) = chunks.table.selectionModel().selectedRows(1)
    assert index.row() > 0
    assert index.data().replace("\n", " ") == name

    again = canvas.reopen(widget)
    canvas.send(again.Inputs.data, iris)
    assert len(canvas.output(again.Outputs.covered_data)) == 50

    canvas.choose(chunks.class_box, "Iris-virginica")
    assert canvas.output(widget.Outputs.covered_data) is None


def test_errors_and_warnings_come_and_go(canvas, widget, iris):
    canvas.send(widget.Inputs.data, Table("housing"))
    assert "numeric" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.model) is None
    with pytest.warns(UserWarning, match="In no view"):
        canvas.send(widget.Inputs.data, assign_views(iris, {"petal": "petal*"}))
    assert not widget.Error.failed.is_shown()
    (warning,) = widget.Warning.active
    assert "'sepal length'" in str(warning)
    assert canvas.report(widget).count("In no view") == 1
    canvas.send(widget.Inputs.data, Table("iris"))
    assert not list(widget.Warning.active)
    assert widget.chunk_list.view_box.isHidden()


def test_every_note_is_shown_without_its_advice_for_scripts(canvas):
    widget = canvas.open(OWKnowledgeChunks, {"effort": "quick"})
    watch = load_sample("watch")
    with pytest.warns(ChunkWarning):
        canvas.send(widget.Inputs.data, watch[watch.get_column("subject") == 0])
    for text in (str(widget.Warning.notes), canvas.report(widget)):
        assert "stopped short" in text
        assert "not cross-validated" in text
        assert "max_len" not in text


def test_users_text_stays_text(canvas, widget):
    X, y = two_views()
    data = as_table(X.rename(columns={"a_1": "a_<b>x</b>"}), "<b>" + y)
    canvas.send(widget.Inputs.data, assign_views(data, {"<b>v</b>": "a_*", "w": "b_*"}))
    report = canvas.report(widget)
    assert "a_&lt;b&gt;x" in report
    assert not any(text in report for text in ("<b>x", "<b>v", "<b>c"))
    assert "&lt;b&gt;c0" in widget.chunk_list.model.index(0, 0).data(Qt.ToolTipRole)


def test_a_long_search_is_cancelled_promptly(canvas, qtbot):
    widget = canvas.open(OWKnowledgeChunks, {"max_len": 0, "effort": "thorough"})
    cells = np.random.default_rng(0).random((2000, 200))
    data = as_table(pd.DataFrame(cells).add_prefix("x"), np.array(["a", "b"])[np.arange(2000) % 2])
    canvas.send(widget.Inputs.data, data, wait=False)
    qtbot.wait(300)
    running, start = widget.task.future, time.perf_counter()
    assert running.running()
    canvas.send(widget.Inputs.data, None)
    qtbot.waitUntil(running.done)
    assert time.perf_counter() - start < 3
    assert canvas.output(widget.Outputs.model) is None
