"""From a table to the engine's dataset."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ...core.data.dataset import Dataset
from ...core.data.spellings import twin_class_notes
from ...core.data.text import label
from ...core.data.validation import training_set
from ...core.splitters.rule import count_overlap
from ...core.targets import Classes, Numbers, Survival, Target
from ...core.views.selection import Views, coverage_notes, warn_of_coverage
from ..views.assignment import columns_of_table, with_marks, with_numbers
from ..views.marks import Marks, is_left_out, span_of, views_by_column
from ..views.survival import notes_on_follow_up
from .cells import as_categories, as_subjects, has_missing_marks
from .matching import Columns, with_columns
from .survival import endpoints_of, outcome_columns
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
            raise ValueError("The data has no features. Choose some in View Splitter or Select Columns.")
        data, rows = training_set(
            TableFeatures.of(table).select(used),
            *read_target(table),
            table.W.ravel() if table.has_weights() else None,
            (marks.group, as_categories(table, domain[marks.group])[1]) if marks.group else None,
            (marks.time, table.get_column(marks.time)) if marks.time else None,
        )
        if data.time is not None and (span := span_of(domain[marks.time])):
            data = replace(data, overlap=count_overlap(data.time, span))
        return cls(data, table, marks, used, rows)

    def within(self, outer: Dataset) -> Self:
        """With the groups, times and copies of the dataset that the table was made from."""
        rows = outer.select(()).take(self.rows)
        data = replace(
            self.data, groups=rows.groups, time=rows.time, copies=rows.copies, overlap=rows.overlap
        )
        return replace(self, data=data)


def readable(data: Table, marks: Marks) -> Table:
    """The table with the views' columns as numbers where a reader took them for text, and labels tidied."""
    table = with_numbers(data, views_by_column(marks.views))
    table = with_columns(table, _without_missing_markers(table) | _one_name_per_subject(table, marks))
    if sp.issparse(table.X) and not all(variable.sparse for variable in table.domain.attributes):
        return with_marks(table, marks)  # marks them as sparse, or preprocessors would make them dense
    return table


def read_target(table: Table) -> tuple[np.ndarray, Target]:
    """The target as floats, NaN where unknown, and its kind."""
    domain = table.domain
    if endpoints := endpoints_of(domain):
        return outcome_columns(table, endpoints), Survival()
    labels = np.array(domain.class_var.values, dtype=object) if domain.has_discrete_class else None
    return _known_targets(table), Numbers() if labels is None else Classes(labels)


def _known_targets(table: Table) -> np.ndarray:
    """A class such as "n/a" keeps its place among the values, which predictions refer to, but has no rows."""
    values = getattr(table.domain.class_var, "values", ())
    markers = [code for code, value in enumerate(values) if not label(value)]
    return np.where(np.isin(table.Y, markers), np.nan, table.Y) if markers else table.Y


def _without_missing_markers(table: Table) -> Columns:
    return {
        variable.name: as_categories(table, variable)
        for variable in table.domain.attributes
        if has_missing_marks(variable)
    }


def _one_name_per_subject(table: Table, marks: Marks) -> Columns:
    if not marks.group or table.domain[marks.group].is_continuous:
        return {}
    variable = table.domain[marks.group]
    subjects = as_subjects(table, variable)
    return {} if subjects[0] is variable else {variable.name: subjects}


def notes_on(data: Table, marks: Marks, passed: Collection[str] = ()) -> list[str]:
    """The sentences of the warnings that training on this table gives, for widgets to show."""
    features = [
        variable.name
        for variable in data.domain.attributes
        if variable.name not in marks.roles and variable.name not in passed and not is_left_out(variable)
    ]
    classes = getattr(data.domain.class_var, "values", ())
    notes = coverage_notes(marks.views, features) if marks.views else []
    return notes + twin_class_notes(classes) + notes_on_follow_up(data, marks.time, ())


def located_views(table: Table, marks: Marks, pass_through: object = None) -> Views:
    """The positions of each view's columns in a `readable` table. Warns of features in no view, or in two."""
    views = {view: tuple(map(table.domain.index, names)) for view, names in marks.views.items()}
    if views:
        attributes = table.domain.attributes
        left_out = [position for position, variable in enumerate(attributes) if is_left_out(variable)]
        warn_of_coverage(views, columns_of_table(attributes, marks.roles), pass_through, left_out)
    return views
