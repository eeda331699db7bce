"""Matches new data's columns to those that a model was trained on."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core.messages import quoted
from .cells import as_categories, as_numbers
from .tables import rearranged


def matched(
    data: Table,
    used: Sequence[Variable],
    target: Variable,
    check_absent: Callable[[set[int], list[str]], None],
) -> Table:
    """`data`, ready to be transformed into the `used` columns. Orange would fill absent ones silently."""
    domain = data.domain
    lacking, absent, names = {}, set(), [variable.name for variable in used]
    for position, variable in enumerate(used):
        for source in _lacking(variable, domain):
            if source.name in domain:
                lacking[source.name] = source
            elif position not in absent:
                absent.add(position)
                names[position] = source.name
    if absent:
        check_absent(absent, names)
    if changed := [name for name in lacking if domain[name].compute_value is not None]:
        raise ValueError(
            f"These columns were preprocessed, unlike the model's training data: {quoted(changed)}. "
            "Give the model the data as it was read."
        )
    if target.is_discrete and target.name in domain and domain[target.name].is_continuous:
        lacking[target.name] = target
    return _retyped(data, lacking) if lacking else data


def transformed(data: Table, domain: Domain) -> Table:
    """The data in `domain`. A column computed from an absent one is left empty, even if it would impute."""
    empty = {
        variable.name: np.full(len(data), np.nan)
        for variable in domain.attributes
        if variable.compute_value is not None
        and any(source.name not in data.domain for source in _lacking(variable, data.domain))
    }
    return rearranged(data.transform(domain), domain, empty) if empty else data.transform(domain)


def _lacking(variable: Variable, domain: Domain) -> Iterator[Variable]:
    """The columns, as they were read, that `domain` would need in order to compute the variable."""
    if variable in domain:
        return
    compute = variable.compute_value
    if compute is None:
        yield variable
    elif isinstance(getattr(compute, "variable", None), Variable):
        yield from _lacking(compute.variable, domain)
    elif projection := getattr(getattr(compute, "compute_shared", compute), "projection", None):
        for source in projection.pre_domain.attributes:  # of principal components and the like
            yield from _lacking(source, domain)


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
