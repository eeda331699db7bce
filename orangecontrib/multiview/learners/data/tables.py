"""Orange's Table as the engine's features, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable

from ...core.data.dataset import Dataset, Features
from ...core.data.matrices import Matrix, columns_of, side_by_side
from ...core.exceptions import numbered
from ...core.targets import Survival
from .formulas import as_text, with_names_as_text
from .survival import as_targets


@dataclass(frozen=True, eq=False)
class TableFeatures(Features):
    """A table's parts, except its targets: a model that predicts from these cannot look at them."""

    attributes: tuple[Variable, ...]
    native: Matrix
    class_var: Variable | tuple[Variable, ...]  # survival has two
    meta_variables: tuple[Variable, ...]
    metas: Matrix
    ids: np.ndarray

    @classmethod
    def of(cls, table: Table) -> Self:
        """The table's features."""
        cells, metas = (part.tocsr() if sp.issparse(part) else part for part in (table.X, table.metas))
        return cls(
            table.domain.attributes, cells, target_of(table.domain), table.domain.metas, metas, table.ids
        )

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        """The attributes' names."""
        return tuple(variable.name for variable in self.attributes)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, native=self.native[rows], metas=self.metas[rows], ids=self.ids[rows])

    def select(self, columns: Sequence[int]) -> Self:
        attributes = tuple(self.attributes[position] for position in columns)
        return replace(self, attributes=attributes, native=columns_of(self.native, columns))

    def after(self, names: Sequence[str], values: np.ndarray) -> Self:
        targets = self.class_var if isinstance(self.class_var, tuple) else (self.class_var,)
        taken = [variable.name for variable in (*self.attributes, *targets, *self.meta_variables)]
        sparse = bool(self.attributes) and sp.issparse(self.native)
        unique = numbered([*taken, *names])[len(taken) :]
        new = [ContinuousVariable(as_text(name), sparse=sparse) for name in unique]
        return replace(self, attributes=(*new, *self.attributes), native=side_by_side(values, self.native))

    @property
    def numbers(self) -> Matrix:
        return self.native.astype(float, copy=False)

    @property
    def levels(self) -> tuple[int, ...]:
        return tuple(len(variable.values) if variable.is_discrete else 0 for variable in self.attributes)

    def anonymous(self) -> Self:
        return replace(self, meta_variables=(), metas=np.empty((len(self), 0), dtype=object))

    def table(self, domain: Domain, y: np.ndarray | None = None, weights: np.ndarray | None = None) -> Table:
        """A new table of these cells, in a domain with as many attributes."""
        metas = self.metas.copy()
        if metas.shape[1] != len(domain.metas):
            metas = np.tile(np.array([meta.Unknown for meta in domain.metas], dtype=object), (len(self), 1))
        y = np.full((len(self), len(domain.class_vars)), np.nan) if y is None else y.astype(float)
        return Table.from_numpy(domain, self.native.copy(), y, metas, weights, ids=self.ids)


def as_table(data: Dataset) -> Table:
    """The table that an Orange learner is given."""
    features = data.features
    assert isinstance(features, TableFeatures)
    domain = Domain(features.attributes, features.class_var, features.meta_variables)
    y = as_targets(data.y, domain) if isinstance(data.target, Survival) else data.y
    return features.table(domain, y, data.weights)


def target_of(domain: Domain) -> Variable | tuple[Variable, ...]:
    """The domain's one target, or the two of survival."""
    return domain.class_vars if len(domain.class_vars) > 1 else domain.class_var


def rearranged(data: Table, domain: Domain, new_columns: Mapping[str, np.ndarray]) -> Table:
    """The data in a domain whose columns, found by name, may have other roles and marks.

    `Table.transform` would do this column by column, and would make sparse data dense.
    """
    position = {variable.name: i for i, variable in enumerate(data.domain.attributes)}

    def columns(variables: Sequence[Variable], dtype: type) -> np.ndarray:
        block: np.ndarray = np.empty((len(data), len(variables)), dtype=dtype)
        for i, variable in enumerate(variables):
            block[:, i] = (
                new_columns[variable.name] if variable.name in new_columns else data.get_column(variable.name)
            )
        return block

    added = [v for v in domain.attributes if v.name in new_columns or v.name not in position]
    cells = data.X.tocsr() if sp.issparse(data.X) else data.X
    if added:
        cells = side_by_side(columns(added, float), cells)
        position = {name: i + len(added) for name, i in position.items()}
        position.update((variable.name, i) for i, variable in enumerate(added))
    cells = cells[:, [position[variable.name] for variable in domain.attributes]]
    table = Table.from_numpy(
        with_names_as_text(domain, new_columns),
        cells,
        columns(domain.class_vars, float),
        columns(domain.metas, object),
        data.W.copy(),
        dict(data.attributes),
        data.ids,
    )
    table.name = data.name
    return table


def labelled_table(
    name: str,
    columns: Sequence[str],
    numbers: np.ndarray,
    texts: Mapping[str, Sequence[str]],
    decimals: int = 3,
) -> Table:
    """A table of results: numeric columns, and metas of text that say what each row is."""
    domain = Domain(
        [ContinuousVariable(as_text(column), number_of_decimals=decimals) for column in columns],
        metas=[*map(StringVariable, texts)],
    )
    table = Table.from_numpy(
        domain,
        np.array(numbers, dtype=float, order="C"),
        metas=np.array([[*map(as_text, cells)] for cells in texts.values()], dtype=object).T.copy(),
    )
    table.name = name
    return table
