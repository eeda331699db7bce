"""Adds to a table the predictions of several models."""

from collections.abc import Mapping

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.exceptions import numbered
from .tables import rearranged


def with_predictions(data: Table, target: Variable, predicted: Mapping[str, np.ndarray]) -> Table:
    """New metas for each model: its number, or its class and that class's probability. NaN stays unknown."""
    columns: list[tuple[str, np.ndarray, bool]] = []
    for name, predictions in predicted.items():
        if target.is_continuous:
            columns.append((f"{name} says", predictions[:, 0], False))
            continue
        highest = predictions.max(axis=1)
        columns.append(
            (f"{name} says", np.where(np.isnan(highest), np.nan, predictions.argmax(axis=1)), True)
        )
        columns.append((f"{name}: confidence", highest, False))
    domain = data.domain
    taken = [variable.name for variable in domain.variables + domain.metas]
    names = numbered([*taken, *(name for name, _, _ in columns)])[len(taken) :]
    metas = [
        DiscreteVariable(name, target.values) if is_class else ContinuousVariable(name, number_of_decimals=3)
        for name, (_, _, is_class) in zip(names, columns, strict=True)
    ]
    new_columns = {name: values for name, (_, values, _) in zip(names, columns, strict=True)}
    return rearranged(
        data, Domain(domain.attributes, domain.class_vars, [*domain.metas, *metas]), new_columns
    )
