"""Guesses at which columns are the target, the group, the time and an ID."""

import re
from collections.abc import Sequence

import numpy as np
from Orange.data import Table, Variable

from ...core.data.text import FEW_CATEGORIES, labels
from ...core.exceptions import quoted
from ...core.views.detection import grouped
from ..views.marks import marks_of, views_by_column
from .cells import is_misread, values_of

_TARGET = re.compile(r"target|class|label", re.I)
_SUBJECT = re.compile(
    r"(subject|subj|participant|patient|person|user|speaker|animal|group)[ _.-]?(id|no|#)?", re.I
)
_SUBJECT_AT_END = re.compile(r"[\s_.](subject|participant|patient|speaker)([ _.-]?(id|no))?$", re.I)
_TIME = re.compile(r"time|timestamp|date|datetime", re.I)
_ID = re.compile(r"(^|[\s_.:-])(?i:id|index|row ?(no|number)?|unnamed: 0)$|[a-z]I[dD]$")
#: With fewer values, a column named "group" more likely holds the arms of a study.
FEWEST_GROUPS = 5


def likely_target(data: Table) -> str | None:
    """The data's own target, or else the feature whose name says that it is one."""
    if data.domain.class_vars:
        return data.domain.class_var.name if data.domain.class_var else None
    named = (v for v in data.domain.attributes + data.domain.metas if _TARGET.fullmatch(v.name.strip()))
    return next((v.name for v in named if v in data.domain.attributes or is_misread(data, v)), None)


def likely_classes(data: Table, target: Variable) -> bool:
    """Whether a numeric column that the data does not declare as its target holds labels such as 1, 2, 3."""
    if not target.is_continuous or target in data.domain.class_vars:
        return False
    values = np.unique(data.get_column(target))
    values = values[~np.isnan(values)]
    return len(values) <= FEW_CATEGORIES and bool((values == values.round()).all())


def likely_group(data: Table) -> str | None:
    """A column that is named like a subject, and whose values repeat."""
    for variable in data.domain.metas + data.domain.attributes:
        if _SUBJECT.fullmatch(variable.name.strip()):
            fewest = FEWEST_GROUPS if variable.name.strip().lower().startswith("group") else 3
            if fewest <= labels(values_of(data, variable)).nunique() < len(data):
                return variable.name
    return None


def likely_time(data: Table) -> str | None:
    """A column of dates or times that is named so."""
    variables = data.domain.metas + data.domain.attributes
    return next((v.name for v in variables if v.is_time and _TIME.fullmatch(v.name.strip())), None)


def likely_id(tables: Sequence[Table]) -> str | None:
    """A column that all the tables have, and whose name or text says that it names the rows."""
    first = tables[0].domain
    for variable in first.metas + first.attributes:
        shared = all(variable.name in table.domain for table in tables)
        if shared and (_is_named_like_id(variable.name) or _is_a_key(tables, variable)):
            return variable.name
    return None


def _is_named_like_id(name: str) -> bool:
    return bool(_ID.search(name.strip())) or name.strip().lower() in ("sample", "name", "subject", "patient")


def _is_a_key(tables: Sequence[Table], variable: Variable) -> bool:
    """Labels or whole numbers that do not repeat, most of which are in the next table too."""
    first = tables[0]
    if variable.is_continuous and not variable.is_time and (first.get_column(variable) % 1).any():
        return False
    if (variable.is_discrete and len(variable.values) < len(first) / 2) or is_misread(first, variable):
        return False
    ours, theirs = (set(labels(values_of(table, table.domain[variable.name]))) for table in tables[:2])
    return len(ours) > 0.9 * len(first) and len(ours & theirs) > 0.8 * min(len(ours), len(theirs))


def suspect_columns(data: Table) -> list[str]:
    """Sentences on what looks like a subject or an ID but is not treated so, and on twin classes."""
    marks, domain = marks_of(data.domain), data.domain
    in_views = views_by_column(marks.views)
    counters = _counting_rows(data)
    features = [
        variable.name
        for position, variable in enumerate(domain.attributes)
        if variable.name in in_views
        and (position in counters or _ID.search(variable.name) or _is_like_subject(data, variable))
    ]
    notes = []
    if features:
        notes.append(f"Used as a feature, but looks like a subject or an ID: {quoted(features)}.")
    if marks.group is None:
        others = [
            v
            for v in domain.metas + domain.attributes
            if v.name not in in_views and v.name not in marks.roles
        ]
        if subjects := [v.name for v in others if _is_like_subject(data, v) and _repeats(data, v)]:
            notes.append(f"Looks like a subject, but is not set as the group: {quoted(subjects)}.")
    classes = grouped((value, value) for value in getattr(domain.class_var, "values", ()))
    if alike := [value for values in classes.values() if len(values) > 1 for value in values]:
        notes.append(f"Classes differ only in capitals: {quoted(alike)}. Merge them in Edit Domain.")
    return notes


def _counting_rows(data: Table) -> set[int]:
    """The positions of features that go 1, 2, 3 down the table."""
    if len(data) < FEW_CATEGORIES or data.is_sparse():
        return set()
    starting = np.flatnonzero((np.diff(data.X[:FEW_CATEGORIES], axis=0) == 1).all(axis=0))
    return {int(position) for position in starting if (np.diff(data.X[:, position]) > 0).all()}


def _is_like_subject(data: Table, variable: Variable) -> bool:
    """By the end of its name, or by many labels that come in unbroken runs."""
    if _SUBJECT.fullmatch(variable.name.rpartition("__")[2].strip()) or _SUBJECT_AT_END.search(variable.name):
        return True
    if variable.is_continuous or (variable.is_discrete and len(variable.values) < FEW_CATEGORIES):
        return False
    cells = labels(values_of(data, variable))
    return FEW_CATEGORIES <= cells.nunique() == (cells != cells.shift()).sum() <= len(data) / 2


def _repeats(data: Table, variable: Variable) -> bool:
    return 2 < labels(values_of(data, variable)).nunique() < len(data)
