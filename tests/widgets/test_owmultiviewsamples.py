from html import escape

import pytest

from orangecontrib.multiview import load_sample, views_of
from orangecontrib.multiview.learners.views.marks import marks_of
from orangecontrib.multiview.samples import SAMPLES
from orangecontrib.multiview.widgets.common.tables import texts_of
from orangecontrib.multiview.widgets.owmultiviewsamples import OWMultiViewSamples
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter


def choose(canvas, widget, name):
    widget.sample_list.setCurrentRow(list(SAMPLES).index(name))
    return canvas.output(widget.Outputs.data)


def test_it_sends_digits_at_once_and_then_whatever_is_chosen(canvas):
    widget = canvas.open(OWMultiViewSamples)
    assert len(views_of(canvas.output(widget.Outputs.data))) == 6
    for name, sample in SAMPLES.items():
        assert tuple(views_of(choose(canvas, widget, name))) == sample.view_names
        assert (widget.about.text(), widget.credit.text()) == (sample.description, sample.credit)


def test_it_shows_subjects_time_and_gaps(canvas):
    widget = canvas.open(OWMultiViewSamples)
    choose(canvas, widget, "watch")
    assert widget.facts.text() == "490 rows from 7 subjects. The target, 'exercise', has 7 classes."
    choose(canvas, widget, "bikes")
    assert widget.facts.text() == "786 rows in time order. The target, 'rentals', is a number."
    choose(canvas, widget, "breast")
    assert widget.facts.text() == "320 rows. The duration is 'days', and the event is 'died'."
    choose(canvas, widget, "liver")
    assert texts_of(widget.views_model)[1][1:3] == [["blood", "4", "0"], ["exam", "3", "100"]]
    assert escape(SAMPLES["liver"].credit) in canvas.report(widget)


def test_the_last_of_several_quick_choices_wins(canvas):
    widget = canvas.open(OWMultiViewSamples)
    for row in range(len(SAMPLES)):
        widget.sample_list.setCurrentRow(row)
    assert canvas.output(widget.Outputs.data).name == list(SAMPLES.values())[-1].title


def test_a_workflow_holds_the_samples_name(canvas):
    widget = canvas.open(OWMultiViewSamples)
    choose(canvas, widget, "mice")
    assert widget.settingsHandler.pack_data(widget)["sample"] == "mice"
    widget = canvas.reopen(widget)
    assert canvas.output(widget.Outputs.data).name == widget.sample_list.currentItem().text()
    assert widget.sample == "mice"


def test_a_sample_from_another_release_is_an_error_and_not_other_data(canvas, qtbot):
    widget = canvas.open(OWMultiViewSamples, {"sample": "whales"})
    widget.show()
    widget.activateWindow()
    qtbot.waitUntil(widget.isActiveWindow)
    widget.sample_list.setFocus()
    assert canvas.output(widget.Outputs.data) is None
    assert "no sample 'whales'" in str(widget.Error.failed)
    assert "Credit" not in canvas.report(widget)
    assert len(choose(canvas, widget, "digits")) == 600
    assert not widget.Error.active


@pytest.mark.parametrize("name", SAMPLES)
def test_view_splitter_takes_a_sample_as_it_is(canvas, name):
    data, splitter = load_sample(name), canvas.open(OWViewSplitter)
    canvas.send(splitter.Inputs.data, data)
    assert marks_of(canvas.output(splitter.Outputs.data).domain) == marks_of(data.domain)
    assert [str(message) for message in (*splitter.Warning.active, *splitter.Error.active)] == []
