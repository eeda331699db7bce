"""Survival data through the widgets."""

from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..learners.joining.files import read
from ..learners.views.test_survival import is_right, patients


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
