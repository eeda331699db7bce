"""The real widgets: how soon they answer, and how long they hold the GUI thread."""

import gc
import os
import time

import numpy as np
import pandas as pd
from Orange.classification import RandomForestLearner

from ..apis import as_table
from .common import header, row, timed, timing_sets
from .same_learners import marked_table

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from AnyQt.QtWidgets import QApplication

from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

APPLICATION = []


def opened(kind, data):
    if QApplication.instance() is None:
        APPLICATION.append(QApplication([]))
    widget = kind()
    widget.show()
    widget.set_data(data)
    QApplication.processEvents()
    return widget


def run_until(widget, change, done=None):
    """The longest time for which the GUI thread was busy."""
    longest = timed(change)[1]
    while not done() if done else widget.isInvalidated():
        time.sleep(0.001)
        longest = max(longest, timed(QApplication.processEvents)[1])
    assert not widget.Error.active
    return longest


def changing_the_combiner(sets):
    data = timing_sets(sets)[-1]
    header("Set", "Trees", "First fit", "To the average", "Back to the pool")
    for n_trees in (10, 100):
        widget = opened(OWMultiViewStacking, marked_table(data))
        widget.insert_learner(0, RandomForestLearner(n_trees, random_state=1))
        first = timed(run_until, widget, widget.handleNewSignals)[1]
        box = widget.combining.combiner_box
        later = [timed(run_until, widget, lambda box=box, i=i: box.setCurrentIndex(i))[1] for i in (1, 0)]
        row(
            data.name,
            n_trees,
            f"{first:.2f} s",
            *(f"{each:.3f} s: {first / each:.0f} times as fast" for each in later),
        )
        widget.onDeleteWidget()


def splitting_wide_data():
    names = [f"view{number % 5}_{number}" for number in range(50_000)]
    wide = as_table(
        pd.DataFrame(np.random.default_rng(0).normal(size=(200, 50_000)), columns=names),
        np.resize(["a", "b"], 200),
    )
    splitter = opened(OWViewSplitter, wide)
    early, shown = timed(run_until, splitter, splitter.handleNewSignals, lambda: splitter.editor.views)
    late, sent = timed(run_until, splitter, lambda: None)
    print(
        f"View Splitter shows 50,000 columns after {shown:.2f} s, and sends them after {shown + sent:.2f} s\n"
    )

    header("Widget", "Data", "Longest hold of the GUI thread", "Deleting it while it computes")
    row(splitter.name, "50,000 columns", f"{max(early, late) * 1000:.0f} ms", "")
    splitter.onDeleteWidget()


def responsiveness(sets):
    splitting_wide_data()
    gc.collect()  # or collecting its columns would count against the next widget
    data = timing_sets(sets)[-1]
    for kind in (OWViewSplitter, OWMultiViewStacking, OWPerViewEvaluation):
        widget = opened(kind, marked_table(data))
        longest = run_until(widget, widget.handleNewSignals)
        widget.set_data(marked_table(data)[1:])
        widget.handleNewSignals()
        time.sleep(0.2)
        row(widget.name, data.name, f"{longest * 1000:.0f} ms", f"{timed(widget.onDeleteWidget)[1]:.2f} s")
