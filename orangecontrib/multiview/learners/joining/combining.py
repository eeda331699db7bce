"""Puts the columns of matched tables side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ...core.data.column_names import names_id, names_key, names_row_number, names_subject
from ...core.exceptions import numbered
from ...core.joining.columns import FEWEST_NUMBERS
from ...core.joining.rows import Matching
from ..data.cells import is_word_count
from ..views.assignment import candidates, with_numbers
from ..views.marks import is_left_out, marked
from .names import JOINER
from .shared_columns import SharedColumns, column_like, rows_or_missing

Cells = tuple[Variable, np.ndarray]


@dataclass
class Combination:
    """The joined table's columns. Each is a view's feature, or is kept once and in no view."""

    tables: Mapping[str, Table]
    matching: Matching
    details: str | None  # the name of the table that is no view
    roles: set[str]  # the columns on which the tables must agree
    views: dict[str, list[str]] = field(default_factory=dict)
    _singles: dict[str, Cells] = field(default_factory=dict)
    _covariates: list[str] = field(default_factory=list)  # the singles that remain features
    _owners: dict[str, list[str]] = field(default_factory=dict)

    def table(self) -> Table:
        """The table, without marks but those of the columns that are left out. Fills in `views`."""
        features = {
            name: {v.name: None for v in candidates(table) if not is_left_out(v)}
            for name, table in self.tables.items()
        }
        for name, table in self.tables.items():
            ignored = {*self.matching.keys.get(name, ()), *_row_numbers(table), *_padding(table)}
            for variable in table.domain.variables + table.domain.metas:
                if variable.name not in ignored:
                    self._owners.setdefault(variable.name, []).append(name)
        self._add_keys()
        self._add_singles(features)

        attributes, blocks = [], []
        for name, table in self.tables.items():
            own = [column for column in features[name] if name in self._owners.get(column, ())]
            if own and name != self.details:
                variables, cells = self._features(name, table, own)
                self.views[name] = [variable.name for variable in variables]
                attributes += variables
                blocks.append(cells)
        if not blocks:
            raise ValueError("The tables have no features of their own: they are the same.")
        for name in self._covariates:
            variable, cells = self._singles.pop(name)
            attributes.append(variable)
            blocks.append(cells[:, None])
        metas = np.empty((len(self.matching), len(self._singles)), dtype=object)
        for position, (_, column) in enumerate(self._singles.values()):
            metas[:, position] = column
        if any(map(sp.issparse, blocks)):
            cells = sp.hstack([*map(sp.csr_matrix, blocks)], format="csr")
        else:
            cells = np.hstack(blocks) if len(blocks) > 1 else blocks[0]
        domain = Domain(attributes, metas=[variable for variable, _ in self._singles.values()])
        return Table.from_numpy(domain, cells, metas=metas, W=self._weights())

    def _add_keys(self) -> None:
        """Each key, under every header that somebody gave it, with a value for all rows."""
        keys = {column: None for name in self.tables for column in self.matching.key_of(name)}
        for column in keys:
            sources = {name: column.sources[name] for name in self.tables if name in column.sources}
            variables = [self.tables[name].domain[source] for name, source in sources.items()]
            for name, source in sources.items():
                if name in self._owners.get(source, ()):
                    self._owners[source].remove(name)
            headers = dict.fromkeys(sources.values())
            for header in [h for h in headers if not names_row_number(h)] or [*headers][:1]:
                header = numbered([*self._singles, header])[-1]
                if all(variable.is_continuous for variable in variables):
                    cells = np.full(len(self.matching), np.nan)
                    for name, source in sources.items():
                        own = np.append(self.tables[name].get_column(source), np.nan)[
                            self.matching.rows[name]
                        ]
                        cells = np.where(np.isnan(cells), own.astype(float), cells)
                    self._singles[header] = variables[0].copy(None, name=header), cells
                else:
                    self._singles[header] = column_like(header, variables, column.labels, as_text=True)
        self._owners = {column: owners for column, owners in self._owners.items() if owners}

    def _add_singles(self, features: Mapping[str, Mapping[str, None]]) -> None:
        """Take out of `_owners` every column that is no feature of a view."""
        namesakes: dict[tuple[str, ...], list[str]] = {}
        for column, owners in list(self._owners.items()):
            are_features = all(column in features[name] for name in owners)
            is_own = len(owners) == 1 and are_features and owners[0] != self.details
            if is_own and column not in self.roles and not _is_spare_id(self.tables[owners[0]], column):
                continue
            is_key = len(owners) > 1 and names_key(column) and not self._is_measured(column, owners)
            if are_features and len(owners) > 1 and column not in self.roles and not is_key:
                namesakes.setdefault(tuple(owners), []).append(column)
                continue
            must_agree = column in self.roles or names_subject(column) or not self.matching.keys
            if column not in self._singles and (must_agree or self._shared(owners).agree(column)):
                self._add_single(column, owners)
            else:
                self._add_apart(column, [*owners])
        for group, columns in namesakes.items():
            same = set(self._shared(group).same_features(columns))
            for column in columns:
                if column in same and column not in self._singles:
                    self._add_single(column, [*group])
                    if self.details not in group and self._singles[column][0].is_primitive():
                        self._covariates.append(column)
                elif self.details in group:
                    self._add_apart(column, [self.details])

    def _is_measured(self, column: str, owners: list[str]) -> bool:
        """A feature may be called `t` or `code`, but a key's numbers are whole."""
        tables = (self.tables[name] for name in owners)
        return any(
            t.domain[column].is_continuous and (t.get_column(column).astype(float) % 1 > 0).any()
            for t in tables
        )

    def _shared(self, owners: tuple[str, ...] | list[str]) -> SharedColumns:
        return SharedColumns({name: self.tables[name] for name in owners}, self.matching)

    def _add_single(self, column: str, owners: list[str], title: str | None = None) -> None:
        variable, cells = self._shared(owners).merged(column)
        variable = variable.copy(None, name=title or column)
        if self.details in owners or all(is_left_out(self.tables[name].domain[column]) for name in owners):
            variable = marked(variable, [], None, left_out=True)
        self._singles[variable.name] = variable, cells
        self._owners[column] = [name for name in self._owners[column] if name not in owners]

    def _add_apart(self, column: str, owners: list[str]) -> None:
        """Keep each table's version. That of the details keeps its name."""
        for name in owners:
            plain = name == self.details and column not in self._singles
            self._add_single(column, [name], None if plain else f"{name}{JOINER}{column}")

    def _features(self, name: str, table: Table, own: list[str]) -> tuple[list[Variable], np.ndarray]:
        part = with_numbers(table, own)
        positions = [part.domain.index(column) for column in own]
        cells = part.X.tocsr() if part.is_sparse() else part.X
        if positions != list(range(cells.shape[1])):
            cells = cells[:, positions]
        variables = []
        for position in positions:
            variable = part.domain.attributes[position]
            if variable.is_discrete and variable.values in (("0",), ("0.0",)):
                # A species that no sample has is read as a category, but the next cohort will have numbers.
                variable = ContinuousVariable(variable.name)
            if len(self._owners[variable.name]) > 1 or variable.name in self._singles:
                variable = variable.copy(None, name=f"{name}{JOINER}{variable.name}")
            variables.append(variable)
        return variables, rows_or_missing(cells, self.matching.rows[name])

    def _weights(self) -> np.ndarray | None:
        """Each row's weight in the first table that gives it one."""
        given = {
            name: np.append(table.W, np.nan)[self.matching.rows[name]]
            for name, table in self.tables.items()
            if table.has_weights()
        }
        return pd.DataFrame(given).bfill(axis=1).iloc[:, 0].fillna(1).to_numpy(copy=True) if given else None


def _is_spare_id(table: Table, name: str) -> bool:
    """Whether it is an ID beside the key, such as a laboratory's own number for each sample."""
    if not names_id(name) or len(table) < FEWEST_NUMBERS or is_word_count(table.domain[name]):
        return False
    cells = table.get_column(name)
    return table.domain[name].is_primitive() and not (cells % 1).any() and len(np.unique(cells)) == len(cells)


def _row_numbers(table: Table) -> list[str]:
    """The columns that R or pandas wrote before the table's own."""
    found = []
    for variable in table.domain.attributes[:2]:
        if variable.is_continuous and names_row_number(variable.name):
            column = table.get_column(variable)
            if (column % 1 != 0).any() or len(np.unique(column)) < len(column):
                continue
            counts = (np.diff(column) == 1).all() and (len(column) > 2 or column[0] in (0, 1))
            # A feature may be called x or V1, so such a name needs numbers that are nearly consecutive.
            is_dense = len(column) >= max(FEWEST_NUMBERS, column.max() / 2)
            if counts or is_dense or (len(variable.name) > 2 and len(column) > 2):
                found.append(variable.name)
    return found


def _padding(table: Table) -> list[str]:
    """The empty column without a header that a separator at the end of each line makes."""
    unnamed = (v for v in table.domain.attributes[-1:] if v.name.startswith(("Feature ", "Unnamed: ")))
    return [variable.name for variable in unnamed if np.isnan(table.get_column(variable)).all()]
