"""Turns a table that has a column for each sample, as omics tables do."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table, Variable

from ...core.data.column_names import names_features, names_row_number
from ...core.data.text import MISSING_MARKERS_AMONG_NUMBERS, label, labels, meant_as_numbers
from ...core.exceptions import numbered
from ...core.joining.columns import Column
from .keys import FIRST_ROWS, labels_of

#: The name of the column that the header becomes.
SAMPLE = "Sample"
_NAMES_FEATURES = re.compile(r"(gene|entrez|probe|feature|protein|otu|taxon|metabolite)?[ _.]?(id)?", re.I)


def header_of(name: str, table: Table) -> Column:
    """The names of the table's columns, as a key."""
    names = [variable.name for variable in table.domain.variables + table.domain.metas]
    return Column.of(name, "", np.array([*map(label, names)], dtype=object))


def turned(name: str, table: Table) -> Table:
    """The table with a row for each sample. Its further columns of text become the features' annotations."""
    samples, descriptions = _samples_and_descriptions(table)
    if not samples:
        raise ValueError(f"'{name}' has no columns of measurements, so its samples cannot be in columns.")
    headers = [variable.name for variable in samples]
    # Orange's reader numbers the columns that have the same header.
    if twice := [h[:-4] for h in headers if h.endswith(" (2)") and f"{h[:-4]} (1)" in table.domain]:
        raise ValueError(f"In the header of '{name}', the sample '{twice[0]}' is repeated. Keep one column.")
    texts = {variable.name: labels_of(table, variable) for variable in descriptions}
    own = texts.pop(descriptions[0].name) if descriptions else [""] * len(table)
    key, *names = numbered([SAMPLE, *(text or f"{name} {row + 1}" for row, text in enumerate(own))])

    cells, words = _cells(table, samples)
    variables: list[Variable] = [ContinuousVariable(each) for each in names]
    metas = {StringVariable(key): np.array(headers, dtype=object)}
    for row, written in words.items():
        if meant_as_numbers(written):  # it is refused, with the stray cell's name, only if it is used
            variables[row] = StringVariable(names[row])
            metas[variables[row]] = written.to_numpy()
        else:
            codes, values = pd.factorize(written.mask(written == ""), sort=True)
            variables[row] = DiscreteVariable(names[row], list(values))
            cells[:, row] = np.where(codes < 0, np.nan, codes)
    for title, column in texts.items():
        for variable, text in zip(variables, column, strict=True):
            variable.attributes[title] = text
    if len(metas) > 1:
        cells = cells[:, [variable.is_primitive() for variable in variables]]
    domain = Domain([variable for variable in variables if variable.is_primitive()], metas=list(metas))
    result = Table.from_numpy(domain, cells, metas=np.column_stack(list(metas.values())))
    result.name = table.name
    return result


def _samples_and_descriptions(table: Table) -> tuple[list[Variable], list[Variable]]:
    """The columns that are samples, and those that describe the features, with their names first."""
    start = table[:FIRST_ROWS]
    variables = table.domain.variables + table.domain.metas

    def holds_numbers(variable: Variable) -> bool:
        if names_row_number(variable.name) and variable is variables[0] and not variable.name.isdigit():
            return False
        if _NAMES_FEATURES.fullmatch(variable.name) or names_features(variable.name):
            return False
        return variable.is_continuous or _parsed(labels_of(start, variable))[1].mean() < 0.5

    samples = {variable.name for variable in variables if holds_numbers(variable)}
    samples |= _samples_of_words(start)
    descriptions = [variable for variable in variables if variable.name not in samples]
    descriptions.sort(key=lambda v: (not v.is_continuous, len(set(labels_of(start, v)))), reverse=True)
    return [variable for variable in variables if variable.name in samples], descriptions


def _samples_of_words(start: Table) -> set[str]:
    """The samples of a table that has rows of words, such as genotypes or diagnoses."""
    variables = start.domain.variables + start.domain.metas
    texts = {v.name: labels_of(start, v) for v in variables if not v.is_continuous}
    are_words = {name: _parsed(cells)[1] for name, cells in texts.items()}
    if np.max(sum(are_words.values())) <= len(variables) * 0.6:
        return set()
    uses = Counter(text for cells in texts.values() for text in set(cells))
    # What describes the features is all words, and no other column has them.
    names = [n for n in texts if are_words[n].all() and all(uses[text] == 1 for text in texts[n])]
    return texts.keys() - names if len(names) <= len(texts) / 2 else set()


def feature_header(table: Table) -> str:
    """The header of the column that would name the features if the table were turned."""
    return next((variable.name for variable in _samples_and_descriptions(table)[1]), "")


def _parsed(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The texts as numbers, and which are neither a number nor a mark for a missing one."""
    codes, distinct = pd.factorize(texts)
    numbers = pd.to_numeric(distinct, errors="coerce").astype(float)
    is_word = np.isnan(numbers)
    is_word[is_word] = [text.lower() not in MISSING_MARKERS_AMONG_NUMBERS for text in distinct[is_word]]
    return numbers[codes], is_word[codes]


def _cells(table: Table, samples: list[Variable]) -> tuple[np.ndarray, dict[int, pd.Series]]:
    """The numbers, shape (n_samples, n_features), and the labels of each feature that has words."""
    if all(variable.is_continuous and table.domain.index(variable) >= 0 for variable in samples) and (
        not table.domain.class_vars
    ):
        cells = table.X.tocsr() if table.is_sparse() else table.X
        if len(samples) < cells.shape[1]:
            cells = cells[:, [table.domain.index(variable) for variable in samples]]
        return cells.T.tocsr() if sp.issparse(cells) else cells.T.copy(), {}
    cells = np.empty((len(samples), len(table)))
    has_words = np.zeros(len(table), dtype=bool)
    for position, variable in enumerate(samples):
        if variable.is_continuous:
            cells[position] = table.get_column(variable)
        else:
            cells[position], is_word = _parsed(labels_of(table, variable))
            has_words |= is_word
    rows = np.flatnonzero(has_words)
    if not len(rows):
        return cells, {}
    wordy = table[rows]
    written = np.array([labels_of(wordy, variable) for variable in samples])
    return cells, {int(row): labels(column) for row, column in zip(rows, written.T, strict=True)}
