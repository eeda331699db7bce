"""Which features are reliable."""

import warnings
from typing import Any

from Orange.data import Table

from ...core.evaluation.telling import find_telling
from ...core.exceptions import ViewWarning
from ...core.explanation.stability import Stability, stability
from ...core.explanation.stack import warn_of_estimate
from ...core.parallel import Progress, no_progress
from ..data.training import Training
from ..stacking.learner import MultiViewStackingLearner
from .tables import feature_table

ABOUT_ABSENCE = (
    "A feature's importance can include what its gaps say, but it is called reliable only for its values."
)


def evaluate_features(
    data: Table, learner: Any = None, *, repeats: int | None = None, progress_callback: Progress = no_progress
) -> Table:
    """Refit a stack on subsamples, and say which features it relies on steadily and beyond chance.

    Parameters
    ----------
    data : Table
        With marked views. Subsamples keep its subjects whole, and its times in order.
    learner : learner, default=None
        A `MultiViewStackingLearner`, or a learner to use on every view. By default it is Auto.
    repeats : int, optional
        Each repeat takes four fits, each on three quarters of the rows. By default there are five repeats,
        fewer from 2500 rows on, and one from 10,000 rows on.
    progress_callback : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    features : Table
        As from the model's `feature_importances`, but measured on held-out rows. "Stability" is the share of
        the fits in which the feature was among the leading ones. "Reliable" is 1 if that is at least a
        half, and the feature stands out from what permuted targets give; otherwise it is 0.

    Examples
    --------
    >>> from orangecontrib.multiview import assign_views
    >>> features = evaluate_features(assign_views(Table("iris")), repeats=1)
    >>> features[3]["Feature"].value, features[3]["Reliable"].value
    ('petal width', 1.0)
    """
    if not isinstance(learner, MultiViewStackingLearner):
        learner = MultiViewStackingLearner(learner)
    task = learner.prepare(data)
    result = stability(task.stack, task.data, task.seed, repeats, progress_callback)
    warn_of_estimate(result.importances.is_estimate)
    for note in notes_on_absence(task):
        warnings.warn(note, ViewWarning, stacklevel=2)
    return stability_table(result, task)


def notes_on_absence(training: Training) -> list[str]:
    """Say so if the absence of a view or of a feature predicts the target."""
    place = {name: position for position, name in enumerate(training.data.features.names)}
    views = {
        view: [place[name] for name in names]
        for view, names in training.marks.views.items()
        if place.keys() >= set(names)
    }
    return find_telling(training.data, views, 0).notes(ABOUT_ABSENCE)


def stability_table(result: Stability, training: Training) -> Table:
    """Return the table of `evaluate_features`."""
    columns = result.importances.columns(training.data.target.labels)
    columns |= {"Stability": result.shares, "Reliable": result.reliable}
    return feature_table(columns, training.table.domain.attributes, training.used, training.marks.views)
