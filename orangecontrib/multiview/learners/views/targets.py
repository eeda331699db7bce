"""Makes a table's target, or the two targets of survival, from its columns."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from Orange.data import Table, Variable

from ...core.exceptions import quoted
from ..data import cells
from ..joining.names import JOINER
from .survival import SurvivalColumns, endpoint_columns

#: The name of the target, or the two columns of survival.
TargetNames: TypeAlias = str | SurvivalColumns | None


def names_of(target: TargetNames) -> list[str]:
    """Return the names of the columns: none, one or two."""
    return [*target[:2]] if isinstance(target, SurvivalColumns) else [target] if target else []


def target_columns(
    data: Table, target: TargetNames, as_classes: bool, features: Collection[str]
) -> dict[str, tuple[Variable, np.ndarray]]:
    """Return each target's variable and cells, by its name."""
    for name in names_of(target):
        _check_for_twins(name, features)
    if isinstance(target, SurvivalColumns):
        return endpoint_columns(data, target)
    return {target: _target_column(data, data.domain[target], as_classes)} if target else {}


def _check_for_twins(target: str, features: Iterable[str]) -> None:
    """Joined tables keep a column that differs between them as "a: score" and "b: score"."""
    name = target.partition(JOINER)[2] or target
    if twins := [other for other in features if other != target and other.endswith(JOINER + name)]:
        raise ValueError(
            f"The target '{target}' has another version among the features: {quoted(twins)}. "
            "The tables conflict on it: make them agree, or leave that column out."
        )


def _target_column(data: Table, variable: Variable, as_classes: bool) -> tuple[Variable, Any]:
    if as_classes or not (variable.is_continuous or cells.is_misread(data, variable)):
        return cells.as_classes(data, variable)
    return (
        (variable, data.get_column(variable)) if variable.is_continuous else cells.as_numbers(data, variable)
    )
