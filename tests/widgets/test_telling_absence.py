import pytest

from orangecontrib.multiview import MultiViewStackingLearner
from orangecontrib.multiview.widgets.owexplainstack import OWExplainStack
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks
from orangecontrib.multiview.widgets.owoobimportance import OWOOBImportance

from ..integration.test_telling_absence import table

FINDING = "predicts the target by itself"


@pytest.mark.filterwarnings("ignore:Whether a row")
@pytest.mark.parametrize("kind", [OWOOBImportance, OWKnowledgeChunks, OWExplainStack])
def test_the_widget_and_its_report_name_a_telling_absence(canvas, kind):
    widget, data = canvas.open(kind), table()
    if kind is OWExplainStack:
        canvas.send(widget.Inputs.model, MultiViewStackingLearner()(data))
    canvas.send(widget.Inputs.data, data)
    assert any(FINDING in str(warning) for warning in widget.Warning.active)
    assert FINDING in canvas.report(widget)
    canvas.send(widget.Inputs.data, data[:, :-1] if kind is OWExplainStack else None)
    assert not any(FINDING in str(warning) for warning in widget.Warning.active)
    assert not list(widget.Error.active)
