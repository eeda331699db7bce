"""Doubts about a marked table: columns whose role may be wrong, and classes that may be one."""

import numpy as np
from Orange.data import Table, Variable

from ...core.data.column_names import names_day, names_group, names_id, names_subject, names_timestamp
from ...core.data.doubts import giveaway_notes, id_notes, subject_notes, twin_category_notes
from ...core.data.giveaways import giveaways
from ...core.data.text import FEW_CATEGORIES, labels, signs_agree, spelling_key
from ...core.exceptions import counted, quoted
from ...core.views.detection import grouped
from ..views.marks import marks_of, views_by_column
from ..views.survival import notes_on_follow_up
from .cells import is_word_count, values_of
from .id_subjects import likely_id_subjects
from .roles import likely_subjects, likely_time
from .survival import endpoints_of


def suspect_columns(data: Table) -> list[str]:
    """Describe what may make the scores on a marked table wrong.

    Parameters
    ----------
    data : Table
        A table whose views are marked.

    Returns
    -------
    list of str
        Sentences on columns that look like a subject, an ID or a time but are not treated so, on a
        follow-up time that is used as the time or as a feature, on features that all but give the target
        away, on categories and classes that are spelled nearly alike, and on rows that have no target.

    Examples
    --------
    >>> from orangecontrib.multiview import assign_views
    >>> suspect_columns(assign_views(Table("iris")))
    []
    """
    return doubts_about(data) + (_notes_on_target(data) if _target(data) else [])


def _target(data: Table) -> Variable | None:
    """Of survival's two targets, the duration tells more."""
    return endpoints.duration if (endpoints := endpoints_of(data.domain)) else data.domain.class_var


def doubts_about(data: Table) -> list[str]:
    """The sentences on the columns beside the target, which scripts get as warnings."""
    marks, domain = marks_of(data.domain), data.domain
    in_views, target = views_by_column(marks.views), (outcome := _target(data)) and outcome.name
    counters = _counting_rows(data)
    found = likely_subjects(data, target, in_views) if marks.group is None else []
    features = [
        variable.name
        for position, variable in enumerate(domain.attributes)
        if variable.name in in_views
        and not is_word_count(variable)
        and (position in counters or variable.name in found or _is_like_id(data, variable))
    ]
    notes = id_notes(features)
    notes += subject_notes([name for name in found if name not in in_views and name != marks.time])
    if marks.group is None and not found and (inside := likely_id_subjects(data, target)):
        notes.append(
            f"The IDs in '{inside.column}' seem to name a subject, such as {inside.example}. To keep each "
            f"subject's rows together in testing, set the subject to '{inside.name}'."
        )
    if not marks.roles and (time := likely_time(data)) and (names_timestamp(time) or names_day(time)):
        notes.append(f"A column looks like a time, but is not set as the time: '{time}'.")
    notes += notes_on_follow_up(data, marks.time, in_views)
    if target:
        column = data.get_column(target)
        leaks = (domain.attributes[i].name for i in giveaways(data.X, column, domain.has_discrete_class))
        notes += giveaway_notes(target, [name for name in leaks if name in in_views])
    categories = {v.name: v.values for v in domain.attributes if v.is_discrete and v.name in in_views}
    return notes + twin_category_notes(categories)


def _notes_on_target(data: Table) -> list[str]:
    target, notes = data.domain.class_var, []
    classes = grouped((spelling_key(value), value) for value in getattr(target, "values", ()))
    for alike in classes.values():
        if len(alike) > 1 and all(signs_agree(alike[0], value) for value in alike):
            how = "capitals" if len({value.casefold() for value in alike}) == 1 else "spelling"
            notes.append(f"Classes differ only in {how}: {quoted(alike)}. Merge them in Edit Domain.")
    if unknown := int(np.isnan(data.Y).reshape(len(data), -1).any(axis=1).sum()):
        verb = "has" if unknown == 1 else "have"
        notes.append(f"{counted(unknown, 'row')} of {len(data)} {verb} no target. Training skips such rows.")
    return notes


def _counting_rows(data: Table) -> set[int]:
    """The positions of features that go 1, 2, 3 down the table."""
    if len(data) < FEW_CATEGORIES or data.is_sparse():
        return set()
    starting = np.flatnonzero((np.diff(data.X[:FEW_CATEGORIES], axis=0) == 1).all(axis=0))
    return {int(position) for position in starting if (np.diff(data.X[:, position]) > 0).all()}


def _is_like_id(data: Table, variable: Variable) -> bool:
    """By its name, or by many labels that come in unbroken runs."""
    if names_id(variable.name) or names_subject(variable.name) or names_group(variable.name):
        return True
    if variable.is_continuous or (variable.is_discrete and len(variable.values) < FEW_CATEGORIES):
        return False
    cells = labels(values_of(data, variable))
    return FEW_CATEGORIES <= cells.nunique() == (cells != cells.shift()).sum() <= len(data) / 2
