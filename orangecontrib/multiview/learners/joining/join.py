"""Several tables as the views of one."""

import warnings
from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, StringVariable, Table, Variable

from ...core.data.text import labels
from ...core.exceptions import ViewWarning, counted, quoted
from ..data.cells import values_of
from ..data.matching import with_spelling
from ..data.roles import likely_id, likely_target
from ..data.tables import rearranged
from ..views.assignment import candidates, with_marks, with_numbers
from ..views.marks import Marks, marks_of
from .names import JOINER

#: A categorical column that agrees this often between tables is the same column, with a slip in it.
NEARLY_EQUAL = 0.8
FEWEST_ROWS_TO_COMPARE = 10
_NAME_THE_ID = "An ID column must have the same name in every table."


def join_views(tables: Mapping[str, Table], on: str | None = None) -> Table:
    """One marked table, in which each of `tables` is a view.

    Rows are matched on the column `on`, or by position if the tables are equally long. An ID that a table
    lacks gives a missing view, and a `ViewWarning` says so. A column that the tables share, such as the
    target, is kept once and in no view.
    """
    table, notes = join(tables, on)
    for note in notes:
        warnings.warn(note, ViewWarning, stacklevel=2)
    return table


def join(tables: Mapping[str, Table], on: str | None) -> tuple[Table, list[str]]:
    """The joined table, and sentences on what did not match."""
    if not tables:
        raise ValueError("There are no tables to join.")
    on = None if on is None else str(on)
    empty = [view for view, table in tables.items() if not len(table)]
    tables = {view: table for view, table in tables.items() if view not in empty} or tables
    tables = dict(zip(tables, alike_in_spelling([*tables.values()], on), strict=True))
    ids, places, notes = _match(tables, on)
    notes += [f"'{view}' has no rows, so it is no view." for view in empty]
    targets = sorted({name for table in tables.values() if (name := likely_target(table))})
    if len(targets) > 1:
        raise ValueError(f"The tables have conflicting targets: {quoted(targets)}. Keep one.")

    owners: dict[str, list[str]] = {}
    for view, table in tables.items():
        for variable in table.domain.variables + table.domain.metas:
            owners.setdefault(variable.name, []).append(view)
    features = {view: [variable.name for variable in candidates(table)] for view, table in tables.items()}
    is_feature = {view: set(names) for view, names in features.items()}
    key = on or (
        likely_id([*tables.values()]) if len(tables) > 1 else None
    )  # by position, it must still agree
    singles: dict[str, tuple[Variable, np.ndarray]] = {}
    covariates = []
    for name, views in owners.items():
        if len(views) > 1 or name in (key, *targets) or name not in is_feature[views[0]]:
            parts = {view: (tables[view], places[view]) for view in views}
            required = name in (key, *targets) or any(name not in is_feature[view] for view in views)
            if (merged := _merged(name, parts, ids, required)) is not None:
                singles[name] = merged
                covariates += [] if required or not merged[0].is_primitive() else [name]

    attributes: list[Variable] = []
    blocks, views_columns = [], {}
    for view, table in tables.items():
        own = [name for name in features[view] if name not in singles]
        if not own:
            notes.append(f"'{view}' has no features of its own, so it is no view.")
            continue
        part = with_numbers(table, own)
        part = rearranged(part, Domain([part.domain[name] for name in own]), {})
        views_columns[view] = [f"{view}{JOINER}{name}" if len(owners[name]) > 1 else name for name in own]
        attributes += [
            v if v.name == name else v.copy(None, name=name)
            for v, name in zip(part.domain.attributes, views_columns[view], strict=True)
        ]
        blocks.append(_rows_or_missing(part.X, places[view]))
    if not blocks:
        raise ValueError("The tables have no features of their own: they are the same.")
    cells = sp.hstack(blocks, format="csr") if any(map(sp.issparse, blocks)) else np.hstack(blocks)
    metas = np.empty((len(ids), len(singles)), dtype=object)
    for position, (_, column) in enumerate(singles.values()):
        metas[:, position] = column
    joined = Table.from_numpy(
        Domain(attributes, metas=[v for v, _ in singles.values()]),
        cells,
        metas=metas,
        W=_weights(tables, places),
    )
    others = [variable for variable in joined.domain.metas if variable.name not in covariates]
    joined = rearranged(joined, Domain([*attributes, *covariates], None, others, source=joined.domain), {})
    joined.name = " + ".join(tables)

    marks = [marks_of(table.domain) for table in tables.values()]
    group, time = (
        next(filter(None, (getattr(each, role) for each in marks)), None) for role in ("group", "time")
    )
    return with_marks(joined, Marks(views_columns, group, time), next(iter(targets), None)), notes


def alike_in_spelling(tables: list[Table], on: str | None = None) -> list[Table]:
    """The tables, with each name spelled as `on` is, or as the first table that has it spells it."""
    names, respelled = [on] if on else [], []
    for table in tables:
        respelled.append(with_spelling(table, names))
        names += [variable.name for variable in respelled[-1].domain.variables + respelled[-1].domain.metas]
    return respelled


def _match(
    tables: Mapping[str, Table], on: str | None
) -> tuple[np.ndarray, dict[str, np.ndarray], list[str]]:
    """The joined rows' IDs; for each table, the row behind each (-1 for none); and notes on the gaps."""
    if on is None:
        if len({len(table) for table in tables.values()}) > 1:
            lengths = ", ".join(
                f"'{view}' has {counted(len(table), 'row')}" for view, table in tables.items()
            )
            raise ValueError(
                f"The tables differ in length, so rows cannot be matched without an ID column: {lengths}. "
                + _NAME_THE_ID
            )
        rows = np.arange(len(next(iter(tables.values()))))
        return np.array([f"row {row + 1}" for row in rows], dtype=object), dict.fromkeys(tables, rows), []

    keys = {view: _ids(view, table, on) for view, table in tables.items()}
    ids = reduce(lambda left, right: left.union(right, sort=False), keys.values())
    places = {view: key.get_indexer(ids) for view, key in keys.items()}
    shared = sum(rows >= 0 for rows in places.values()) > 1
    if len(tables) > 1 and (
        alone := [view for view, rows in places.items() if not (shared & (rows >= 0)).any()]
    ):
        raise ValueError(
            f"No value of '{on}' in {quoted(alone[:1])} occurs in another table: {quoted(keys[alone[0]])}."
        )
    notes = [
        f"'{view}' lacks {counted(int((rows < 0).sum()), 'ID')}: {quoted(ids[rows < 0])}."
        for view, rows in places.items()
        if (rows < 0).any()
    ]
    return ids.to_numpy(), places, notes


def _ids(view: str, table: Table, on: str) -> pd.Index:
    if on not in table.domain:
        raise ValueError(f"The table '{view}' has no column '{on}'.")
    ids = pd.Index(labels(values_of(table, table.domain[on])))
    if "" in ids:
        raise ValueError(f"In '{view}', row {list(ids).index('') + 1} has no '{on}'.")
    if ids.has_duplicates:
        raise ValueError(
            f"In '{view}', values of '{on}' are repeated: {quoted(ids[ids.duplicated()].unique())}."
        )
    return ids


def _merged(
    name: str, parts: Mapping[str, tuple[Table, np.ndarray]], ids: np.ndarray, required: bool
) -> tuple[Variable, np.ndarray] | None:
    """The one column that several tables hold; None if they are different features with the same name."""
    variables = [table.domain[name] for table, _ in parts.values()]
    numeric = all(variable.is_continuous for variable in variables)
    cells = pd.DataFrame(
        {
            view: pd.Series(table.get_column(name)).reindex(rows).to_numpy()
            if numeric
            else labels(values_of(table, table.domain[name]))
            .mask(lambda each: each == "")
            .reindex(rows)
            .to_numpy()
            for view, (table, rows) in parts.items()
        }
    ).to_numpy()
    known = ~pd.isna(cells)
    first = cells[np.arange(len(cells)), known.argmax(axis=1)]
    plain = cells if numeric else np.char.lower(cells.astype(str))
    conflicts = (known & (plain != plain[np.arange(len(cells)), known.argmax(axis=1), None])).any(axis=1)
    compared = np.count_nonzero(known.sum(axis=1) > 1)
    if not required and (compared < FEWEST_ROWS_TO_COMPARE or len(set(first[known.any(axis=1)])) < 2):
        return None  # they may agree by chance
    if conflicts.any():
        # Agreement counts only beyond what the commonest value would give by chance.
        chance = pd.Series(first).value_counts(normalize=True).iloc[0]
        if not required and conflicts.sum() / compared > (1 - NEARLY_EQUAL) * (1 - chance):
            return None
        row = conflicts.argmax()
        told = " and ".join(
            f"'{value}' in '{view}'"
            for view, value in zip(parts, cells[row], strict=True)
            if not pd.isna(value)
        )
        raise ValueError(
            f"The tables conflict on '{name}' in {counted(int(conflicts.sum()), 'row')}: "
            f"for {ids[row]} it is {told}."
            + f" Rows were matched by position. {_NAME_THE_ID}"
            * (ids[row] == f"row {row + 1}")
        )
    if numeric:
        return variables[0].copy(None), first
    if not any(variable.is_discrete for variable in variables) or (
        required and len(set(first)) == len(first) > FEWEST_ROWS_TO_COMPARE
    ):
        return StringVariable(name), np.where(pd.isna(first), "", first)
    declared = next(labels(variable.values) for variable in variables if variable.is_discrete)
    values = pd.Index([*declared, *first]).dropna().unique().drop("", errors="ignore")
    codes = values.get_indexer(first)
    return DiscreteVariable(name, list(values)), np.where(codes < 0, np.nan, codes)


def _rows_or_missing(cells: np.ndarray, rows: np.ndarray) -> np.ndarray:
    gap = np.full((1, cells.shape[1]), np.nan)
    return (sp.vstack([cells, gap], format="csr") if sp.issparse(cells) else np.vstack([cells, gap]))[rows]


def _weights(tables: Mapping[str, Table], places: Mapping[str, np.ndarray]) -> np.ndarray | None:
    """Each row's weight in the first table that gives it one."""
    given = {
        view: pd.Series(table.W).reindex(places[view]).to_numpy()
        for view, table in tables.items()
        if table.has_weights()
    }
    return pd.DataFrame(given).bfill(axis=1).iloc[:, 0].fillna(1).to_numpy(copy=True) if given else None
