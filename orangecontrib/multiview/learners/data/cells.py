"""Columns whose type a file reader guessed wrongly: numbers taken for text, and labels taken for numbers."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Table, TimeVariable, Variable

from ...core.data.dates import look_like_dates, parsed_dates
from ...core.data.spellings import first_spellings
from ...core.data.text import (
    could_be_number,
    label,
    labels,
    meant_as_numbers,
    parsed_numbers,
    stripped,
)

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|median|sd)\W*", re.I)
#: A spreadsheet's totals are looked for in so many rows at its end.
LAST_ROWS = 3
#: Text whose first rows hold no number is not meant as numbers.
FIRST_ROWS = 200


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
    cells = values_of(data, variable)
    start = stripped(cells[:FIRST_ROWS])
    if start.nunique() > FIRST_ROWS / 2 and not any(map(could_be_number, start)):
        return False
    return meant_as_numbers(stripped(cells), variable.is_string) and not look_like_dates(cells)


def has_missing_marks(variable: Variable) -> bool:
    """Whether a category, such as "n/a", only says that the value is missing."""
    return variable.is_discrete and variable.compute_value is None and not all(map(label, variable.values))


def is_word_count(variable: Variable) -> bool:
    """Whether Bag of Words made the column."""
    return "bow-feature" in variable.attributes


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


def as_classes(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """Categories, of which those that differ only in spaces, a last full stop or Unicode form are one."""
    variable, codes = as_categories(data, variable)
    return _unified(variable, codes, [*map(_class_key, variable.values)])


def _class_key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).removesuffix(".").split())


def as_subjects(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """Categories, of which those that differ only in capitals or punctuation are one."""
    categories = as_categories(data, variable)
    return (
        categories if variable.is_continuous else _unified(*categories, first_spellings(categories[0].values))
    )


def _unified(variable: Variable, codes: np.ndarray, keys: Any) -> tuple[Variable, np.ndarray]:
    """The values with the same key as one, in their commonest spelling."""
    places, keys = pd.factorize(np.array(keys, dtype=object))
    if len(keys) == len(places):
        return variable, codes
    known = np.nan_to_num(codes.astype(float), nan=-1).astype(int)
    counts = np.bincount(known[known >= 0], minlength=len(places))
    spelling = {places[i]: variable.values[i] for i in np.argsort(-counts, kind="stable")[::-1]}
    unified = DiscreteVariable(variable.name, [spelling[place] for place in range(len(keys))])
    return _like(unified, variable), np.append(places, np.nan)[known]


def as_times(data: Table, variable: Variable, day_first: bool | None) -> tuple[Variable, np.ndarray]:
    """A column of times from one of text."""
    cells = values_of(data, variable)
    if not look_like_dates(cells) and any(map(could_be_number, stripped(cells[:LAST_ROWS]))):
        return as_numbers(data, variable)
    seconds = parsed_dates(cells, variable.name, day_first)
    times = TimeVariable(variable.name, have_date=1, have_time=int((seconds % 86400 > 0).any()))
    return _like(times, variable), seconds


def summary_rows(data: Table, subject: str | None = None) -> np.ndarray:
    """Which rows are a spreadsheet's totals: they say so where the others have their ID or subject."""
    found = np.zeros(len(data), dtype=bool)
    for variable in {
        *(v for v in data.domain.metas if v.is_string),
        *([data.domain[subject]] if subject else []),
    }:
        if not variable.is_continuous and len(data) > LAST_ROWS:
            cells = values_of(data, variable)
            for row in range(0 if variable.name == subject else len(data) - LAST_ROWS, len(data)):
                if _SUMMARY.fullmatch(str(cells[row]).strip()) and np.count_nonzero(cells == cells[row]) == 1:
                    found[row] = True
    return found


def lacks_header(data: Table) -> bool:
    """Whether Orange's reader had to make up most of the columns' names."""
    variables = data.domain.variables + data.domain.metas
    return sum(variable.name.startswith("Feature ") for variable in variables) > len(variables) / 2


def blank_rows(data: Table) -> np.ndarray:
    """Which rows have no value at all."""
    if data.is_sparse():
        return np.zeros(len(data), dtype=bool)
    rows = np.flatnonzero(np.isnan(data.X[:, :1]).all(axis=1))
    rows = rows[np.isnan(data.X[rows]).all(axis=1)]
    for variable in data.domain.class_vars + data.domain.metas:
        rows = rows[labels(values_of(data, variable)[rows]) == ""]
    return np.isin(np.arange(len(data)), rows)


def _like(new: Variable, old: Variable) -> Variable:
    new.attributes, new.sparse = dict(old.attributes), old.sparse
    return new
