"""Fitting, predicting and evaluating survival, with a baseline view and the test against chance."""

import numpy as np
import pandas as pd
from AnyQt import sip

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.widgets.owmultiviewpredictions import OWMultiViewPredictions
from orangecontrib.multiview.widgets.owmultiviewstacking import OWMultiViewStacking
from orangecontrib.multiview.widgets.owperviewevaluation import OWPerViewEvaluation

from ...apis import as_table
from ..common import timed
from ..widgets import opened, run_until
from .common import VIEWS, in_widget, study

#: Three folds are the default on the longest data. They also keep the other sizes short.
FOLDS, PERMUTATIONS = 3, 200
YEARS = [1, 3, 5]


def cohort(n_rows):
    """The features of `study`, and whole days until an event that about a third of the rows have."""
    X, generator = study(n_rows)[0].drop(columns="subject"), np.random.default_rng(n_rows + 1)
    signs = X[["survey_9", "blood_2", "scan_5"]].fillna(0).to_numpy() / 4
    days = (
        generator.weibull(1.5, n_rows) * 3000 * np.exp(-signs[:, 0] / 2 - np.tanh(signs[:, 1] * signs[:, 2]))
    )
    followed = generator.uniform(0, 3650, n_rows)
    return X, pd.DataFrame({"died": days < followed, "days": np.minimum(days, followed).round()})


def seconds(function, *arguments, **keywords):
    return f"{timed(function, *arguments, **keywords)[1]:.2f}"


def changes_in_widget(kind, data, *changes):
    """For each change in turn, the seconds until the outputs, and the longest hold of the GUI thread."""
    widget, cells = opened(kind, data), []
    for change in changes:
        hold, elapsed = timed(run_until, widget, lambda change=change: change(widget))
        cells.append(f"{elapsed:.2f} ({hold:.2f})")
    widget.onDeleteWidget()
    sip.delete(widget)
    return cells


def evaluate(widget):
    widget.k, widget.permutations = FOLDS, PERMUTATIONS
    widget.handleNewSignals()


def choose_baseline(widget):
    widget.baseline_box.setCurrentText("survey")
    widget.baseline_box.activated.emit(widget.baseline_box.currentIndex())


def features(n_rows):
    """For each feature: in the widget, in an Orange script, and in scikit-learn."""
    X, y = cohort(n_rows)
    plain = as_table(X.assign(days=y["days"]), np.where(y["died"], "dead", "alive"))
    data = multiview.assign_views(plain, VIEWS, duration="days", event="y")
    model, in_script = timed(multiview.MultiViewStackingLearner(), data)
    estimator, in_scikit = timed(estimators.MultiViewStackingSurvival(VIEWS).fit, X, y)
    yield "Survival: stack", in_widget(OWMultiViewStacking, data), f"{in_script:.2f}", f"{in_scikit:.2f}"

    def predict(widget):
        widget.set_model(model)
        widget.handleNewSignals()

    days = 365 * np.array(YEARS)
    yield (
        "Survival: curves of all rows",
        *changes_in_widget(OWMultiViewPredictions, plain, predict),
        seconds(model.predict_survival_function, plain, days),
        seconds(estimator.predict_survival_function, X, days),
    )
    yield "Survival: C of all rows", "", "", seconds(estimator.score, X, y)

    evaluation, baseline, chance = changes_in_widget(
        OWPerViewEvaluation,
        data,
        evaluate,
        choose_baseline,
        lambda widget: widget.controls.test_chance.click(),
    )
    # A script asks all its questions in one call. The widget answers each further one from the same fits.
    at_once = seconds(multiview.evaluate_views, data, k=FOLDS, baseline="survey", permutations=PERMUTATIONS)
    yield "Survival: three folds (in a script, with the next two)", evaluation, at_once, ""
    yield "Survival: adding a baseline view", baseline, "", ""
    yield "Survival: adding the test against chance", chance, "", ""
