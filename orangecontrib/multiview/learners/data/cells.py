"""Columns whose type a file reader guessed wrongly: numbers taken for text, and labels taken for numbers."""

from typing import Any

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Table, Variable

from ...core.data.text import could_be_number, label, labels, meant_as_numbers, parsed_numbers, stripped


def values_of(data: Table, variable: Variable) -> Any:
    """A column as it reads: categories by their names."""
    column = data.get_column(variable)
    if not variable.is_discrete:
        return column
    return np.array([*variable.values, None], dtype=object)[np.nan_to_num(column, nan=-1).astype(int)]


def is_misread(data: Table, variable: Variable) -> bool:
    """Whether a text or categorical column was meant to hold numbers."""
    if variable.is_continuous:
        return False
    if variable.is_discrete and (
        all(map(str.isdigit, variable.values)) or not any(map(could_be_number, variable.values))
    ):
        return False  # no need to look at the rows
    return meant_as_numbers(stripped(values_of(data, variable)))


def as_numbers(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """A numeric column from one that holds only numbers and marks for "missing"."""
    numbers = parsed_numbers(stripped(values_of(data, variable)), variable.name)
    return _like(ContinuousVariable(variable.name), variable), numbers


def as_categories(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """A categorical column, with each label spelled one way, and none that only marks a missing value."""
    if variable.is_discrete and len(set(map(label, variable.values)) - {""}) == len(variable.values):
        return variable, data.get_column(variable)
    cells = labels(values_of(data, variable))
    values = sorted(set(cells) - {""}, key=lambda value: (variable.is_continuous and float(value), value))
    codes = pd.Index(values, dtype=object).get_indexer(cells)
    return _like(DiscreteVariable(variable.name, values), variable), np.where(codes < 0, np.nan, codes)


def _like(new: Variable, old: Variable) -> Variable:
    new.attributes, new.sparse = dict(old.attributes), old.sparse
    return new
