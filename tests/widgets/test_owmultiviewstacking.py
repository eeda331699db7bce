import pickle
import threading
from copy import deepcopy
from operator import attrgetter

import numpy as np
import pytest
from AnyQt.QtCore import QEvent, Qt
from AnyQt.QtWidgets import QGraphicsPathItem
from Orange.classification import KNNLearner, LogisticRegressionLearner, MajorityLearner, TreeLearner
from Orange.data import Table
from Orange.preprocess import Normalize
from Orange.widgets.evaluate.owparameterfitter import OWParameterFitter
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.model.owcalibratedlearner import OWCalibratedLearner
from Orange.widgets.model.owloadmodel import OWLoadModel
from Orange.widgets.model.owsavemodel import OWSaveModel
from orangewidget.workflow.widgetsscheme import WidgetsScheme

from orangecontrib.multiview import ChunkLearner, Holdout, TimeSeries, assign_views
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.learners.stacking import MultiViewStackingModel
from orangecontrib.multiview.widgets.common.column_picker import ColumnPicker
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking

from ..apis import as_table, two_views
from ..recording import RecordingLearner, numbered_rows
from .test_links import descriptions

AUTO, FIRST, SECOND = 2, 3, 4  # the grid's columns


@pytest.fixture
def widget(canvas, iris):
    widget = canvas.open(OWMultiViewStacking, {"k": 3})
    canvas.send(widget.Inputs.data, iris)
    return widget


def members(canvas, widget):
    return [(member.view, member.learner) for member in canvas.output(widget.Outputs.model).members]


def test_data_alone_gives_every_output(canvas, widget, iris):
    assert np.mean(canvas.output(widget.Outputs.model)(iris) == iris.Y) > 0.95
    features = canvas.output(widget.Outputs.meta_features)
    assert "petal: P(Iris-setosa)" in features.domain
    np.testing.assert_array_equal(features.ids, iris.ids)
    weights = canvas.output(widget.Outputs.view_weights)
    assert weights.get_column("View").tolist() == ["sepal", "petal", "All views"]
    assert [widget.grid.item(row, 4).text() for row in range(3)] == [f"{w:.2f}" for w in weights.X[:, 0]]


def test_without_data_it_is_a_plain_learner(canvas, iris):
    widget = canvas.open(OWMultiViewStacking)
    canvas.send(widget.Inputs.learners, TreeLearner(), 1)
    assert [member.learner for member in canvas.output(widget.Outputs.learner)(iris).members] == ["tree"] * 2
    assert canvas.output(widget.Outputs.model) is None


def test_unmarked_data_names_view_splitter(canvas, widget):
    canvas.send(widget.Inputs.data, Table("iris"))
    assert "View Splitter" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.model) is None


def test_the_grid_says_what_runs_where(canvas, widget):
    canvas.send(widget.Inputs.learners, TreeLearner(), 1)
    canvas.send(widget.Inputs.learners, KNNLearner(), 2)
    assert members(canvas, widget) == [
        ("sepal", "tree"),
        ("sepal", "knn"),
        ("petal", "tree"),
        ("petal", "knn"),
    ]
    canvas.tick(widget.grid_table, 0, FIRST)
    canvas.tick(widget.grid_table, 1, AUTO)
    assert members(canvas, widget) == [
        ("sepal", "knn"),
        ("petal", "Auto"),
        ("petal", "tree"),
        ("petal", "knn"),
    ]
    canvas.tick(widget.grid_table, 0, SECOND)
    assert members(canvas, widget)[0] == ("sepal", "Auto")
    canvas.tick(widget.grid_table, 0, AUTO)
    assert {view for view, _ in members(canvas, widget)} == {"petal"}


def test_the_wiring_survives_reopening_with_equal_names_in_another_order(canvas, widget, iris):
    canvas.send(widget.Inputs.learners, KNNLearner(1), 1)
    canvas.send(widget.Inputs.learners, KNNLearner(9), 2)
    canvas.tick(widget.grid_table, 0, FIRST)
    canvas.tick(widget.grid_table, 1, SECOND)
    reopened = canvas.reopen(widget)
    canvas.send(reopened.Inputs.learners, KNNLearner(9), 1)
    canvas.send(reopened.Inputs.learners, KNNLearner(1), 2)
    canvas.send(reopened.Inputs.data, iris)
    model = canvas.output(reopened.Outputs.model)
    assert [(m.view, m.model.skl_model.n_neighbors) for m in model.members] == [("sepal", 9), ("petal", 1)]
    assert reopened.k == 3


def test_the_wiring_follows_a_renamed_learner(canvas, widget):
    learner = TreeLearner()
    canvas.send(widget.Inputs.learners, learner, 1)
    canvas.tick(widget.grid_table, 0, FIRST)
    learner.name = "oak"
    canvas.send(widget.Inputs.learners, learner, 1)
    assert members(canvas, widget) == [("sepal", "Auto"), ("petal", "oak")]


def test_combiner_meta_learner_and_preprocessor(canvas, widget):
    canvas.choose(widget.combining.combiner_box, "Plain average")
    np.testing.assert_allclose(canvas.output(widget.Outputs.view_weights).X[:, 0], 1 / 3)
    canvas.send(widget.Inputs.meta_learner, TreeLearner())
    canvas.choose(widget.combining.meta_features_box, "Each view's label")
    widget.combining.pass_button.click()
    picker = widget.findChild(ColumnPicker)
    picker.list.setCurrentIndex(picker.list.model().index(3))
    picker.accept()
    given = canvas.output(widget.Outputs.model).meta_model.domain.attributes
    assert (given[0].name, given[-1].name) == ("sepal: says Iris-setosa", "petal width")
    canvas.send(widget.Inputs.meta_learner, None)
    canvas.send(widget.Inputs.learners, KNNLearner(), 1)
    canvas.send(widget.Inputs.preprocessor, Normalize())
    seen = canvas.output(widget.Outputs.model).members[0].model.skl_model._fit_X
    np.testing.assert_allclose(seen.std(axis=0), 1)


def test_the_rules_of_knowledge_chunks_on_top_are_listed(canvas, widget):
    canvas.send(widget.Inputs.meta_learner, ChunkLearner())
    assert widget.tabs.currentWidget() is widget.tabs.rules
    assert "petal says Iris-setosa" in canvas.report(widget)
    canvas.send(widget.Inputs.meta_learner, None)
    assert widget.tabs.count() == 1


def test_a_failing_learner_is_shown_and_leaves_no_model(canvas, widget):
    canvas.send(widget.Inputs.learners, KNNLearner(140), 1)
    assert "knn failed on view" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.model) is None
    canvas.send(widget.Inputs.learners, KNNLearner(5), 1)
    assert not widget.Error.active


class Gated(MajorityLearner):
    entered, opened, threads = threading.Event(), threading.Event(), set()

    def fit_storage(self, data):
        self.threads.add(threading.current_thread())
        self.entered.set()
        assert self.opened.wait(30)
        return super().fit_storage(data)


def test_it_fits_off_the_gui_thread_and_drops_stale_results(canvas, widget):
    canvas.send(widget.Inputs.learners, Gated(), 1, wait=False)
    assert Gated.entered.wait(30)
    assert canvas.output(widget.Outputs.model, wait=False) is None
    assert widget.processingState == 1
    canvas.send(widget.Inputs.data, assign_views(as_table(*two_views())), wait=False)
    Gated.opened.set()
    assert members(canvas, widget) == [("a", "gated"), ("b", "gated")]
    assert threading.main_thread() not in Gated.threads


def test_the_learner_is_free_of_the_widget_and_remembers_its_views(canvas, widget):
    canvas.send(widget.Inputs.learners, LogisticRegressionLearner(), 1)
    learner = canvas.output(widget.Outputs.learner)
    saved = pickle.dumps(learner)
    assert b"widgets" not in saved
    for twin in (pickle.loads(saved), deepcopy(learner)):
        assert list(twin(Table("iris")).view_weights) == ["sepal", "petal"]
    assert list(learner(assign_views(as_table(*two_views()))).view_weights) == ["a", "b"]


def test_the_learner_serves_test_and_score_fed_from_upstream(canvas, widget):
    tester = canvas.open(OWTestAndScore)
    tester.n_folds = 0
    canvas.send(tester.Inputs.train_data, Table("iris"))
    canvas.send(tester.Inputs.learner, canvas.output(widget.Outputs.learner), 1)
    results = canvas.case.get_output(tester.Outputs.evaluations_results, tester, wait=60_000)
    assert np.mean(results.predicted[0] == results.actual) > 0.9


def test_the_learner_serves_calibrated_learner_and_parameter_fitter(canvas, widget):
    X, y = two_views(60, 2)
    data = assign_views(as_table(X, y))
    canvas.send(widget.Inputs.learners, LogisticRegressionLearner(), 1)
    learner = canvas.output(widget.Outputs.learner)

    calibrated = canvas.open(OWCalibratedLearner)
    canvas.send(calibrated.Inputs.base_learner, learner)
    canvas.send(calibrated.Inputs.data, data)
    assert canvas.output(calibrated.Outputs.model)(data, 1).shape == (60, 2)

    fitter = canvas.open(OWParameterFitter, {"minimum": 2, "maximum": 3})
    canvas.send(fitter.Inputs.learner, learner)
    canvas.send(fitter.Inputs.data, data)
    assert not fitter.Error.active
    assert len(fitter.graph._FitterPlot__data) == 2


def test_the_model_is_saved_loaded_and_used_in_predictions(canvas, widget, iris, tmp_path):
    model = canvas.output(widget.Outputs.model)
    saver, loader, predictions = map(canvas.open, (OWSaveModel, OWLoadModel, OWPredictions))
    canvas.send(saver.Inputs.model, model)
    saver.filename = str(tmp_path / "stack.pkcls")
    saver.do_save()
    loader.add_path(saver.filename)
    loader.open_file()
    canvas.send(predictions.Inputs.data, Table("iris"))
    canvas.send(predictions.Inputs.predictors, canvas.output(loader.Outputs.model), 1)
    np.testing.assert_allclose(predictions.predictors[0].results.probabilities[0], model(iris, model.Probs))


def test_folds_are_enabled_only_while_a_learner_needs_them(canvas, widget):
    folds, (X, y) = widget.blending_box.controls["k"], two_views()
    canvas.send(widget.Inputs.data, assign_views(as_table(X.assign(who=np.arange(120) // 9), y), group="who"))
    assert widget.grid.item(0, 5).text() == "leave-one-subject-out"
    assert not folds.isEnabled()
    assert "Folds" not in canvas.report(widget)
    canvas.send(widget.Inputs.learners, KNNLearner(), 1)
    assert folds.isEnabled()
    canvas.send(widget.Inputs.learners, None, 1)
    canvas.send(widget.Inputs.data, assign_views(as_table(X.assign(day=np.arange(120)), y), time="day"))
    assert folds.isEnabled()


@pytest.fixture
def workflow(qapp):
    """A real workflow, and a function that links an output of its stacking widget to a new widget."""
    scheme = WidgetsScheme()
    node = scheme.new_node(descriptions()["Multi-View Stacking"])

    def link(output, name, input_):
        sink = scheme.new_node(descriptions()[name])
        return scheme.new_link(node, node.output_channel(output), sink, sink.input_channel(input_))

    yield scheme, scheme.widget_for_node(node), link
    scheme.clear()
    qapp.sendEvent(scheme, QEvent(QEvent.Close))


def test_advice_on_test_and_score_is_shown_only_where_it_applies(workflow):
    (scheme, widget, link), (X, y) = workflow, two_views()
    table = as_table(X.assign(who=np.arange(120) // 9), y)
    widget.set_data(assign_views(table, time="who"))
    widget.handleNewSignals()
    assert not list(widget.Information.active)
    to_tester = link("Learner", "Test and Score", "Learner")
    assert "ignores 'who'" in str(widget.Information.time)
    widget.set_data(assign_views(table, group="who"))
    widget.handleNewSignals()
    assert not list(widget.Information.active)  # Test and Score itself stops
    widget.controls.allow_known_subjects.click()
    assert widget.Information.groups.is_shown()
    scheme.remove_link(to_tester)
    assert not list(widget.Information.active)


@pytest.mark.parametrize("weights_are_linked", [False, True])
def test_the_model_does_not_wait_for_the_views_scores(workflow, qtbot, iris, monkeypatch, weights_are_linked):
    (scheme, widget, link), gate = workflow, threading.Event()
    weights_table = MultiViewStackingModel.weights_table
    monkeypatch.setattr(MultiViewStackingModel, "weights_table", lambda m: gate.wait(30) and weights_table(m))
    saver = scheme.widget_for_node(link("Model", "Save Model", "Model").sink_node)
    if weights_are_linked:
        link("View Weights", "Save Data", "Data")
    widget.set_data(iris)
    widget.handleNewSignals()
    qtbot.waitUntil(lambda: widget.fit.model is not None, timeout=30_000)
    assert widget.isInvalidated() == weights_are_linked
    if not weights_are_linked:
        qtbot.waitUntil(lambda: saver.data is widget.fit.model)
    widget.compare_button.click()  # it takes the place of the running work, and finishes that too
    gate.set()
    qtbot.waitUntil(lambda: widget.task is None, timeout=30_000)
    assert widget.grid.item(0, 3).text() != ""
    assert widget.fit.combiners is not None
    assert weights_are_linked or not scheme.signal_manager.has_pending()  # the model is not sent again


def test_names_stay_text_in_the_report(canvas, widget, iris):
    learner = TreeLearner()
    learner.name = "<i>y</i>"
    canvas.send(widget.Inputs.learners, learner, 1)
    canvas.send(widget.Inputs.data, assign_views(iris, {"<b>x</b>": "sepal*", "1": "petal*"}))
    report = canvas.report(widget)
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "<b>x</b>" not in report
    assert "<i>y</i>" not in report


def test_only_what_changed_is_refitted_here_and_in_test_and_score(canvas, widget, log):
    def fits_after(signal, value, *link):
        log.clear()
        canvas.send(signal, value, *link)
        canvas.send(tester.Inputs.learner, canvas.output(widget.Outputs.learner), 1)
        canvas.case.get_output(tester.Outputs.evaluations_results, tester, wait=60_000)
        return sorted({fit.tag for fit in log})

    data = assign_views(as_table(*numbered_rows()[:2]))
    tester = canvas.open(OWTestAndScore)
    tester.n_folds = 0
    canvas.send(tester.Inputs.train_data, data)
    canvas.send(widget.Inputs.data, data)
    canvas.send(widget.Inputs.learners, RecordingLearner("on a"), 1)
    canvas.send(widget.Inputs.learners, RecordingLearner("on b"), 2)
    canvas.tick(widget.grid_table, 1, FIRST)
    canvas.tick(widget.grid_table, 0, SECOND)
    assert fits_after(widget.Inputs.data, data) == ["on a", "on b"]
    assert fits_after(widget.Inputs.meta_learner, RecordingLearner("meta")) == ["meta"]
    assert fits_after(widget.Inputs.learners, RecordingLearner("new"), 2) == ["meta", "new"]


def test_every_combiner_is_offered_and_gives_weights_by_class(canvas, widget):
    assert [
        widget.combining.combiner_box.itemData(i) for i in range(widget.combining.combiner_box.count())
    ] == list(COMBINERS)
    canvas.choose(widget.combining.combiner_box, "Weights by class")
    table = canvas.output(widget.Outputs.member_weights)
    assert table.get_column("Weight for Iris-setosa").sum() == pytest.approx(1)


def test_each_way_of_holding_out_shows_its_own_controls_and_is_saved(canvas, widget):
    box = widget.blending_box
    widget.show()
    assert [name for name, control in box.controls.items() if control.isVisible()] == ["k"]
    canvas.choose(box.way_box, "Holdout")
    box.controls["holdout_percent"].setValue(40)
    box.controls["refit"].click()
    assert [name for name, control in box.controls.items() if control.isVisible()] == [
        "holdout_percent",
        "refit",
    ]
    assert len(canvas.output(widget.Outputs.meta_features)) == 60
    assert canvas.reopen(widget).create_learner().blending == Holdout(0.4, refit=False)
    canvas.choose(box.way_box, "Time series")
    box.controls["min_train_size"].setValue(110)
    box.controls["offset"].setValue(5)
    assert canvas.output(widget.Outputs.learner).blending == TimeSeries(110, offset=5)
    assert "Rows skipped:</b> 5" in canvas.report(widget)


def test_one_widgets_stack_runs_on_each_view_of_anothers(canvas, widget, iris):
    canvas.send(widget.Inputs.data, assign_views(iris, {str(i): [i] for i in range(4)}))
    canvas.send(widget.Inputs.learners, TreeLearner(), 1)
    outer = canvas.open(OWMultiViewStacking, {"k": 2})
    canvas.send(outer.Inputs.learners, canvas.output(widget.Outputs.learner), 1)
    canvas.send(outer.Inputs.meta_learner, canvas.output(widget.Outputs.learner))
    canvas.send(outer.Inputs.data, iris)
    model = canvas.output(outer.Outputs.model)
    assert [list(member.model.views) for member in model.members] == [["0", "1"], ["2", "3"]]
    assert list(model.meta_model.views) == ["all"]


def test_it_says_how_many_rows_lack_a_view(canvas, widget):
    X, y = two_views()
    X.iloc[:7, :3] = np.nan
    canvas.send(widget.Inputs.data, assign_views(as_table(X, y)))
    assert "'a' is missing in 7 rows" in str(widget.Information.missing_views)


def test_the_wiring_follows_a_renamed_view(canvas, widget, iris):
    canvas.send(widget.Inputs.learners, TreeLearner(), 1)
    canvas.tick(widget.grid_table, 0, FIRST)
    canvas.send(widget.Inputs.data, None)
    canvas.send(widget.Inputs.data, assign_views(iris, {"leaf": "sepal*", "petal": "petal*"}))
    assert members(canvas, widget) == [("leaf", "Auto"), ("petal", "tree")]


def test_the_diagrams_lines_are_as_wide_as_the_weights(canvas, widget):
    weights = canvas.output(widget.Outputs.view_weights).get_column("Weight")
    paths = [item for item in widget.tabs.diagram.plot.items() if isinstance(item, QGraphicsPathItem)]
    widths = sorted(path.pen().widthF() for path in paths if path.pen().capStyle() == Qt.FlatCap)
    np.testing.assert_allclose(widths, np.maximum(1, np.sort(weights) / weights.max() * 13))
    assert "<img" in canvas.report(widget)


def test_one_click_compares_the_combiners_and_leaves_the_outputs(canvas, widget):
    model = canvas.output(widget.Outputs.model)
    assert "petal says" in canvas.output(widget.Outputs.explanations).domain
    widget.compare_button.click()
    assert canvas.output(widget.Outputs.model) is model
    assert widget.tabs.currentWidget() is widget.tabs.combiners_table
    assert widget.tabs.combiners_model.rowCount() == len(COMBINERS)
    canvas.send(widget.Inputs.data, None)
    assert widget.tabs.count() == 1


def test_its_model_meets_data_that_lacks_a_column(canvas, widget, iris):
    with pytest.raises(ValueError, match="Absent columns"):
        canvas.output(widget.Outputs.model)(iris[:, 1:])
    canvas.choose(widget.absent_box, "Count as missing")
    predictions = canvas.open(OWPredictions)
    canvas.send(predictions.Inputs.data, iris[:, 1:])
    canvas.send(predictions.Inputs.predictors, canvas.output(widget.Outputs.model), 1)
    assert np.mean(predictions.predictors[0].results.predicted[0] == iris.Y) > 0.9


def test_only_columns_with_no_mark_are_warned_of(canvas, widget):
    data = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal length"})
    data.domain["petal width"].attributes.pop("multiview", None)
    canvas.send(widget.Inputs.data, data)
    assert "'petal width'" in str(widget.Warning.coverage)
    data.domain["petal width"].attributes["multiview"] = []
    canvas.send(widget.Inputs.data, data.copy())
    assert not widget.Warning.coverage.is_shown()


def test_the_switch_balances_classes_and_leaves_numbers_alone(canvas, widget):
    widget.controls.balanced.click()
    assert canvas.output(widget.Outputs.learner).class_weight == "balanced"
    assert "Balanced" in canvas.report(widget)
    X, _ = two_views()
    canvas.send(widget.Inputs.data, assign_views(as_table(X, X["a_1"] + X["b_1"])))
    assert not widget.controls.balanced.isEnabled()
    assert canvas.output(widget.Outputs.explanations) is not None


def test_a_balance_that_a_learner_asked_for_is_named(canvas, widget):
    assert not widget.Information.weighted.is_shown()
    canvas.send(widget.Inputs.learners, LogisticRegressionLearner(class_weight="balanced"), 1)
    assert "'logistic regression'" in str(widget.Information.weighted)


def test_the_model_is_sent_though_its_held_out_figures_fail(canvas, iris):
    widget = canvas.open(OWMultiViewStacking)
    canvas.send(widget.Inputs.learners, KNNLearner(25), 1)
    canvas.send(widget.Inputs.data, iris[::5])
    assert canvas.output(widget.Outputs.model) is not None
    assert "held-out figures need fits on fewer rows" in str(widget.Error.failed)


@pytest.mark.parametrize(("blending", "warns"), [("time", True), ("auto", False)])
def test_time_series_says_that_it_tests_known_subjects(canvas, blending, warns):
    X, y = two_views(60)
    data = assign_views(as_table(X.assign(who=np.arange(60) % 10), y), group="who")
    widget = canvas.open(OWMultiViewStacking, {"blending": blending, "k": 2})
    canvas.send(widget.Inputs.data, data)
    assert widget.fit.model is not None
    assert widget.Warning.known_subjects.is_shown() == warns


def test_the_saved_diagram_has_whole_labels(canvas):
    name = "Relative abundance of Faecalibacterium prausnitzii strain A2-165 in stool"
    widget = canvas.open(OWMultiViewStacking)
    canvas.send(widget.Inputs.data, assign_views(as_table(*two_views(30)), {name: "a_*", "b": "b_*"}))
    scene = attrgetter(widget.graph_name)(widget)
    assert any(name in item.text() for item in scene.items() if hasattr(item, "text"))
