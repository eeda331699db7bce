"""Matches new data's columns to those that a model was trained on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.data.text import respellings
from ...core.exceptions import quoted
from ...core.views.missing import rows_having
from ..joining.names import renamings
from ..views.marks import lineage
from .cells import as_categories, as_numbers
from .tables import TableFeatures, rearranged


def matched(
    data: Table,
    used: Sequence[Variable],
    target: Variable,
    check_absent: Callable[[set[int], list[str]], None],
) -> Table:
    """`data`, ready to be transformed into the `used` columns. Orange would fill absent ones silently."""
    data = with_spelling(data, (source.name for variable in used for source in lineage(variable)))
    domain = data.domain
    lacking, absent, names = {}, set(), [variable.name for variable in used]
    for position, variable in enumerate(used):
        for source in _sources(variable, domain):
            if source in domain or source.compute_value is not None:
                continue  # it is there, or can only be tried
            if source.name in domain:
                lacking[source.name] = source
            elif position not in absent:
                absent.add(position)
                names[position] = source.name
    if absent:
        if spelling := renamings(data, ([*lineage(variable)][-1] for variable in used)):
            return matched(_renamed(data, spelling), used, target, check_absent)
        check_absent(absent, names)
    if changed := [name for name in lacking if domain[name].compute_value is not None]:
        raise ValueError(
            f"These columns were preprocessed, unlike the model's training data: {quoted(changed)}. "
            "Give the model the data as it was read."
        )
    if target.is_discrete and target.name in domain and domain[target.name].is_continuous:
        lacking[target.name] = target
    return _retyped(data, lacking) if lacking else data


def with_spelling(data: Table, names: Iterable[str]) -> Table:
    """The data, with names that differ from these only in letter case or outer spaces spelled like them."""
    return _renamed(data, respellings((v.name for v in data.domain.variables + data.domain.metas), names))


def _renamed(data: Table, spelling: Mapping[str, str]) -> Table:
    if not spelling:
        return data
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    domain = Domain(
        *([v.copy(name=spelling[v.name]) if v.name in spelling else v for v in part] for part in parts)
    )
    table = Table.from_numpy(domain, data.X, data.Y, data.metas, data.W, ids=data.ids)
    table.name = data.name
    return table


def transformed(data: Table, domain: Domain, views: Mapping[str, list[str]]) -> Table:
    """The data in `domain`. A view that a row lacks stays empty, even if its columns would impute."""
    table = data.transform(domain)
    emptied: dict[str, np.ndarray] = {}
    for names in views.values():
        variables = [domain[name] for name in names]
        if all(variable.compute_value is None or variable in data.domain for variable in variables):
            continue
        sources = {source for variable in variables for source in _sources(variable, data.domain)}
        if not all(source.is_primitive() for source in sources):
            continue
        cells = data.transform(Domain(list({source.name: source for source in sources}.values())))
        lacking = ~rows_having(TableFeatures.of(cells), [range(len(cells.domain.attributes))])[0]
        if lacking.any():
            emptied |= {name: np.where(lacking, np.nan, table.get_column(name)) for name in names}
    return rearranged(table, domain, emptied) if emptied else table


def _sources(variable: Variable, domain: Domain) -> Iterator[Variable]:
    """The columns from which the variable is computed: those of `domain`, or else those as they were read."""
    compute = variable.compute_value
    projection = getattr(getattr(compute, "compute_shared", compute), "projection", None)
    if variable in domain:
        yield variable
    elif isinstance(getattr(compute, "variable", None), Variable):
        yield from _sources(compute.variable, domain)
    elif projection:  # principal components and the like
        for source in projection.pre_domain.attributes:
            yield from _sources(source, domain)
    else:
        yield variable


def _retyped(data: Table, wanted: dict[str, Variable]) -> Table:
    """A reader guesses types file by file: a short column of 0 and 1 arrives as categories."""
    variables, new_columns = {}, {}
    for name, variable in wanted.items():
        found = data.domain[name]
        if variable.is_discrete:
            variables[name], new_columns[name] = as_categories(data, found)
        else:
            variables[name] = variable
            new_columns[name] = data.get_column(found) if found.is_continuous else as_numbers(data, found)[1]
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    return rearranged(
        data, Domain(*([variables.get(v.name, v) for v in part] for part in parts)), new_columns
    )
