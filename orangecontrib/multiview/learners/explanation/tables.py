"""Importances as an Orange table."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import Table, Variable

from ...core.explanation.importance import widened
from ..data.tables import labelled_table
from ..views.marks import views_by_column


def feature_table(
    columns: Mapping[str, np.ndarray],
    attributes: Sequence[Variable],
    used: list[int],
    views: dict[str, list[str]],
) -> Table:
    """Return a row for each attribute. `columns` have a value for each of those that are `used`."""
    names, in_views = [variable.name for variable in attributes], views_by_column(views)
    numbers = np.column_stack([widened(values, used, len(names)) for values in columns.values()])
    texts = {"Feature": names, "View": [in_views.get(name, [""])[0] for name in names]}
    return labelled_table("Feature importances", list(columns), numbers, texts, decimals=4)
