"""Guesses at which columns are the target, the group and the time."""

import re

import numpy as np
from Orange.data import Table, Variable

from ..core.text import FEW_CATEGORIES, labels
from .cells import is_misread, values_of

_TARGET = re.compile(r"target|class|label", re.I)
_SUBJECT = re.compile(
    r"(subject|subj|participant|patient|person|user|speaker|animal|group)[ _.-]?(id|no|#)?", re.I
)
_TIME = re.compile(r"time|timestamp|date|datetime", re.I)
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
