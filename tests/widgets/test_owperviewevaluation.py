import pytest
from Orange.classification import KNNLearner
from Orange.data import Table
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owrocanalysis import OWROCAnalysis

from orangecontrib.multiview import assign_views
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation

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
    assert list(matrix.learners) == list(roc.classifier_names) == MODELS
    matrix.select_wrong()
    assert len(canvas.output(matrix.Outputs.selected_data)) == (results.predicted[0] != results.actual).sum()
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
