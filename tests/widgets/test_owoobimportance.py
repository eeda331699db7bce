from operator import attrgetter

import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QGraphicsSimpleTextItem
from Orange.data import Table
from Orange.widgets.data.owrank import OWRank

from orangecontrib.multiview import OOBImportance, assign_views, views_of
from orangecontrib.multiview.widgets.owoobimportance import OWOOBImportance


@pytest.fixture
def widget(canvas, iris):
    widget = canvas.open(OWOOBImportance)
    widget.show()
    canvas.send(widget.Inputs.data, iris)
    return widget


def click(widget, label, modifiers=Qt.NoModifier):
    view = widget.plot_view
    (item,) = (i for i in view.plot.items() if isinstance(i, QGraphicsSimpleTextItem) and i.text() == label)
    QTest.mouseClick(
        view.viewport(), Qt.LeftButton, modifiers, view.mapFromScene(item.sceneBoundingRect().center())
    )


def saved_texts(widget):
    scene = attrgetter(widget.graph_name)(widget)
    return [item.text() for item in scene.items() if isinstance(item, QGraphicsSimpleTextItem)]


def selected(canvas, widget):
    data = canvas.output(widget.Outputs.selected_data)
    return data and [variable.name for variable in data.domain.attributes]


def test_the_scores_are_those_of_a_script_from_the_highest_down(canvas, widget, iris):
    assert canvas.output(widget.Outputs.scores).X[:, 0].tolist() == sorted(OOBImportance()(iris))[::-1]
    canvas.choose(widget.level_box, "Views")
    scores = canvas.output(widget.Outputs.scores)
    assert dict(zip(scores.metas[:, 0], scores.X[:, 0], strict=True)) == OOBImportance().of_views(iris)


def test_selected_bars_send_their_columns(canvas, widget, iris):
    assert selected(canvas, widget) is None
    click(widget, "sepal width")
    click(widget, "petal width", Qt.ControlModifier)
    assert selected(canvas, widget) == ["sepal width", "petal width"]
    click(widget, "sepal width", Qt.ControlModifier)
    assert selected(canvas, widget) == ["petal width"]
    click(widget, "sepal width", Qt.ShiftModifier)
    assert selected(canvas, widget) == ["sepal length", "sepal width", "petal width"]
    canvas.choose(widget.level_box, "Views")
    click(widget, "petal")
    widget = canvas.reopen(widget)
    canvas.send(widget.Inputs.data, iris)
    assert views_of(canvas.output(widget.Outputs.selected_data)) == {"petal": ["petal length", "petal width"]}


def test_data_without_views_shows_features(canvas, widget):
    canvas.choose(widget.level_box, "Views")
    canvas.send(widget.Inputs.data, Table("housing"))
    assert widget.Information.no_views.is_shown()
    assert canvas.output(widget.Outputs.scores).metas[0, 0] in ("RM", "LSTAT")
    canvas.send(widget.Inputs.data, Table("iris")[:50])
    assert "only one class" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.scores) is None


def test_a_saved_plot_has_whole_labels(canvas, widget):
    long = "relative abundance in stool " * 6 + "samples"
    canvas.send(widget.Inputs.data, assign_views(Table("iris"), {long: "sepal*", "y": "petal*"}))
    canvas.choose(widget.level_box, "Views")
    assert long in saved_texts(widget)


def test_names_stay_text(canvas, widget):
    canvas.send(widget.Inputs.data, assign_views(Table("iris"), {"<b>x</b>": "sepal*", "y": "petal*"}))
    canvas.choose(widget.level_box, "Views")
    click(widget, "<b>x</b>")
    assert "<b>" not in widget.legend.text()
    assert "<b>x" not in canvas.report(widget)


@pytest.mark.parametrize("name", ["heart_disease", "housing"])
def test_rank_takes_the_scorer(canvas, widget, name):
    data, rank = Table(name), canvas.open(OWRank)
    canvas.send(rank.Inputs.scorer, canvas.output(widget.Outputs.scorer), 1)
    canvas.send(rank.Inputs.data, data)
    scores = canvas.output(rank.Outputs.scores)
    assert scores.get_column("Out-of-bag importance") == pytest.approx(OOBImportance()(data))
