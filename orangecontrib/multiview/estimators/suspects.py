"""Doubts about a data frame that is given to `fit`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..core.data.column_names import names_id, names_subject
from ..core.data.dataset import Dataset
from ..core.data.doubts import giveaway_notes, id_notes, subject_notes, twin_category_notes
from ..core.data.giveaways import giveaways
from ..core.targets import Classes, Numbers
from .views import holds_views

FEWEST_SUBJECTS = 3


def doubts_about(X: pd.DataFrame, data: Dataset, categories: dict[str, list[str]]) -> list[str]:
    """Sentences on subjects that are no group, copies of the target, and categories that may be one."""
    names = data.features.names
    used = set(names)
    named = [name for name in X.columns if isinstance(name, str) and (names_subject(name) or names_id(name))]
    counts = {name: X[name].nunique() for name in named if _holds_labels(X[name])}
    ids = [name for name, count in counts.items() if count >= FEWEST_SUBJECTS]
    notes = id_notes([name for name in ids if name in used])
    if data.groups is None:
        notes += subject_notes([name for name in ids if name not in used and counts[name] < X[name].count()])
    if isinstance(data.target, Classes | Numbers):
        leaks = giveaways(data.features.numbers, data.y, isinstance(data.target, Classes))
        notes += giveaway_notes("y", [names[position] for position in leaks])
    return notes + twin_category_notes(categories)


def order_notes(X: Any, y: Any) -> list[str]:
    """A sentence if a frame and its target name the same rows in different orders."""
    if holds_views(X):
        parts = X.values() if isinstance(X, Mapping) else X
        X = next((part for part in parts if isinstance(part, pd.DataFrame)), None)
    if not isinstance(X, pd.DataFrame) or not isinstance(y, pd.Series | pd.DataFrame):
        return []
    if X.index.equals(y.index) or isinstance(y.index, pd.RangeIndex) or set(X.index) != set(y.index):
        return []
    if X.index.equals(pd.RangeIndex(len(X))):
        return []  # such a frame was often just rebuilt from an array
    return ["X and y have the same row index in different orders, but rows are paired by position."]


def _holds_labels(column: pd.Series) -> bool:
    return column.dtype.kind != "f" or not (column.dropna() % 1).any()
