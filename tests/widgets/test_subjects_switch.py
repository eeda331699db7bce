"""Each widget that sends a learner, with Orange's own Test and Score and Predictions."""

import pytest
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore

from orangecontrib.multiview.widgets.owensemble import OWEnsemble
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking

from ..integration.test_known_subjects import study

each_widget = pytest.mark.parametrize("kind", [OWMultiViewStacking, OWEnsemble, OWKnowledgeChunks])


@each_widget
def test_test_and_score_names_the_setting_until_the_switch_is_on(canvas, kind):
    widget, scoring = canvas.open(kind), canvas.open(OWTestAndScore)
    canvas.send(scoring.Inputs.train_data, study())

    def error():
        canvas.send(scoring.Inputs.learner, canvas.output(widget.Outputs.learner), 1, wait=False)
        canvas.qtbot.waitUntil(lambda: all(slot.results is not None for slot in scoring.learners.values()))
        return " ".join(map(str, scoring.Error.active))

    assert "choose 'Cross validation by feature' and 'who'" in error()
    widget.controls.allow_known_subjects.click()
    assert error() == ""
    assert "Scoring on known subjects" in canvas.report(widget)
    assert canvas.reopen(widget).allow_known_subjects


@each_widget
@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.core.exceptions.LeakageWarning")
def test_the_model_output_predicts_known_subjects(canvas, kind):
    widget, predictions, data = canvas.open(kind), canvas.open(OWPredictions), study()
    canvas.send(widget.Inputs.data, data[:20])
    model = canvas.output(widget.Outputs.model)
    canvas.send(predictions.Inputs.predictors, model, 1)
    canvas.send(predictions.Inputs.data, data[20:])
    assert predictions.predictors[0].results.predicted[0].tolist() == model(data[20:]).tolist()
