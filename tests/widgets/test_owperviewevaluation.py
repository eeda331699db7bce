from operator import attrgetter

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import KNNLearner
from Orange.data import Table
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owrocanalysis import OWROCAnalysis
from orangewidget.io import PdfFormat, PngFormat, SvgFormat

from orangecontrib.multiview import assign_views
from orangecontrib.multiview.core.evaluation.comparison import BestSubset
from orangecontrib.multiview.widgets.common.base import REPORT_WIDTH
from orangecontrib.multiview.widgets.common.tables import texts_of
from orangecontrib.multiview.widgets.evaluation.pages import subset_labels
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.plots.heatmap import HeatMap

from ..apis import as_table, two_views
from ..recording import RecordingLearner, numbered_rows

MODELS = ["sepal", "petal", "Concatenated", "Average", "Stack"]


@pytest.fixture
def widget(canvas, iris):
    widget = canvas.open(OWPerViewEvaluation, {"k": 3})
    canvas.send(widget.Inputs.data, iris)
    return widget


def test_it_shows_and_sends_the_scores(canvas, widget):
    scores = canvas.output(widget.Outputs.scores)
    assert scores.get_column("Model").tolist() == MODELS
    assert [widget.scores_model.item(row, 2).text() for row in range(5)] == [
        f"{x:.3f}" for x in scores.get_column("CA")
    ]


def test_confusion_matrix_and_roc_analysis_accept_the_results(canvas, widget):
    results = canvas.output(widget.Outputs.results)
    matrix, roc = canvas.open(OWConfusionMatrix), canvas.open(OWROCAnalysis)
    canvas.send(matrix.Inputs.evaluation_results, results)
    canvas.send(roc.Inputs.evaluation_results, results)
    assert (
        list(matrix.learners)
        == list(roc.classifier_names)
        == ["Stack", "Concatenated", "Average", "sepal", "petal"]
    )
    matrix.select_wrong()
    assert len(canvas.output(matrix.Outputs.selected_data)) == round(
        150 * (1 - widget.evaluation.scores.get_column("CA")[-1])
    )
    assert not roc.Error.active


def test_the_folds_are_a_saved_setting(canvas, widget):
    widget.controls.k.setValue(4)
    assert len(canvas.output(widget.Outputs.results).folds) == 4
    assert canvas.reopen(widget).k == 4


def test_a_new_input_drops_the_old_results_at_once(canvas, widget):
    canvas.send(widget.Inputs.learner, KNNLearner(), wait=False)
    assert canvas.output(widget.Outputs.scores, wait=False) is None
    assert widget.scores_model.rowCount() == 0
    canvas.send(widget.Inputs.data, None)
    assert canvas.output(widget.Outputs.scores) is None


def test_errors_are_shown(canvas, widget):
    canvas.send(widget.Inputs.data, Table("iris"))
    assert "View Splitter" in str(widget.Error.failed)


def test_regression_and_odd_names_reach_the_report(canvas, widget):
    canvas.send(
        widget.Inputs.data, assign_views(Table("housing"), {"<b>x</b>": range(6), "=1+1": range(6, 13)})
    )
    report = canvas.report(widget)
    assert all(text in report for text in ("RMSE", "&lt;b&gt;x&lt;/b&gt;", "=1+1"))


def click_cell(widget, page, row, column):
    widget.show()
    QTest.mouseClick(widget.tabs, Qt.LeftButton, pos=widget.tabs.tabRect(page).center())
    (item,) = (item for item in widget.plot_view.plot.items() if isinstance(item, HeatMap))
    point = widget.plot_view.mapFromScene(item.mapToScene(item.cell(row, column).center()))
    QTest.mouseClick(widget.plot_view.viewport(), Qt.LeftButton, pos=point)


def test_clicking_a_cell_sends_its_rows(canvas, widget, iris):
    click_cell(widget, 3, 0, 2)
    np.testing.assert_array_equal(canvas.output(widget.Outputs.selected_data).ids, iris.ids[100:])
    assert canvas.output(widget.Outputs.annotated_data).get_column("Selected").sum() == 50
    click_cell(widget, 4, 0, 1)
    selected = canvas.output(widget.Outputs.selected_data)
    assert len(selected) == round(150 * (1 - widget.evaluation.agreement.values[0, 1]))
    assert (selected.get_column("sepal says") != selected.get_column("petal says")).all()
    QTest.mouseClick(widget.plot_view.viewport(), Qt.LeftButton, pos=QPoint(2, 2))
    assert canvas.output(widget.Outputs.selected_data) is None


def texts_in(scene):
    return [item.text() for item in scene.items() if hasattr(item, "text")]


def test_clicking_a_subject_sends_its_rows(canvas, widget, iris):
    X, y = two_views()
    assert not widget.tabs.isTabVisible(5)
    canvas.send(
        widget.Inputs.data, assign_views(as_table(X.assign(who=np.arange(120) // 20), y), group="who")
    )
    click_cell(widget, 5, 4, 3)
    assert {str(row["who"]) for row in canvas.output(widget.Outputs.selected_data)} == {"3"}
    assert canvas.report(widget).count("<img") == 6
    assert "Accuracy by who" in texts_in(widget.plot_view.for_saving)
    assert canvas.reopen(widget).tabs.currentIndex() == 5
    canvas.send(widget.Inputs.data, iris)
    assert (widget.page_title, widget.tabs.isTabVisible(5)) == ("Scores", False)


def test_every_way_of_testing(canvas, widget, iris):
    canvas.send(widget.Inputs.learner, KNNLearner(1))
    for way, method in (
        ("Repeated cross validation", "3 folds, 3 times"),
        ("In time order", "3 folds in time order"),
    ):
        canvas.choose(widget.sampling_box, way)
        canvas.settle(widget)
        assert widget.evaluation.method == method
    canvas.choose(widget.sampling_box, "Test data")
    assert canvas.output(widget.Outputs.scores) is None
    assert widget.Warning.no_test_data.is_shown()
    canvas.send(widget.Inputs.test_data, iris[::5])
    assert "repeats training rows" in str(widget.Error.failed)
    canvas.send(widget.Inputs.data, iris[1::5])
    assert len(canvas.output(widget.Outputs.results).actual) == 30


@pytest.mark.parametrize("writer", [PngFormat, SvgFormat, PdfFormat])
def test_the_plots_save_as_images(widget, writer, tmp_path):
    sizes = set()
    for page in range(5):
        widget.tabs.setCurrentIndex(page)
        writer.write_image(
            str(path := tmp_path / f"{page}{writer.EXTENSIONS[0]}"), attrgetter(widget.graph_name)(widget)
        )
        sizes.add(path.stat().st_size)
    assert len(sizes) == 5
    assert widget.verdict.text().startswith("In log loss, the stack")


def test_a_report_of_many_subjects_fits_the_page(canvas):
    X, y = two_views()
    widget = canvas.open(OWPerViewEvaluation, {"k": 3})
    canvas.send(widget.Inputs.data, assign_views(as_table(X.assign(who=np.arange(120) // 3), y), group="who"))
    widths = []
    widget.report_plot = lambda _title, scene: widths.append(scene.width())
    widget.send_report()
    assert len(widths) == 6
    assert max(widths) < 1.06 * REPORT_WIDTH


def test_absent_columns_stop_it_until_the_user_chooses(canvas, widget, iris):
    canvas.choose(widget.sampling_box, "Test data")
    canvas.send(widget.Inputs.data, iris[::2])
    canvas.send(widget.Inputs.test_data, iris[1::2, 1:])
    assert "Absent columns" in str(widget.Error.failed)
    canvas.choose(widget.absent_box, "Count as missing")
    assert canvas.output(widget.Outputs.scores).get_column("CA")[-1] > 0.9
    assert canvas.reopen(widget).absent == "missing"
    for way in ("missing", "zero"):
        canvas.choose(widget.absent_box, f"Count as {way}")
        canvas.settle(widget)
        note = f"The test data lacked 1 column (1 of 2 in 'sepal'), which was counted as {way}."
        assert note in str(widget.Information.test_data)
        assert note in widget.evaluation.methods
    canvas.send(widget.Inputs.test_data, iris[1::2])
    assert "lacked" not in widget.evaluation.methods


def test_guessing_and_intervals_are_in_the_table_the_plot_the_output_and_the_report(canvas, widget):
    scores, (header, rows) = canvas.output(widget.Outputs.scores), texts_of(widget.scores_model)
    interval = "{:.3f} to {:.3f}".format(*(scores.get_column(f"CA {end}")[-1] for end in ("low", "high")))
    assert (header[-1], rows[4][-1]) == ("95% interval of CA", interval)
    assert rows[5][:3] == ["Guessing", "0.500", "0.333"]
    plotted = [item.text() for item in widget.plot_view.plot.items() if hasattr(item, "text")]
    assert {"Guessing", f"{rows[4][2]} ({interval})"} <= set(plotted)
    assert interval in canvas.report(widget)


def test_another_question_needs_no_new_fit(canvas, widget, log):
    canvas.send(widget.Inputs.data, assign_views(as_table(*numbered_rows()[:2])), wait=False)
    canvas.send(widget.Inputs.learner, RecordingLearner())
    n_fits, label = len(log), widget.class_box.itemText(1)
    canvas.choose(widget.class_box, label)
    canvas.choose(widget.baseline_box, "a")
    widget.controls.test_chance.click()
    canvas.settle(widget)
    assert len(log) == n_fits > 0
    _, baseline, chance = widget.verdict.text().splitlines()
    assert baseline.startswith("The other views")
    assert "The gain in accuracy is" in baseline
    canvas.choose(widget.score_box, "AUC")
    assert "The gain in AUC is" in widget.verdict.text()
    assert "1000 permutations" in chance
    assert f"for the class '{label}'" in widget.caption.text()
    reopened = canvas.reopen(widget)
    assert (reopened.target_class, reopened.baseline, reopened.stack_first) == (label, "a", True)
    widget.controls.k.setValue(2)
    assert len(canvas.output(widget.Outputs.results).folds) == 2


def test_a_class_or_baseline_that_new_data_lacks_is_shown_as_unset(canvas, widget):
    canvas.choose(widget.class_box, "Iris-setosa")
    canvas.choose(widget.baseline_box, "sepal")
    canvas.send(widget.Inputs.data, assign_views(as_table(*two_views())))
    assert widget.class_box.currentIndex() == widget.baseline_box.currentIndex() == 0
    assert len(widget.evaluation.findings) == 1


def test_contributions_follow_their_own_score(canvas, widget):
    widget.tabs.setCurrentIndex(2)
    assert widget.score_box.currentText() == "LogLoss"
    canvas.choose(widget.score_box, "CA")
    assert widget.caption.text().startswith("You can drop sepal and keep petal, at a cost of")
    assert "in accuracy" in widget.caption.text()
    sent = canvas.output(widget.Outputs.contributions)
    np.testing.assert_array_equal(sent.X, widget.evaluation.contributions_in("CA").X)


def test_subjects_are_left_out_by_name_and_scored(canvas, widget):
    X, y = two_views()
    canvas.choose(widget.sampling_box, "Leave one subject out")
    canvas.settle(widget)
    assert "needs subjects" in str(widget.Error.failed)
    canvas.send(
        widget.Inputs.data, assign_views(as_table(X.assign(who=np.arange(120) // 30), y), group="who")
    )
    assert canvas.output(widget.Outputs.subject_scores).get_column("Subject").tolist() == list("0123")
    assert len(canvas.output(widget.Outputs.results).folds) == 4


def test_the_methods_are_copied_and_reported(canvas, widget):
    widget.copy_button.click()
    assert QApplication.clipboard().text() == widget.evaluation.methods
    assert "stratified 3-fold cross-validation" in canvas.report(widget)


def test_a_saved_plot_has_whole_labels(canvas, widget, iris, tmp_path):
    name = "Sepal length and width, as measured by Anderson on the Gaspe Peninsula"
    canvas.send(widget.Inputs.data, assign_views(iris, {name: "sepal*", "petal": "petal*"}))
    SvgFormat.write_image(str(path := tmp_path / "plot.svg"), attrgetter(widget.graph_name)(widget))
    assert name in path.read_text(encoding="utf-8")
    widget.show()
    for width, is_whole in ((1200, True), (500, False)):
        widget.plot_view.setFixedWidth(width)
        assert (name in texts_in(widget.plot_view.plot)) == is_whole


def test_a_long_subset_of_views_is_named_by_what_it_adds_or_lacks():
    views = [f"accelerometer at site {number}" for number in range(7)]
    subsets = [BestSubset(views[:size], 0.6 if size == 1 else 1, {}, {}) for size in range(1, 8)]
    labels = subset_labels(subsets)
    assert labels[:3] == [
        f"1 view: {views[0]} (in 60% of the folds)",
        f"2 views: {views[0]}, {views[1]}",
        f"3 views: those above and {views[2]}",
    ]
    assert labels[5:] == [f"6 views: all but {views[6]}", "7 views: all"]


def test_a_released_workflow_keeps_the_order_of_its_models(canvas, iris):
    widget = canvas.open(OWPerViewEvaluation, {"k": 2, "page_title": "Scores", "__version__": 1})
    canvas.send(widget.Inputs.data, iris)
    assert canvas.output(widget.Outputs.results).learner_names == MODELS
    widget.controls.stack_first.click()
    assert canvas.output(widget.Outputs.results).learner_names[0] == "Stack"


def test_a_view_that_rows_lack_is_also_shown_on_the_rows_that_have_it(canvas, widget, iris):
    data = iris.copy()
    with data.unlocked():
        data.X[::3, 2:] = np.nan
    canvas.send(widget.Inputs.data, data)
    ((_, value, low, high),) = widget.evaluation.where_present.X
    assert f"petal {value:.3f} (95% interval {low:.3f} to {high:.3f}) on 100 rows" in widget.caption.text()
    assert f"{value:.3f} ({low:.3f} to {high:.3f})" in canvas.report(widget)
