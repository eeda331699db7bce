"""Columns whose type a file reader guessed wrongly: numbers taken for text, and labels taken for numbers."""

import re

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Table, Variable

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
MISSING_MARKS = frozenset(
    [
        "",
        "?",
        ".",
        "~",
        "-",
        "--",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "none",
        "missing",
        *_SPREADSHEET_ERRORS,
    ]
)
#: These are labels as often as they are gaps, so only a column of numbers loses them.
POSSIBLE_LABELS = frozenset(["-", "--", "none", "missing", "null"])
#: A number as people write it, with any separators, a currency or a percent sign.
_WRITTEN_NUMBER = re.compile(r"[-+\N{MINUS SIGN}<>(]?[$€£]?\s?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?\s?[%$€£)]?", re.I)
FEW_CATEGORIES = 10


def texts(data: Table, variable: Variable) -> pd.Series:
    """The cells as stripped text; empty where missing."""
    column = data.get_column(variable)
    if variable.is_discrete:
        values = np.array([*variable.values, ""], dtype=object)
        column = values[np.nan_to_num(column, nan=-1).astype(int)]
    elif variable.is_continuous:
        numbers, codes = np.unique(column, return_inverse=True)
        written = ["" if np.isnan(x) else np.format_float_positional(x, trim="-") for x in numbers]
        column = np.array(written, dtype=object)[codes]
    return pd.Series(column, dtype=object).fillna("").astype(str).str.strip()


def is_misread(data: Table, variable: Variable) -> bool:
    """Whether a text or categorical column was meant to hold numbers."""
    if variable.is_continuous or (variable.is_discrete and all(map(str.isdigit, variable.values))):
        return False
    if variable.is_discrete and not any(map(_WRITTEN_NUMBER.fullmatch, variable.values)):
        return False
    counts = texts(data, variable).value_counts()
    marks = counts.index.str.lower().isin(MISSING_MARKS)
    known = counts[~marks]
    written = known[[bool(_WRITTEN_NUMBER.fullmatch(text)) for text in known.index]]
    others = known.sum() - written.sum()
    if written.sum() <= others:
        return False
    if variable.is_string:
        return True
    if not others and pd.to_numeric(known.index, errors="coerce").notna().all():
        return bool((counts.index[marks] != "").any())  # else someone chose to make them categories
    # Doors "2", "4" and "more" are categories; a stray word among measurements is not.
    return len(written) > FEW_CATEGORIES or others <= max(1, known.sum() / 100)


def as_numbers(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """A numeric column from one that holds only numbers and marks for "missing"."""
    cells = texts(data, variable)
    missing = cells.str.lower().isin(MISSING_MARKS)
    if len(offending := np.flatnonzero(pd.to_numeric(cells, errors="coerce").isna() & ~missing)):
        raise ValueError(
            f"Column '{variable.name}' should hold numbers, but row {offending[0] + 1} has "
            f"'{cells[offending[0]]}'.\nMend the cell, or leave the column out. "
            "For decimal commas and thousands separators, read the file with CSV File Import."
        )
    return _like(ContinuousVariable(variable.name), variable), cells.mask(missing).to_numpy(dtype=float)


def as_categories(data: Table, variable: Variable) -> tuple[Variable, np.ndarray]:
    """A categorical column, without the values that only mark a gap."""
    gaps = MISSING_MARKS - POSSIBLE_LABELS
    if variable.is_discrete and gaps.isdisjoint(value.lower() for value in variable.values):
        return variable, data.get_column(variable)
    cells = texts(data, variable)
    values = [value for value in cells.unique() if value.lower() not in gaps]
    values.sort(key=float if variable.is_continuous else None)
    codes = pd.Index(values, dtype=object).get_indexer(cells)
    return _like(DiscreteVariable(variable.name, values), variable), np.where(codes < 0, np.nan, codes)


def _like(new: Variable, old: Variable) -> Variable:
    new.attributes, new.sparse = dict(old.attributes), old.sparse
    return new
