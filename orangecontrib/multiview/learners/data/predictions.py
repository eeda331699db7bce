"""Adds to a table the predictions of several models."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.exceptions import numbered
from ...core.survival.stacking import group_names
from .formulas import as_text
from .tables import rearranged


def with_predictions(data: Table, target: Variable | None, predicted: Mapping[str, np.ndarray]) -> Table:
    """New metas for each model: its number, or its class and that class's probability. NaN stays unknown.

    Survival has no one `target`, and its number is the risk.
    """
    columns: list[tuple[Variable, np.ndarray]] = []
    for name, predictions in predicted.items():
        if target is None or target.is_continuous:
            title = f"{name}: risk" if target is None else f"{name} says"
            columns.append((ContinuousVariable(title, number_of_decimals=3), predictions[:, 0]))
            continue
        highest = predictions.max(axis=1)
        classes = np.where(np.isnan(highest), np.nan, predictions.argmax(axis=1))
        columns.append((DiscreteVariable(f"{name} says", map(as_text, target.values)), classes))
        columns.append((ContinuousVariable(f"{name}: confidence", number_of_decimals=3), highest))
    return with_metas(data, columns)


def with_risk_groups(data: Table, codes: np.ndarray, n_groups: int) -> Table:
    """The data with a meta by which Kaplan-Meier Plot can split it."""
    return with_metas(data, [(DiscreteVariable("Risk group", group_names(n_groups)), codes)])


def with_metas(data: Table, columns: Sequence[tuple[Variable, np.ndarray]]) -> Table:
    """The data with further metas. One whose name is taken gets a number."""
    domain = data.domain
    taken = [variable.name for variable in domain.variables + domain.metas]
    names = numbered([*taken, *(variable.name for variable, _ in columns)])[len(taken) :]
    metas = [variable.copy(name=name) for name, (variable, _) in zip(names, columns, strict=True)]
    new_columns = {name: values for name, (_, values) in zip(names, columns, strict=True)}
    return rearranged(
        data, Domain(domain.attributes, domain.class_vars, [*domain.metas, *metas]), new_columns
    )
