"""Marking, stacking, evaluation, ensembles and chunks."""

import pickle
from functools import partial

import numpy as np
from Orange.data import Domain

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.widgets.owensemble import OWEnsemble
from orangecontrib.multiview.widgets.owknowledgechunks import OWKnowledgeChunks
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owoobimportance import OWOOBImportance
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ...apis import as_table
from ..common import timed
from .common import VIEWS, in_widget, study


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
