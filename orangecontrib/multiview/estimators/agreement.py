"""Settles groups or times that are given both as a column of X and to `fit`, as metadata routing does."""

from typing import TypeAlias

import numpy as np
import pandas as pd

#: A name, and a float for each row.
Named: TypeAlias = tuple[str, np.ndarray]


def agreed(role: str, column: Named, argument: Named) -> Named:
    """Return the column, if the argument groups the rows the same way or gives them the same order."""
    in_column, in_argument = (
        pd.factorize(values, sort=role == "time")[0] for _, values in (column, argument)
    )
    if (differing := np.flatnonzero(in_column != in_argument)).size:
        raise ValueError(
            f"The {role} is given twice, as the column '{column[0]}' of X and as fit's argument "
            f"{argument[0]}, and they disagree, first in row {differing[0]} (counting from 0). Give only one."
        )
    return column
