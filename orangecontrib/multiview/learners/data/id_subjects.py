"""Makes a column of subjects from sample IDs that contain them, such as P3_V2."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.data.column_names import names_id, names_subject
from ...core.data.sample_ids import FEWEST_UNNAMED_SUBJECTS, first_parts, subjects_in, subjects_of_new
from ...core.data.text import labels, stripped
from ..views.marks import marked
from .cells import FIRST_ROWS, is_misread, values_of
from .tables import rearranged

#: The new column's name is that of the IDs with this ending.
ENDING = " (subject)"
LONGEST_ID = 60


class IdSubjects(NamedTuple):
    """A column of IDs, and the subject that each of them names."""

    column: str
    ids: list[str]
    subjects: list[str]
    is_likely: bool = True  # otherwise the IDs merely have a first part that repeats

    @property
    def name(self) -> str:
        """The name of the column of subjects."""
        return self.column + ENDING

    @property
    def example(self) -> str:
        """Such as "'P3' in 'P3_V2'"."""
        pairs = zip(self.subjects, self.ids, strict=True)
        return next(f"'{subject}' in '{text}'" for subject, text in pairs if subject != text)

    @property
    def note(self) -> str:
        """What to tell the user once these subjects are used."""
        return f"The subjects were read from the IDs in '{self.column}', such as {self.example}."

    @property
    def hint(self) -> str:
        """What to tell the user if these are not used, although there are enough of them to be subjects."""
        if self.is_likely or len(set(self.subjects) - {""}) < FEWEST_UNNAMED_SUBJECTS:
            return ""
        return (
            f"Several IDs start alike, such as {self.example}. If that part names a person or an animal, "
            f"choose '{self.name}' as the Subject."
        )

    def are_classes_of(self, data: Table, target: str | None) -> bool:
        """Whether the supposed subjects are only the classes under other names, as in "strain3_2"."""
        if not target:
            return False
        rows = pd.DataFrame({"subject": self.subjects, "y": data.get_column(target)}).dropna()
        is_label = not data.domain[target].is_continuous or rows.y.astype(float).mod(1).eq(0).all()
        return bool(is_label and rows.subject.nunique() == rows.y.nunique() == len(rows.drop_duplicates()))

    def added_to(self, data: Table) -> Table:
        """The data with the subjects as a further meta, which is marked as the subject."""
        codes, values = pd.factorize(pd.Series(self.subjects, dtype=object).replace("", None), sort=True)
        domain = data.domain
        metas = (*domain.metas, marked(DiscreteVariable(self.name, list(values)), [], "subject"))
        cells = {self.name: np.where(codes < 0, np.nan, codes)}
        return rearranged(data, Domain(domain.attributes, domain.class_vars, metas), cells)


def id_subjects(data: Table) -> IdSubjects | None:
    """The subjects inside the first column of IDs that shows any, or else first parts that repeat."""
    columns = _id_columns(data)
    return _found(data, columns, subjects_in) or _found(data, columns, first_parts)


def _id_columns(data: Table) -> list[Variable]:
    variables = data.domain.metas + data.domain.attributes
    return [v for v in variables if _may_hold_ids(data, v) and v.name + ENDING not in data.domain]


def _found(
    data: Table, columns: list[Variable], find: Callable[[Sequence[str]], list[str] | None]
) -> IdSubjects | None:
    for variable in columns:
        ids = labels(values_of(data, variable)).tolist()
        if (subjects := find(ids)) and (names_id(variable.name) or not is_misread(data, variable)):
            return IdSubjects(variable.name, ids, subjects, is_likely=find is subjects_in)
    return None


def likely_id_subjects(data: Table, target: str | None) -> IdSubjects | None:
    """The subjects that a column of IDs shows, unless they only repeat the target."""
    found = _found(data, _id_columns(data), subjects_in)
    return None if found is None or found.are_classes_of(data, target) else found


def with_id_subjects(data: Table, name: object) -> Table:
    """The data with the column `name`, if it lacks that and its IDs give it."""
    if not isinstance(name, str) or name in data.domain or name.removesuffix(ENDING) not in data.domain:
        return data
    columns = [data.domain[name.removesuffix(ENDING)]]
    found = _found(data, columns, subjects_in) or _found(data, columns, first_parts)
    return found.added_to(data) if found else data


def with_subjects_like(data: Table, training: Domain, name: str | None) -> Table:
    """New data with the subject column `name`, if training read that from IDs which the new data has too."""
    if not name or name in data.domain or (column := name.removesuffix(ENDING)) not in data.domain:
        return data
    ids = labels(values_of(data, data.domain[column])).tolist()
    return IdSubjects(column, ids, subjects_of_new(ids, training[name].values)).added_to(data)


def _may_hold_ids(data: Table, variable: Variable) -> bool:
    """IDs are short texts, or numbers under a header such as "sample". Nearly all of them differ."""
    if variable.is_discrete:
        return len(variable.values) >= 0.9 * len(data)
    if variable.is_continuous and (not names_id(variable.name) or names_subject(variable.name)):
        return False
    start = stripped(data.get_column(variable)[:FIRST_ROWS])
    start = start[start != ""]
    if variable.is_continuous and start.str.contains(r"-|\.\d{4}").any():
        return False  # a measurement that happens to be called "code"
    return bool(start.nunique() >= 0.9 * len(start) > 0 and start.str.len().max() <= LONGEST_ID)
