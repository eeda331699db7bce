"""Sentences on why some predictions or scores should not be trusted."""

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ...core.data.matrices import dense, sparse
from ...core.data.overlap import find_training_rows
from ...core.exceptions import counted, quoted
from ...core.prediction.profile import needs_training_again
from ..data.known_subjects import check_subjects
from ..data.tables import TableFeatures
from ..stacking.model import MultiViewStackingModel

UNCHECKED = (
    "These scores hold only if the rows and their subjects are new to the model, which a saved model cannot "
    "check."
)


def notes_on_empty_rows(without_views: np.ndarray) -> list[str]:
    """Count the rows that have no view at all."""
    if not (count := int(without_views.sum())):
        return []
    return [f"No view has values in {counted(count, 'row')}. The answer there is only the training average."]


def notes_on_unusual(unusual: dict[str, np.ndarray] | None, dead: dict[str, np.ndarray]) -> list[str]:
    """Count each view's unusual rows, except the `dead` ones, which have their own note."""
    if unusual is None:
        return [str(needs_training_again("tell whether new rows are unusual"))]
    return [
        f"In {count} of {counted(len(rows), 'row')}, the values of '{view}' are unlike any in training. "
        "Check their units and scale before you trust those predictions."
        for view, rows in unusual.items()
        if (count := int((rows & ~dead.get(view, np.False_)).sum()))
    ]


def notes_on_targets(model: MultiViewStackingModel, aligned: Table) -> list[str]:
    """Say whether the scores are too good, and which rows they leave out."""
    notes, training, variable = [], model.original_data, aligned.domain.class_var
    if not aligned.domain.class_vars:
        return []
    if training is not None and (seen := _count_training_rows(model, aligned)):
        notes.append(f"The model was trained on {seen} of these rows, so the scores are too good.")
    elif training is not None and _has_known_subjects(model, training, aligned):
        notes.append("The model was trained on some of these subjects, so the scores are too good.")
    if variable is None or not variable.is_discrete:
        return notes
    if len(codes := np.unique(aligned.Y[len(model.domain.class_var.values) <= aligned.Y])):
        new = quoted(variable.values[int(code)] for code in codes)
        notes.append(f"The scores leave out the rows of classes that the model never saw: {new}.")
    return notes


def _count_training_rows(model: MultiViewStackingModel, aligned: Table) -> int:
    """Rows are known by their IDs, or by their values if they were read from a file again."""
    training, rows = model.original_data, model._training_rows
    trained = TableFeatures.of(training).select(model._used).take(rows).numbers
    given = model.features_of(aligned).numbers
    if sp.issparse(trained):
        cells = sp.vstack([trained, sparse(given)], format="csr")
    else:
        cells = np.vstack([trained, dense(given)])
    ids = training.ids[rows]
    by_values = find_training_rows(cells, np.concatenate([ids, aligned.ids]), len(rows))
    return int(np.sum(by_values | np.isin(aligned.ids, ids)))


def _has_known_subjects(model: MultiViewStackingModel, training: Table, aligned: Table) -> bool:
    if not model.marks.group or model.known_subjects == "allow":
        return False
    try:
        check_subjects(training, aligned, model.marks.group, "error", model.name)
    except ValueError:  # its advice is for Test and Score
        return True
    return False
