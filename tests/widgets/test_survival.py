"""Survival data through the widgets."""

import pytest
from Orange.evaluation import CrossValidation
from Orange.widgets.evaluate.owpredictions import OWPredictions

from orangecontrib.multiview import MultiViewStackingLearner, assign_views
from orangecontrib.multiview.core.survival.outcomes import outcomes
from orangecontrib.multiview.core.survival.scores import harrell_c
from orangecontrib.multiview.widgets.owensemble import OWEnsemble
from orangecontrib.multiview.widgets.owexplainstack import OWExplainStack
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks
from orangecontrib.multiview.widgets.owmultiviewpredictions import OWMultiViewPredictions
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owoobimportance import OWOOBImportance
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..learners.joining.files import read
from ..learners.views.test_survival import DAYS, Y, is_right, patients


def splitter(canvas, frame, settings=None):
    widget = canvas.open(OWViewSplitter, settings)
    canvas.send(widget.Inputs.data, read(frame))
    return widget


def shown(widget):
    return [widget.combos[role].currentText() for role in ("target", "duration", "event")]


def test_view_splitter_proposes_survival_and_a_target_takes_its_place(canvas):
    widget = splitter(canvas, patients(("Living", "Dead")))
    assert shown(widget) == ["(none)", "OS.time", "OS"]
    assert widget.roles_box.value_box.currentText() == "happened if Dead"
    assert is_right(canvas.output(widget.Outputs.data))
    assert not list(widget.Warning.active)
    assert "Dead" in canvas.report(widget)

    canvas.choose(widget.combos["target"], "OS")
    canvas.choose(widget.combos["time"], "OS.time")
    assert canvas.output(widget.Outputs.data).domain.class_var.name == "OS"
    assert shown(widget) == ["OS", "(none)", "(none)"]
    assert "looks like a follow-up time" in str(widget.Warning.suspects)

    canvas.choose(widget.combos["duration"], "OS.time")
    assert is_right(canvas.output(widget.Outputs.data))
    canvas.choose(widget.combos["event"], "(none)")
    assert not canvas.output(widget.Outputs.data).domain.class_vars


def test_view_splitter_asks_which_value_is_the_event_and_remembers(canvas):
    frame = patients((2, 1)).rename(columns={"OS.time": "length", "OS": "end"})
    widget = splitter(canvas, frame)
    canvas.choose(widget.combos["duration"], "length")
    assert canvas.output(widget.Outputs.data) is None
    canvas.choose(widget.combos["event"], "end")
    assert canvas.output(widget.Outputs.data) is None
    assert "which value of 'end'" in str(widget.Error.failed)
    canvas.choose(widget.roles_box.value_box, "happened if 1")
    assert is_right(canvas.output(widget.Outputs.data))
    again = canvas.reopen(widget)
    canvas.send(again.Inputs.data, read(frame))
    assert is_right(canvas.output(again.Outputs.data))


def test_multi_view_stacking_fits_survival_and_refuses_a_combiner_of_classes(canvas):
    widget = canvas.open(OWMultiViewStacking)
    canvas.send(widget.Inputs.data, assign_views(read(patients())))
    assert "Risk group" in canvas.output(widget.Outputs.explanations).domain
    assert "Held-out Harrell's C" in canvas.output(widget.Outputs.view_weights).domain
    widget.compare_button.click()
    canvas.settle(widget)
    assert "Cox loss" in canvas.report(widget)
    losses = [widget.tabs.combiners_model.item(row, 1) for row in range(2)]
    assert min(losses, key=lambda item: float(item.text())).font().bold()
    canvas.choose(widget.combining.combiner_box, "Weights by class")
    assert canvas.output(widget.Outputs.model) is None
    assert "'class-weights' does not work on survival" in str(widget.Error.failed)


def test_per_view_evaluation_draws_the_risk_groups(canvas):
    widget = canvas.open(OWPerViewEvaluation, {"k": 3})
    canvas.send(widget.Inputs.data, assign_views(read(patients())))
    assert "Risk group" in canvas.output(widget.Outputs.annotated_data).domain
    for index in reversed(range(widget.tabs.count())):
        widget.tabs.setCurrentIndex(index)
    widget.tabs.setCurrentIndex([*map(widget.tabs.tabText, range(6))].index("Risk groups"))
    texts = [item.text() for item in widget.plot_view.plot.items() if hasattr(item, "text")]
    assert {"low risk", "high risk", "OS.time"} <= set(texts)
    assert any(text.startswith("Log-rank p") for text in texts)
    assert "Risk groups" in canvas.report(widget)


@pytest.mark.parametrize("kind", [OWEnsemble, OWKnowledgeChunks, OWOOBImportance])
def test_the_other_widgets_refuse_survival(canvas, kind):
    widget = canvas.open(kind)
    canvas.send(widget.Inputs.data, assign_views(read(patients())))
    assert "cannot predict survival" in str(widget.Error.failed)


def with_model(canvas, kind, frame):
    model, widget = (
        MultiViewStackingLearner()(assign_views(read(patients(("Living", "Dead"))))),
        canvas.open(kind),
    )
    canvas.send(widget.Inputs.model, model)
    canvas.send(widget.Inputs.data, read(frame))
    return model, widget


def test_multi_view_predictions_gives_the_risk_its_group_and_the_survival(canvas):
    frame = patients(("Living", "Dead"))
    model, widget = with_model(canvas, OWMultiViewPredictions, frame)
    widget.controls.time.setValue(100)
    widget.commit.now()
    table, data = canvas.output(widget.Outputs.predictions), read(frame)
    assert table.get_column("Risk") == pytest.approx(model(data))
    assert table.get_column("Risk group").tolist() == model.predict_risk_group(data).tolist()
    assert table.get_column("Survival at 100") == pytest.approx(
        model.predict_survival_function(data, 100)[:, 0]
    )
    assert canvas.output(widget.Outputs.scores).get_column("Harrell's C")[0] == harrell_c(
        model(data), outcomes(Y["event"], DAYS)
    )
    assert "Survival at 100" in canvas.report(widget)

    widget.controls.time.setValue(1e6)
    canvas.send(widget.Inputs.data, read(frame[["clinical_a", "clinical_b"]]))
    assert canvas.output(widget.Outputs.scores) is None
    assert "no event after" in str(widget.Warning.too_few)


def test_explain_stack_works_on_the_risk(canvas):
    _, widget = with_model(canvas, OWExplainStack, patients(("Living", "Dead")))
    texts = [item.text() for item in widget.plot_view.plot.items() if hasattr(item, "text")]
    assert any("log hazard ratio" in text for text in texts)
    widget.explanation.find_stability()
    reliable = widget.explanation.importance_table(with_stability=True)[:2]
    assert set(reliable.get_column("Feature")) == {"clinical_a", "gene_a"}


def test_oranges_predictions_works_on_known_subjects_and_a_test_on_them_is_refused(canvas):
    frame = patients()
    data = assign_views(read(frame.assign(who=[f"p{i // 2}" for i in range(len(frame))])), group="who")
    learner = MultiViewStackingLearner(known_subjects="error")
    model, widget = learner(data[::2]), canvas.open(OWPredictions)
    canvas.send(widget.Inputs.data, data[1::2])
    canvas.send(widget.Inputs.predictors, model, 1)
    assert not widget.Error.predictor_failed.is_shown()
    assert widget.predictors[0].results.unmapped_predicted == pytest.approx(model(data.X[1::2]))
    with pytest.raises(ValueError, match="too good for new subjects"):
        CrossValidation(k=2, stratified=False)(data, [learner], suppresses_exceptions=False)


def test_per_view_evaluation_scores_a_view_that_some_rows_lack(canvas):
    frame = patients()
    frame.loc[::3, frame.columns.str.startswith("gene")] = float("nan")
    widget = canvas.open(OWPerViewEvaluation, {"k": 3})
    canvas.send(widget.Inputs.data, assign_views(read(frame)))
    assert widget.evaluation.where_present.get_column("Harrell's C")[0] > 0.55
    assert "on only the rows that have the view" in canvas.report(widget)
