"""Joining untidy files, aligning a second cohort, and explaining a stack, on long and on wide data."""

import warnings

import numpy as np
import pandas as pd
from AnyQt import sip
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.widgets.owexplainstack import OWExplainStack
from orangecontrib.multiview.widgets.owviewsplitter import OWViewSplitter

from ...apis import as_table
from ..common import timed
from ..widgets import opened, run_until
from .common import VIEWS, in_widget, study

#: The wide study has so many rows, and a column for every `ROWS_PER_COLUMN` rows of the long one.
WIDE_ROWS, ROWS_PER_COLUMN = 120, 3
#: Models are trained on at most so many rows, since fitting is timed elsewhere.
MOST_ROWS_TO_FIT = 10_000


def wide_study(n_columns):
    """Two classes, two rows for each subject, and skewed abundances of which a third are zero."""
    generator = np.random.default_rng(n_columns)
    subject = np.arange(WIDE_ROWS) // 2
    cells = generator.normal(size=(WIDE_ROWS, n_columns))
    cells[:, :12] += subject[:, None] % 2
    cells = np.exp(cells) * (generator.random(cells.shape) > 1 / 3)
    views = np.repeat(list(VIEWS), -(-n_columns // len(VIEWS)))
    X = pd.DataFrame(cells, columns=[f"{views[number]}_{number}" for number in range(n_columns)])
    return X.assign(subject=[f"s{each}" for each in subject]), np.array(["ill", "well"], object)[subject % 2]


def file_of(name, key, ids, columns, cells):
    domain = Domain([*map(ContinuousVariable, columns)], metas=[StringVariable(key)])
    table = Table.from_numpy(domain, np.array(cells, order="C"), metas=np.array(ids, dtype=object)[:, None])
    table.name = name
    return table


def untidy_files(X, turned):
    """A file for each view. Each spells the IDs in its own way, in its own order, and lacks some."""
    generator, files = np.random.default_rng(0), {}
    for view, spelling in zip(VIEWS, ("P{:05}-V{}", "p{:05}.v{}", "P{}_V{}"), strict=True):
        rows = generator.permutation(len(X))[len(X) // 50 :]
        ids = [spelling.format(*divmod(row, 4)) for row in rows]
        part = X.filter(like=view).select_dtypes("number").iloc[rows]
        if turned:
            files[view] = file_of(view, "gene", part.columns, ids, part.to_numpy().T)
        else:
            files[view] = file_of(view, f"{view} ID", ids, part.columns, part.to_numpy())
    if turned:
        ids = [f"P{row // 4:05}-V{row % 4}" for row in range(len(X))]
        files["clinic"] = file_of("clinic", "sample", ids, ["age"], generator.normal(size=(len(X), 1)))
    return files


def second_cohort(X):
    """The same rows, with the columns in another order and spelling, and without a fifth of them."""
    kept = [name for number, name in enumerate(X.columns[:-1]) if number % 5]
    return X[kept[::-1]].rename(columns=lambda name: name.upper().replace("_", "."))


def in_explain_stack(model, data, **settings):
    """From the inputs' arrival to the outputs, and the longest hold of the GUI thread."""
    widget = opened(OWExplainStack, data)
    for name, value in settings.items():
        setattr(widget, name, value)
    widget.set_model(model)
    hold, elapsed = timed(run_until, widget, widget.handleNewSignals)
    widget.onDeleteWidget()
    sip.delete(widget)
    return f"{elapsed:.2f} ({hold:.2f})"


def seconds(function, *arguments, **keywords):
    return f"{timed(function, *arguments, **keywords)[1]:.2f}"


def timings(X, y, turned):
    first, *others = (files := untidy_files(X, turned)).values()
    yield (
        "Joining turned files" if turned else "Joining by untidy IDs",
        in_widget(OWViewSplitter, first, others),
        seconds(multiview.join_views, files),
        "",
    )
    data, cohort = multiview.assign_views(as_table(X, y), group="subject"), second_cohort(X)
    model = multiview.MultiViewStackingLearner(absent="zero")(data[:MOST_ROWS_TO_FIT])
    estimator = estimators.MultiViewStackingClassifier(VIEWS, group="subject", absent="zero")
    estimator.fit(X[:MOST_ROWS_TO_FIT], y[:MOST_ROWS_TO_FIT])
    new = as_table(cohort, y)
    yield "Predicting a second cohort", "", seconds(model, new), seconds(estimator.predict, cohort)
    yield (
        "Explaining a second cohort",
        in_explain_stack(model, new),
        seconds(model.feature_importances, new),
        seconds(estimator.feature_importances, cohort),
    )
    yield (
        "Importances",
        in_explain_stack(model, data),
        seconds(model.feature_importances, data),
        seconds(estimator.feature_importances, X),
    )
    yield "Contributions", "", seconds(model.contributions, data), seconds(estimator.contributions, X)
    yield (
        "Stability",
        in_explain_stack(model, data, test_stability=True),
        seconds(multiview.evaluate_features, data),
        "",
    )


def features(n_rows):
    """For each feature: in the widget, in an Orange script, and in scikit-learn."""
    n_columns = n_rows // ROWS_PER_COLUMN
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", multiview.ViewWarning)
        rows = list(timings(*study(n_rows), turned=False))
        for name, *cells in timings(*wide_study(n_columns), turned=True):
            rows.append((f"{name}, {WIDE_ROWS} rows by {n_columns:,} columns", *cells))
    yield from rows
