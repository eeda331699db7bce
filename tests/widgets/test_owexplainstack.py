import pickle

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGraphicsSimpleTextItem
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, views_of
from orangecontrib.multiview.widgets.explanation.pages import _steps
from orangecontrib.multiview.widgets.owexplainstack import OWExplainStack

from .test_owoobimportance import click, saved_texts


def opened(canvas, data, model=None, **settings):
    widget = canvas.open(OWExplainStack, settings or None)
    widget.show()
    canvas.send(widget.Inputs.model, model or MultiViewStackingLearner()(data))
    canvas.send(widget.Inputs.data, data)
    return widget


def texts(widget):
    items = widget.plot_view.plot.items(Qt.AscendingOrder)
    return [item.text() for item in items if isinstance(item, QGraphicsSimpleTextItem)]


def test_the_outputs_are_those_of_a_script(canvas, iris):
    widget = opened(canvas, iris)
    expected = widget.model.feature_importances(iris)
    assert (
        pytest.approx(expected.X[np.argsort(-expected.X[:, 0])])
        == canvas.output(widget.Outputs.importances).X
    )
    assert canvas.output(widget.Outputs.contributions) is None
    canvas.choose(widget.class_box, "Iris-virginica")
    assert "Favours Iris-virginica when" in texts(widget)
    log_odds = 1.5 * widget.model.contributions(iris)[0][:, :, 2]
    assert pytest.approx(log_odds, abs=1e-4) == canvas.output(widget.Outputs.contributions).X
    widget.controls.count.setValue(2)
    assert sorted(text for text in texts(widget) if "al " in text) == ["petal length", "petal width"]
    canvas.send(widget.Inputs.data, None)
    assert canvas.output(widget.Outputs.importances) is None
    assert not texts(widget)


def test_clicks_send_columns_and_choices_outlast_saving(canvas, iris):
    widget = opened(canvas, iris)
    canvas.choose(widget.class_box, "Iris-setosa")
    click(widget, "petal width")
    widget.tabs.setCurrentIndex(1)
    widget.controls.row.setValue(150)
    canvas.settle(widget)
    click(widget, "sepal length = 5.9", Qt.ControlModifier)
    again = canvas.reopen(widget)
    canvas.send(again.Inputs.data, iris)
    canvas.send(again.Inputs.model, widget.model)
    assert views_of(canvas.output(again.Outputs.selected_data)) == {
        "sepal": ["sepal length"],
        "petal": ["petal width"],
    }
    assert "Row 150: log-odds of Iris-setosa" in texts(again)
    canvas.send(again.Inputs.data, iris[:3])
    assert "Row 3: log-odds of Iris-setosa" in texts(again)


@pytest.mark.parametrize("name", ["heart_disease", "housing"])
def test_the_waterfall_leads_from_the_prior_to_the_prediction(canvas, name):
    data = assign_views(Table(name)[::2], [range(6), range(6, 13)])
    widget = opened(canvas, data)
    report, output = widget.explanation, int(name == "heart_disease")
    steps = _steps(report, report.stories[0], output, 3)
    headings = [step for step in steps if step.is_heading]
    assert [step.start for step in headings[1:-1]] == pytest.approx([step.end for step in headings[:-2]])
    assert sum(step.choice is not None for step in steps) == 3
    ends = np.array([steps[0].end, steps[-1].end])
    predicted = widget.model(data[0], Model.Probs)[1] if output else widget.model(data[0])
    assert (1 / (1 + np.exp(-ends)) if output else ends) == pytest.approx([data.Y.mean(), predicted])


def test_stability_refits_even_a_saved_model(canvas, iris):
    widget = opened(canvas, iris, pickle.loads(pickle.dumps(MultiViewStackingLearner()(iris))))
    widget.controls.test_stability.click()
    table = canvas.output(widget.Outputs.importances)
    assert table.X[:2, -1].tolist() == [1, 1]
    assert "Reliable" in texts(widget)
    canvas.send(widget.Inputs.data, iris.transform(Domain(iris.domain.attributes)))
    assert "needs 'iris'" in str(widget.Error.failed)
    assert "Reliable" not in canvas.output(widget.Outputs.importances).domain


def test_estimates_and_wrong_inputs_are_named(canvas, iris):
    widget = opened(canvas, iris, MultiViewStackingLearner(NaiveBayesLearner(), k=2)(iris))
    assert widget.Information.estimate.is_shown()
    canvas.send(widget.Inputs.data, iris[:, 1:])
    assert "sepal length" in str(widget.Error.failed)
    canvas.choose(widget.absent_box, "Count as missing")
    assert len(canvas.output(widget.Outputs.importances)) == 4
    assert "counted as missing: 'sepal length'" in str(widget.Warning.about_data)
    canvas.send(widget.Inputs.model, NaiveBayesLearner()(iris))
    assert "no stack" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.importances) is None


def test_names_stay_text(canvas):
    widget = opened(canvas, assign_views(Table("iris"), {"<b>x</b>": "sepal*", "y": "petal*"}))
    widget.model.name = "<b>x"
    assert "<b>x</b>" in texts(widget)
    assert "<b>x" not in canvas.report(widget)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_feature_with_two_categories_names_the_one_that_raises_the_target(canvas, sign):
    generator = np.random.default_rng(0)
    codes, noise = np.arange(60) % 2, generator.normal(size=(2, 60))
    features = [DiscreteVariable("sex", ("female", "male")), ContinuousVariable("gene")]
    table = Table.from_numpy(
        Domain(features, ContinuousVariable("y")), np.c_[codes, noise[0]], 3 * sign * codes + noise[1]
    )
    shown = texts(opened(canvas, assign_views(table, {"clinical": "sex", "genes": "gene"})))
    assert {"female", "male"} & set(shown) == {"male" if sign > 0 else "female"}


def test_long_names_leave_every_column_in_sight_and_are_whole_when_saved(canvas, iris):
    long = "tetrahydro.beta.carboline.carboxylic.acid " * 4
    features = [ContinuousVariable(f"{long}{number}") for number in range(4)]
    target = DiscreteVariable("y", [f"{long}{letter}" for letter in "abc"])
    data = assign_views(Table.from_numpy(Domain(features, target), iris.X, iris.Y)[::4], [[0, 1], [2, 3]])
    widget = opened(canvas, data, test_stability=True)
    assert "Reliable" in texts(widget)
    assert "how often the feature was in the top" in widget.caption.text()
    for output, tab in ((0, 0), (1, 0), (1, 1)):
        canvas.choose(widget.class_box, widget.class_box.itemText(output))
        widget.tabs.setCurrentIndex(tab)
        assert widget.plot_view.plot.width() <= widget.plot_view.width()
    saved = widget.plot_view.for_saving
    assert any(long in item.text() for item in saved.items() if isinstance(item, QGraphicsSimpleTextItem))


def test_a_saved_figure_has_whole_views_classes_and_categories(canvas):
    view, label, category = (f"{word} of a very long name " * 5 + "end" for word in ("view", "class", "kind"))
    domain = Domain(
        [DiscreteVariable("kind", ["other", category]), ContinuousVariable("x")],
        DiscreteVariable("y", ["no", label]),
    )
    y = np.arange(40) % 2
    table = Table.from_numpy(domain, np.column_stack([y, np.arange(40) // 2]), y)
    widget = opened(canvas, assign_views(table, {view: ["kind"], "b": ["x"]}), row=2)
    assert {view, category, f"Favours {label} when"} <= set(saved_texts(widget))
    assert category not in texts(widget)
    widget.tabs.setCurrentIndex(1)
    assert {view, f"kind = {category}", f"Row 2: log-odds of {label}"} <= set(saved_texts(widget))


def test_a_number_has_no_class_to_choose(canvas):
    widget = opened(canvas, assign_views(Table("housing")[::8], [range(6), range(6, 13)]))
    assert widget.class_box.isHidden()
    assert "Raises MEDV when" in texts(widget)
    widget.tabs.setCurrentIndex(1)
    assert widget.caption.text().startswith("In this row, MEDV = 24.")


def test_with_many_absent_columns_the_way_out_comes_before_their_names(canvas):
    data = assign_views(Table("housing")[::8], [range(6), range(6, 13)])
    widget = opened(canvas, data[:, 3:], MultiViewStackingLearner()(data))
    first, second = str(widget.Error.failed).splitlines()
    assert first.startswith("3 of the model's 13 columns are absent. To count them as zero")
    assert "'CRIM'" in second
