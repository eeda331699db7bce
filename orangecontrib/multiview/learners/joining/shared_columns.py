"""Columns of one name in several tables: are they one column, or a feature of each table?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import DiscreteVariable, StringVariable, Table, Variable

from ...core.data.matrices import dense
from ...core.data.text import labels, spelling_key
from ...core.exceptions import counted
from ...core.joining.rows import Matching
from .keys import labels_of

#: A column that agrees this often between tables is the same column, with a slip in it.
NEARLY_EQUAL = 0.8
FEWEST_ROWS_TO_COMPARE = 10
#: Tables that differ in so many columns of the same names are two assays of the same things.
FEWEST_ASSAY_COLUMNS = 3
#: A column is no assay's if it agrees fully where the assays' rate would give so many differences.
TELLING_DIFFERENCES = 10
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class SharedColumns:
    """Compares and merges the columns that some matched tables have in common."""

    tables: Mapping[str, Table]
    matching: Matching

    def same_features(self, names: Sequence[str]) -> list[str]:
        """Those of the named features that are one column. `merged` refuses the ones with a slip."""
        numeric = {name: all(_holds_numbers(t.domain[name]) for t in self.tables.values()) for name in names}
        same = []
        for are_numbers in (True, False):
            if not (some := [name for name in names if numeric[name] == are_numbers]):
                continue
            step = max(1, CELLS_AT_ONCE // len(self.matching))
            read = self._numbers if are_numbers else self._codes
            compared, conflicts, unusual, binary = np.hstack(
                [_agreement(read(some[start : start + step])) for start in range(0, len(some), step)]
            )
            telling = (compared >= FEWEST_ROWS_TO_COMPARE) & (unusual > 0)  # or they may agree by chance
            equal = telling & (conflicts == 0)
            if np.count_nonzero(conflicts) >= FEWEST_ASSAY_COLUMNS:
                rate = conflicts.sum() / max(unusual.sum(), 1)
                is_one = equal & ((binary == 0) | (rate * unusual >= TELLING_DIFFERENCES))
            else:
                slip = telling & (conflicts <= (1 - NEARLY_EQUAL) * unusual)
                is_one = equal | (slip & ~(are_numbers & (binary == 1)))
            same += [name for name, one in zip(some, is_one, strict=True) if one]
        return same

    def agree(self, name: str) -> bool:
        """Whether no two tables give a row different values."""
        return not _agreement(self._codes([name]))[1, 0]

    def merged(self, name: str, as_text: bool = False) -> tuple[Variable, np.ndarray]:
        """The one column, with each row's value from the first table that has it."""
        variables = [table.domain[name] for table in self.tables.values()]
        if len(variables) > 1:
            self._check(name)
        if all(variable.is_continuous for variable in variables):
            return variables[0].copy(None), _first_known(self._numbers([name]))[:, 0]
        first = np.full(len(self.matching), "", dtype=object)
        for texts in self._labels(name):
            first = np.where(first == "", texts, first)
        return column_like(name, variables, first, as_text)

    def _check(self, name: str) -> None:
        codes = self._codes([name])[:, :, 0]
        conflicts = np.flatnonzero(np.fmin.reduce(codes) < np.fmax.reduce(codes))
        if len(conflicts):
            told = " and ".join(
                f"'{texts[conflicts[0]]}' in '{table}'"
                for table, texts in zip(self.tables, self._labels(name), strict=True)
                if texts[conflicts[0]]
            )
            row = self.matching.ids(next(iter(self.tables)), conflicts[:1])[0]
            raise ValueError(
                f"The tables conflict on '{name}' in {counted(len(conflicts), 'row')}: "
                f"for {row} it is {told}."
                + (
                    ""
                    if self.matching.keys
                    else " Rows were matched by position. Give each table an ID column."
                )
            )

    def _labels(self, name: str) -> list[np.ndarray]:
        return [
            np.append(labels_of(table, table.domain[name]), "")[self.matching.rows[owner]]
            for owner, table in self.tables.items()
        ]

    def _codes(self, names: Sequence[str]) -> np.ndarray:
        """A number for each label, whatever its spelling; shape (n_tables, n_rows, n_columns)."""
        columns = []
        for name in names:
            texts = np.array(self._labels(name))
            codes, distinct = pd.factorize(texts.ravel())
            cells = np.where(texts == "", np.nan, codes.reshape(texts.shape))
            if (np.fmin.reduce(cells) < np.fmax.reduce(cells)).any():
                alike = pd.factorize(np.array([*map(_spelling, distinct)], dtype=object))[0]
                cells = np.where(texts == "", np.nan, alike[codes].reshape(texts.shape))
            columns.append(cells)
        return np.stack(columns, axis=2)

    def _numbers(self, names: Sequence[str]) -> np.ndarray:
        """The values, shape (n_tables, n_rows, n_columns)."""
        blocks = []
        for owner, table in self.tables.items():
            positions = [table.domain.index(name) for name in names]
            if min(positions) >= 0 and max(positions) < len(table.domain.attributes):
                cells = (table.X.tocsr() if table.is_sparse() else table.X)[:, positions]
                cells = dense(cells).astype(float, copy=False)
            else:
                cells = np.column_stack([table.get_column(name) for name in names]).astype(float)
            for position, name in enumerate(names):
                if (variable := table.domain[name]).is_discrete:
                    codes = np.nan_to_num(cells[:, position], nan=-1).astype(int)
                    cells[:, position] = np.array([*variable.values, "nan"], dtype=float)[codes]
            blocks.append(rows_or_missing(cells, self.matching.rows[owner]))
        return np.array(blocks)


def _spelling(text: str) -> str:
    """Blood groups A+ and A- differ, though IDs that differ so would not."""
    return spelling_key(text) + (text[-1] if text.endswith(("+", "-")) else "")


def _holds_numbers(variable: Variable) -> bool:
    """Orange's reader takes a column of 0 and 1 for categories."""
    return variable.is_continuous or (
        variable.is_discrete and all(v.replace(".", "", 1).isdecimal() for v in variable.values)
    )


def _first_known(cells: np.ndarray) -> np.ndarray:
    first = cells[0]
    for other in cells[1:]:
        first = np.where(np.isnan(first), other, first)
    return first


def _agreement(cells: np.ndarray) -> np.ndarray:
    """For each column: the rows in two tables, those that differ, those without the usual value, and
    whether there are at most two values."""
    compared = (~np.isnan(cells)).sum(axis=0) > 1
    low, high = np.fmin.reduce(cells), np.fmax.reduce(cells)
    at_ends = [((low == end) & compared).sum(axis=0) for end in (np.fmin.reduce(low), np.fmax.reduce(high))]
    count = compared.sum(axis=0)
    binary = ~((low > np.fmin.reduce(low)) & (low < np.fmax.reduce(high))).any(axis=0)
    return np.array([count, (low < high).sum(axis=0), count - np.maximum(*at_ends), binary])


def column_like(
    name: str, variables: Sequence[Variable], texts: np.ndarray, as_text: bool = False
) -> tuple[Variable, np.ndarray]:
    """A column of these labels: categories if one of the variables has them, and else text."""
    declared = next((variable for variable in variables if variable.is_discrete), None)
    if declared is None or as_text:
        return StringVariable(name), texts
    values = pd.Index([*labels(declared.values), *texts], dtype=object).unique().drop("", errors="ignore")
    codes = values.get_indexer(texts)
    return DiscreteVariable(name, list(values)), np.where(codes < 0, np.nan, codes)


def rows_or_missing(cells: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The given rows, of which -1 is a row of missing values."""
    if sp.issparse(cells):
        return sp.vstack([cells, np.full((1, cells.shape[1]), np.nan)], format="csr")[rows]
    taken = cells[rows].astype(float, copy=False)
    taken[rows < 0] = np.nan
    return taken
