"""A table's columns that may be its key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table, Variable

from ...core.data.column_names import (
    names_id,
    names_key,
    names_row_number,
    names_subject,
    names_time,
    names_visit,
)
from ...core.data.text import labels, match_spellings
from ...core.joining.columns import Column
from ...core.joining.position import FEWEST_TELLING_VALUES
from ..data.cells import is_misread, is_word_count, lacks_header, values_of

#: In a wide table, a key that its header does not announce is looked for only so far from either end.
EDGE = 20
#: Measurements are told from whole numbers by so many rows.
FIRST_ROWS = 50
#: Numbers that repeat are no part of a key if they have more values than this, unless their header says so.
MOST_LEVELS = 2000
#: An ID such as 101.2 has at most so many decimals.
MOST_DECIMALS = 3


def labels_of(table: Table, variable: Variable) -> np.ndarray:
    """Each cell as text, which is empty where it is missing."""
    if not variable.is_continuous:
        return labels(values_of(table, variable)).to_numpy()
    codes, numbers = pd.factorize(table.get_column(variable).astype(float))
    if variable.is_time:
        moments = np.round(numbers * 1e6).astype("datetime64[us]")
        texts = np.datetime_as_string(moments, unit="auto").tolist()
    else:
        texts = [f"{number:z.0f}" if number.is_integer() else f"{number:.15g}" for number in numbers.tolist()]
    return np.array([*texts, ""], dtype=object)[codes]


def possible_keys(table: Table) -> list[Variable]:
    """The columns that could name the rows, alone or with others. Decimals need a header that says so."""
    attributes = table.domain.attributes
    start = table.X.tocsr()[:FIRST_ROWS] if table.is_sparse() else table.X[:FIRST_ROWS]
    if sp.issparse(start):
        fractional = np.isin(np.arange(len(attributes)), start.indices[start.data % 1 > 0])
    else:
        with np.errstate(invalid="ignore"):
            fractional = (start % 1 > 0).any(axis=0)
    at_edge = {*range(EDGE), *range(len(attributes) - EDGE, len(attributes))}
    features = [
        variable
        for position, variable in enumerate(attributes)
        if (
            variable.is_time
            or (position in at_edge and names_time(variable.name))
            or _is_decimal_id(table, variable)
            if fractional[position]
            else position in at_edge or names_key(variable.name)
        )
        and not is_word_count(variable)
    ]
    return [v for v in (*table.domain.metas, *features) if names_key(v.name) or not _is_measured(table, v)]


def _is_decimal_id(table: Table, variable: Variable) -> bool:
    """Such as 101.1 and 101.2 under the header "sample", which a reader takes for measurements."""
    if not (names_id(variable.name) or names_subject(variable.name)):
        return False
    start = table.get_column(variable)[:FIRST_ROWS]
    start = start[~np.isnan(start)]
    return bool((start >= 1).all() and (start.round(MOST_DECIMALS) == start).all())


def shared_decimals(tables: Mapping[str, Table]) -> list[tuple[str, str, str]]:
    """Two tables, and a column of decimals that may be their key although its header does not say so.

    Such a column is never used unasked, since two features that were scaled by rank look the same.
    """
    found = []
    for (first, one), (second, other) in combinations(tables.items(), 2):
        attributes = one.domain.attributes
        for name in dict.fromkeys(v.name for v in attributes[:EDGE] + attributes[-EDGE:]):
            if name in other.domain and other.domain[name].is_continuous:
                start = one.get_column(name)[:FIRST_ROWS]
                are_distinct = len(np.unique(start)) >= max(FEWEST_TELLING_VALUES, 0.9 * len(start))
                if are_distinct and (start[np.isfinite(start)] % 1 > 0).any():
                    theirs = pd.Series(other.get_column(name))
                    common = theirs[theirs.isin(start)]
                    # Rounded measurements coincide too, but then they also repeat.
                    if common.nunique() >= max(0.8 * len(start), 0.9 * len(common)):
                        found.append((first, second, name))
    return found


def _is_measured(table: Table, variable: Variable) -> bool:
    """Whether it holds numbers that were read as text, or thousands of counts of which many repeat."""
    if not variable.is_continuous:
        return is_misread(table, variable)
    if variable.is_time or len(table) <= MOST_LEVELS:
        return False
    return MOST_LEVELS < len(pd.unique(table.get_column(variable))) < 0.99 * len(table)


def check_header(name: str, table: Table) -> None:
    """Under a title row, the header is read as one more sample."""
    if lacks_header(table):
        for variable in table.domain.metas:
            if found := [text for text in labels_of(table[:5], variable) if names_key(text)]:
                raise ValueError(
                    f"The columns of '{name}' have no names, and '{found[0]}' is among their values. "
                    "The likely cause is a title row above the header."
                )


def key_columns(name: str, table: Table, chosen: Sequence[str] | None = None) -> list[Column]:
    """The columns to match the table by: the `chosen` ones, or else all that are possible."""
    possible = possible_keys(table)
    variables = [table.domain[each] for each in spelled_as_in(name, table, chosen)] if chosen else possible
    columns = [Column.of(name, v.name, labels_of(table, v), v.is_time) for v in variables]
    if empty := [column.name for column in columns if chosen and column.values.empty]:
        raise ValueError(f"In '{name}', the column '{empty[0]}' is empty.")
    has_visits = any(
        names_visit(v.name) or ((names_key(v.name) or names_row_number(v.name)) and not names_subject(v.name))
        for v in possible
        if not (names_row_number(v.name) and v.is_continuous)
    )
    return [
        replace(column, chosen=bool(chosen), may_repeat=has_visits and names_subject(column.name))
        for column in columns
        if len(column.values)
    ]


def spelled_as_in(name: str, table: Table, columns: Sequence[str]) -> list[str]:
    """The table's own spelling of these columns' names."""
    found = own_spellings(table, columns)
    if absent := [column for column in columns if column not in found]:
        raise ValueError(f"The table '{name}' has no column '{absent[0]}'.")
    return [found[column] for column in columns]


def own_spellings(table: Table, columns: Sequence[str]) -> dict[str, str]:
    """For each of these columns that the table has, its name there."""
    if all(column in table.domain for column in columns):
        return {column: column for column in columns}
    return match_spellings(columns, [v.name for v in table.domain.variables + table.domain.metas])
