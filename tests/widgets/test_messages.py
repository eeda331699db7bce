import pytest
from AnyQt.QtGui import QTextDocument
from Orange.widgets.widget import Msg
from orangewidget.workflow.widgetsscheme import user_message_from_state

from orangecontrib.multiview.widgets.common.base import ComputingWidget
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking


class Widget(ComputingWidget):
    name = "Warning"

    class Warning(ComputingWidget.Warning):
        unused = Msg("'{}' is in no view.")


def as_read(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText()


@pytest.mark.parametrize("name", ["<b>x</b>", "<img src='a.png'>", "R&D &amp; a<b", "two\nlines", "plain"])
def test_a_name_reads_as_typed_on_the_canvas_and_in_the_widget(canvas, name):
    widget, sentence = canvas.open(Widget), f"'{name}' is in no view."
    widget.Warning.unused(name)
    assert as_read(user_message_from_state(widget.Warning).contents) == sentence
    assert str(widget.Warning.unused) == sentence
    assert widget.message_bar.summarize().text == sentence.splitlines()[0]


def test_a_name_reads_as_typed_beside_another_message(canvas):
    widget = canvas.open(Widget)
    widget.Warning.unused("<b>x</b>")
    widget.show_missing_views({"<i>y</i>": 1})
    tooltip = as_read(widget.message_bar.toolTip())
    assert tooltip.count("'<b>x</b>'") == 2  # in the heading, and in the list
    assert "'<i>y</i>'" in tooltip


def test_advice_for_scripts_is_left_out(canvas, iris):
    settings = {"blending": "time", "min_train_size": 50, "max_train_size": 20}
    widget = canvas.open(OWMultiViewStacking, settings)
    canvas.send(widget.Inputs.data, iris)
    assert str(widget.Error.failed) == (
        "The minimum number of training rows is larger than the maximum. Change one of them."
    )
