"""Inputs come, go and change at random, mostly before the last change has been worked through."""

import re

import numpy as np
import pytest
from Orange.data import Table
from Orange.modelling import KNNLearner, TreeLearner
from Orange.preprocess import Normalize

from orangecontrib.multiview import assign_views
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..apis import as_table, two_views
from ..integration.test_stacking import regression_data
from ..learners.joining.test_joining import mice

IRIS = assign_views(Table("iris"))[::3]
TABLES = [
    None,
    IRIS,
    IRIS[:0],
    IRIS[:10],
    Table("zoo"),
    assign_views(as_table(*two_views(45))),
    assign_views(as_table(*regression_data(40))),
]
LEARNERS = [None, TreeLearner(), KNNLearner(n_neighbors=3), KNNLearner(n_neighbors=500)]
INPUTS = {
    OWViewSplitter: {
        "data": [*TABLES, mice()["gene"]],
        "more_data": [None, None, mice()["lipid"], IRIS],
        "mapping": [None, IRIS],
    },
    OWMultiViewStacking: {
        "data": TABLES,
        "learners": LEARNERS,
        "meta_learner": LEARNERS,
        "preprocessor": [None, Normalize()],
    },
    OWPerViewEvaluation: {"data": TABLES, "learner": LEARNERS, "test_data": TABLES},
}
MULTIPLE = ("more_data", "learners")


def state(canvas, widget):
    """Its errors, and the tables that it has sent."""
    outputs = {name: canvas.output(signal) for name, signal in vars(widget.Outputs).items()}
    tables = {
        name: each and np.nan_to_num(each.X).round(6).tolist()
        for name, each in outputs.items()
        if isinstance(each, Table | None)
    }
    # Where several fits fail side by side, the message names whichever view and fold came first.
    return [re.sub(r"(?<=failed on view ).*", "", str(message)) for message in widget.Error.active], tables


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", INPUTS)
def test_it_always_ends_as_a_fresh_widget_would(canvas, kind, seed):
    generator = np.random.default_rng(seed)
    widget, given = canvas.open(kind, {"k": 3}), {}

    def send(target, name, link, value, wait):
        canvas.send(getattr(target.Inputs, name), value, *([link] if name in MULTIPLE else []), wait=wait)

    for step in range(1, 25):
        name = generator.choice(["data", *INPUTS[kind]])
        link, values = int(generator.integers(2)) if name in MULTIPLE else 0, INPUTS[kind][name]
        given[name, link] = values[generator.integers(len(values))]
        send(widget, name, link, given[name, link], wait=generator.random() < 0.2)
        canvas.qtbot.wait(int(generator.integers(15)))
        if step % 6 == 0:
            fresh = canvas.reopen(widget)
            for (name, link), value in given.items():
                send(fresh, name, link, value, wait=False)
            assert state(canvas, widget) == state(canvas, fresh)
            assert all(message.tb is None for message in widget.Error.active), widget.Error.failed.tb
            canvas.report(widget)
