"""Matches new data's columns to those that a model was trained on."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.data.spellings import check_categories, match_categories, match_columns
from ...core.data.text import label
from ...core.exceptions import quoted
from ...core.views.absent import Needs, check_absent_choice, settle_absent
from ...core.views.missing import rows_having
from ..joining.names import renamings
from ..views.marks import lineage
from .cells import as_categories, as_numbers
from .tables import TableFeatures, rearranged
from .windows import check_window_size

#: By name, a column's new variable and its cells.
Columns = dict[str, tuple[Variable, np.ndarray]]


def matched(
    data: Table,
    used: Sequence[Variable],
    target: Variable | None,
    needs: Needs,
    absent: str = "error",
    known: Collection[Variable] = (),
) -> Table:
    """`data`, ready to be transformed into the `used` columns. Orange would fill absent ones silently.

    `known` holds the training data's columns, used or not.
    """
    check_absent_choice(absent)
    check_window_size(used, data.domain)
    nothing = Domain([])
    as_read = {v.name: v for variable in (*used, *known) for v in _sources(variable, nothing)}
    data = with_spelling(data, [name for name, v in as_read.items() if v.compute_value is None])
    lacking = _lacking(used, data.domain)
    if lacking and (spelling := renamings(data, ([*lineage(variable)][-1] for variable in used))):
        data = _renamed(data, spelling)
        lacking = _lacking(used, data.domain)
    zeros = []
    if lacking:
        names = [lacking[i][0].name if i in lacking else variable.name for i, variable in enumerate(used)]
        unknown = [variable.name for variable in data.domain.attributes if variable.name not in as_read]
        zeros = settle_absent(needs, set(lacking), names, unknown, absent)
    data = with_columns(data, _retyped(data, used) | _respelled_target(data, target))

    added: Columns = {}
    for positions, others in zeros:
        has_view = _rows_having(data, [used[position] for position in others])
        for source in (source for position in positions for source in lacking[position]):
            added[source.name] = source, np.where(has_view, _zero(source), np.nan)
    return with_columns(data, added)


def _lacking(used: Sequence[Variable], domain: Domain) -> dict[int, list[Variable]]:
    """By position in `used`, the absent columns. One with a way to compute it can only be tried."""
    lacking: dict[int, list[Variable]] = {}
    for position, variable in enumerate(used):
        for source in _sources(variable, domain):
            if source.compute_value is None and source.name not in domain:
                lacking.setdefault(position, []).append(source)
    return lacking


def _zero(variable: Variable) -> float:
    if not variable.is_discrete:
        return 0
    return next(
        (i for i, value in enumerate(variable.values) if label(value).lower() in ("0", "false")), np.nan
    )


def with_spelling(data: Table, names: Iterable[str]) -> Table:
    """The data, with other spellings of these column names replaced by them."""
    return _renamed(data, match_columns((v.name for v in data.domain.variables + data.domain.metas), names))


def _renamed(data: Table, spelling: Mapping[str, str]) -> Table:
    if not spelling:
        return data
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    domain = Domain(
        *([v.copy(name=spelling[v.name]) if v.name in spelling else v for v in part] for part in parts)
    )
    return _of_kind(data, Table.from_numpy(domain, data.X, data.Y, data.metas, data.W, ids=data.ids))


def with_columns(data: Table, columns: Columns) -> Table:
    """The data with these columns in place of their namesakes, or else after its features."""
    if not columns:
        return data
    domain = data.domain
    added = tuple(variable for name, (variable, _) in columns.items() if name not in domain)
    parts = domain.attributes + added, domain.class_vars, domain.metas
    domain = Domain(*([columns[v.name][0] if v.name in columns else v for v in part] for part in parts))
    return _of_kind(data, rearranged(data, domain, {name: cells for name, (_, cells) in columns.items()}))


def _of_kind(original: Table, table: Table) -> Table:
    """A kind of table such as a corpus holds more than its cells, and computed columns may need that."""
    if type(original) is not Table:
        cells, table = table, original.copy()
        with table.unlocked_reference():
            table.domain, table.X, table.Y, table.metas = cells.domain, cells.X, cells.Y, cells.metas
    table.name = original.name
    return table


def transformed(data: Table, domain: Domain, views: Mapping[str, list[str]]) -> Table:
    """The data in `domain`. A view that a row lacks stays empty, even if its columns would impute."""
    table = data.transform(domain)
    emptied: dict[str, np.ndarray] = {}
    for names in views.values():
        variables = [domain[name] for name in names]
        if all(source is v for v in variables for source in _sources(v, data.domain)):
            continue
        if not (has_view := _rows_having(data, variables)).all():
            emptied |= {name: np.where(has_view, table.get_column(name), np.nan) for name in names}
    return rearranged(table, domain, emptied) if emptied else table


def _rows_having(data: Table, variables: Sequence[Variable]) -> np.ndarray:
    """Whether each row has a value in any of the columns that the variables are computed from."""
    sources = {source.name: source for variable in variables for source in _sources(variable, data.domain)}
    if not all(source.is_primitive() for source in sources.values()):
        return np.ones(len(data), dtype=bool)
    cells = data.transform(Domain(list(sources.values())))
    return rows_having(TableFeatures.of(cells), [range(len(sources))])[0]


def _sources(variable: Variable, domain: Domain) -> Iterator[Variable]:
    """The columns from which the variable is computed: those of `domain`, or else those as they were read."""
    compute = variable.compute_value
    if compute is None or variable in domain:
        yield variable
    elif isinstance(getattr(compute, "variable", None), Variable):
        yield from _sources(compute.variable, domain)
    elif projection := getattr(getattr(compute, "compute_shared", compute), "projection", None):
        for source in projection.pre_domain.attributes:  # principal components and the like
            yield from _sources(source, domain)
    else:
        yield variable


def _retyped(data: Table, used: Sequence[Variable]) -> Columns:
    """A reader guesses types and categories file by file: 0 and 1 may arrive as numbers, or as "0.0"."""
    domain = data.domain
    sources = {source.name: source for variable in used for source in _sources(variable, domain)}
    pairs = [(v, domain[name]) for name, v in sources.items() if v.compute_value is None and name in domain]
    if changed := [v.name for v, found in pairs if found.compute_value is not None and v not in domain]:
        raise ValueError(
            f"These columns were preprocessed, unlike the model's training data: {quoted(changed)}. "
            "Give the model the data as it was read."
        )
    columns: Columns = {}
    for wanted, found in pairs:
        if wanted.is_discrete:
            if not found.is_discrete or not set(found.values) <= set(wanted.values):
                columns[wanted.name] = wanted, _recoded(data, found, wanted)
        elif wanted not in domain:
            cells = data.get_column(found) if found.is_continuous else as_numbers(data, found)[1]
            columns[wanted.name] = wanted, cells
    return columns


def _recoded(data: Table, found: Variable, wanted: DiscreteVariable) -> np.ndarray:
    found, codes = (found, data.get_column(found)) if found.is_discrete else as_categories(data, found)
    matches = match_categories(found.values, wanted.values)
    occurring = [found.values[int(code)] for code in np.unique(codes[~np.isnan(codes)])]
    new = [value for value in occurring if value not in matches and label(value)]
    check_categories(wanted.name, new, wanted.values, bool(new) and not matches and len(data) > 1)
    position = {value: code for code, value in enumerate(wanted.values)}
    return translated(codes, [position[matches[v]] if v in matches else np.nan for v in found.values])


def translated(codes: np.ndarray, new_codes: Iterable[float]) -> np.ndarray:
    """Each category's code replaced by its new one. NaN stays."""
    return np.array([*new_codes, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]


def _respelled_target(data: Table, target: Variable | None) -> Columns:
    """Its classes keep their places, since Orange gives predictions as positions among them."""
    if target is None or not target.is_discrete or target.name not in data.domain:
        return {}
    old = data.domain[target.name]
    found, codes = (old, data.get_column(old)) if old.is_discrete else as_categories(data, old)
    matches, values = match_categories(found.values, target.values), list(found.values)
    for position, value in enumerate(found.values):
        if value in matches and matches[value] not in values:
            values[position] = matches[value]
    new_codes = [values.index(matches[v]) if v in matches else i for i, v in enumerate(found.values)]
    if found is old and tuple(values) == old.values and new_codes == list(range(len(values))):
        return {}
    return {target.name: (DiscreteVariable(target.name, values), translated(codes, new_codes))}
