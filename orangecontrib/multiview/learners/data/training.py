"""From a table to the engine's dataset."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ...core.data.dataset import Dataset
from ...core.data.validation import training_set
from ...core.targets import Classes, Numbers
from ...core.views.selection import Views, warn_of_coverage
from ..views.assignment import columns_of_table, with_marks, with_numbers
from ..views.marks import Marks, views_by_column
from .cells import as_categories
from .tables import TableFeatures


@dataclass(frozen=True)
class Training:
    """A table, made ready for the engine."""

    data: Dataset
    table: Table
    marks: Marks
    used: list[int]  # the table's attributes that are in `data`
    rows: np.ndarray  # the table's rows that are in `data`

    @classmethod
    def of(cls, table: Table, marks: Marks, used: list[int] | None = None) -> "Training":
        """Check a `readable` table. By default it uses every feature but the group and the time."""
        domain = table.domain
        if used is None:
            used = [i for i, variable in enumerate(domain.attributes) if variable.name not in marks.roles]
        if not used:
            raise ValueError("The data has no features.")
        data, rows = training_set(
            TableFeatures.of(table).select(used),
            table.Y,
            Classes(np.array(domain.class_var.values, dtype=object))
            if domain.has_discrete_class
            else Numbers(),
            table.W.ravel() if table.has_weights() else None,
            (marks.group, as_categories(table, domain[marks.group])[1]) if marks.group else None,
            (marks.time, table.get_column(marks.time)) if marks.time else None,
        )
        return cls(data, table, marks, used, rows)

    def within(self, outer: Dataset) -> Self:
        """With the groups, times and copies of the dataset that the table was made from."""
        rows = outer.select(()).take(self.rows)
        return replace(self, data=replace(self.data, groups=rows.groups, time=rows.time, copies=rows.copies))


def readable(data: Table, marks: Marks) -> Table:
    """The table with the views' columns as numbers, where a file reader took them for text."""
    table = with_numbers(data, views_by_column(marks.views))
    if sp.issparse(table.X) and not all(variable.sparse for variable in table.domain.attributes):
        return with_marks(table, marks)  # marks them as sparse, or preprocessors would make them dense
    return table


def located_views(table: Table, marks: Marks, pass_through: object = None) -> Views:
    """The positions of each view's columns in a `readable` table. Warns of features in no view, or in two."""
    views = {view: tuple(map(table.domain.index, names)) for view, names in marks.views.items()}
    if views:
        warn_of_coverage(views, columns_of_table(table.domain.attributes, marks.roles), pass_through)
    return views
