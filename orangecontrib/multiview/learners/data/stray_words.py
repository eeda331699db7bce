"""Counts words that the user has accepted, such as "x", as missing values in columns of numbers."""

from collections.abc import Collection

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ...core.data.text import StrayCellError, parsed_numbers, stripped
from .cells import is_misread, values_of
from .tables import rearranged


def without_words(data: Table, words: Collection[str]) -> Table:
    """The data with these words missing, in the columns that were meant to hold numbers."""
    domain = data.domain
    changed = {
        variable.name: column
        for variable in (domain.variables + domain.metas if words else ())
        if is_misread(data, variable) and (column := _without(data, variable, words))
    }
    if not changed:
        return data
    attributes, class_vars, metas = (
        [changed[v.name][0] if v.name in changed else v for v in part]
        for part in (domain.attributes, domain.class_vars, domain.metas)
    )
    # The reader made these columns metas only because it took them for text.
    freed = {v.name for v in domain.metas if v.is_string}.intersection(
        v.name for v in metas if v.is_continuous
    )
    attributes += [variable for variable in metas if variable.name in freed]
    metas = [variable for variable in metas if variable.name not in freed]
    new_columns = {name: cells for name, (_, cells) in changed.items()}
    return rearranged(data, Domain(attributes, class_vars, metas), new_columns)


def _without(data: Table, variable: Variable, words: Collection[str]) -> tuple[Variable, np.ndarray] | None:
    cells = stripped(values_of(data, variable))
    if not (found := cells.isin(words)).any():
        return None
    try:
        numbers = parsed_numbers(cells.mask(found, ""), variable.name)
    except StrayCellError:  # the column's other stray cells are named later, and only if it is used
        return variable, np.where(found, variable.Unknown, data.get_column(variable))
    numeric = ContinuousVariable(variable.name)
    numeric.attributes = dict(variable.attributes)
    return numeric, numbers
