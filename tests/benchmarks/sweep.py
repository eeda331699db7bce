"""Every feature through every interface, at three sizes, on data that nothing was tuned to."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
from AnyQt import sip
from Orange.data import Domain

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.widgets.owensemble import OWEnsemble
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owoobimportance import OWOOBImportance
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ..apis import as_table
from .common import header, row, timed
from .widgets import opened, run_until

SIZES = (500, 10_000, 100_000)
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


def features(n_rows):
    """For each feature: in the widget, in an Orange script, and in scikit-learn."""
    X, y = study(n_rows)
    plain = as_table(X, y)
    data = multiview.assign_views(plain, group="subject")
    named = as_table(X.assign(id=np.arange(n_rows)), y)
    parts = {
        view: named.transform(
            Domain([*named.domain.attributes[15 * i : 15 * i + 15], "id"], "y", source=named.domain)
        )
        for i, view in enumerate(VIEWS)
    }
    fitted = {}

    def seconds(name, function, *arguments, **keywords):
        fitted[name], elapsed = timed(function, *arguments, **keywords)
        return f"{elapsed:.2f}"

    first, *others = parts.values()
    time = partial(seconds, None)
    yield (
        "Marking views",
        in_widget(OWViewSplitter, plain),
        time(multiview.assign_views, plain, group="subject"),
        "",
    )
    yield "Joining", in_widget(OWViewSplitter, first, others), time(multiview.join_views, parts, "id"), ""
    yield (
        "Stack",
        in_widget(OWMultiViewStacking, data),
        seconds("model", multiview.MultiViewStackingLearner(), data),
        seconds("estimator", estimators.MultiViewStackingClassifier(VIEWS, group="subject").fit, X, y),
    )
    yield "Predicting all rows", "", time(fitted["model"], plain), time(fitted["estimator"].predict, X)
    yield (
        "Saving and loading",
        "",
        *(time(lambda n=n: pickle.loads(pickle.dumps(fitted[n]))) for n in ("model", "estimator")),
    )
    yield "Evaluation", in_widget(OWPerViewEvaluation, data), time(multiview.evaluate_views, data), ""
    for method, kind in [("bagging", "Bagged"), ("boosting", "Boosted"), ("forest", "Forest")]:
        learner = getattr(multiview, f"{kind}Learner")()
        yield method.title(), in_widget(OWEnsemble, data, method=method), time(learner, data), ""
    yield "Importance", in_widget(OWOOBImportance, data), time(multiview.OOBImportance(), data), ""
    chunks = partial(estimators.ChunkClassifier(views=VIEWS).fit, groups=X["subject"])
    yield (
        "Chunks",
        in_widget(OWKnowledgeChunks, data),
        time(multiview.ChunkLearner(), data),
        time(chunks, X, y),
    )


def sweep(_sets):
    header("Rows", "Feature", "Widget (longest hold)", "Orange script", "scikit-learn")
    for n_rows in SIZES:
        for cells in features(n_rows):
            row(n_rows, *cells)
