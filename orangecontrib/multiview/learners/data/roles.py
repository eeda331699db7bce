"""Guesses at which columns are the target, the subject and the time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...core.data.column_names import (
    names_day,
    names_group,
    names_id,
    names_subject,
    names_time,
    names_timestamp,
    names_visit,
)
from ...core.data.dates import look_like_dates, parsed_dates
from ...core.data.text import FEW_CATEGORIES, labels
from ..views.marks import views_by_column
from .cells import as_subjects, is_misread, is_word_count, values_of

_TARGET = re.compile(r"target|class|label", re.I)
_OUTCOME = re.compile(r"y|outcome|response|diagnosis", re.I)
_CODE = re.compile(r"[^\W\d][^\s\d]*\s?\d[\w.-]*")
#: With fewer values, a column named "group" more likely holds the arms of a study.
FEWEST_GROUPS = 5
FEWEST_SUBJECTS, FEWEST_UNNAMED_SUBJECTS = 3, 8
#: Among more columns of numbers in no view than this, none is taken for a subject by its values alone.
MOST_NUMBERS_SEARCHED = 30
#: The evidence that takes a column out of its view: an ID's name, or one outcome for each value and more.
CONVINCING = 3


def _columns(data: Table) -> list[Variable]:
    """The columns that can have a role: a word is no subject, even if it is "patient"."""
    return [v for v in data.domain.metas + data.domain.attributes if not is_word_count(v)]


def likely_target(data: Table) -> str | None:
    """The data's own target, or else the feature whose name says that it is one."""
    if data.domain.class_vars:
        return data.domain.class_var.name if data.domain.class_var else None
    named = [v for v in data.domain.attributes + data.domain.metas if _TARGET.fullmatch(v.name.strip())]
    usable = (v for v in named if data.domain.index(v) >= 0 or is_misread(data, v))
    return next((variable.name for variable in usable if not is_word_count(variable)), None)


def likely_outcome(details: Table) -> str | None:
    """The one column of the samples' details that is named like a target. Among features, `y` is an axis."""
    named = [variable.name for variable in _columns(details) if _OUTCOME.fullmatch(variable.name.strip())]
    return named[0] if len(named) == 1 else None


def likely_classes(data: Table, target: Variable) -> bool:
    """Whether a numeric column that the data does not declare as its target holds labels such as 1, 2, 3."""
    if not target.is_continuous or target in data.domain.class_vars:
        return False
    values = np.unique(data.get_column(target))
    values = values[~np.isnan(values)]
    return len(values) <= FEW_CATEGORIES and bool((values == values.round()).all())


def likely_group(
    data: Table, target: str | None = None, views: Mapping[str, list[str]] | None = None
) -> str | None:
    """The column that most likely holds the subjects. One of the `views` needs more evidence than others."""
    return next(iter(likely_subjects(data, target, views_by_column(dict(views or {})))), None)


def likely_subjects(data: Table, target: str | None, in_views: Mapping[str, object]) -> list[str]:
    """The columns whose values repeat and whose name or values are those of subjects, the likeliest first."""
    columns = [variable for variable in _columns(data) if variable.name != target]
    spare = [variable for variable in columns if variable.name not in in_views]
    if sum(variable.is_continuous for variable in spare) > MOST_NUMBERS_SEARCHED:
        spare = [variable for variable in spare if not variable.is_continuous or names_id(variable.name)]
    named = [v for v in columns if names_subject(v.name) and _repeats(data, v, FEWEST_SUBJECTS)]
    named += [v for v in columns if names_group(v.name) and _repeats(data, v, FEWEST_GROUPS)]
    evidence = {variable: _evidence_of_subjects(data, variable, target) for variable in spare}
    for variable in columns:
        if variable.name in in_views and (found := evidence_in_view(data, variable, target)) >= CONVINCING:
            evidence[variable] = found
    unnamed = sorted(filter(evidence.get, evidence), key=evidence.__getitem__, reverse=True)
    return [*dict.fromkeys(variable.name for variable in named + unnamed)]


def evidence_in_view(data: Table, variable: Variable, target: str | None) -> int:
    """How much speaks for a feature's being the subject. Numbers are measurements, unless named as IDs."""
    is_measured = variable.is_continuous and not names_id(variable.name)
    return 0 if is_measured else _evidence_of_subjects(data, variable, target)


def _repeats(data: Table, variable: Variable, fewest: int) -> bool:
    if variable.is_continuous and (data.get_column(variable).astype(float) % 1 > 0).any():
        return False
    subjects, codes = as_subjects(data, variable)
    return fewest <= len(subjects.values) < int(np.count_nonzero(~np.isnan(codes)))


def _evidence_of_subjects(data: Table, variable: Variable, target: str | None) -> int:
    """Many labels that repeat, in any order, may be subjects. 0 if nothing else speaks for that."""
    few = variable.is_discrete and len(variable.values) < FEWEST_UNNAMED_SUBJECTS
    if few or variable.is_time or names_time(variable.name) or names_visit(variable.name):
        return 0
    cells = values_of(data, variable)
    codes = pd.factorize(cells if variable.is_continuous else labels(cells).replace("", None))[0]
    known = codes >= 0
    count, is_id = codes.max(initial=-1) + 1, names_id(variable.name)
    if not FEWEST_UNNAMED_SUBJECTS <= count <= known.sum() * (0.9 if is_id else 0.7) or known.mean() < 0.9:
        return 0
    if (cells.astype(float) % 1 > 0).any() if variable.is_continuous else is_misread(data, variable):
        return 0
    one_outcome = False
    if target:
        outcomes = pd.factorize(data.get_column(target))[0]
        both = known & (outcomes >= 0)
        pairs = len(np.unique(codes[both] * (outcomes.max() + 1) + outcomes[both]))
        # A recoded target has one outcome for each value too.
        is_recoded = variable.is_continuous and count < 2 * (outcomes.max() + 1)
        one_outcome = outcomes.max() > 0 and pairs <= 1.1 * count and not is_recoded
    if variable.is_continuous:
        return 4 * is_id + 2 * one_outcome
    if look_like_dates(cells):
        return 0
    in_runs = count == 1 + np.count_nonzero(np.diff(codes[known]))
    are_codes = all(map(_CODE.fullmatch, filter(None, labels(cells[:30]))))
    is_balanced = np.ptp(np.bincount(codes[known])) == 0
    return 4 * is_id + 2 * one_outcome + in_runs + are_codes or int(is_balanced)


def likely_time(data: Table, certain: bool = False) -> str | None:
    """A column that is named like a time and holds one. A `certain` one has no gap and one reading."""
    times = (v for v in _columns(data) if (names_time(v.name) or names_day(v.name)) and _holds_times(data, v))
    return next((v.name for v in times if not certain or v.is_time or _is_complete(data, v)), None)


def _holds_times(data: Table, variable: Variable) -> bool:
    if variable.is_time:
        return True
    cells = values_of(data, variable)
    if not variable.is_continuous:
        return look_like_dates(cells) or (names_timestamp(variable.name) and is_misread(data, variable))
    if names_day(variable.name):
        return False
    if names_timestamp(variable.name):
        return len(np.unique(cells)) > 2
    # A "time" may be a duration, but a clock ticks evenly.
    steps = np.diff(cells.astype(float))
    tick = np.median(steps) if len(steps) >= FEW_CATEGORIES else 0
    return bool(tick > 0 and (np.abs(steps - tick) <= tick / 2).mean() >= 0.9)


def _is_complete(data: Table, variable: Variable) -> bool:
    cells = values_of(data, variable)
    try:
        return not pd.isna(cells if variable.is_continuous else parsed_dates(cells, variable.name)).any()
    except ValueError:
        return False
