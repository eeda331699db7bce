"""The checks on what users hand to either API."""

import warnings

import numpy as np
import scipy.sparse as sp

from ..exceptions import ViewWarning, counted
from ..targets import Target
from .dataset import Dataset, Features
from .spellings import twin_class_notes


def training_set(
    features: Features,
    y: np.ndarray,
    target: Target,
    weights: np.ndarray | None = None,
    groups: tuple[str, np.ndarray] | None = None,
    time: tuple[str, np.ndarray] | None = None,
) -> tuple[Dataset, np.ndarray]:
    """Check the training data. Returns the rows that can be learnt from, and their row numbers.

    `y`, `groups` and `time` are floats with NaN where unknown. The last two come with their names.
    For survival, `y` has two columns: the duration and the event.
    """
    if len(y) == 0:
        raise ValueError("The data has no rows.")
    if np.isinf(y).any():
        raise ValueError("The target contains infinity. Correct those values, or remove their rows.")
    usable = ~np.isnan(y).reshape(len(y), -1).any(axis=1)
    if not usable.any():
        raise ValueError("The target is unknown (NaN) in every row, so there is nothing to learn from.")
    if weights is not None:
        if not np.isfinite(weights).all() or (weights < 0).any():
            raise ValueError("Row weights must be finite and not negative.")
        usable &= weights > 0
        if not usable.any():
            raise ValueError("The weights are zero in all rows that have a target.")
    rows = np.flatnonzero(usable)
    if len(rows) == 1:
        raise ValueError("Only 1 sample has a known target, and learning needs several rows.")

    data = Dataset(
        features if usable.all() else features.take(rows),
        target.checked(y[rows]),
        target,
        None if weights is None or (weights[rows] == 1).all() else weights[rows],
        None if groups is None else np.unique(_known("subject", *groups, rows), return_inverse=True)[1],
        None if time is None else _known("time", *time, rows),
    )
    if len(target.labels):
        for note in twin_class_notes(target.labels[np.unique(data.y)]):
            warnings.warn(note, ViewWarning, stacklevel=2)
    return data, rows


def _known(role: str, name: str, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    # Such a row could belong with any fold, so no place for it is safe from a leak.
    missing = rows[np.isnan(values[rows])]
    if len(missing):
        raise ValueError(
            f"The {role} is missing from '{name}' in {counted(len(missing), 'row')}, "
            f"first in row {missing[0] + 1}. Fill it in, or remove the rows that have no {role}."
        )
    return values[rows]


def check_magnitude(features: Features, limit: float) -> None:
    """Refuse infinity and numbers beyond `limit`, naming the column."""
    cells = features.numbers
    stored = cells.data if sp.issparse(cells) else cells
    if not stored.size:
        return
    # fmax and fmin skip NaN, and need no copy of the cells.
    if max(np.fmax.reduce(stored, axis=None), -np.fmin.reduce(stored, axis=None)) > limit:
        position = np.argwhere(np.abs(stored) > limit)[0]
        column = cells.indices[position[0]] if sp.issparse(cells) else position[1]
        value = stored[tuple(position)]
        what = "infinity" if np.isinf(value) else f"{value:g}, which is too large for the learner"
        raise ValueError(f"Column '{features.names[column]}' contains {what}. Replace or rescale it.")
