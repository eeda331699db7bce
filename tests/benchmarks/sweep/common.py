"""The simulated study, and the timing of a widget."""

import numpy as np
import pandas as pd
from AnyQt import sip

from ..common import timed
from ..widgets import opened, run_until

VIEWS = {view: f"{view}_*" for view in ("survey", "blood", "scan")}


def study(n_rows):
    """Four classes, a subject for every five rows, 6 categorical and 39 numeric columns, and gaps."""
    generator = np.random.default_rng(n_rows)
    subject = np.arange(n_rows) // 5
    causes = generator.normal(size=(subject[-1] + 1, 6))[subject] + generator.normal(size=(n_rows, 6))
    y = (causes[:, 0] * causes[:, 1] > 0) + 2 * (causes[:, 2:].sum(axis=1) > 0)
    cells = causes @ generator.normal(size=(6, 45)) + 2 * generator.standard_t(4, size=(n_rows, 45))
    X = pd.DataFrame(cells, columns=[f"{view}_{number}" for view in VIEWS for number in range(15)])
    X = X.mask(generator.random(X.shape) < 0.02)
    for name in X.columns[:6]:
        X[name] = pd.qcut(X[name], 4, list("abcd")).astype(object)
    X.loc[generator.random(n_rows) < 0.1, X.columns[30:]] = np.nan
    return X.assign(subject=[f"s{each}" for each in subject]), np.array(list("wxyz"), dtype=object)[y]


def in_widget(kind, data, more=(), **settings):
    """From the data's arrival to the outputs, and the longest hold of the GUI thread."""
    widget = opened(kind, None)
    for name, value in settings.items():
        setattr(widget, name, value)

    def send():
        widget.set_data(data)
        for index, table in enumerate(more):
            widget.insert_more_data(index, table)
        widget.handleNewSignals()

    hold, seconds = timed(run_until, widget, send)
    widget.onDeleteWidget()
    sip.delete(widget)  # or the garbage collector would, on any thread
    return f"{seconds:.2f} ({hold:.2f})"
