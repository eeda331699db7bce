"""Matches new data's columns to those that a model was trained on."""

from collections.abc import Sequence

from Orange.data import Domain, Table, Variable

from ..core.messages import absent_columns, quoted
from .cells import as_categories, as_numbers
from .marks import lineage
from .tables import rearranged


def matched(data: Table, needed: Sequence[Variable], target: Variable) -> Table:
    """`data`, ready to be transformed into the `needed` columns. Orange would fill absent ones silently."""
    domain = data.domain
    sources = [list(lineage(variable)) for variable in needed if variable not in domain]
    # A source that has its own compute_value, such as a principal component, can only be tried.
    lacking = {
        chain[-1].name: chain[-1]
        for chain in sources
        if chain[-1].compute_value is None and not any(ancestor in domain for ancestor in chain)
    }
    if absent := [name for name in lacking if name not in domain]:
        raise absent_columns(absent)
    if changed := [name for name in lacking if domain[name].compute_value is not None]:
        raise ValueError(
            f"These columns were preprocessed, unlike the model's training data: {quoted(changed)}. "
            "Give the model the data as it was read."
        )
    if target.is_discrete and target.name in domain and domain[target.name].is_continuous:
        lacking[target.name] = target
    return _retyped(data, lacking) if lacking else data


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
