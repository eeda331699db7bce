"""The chunks' weights as a bar chart."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot

from ..limits import check_count
from .items import INTERCEPT


def plot_weights(table: pd.DataFrame, top: int | None, axes: Any) -> Any:
    """A bar for each of the heaviest rows of a chunk table, in its order, coloured by label."""
    if top is not None:
        check_count("top", top, 1)
    table = table.iloc[np.sort(np.argsort(-table["weight"].abs().to_numpy(), kind="stable")[:top])]
    names = [f"{chunk or INTERCEPT} → {label}" for label, chunk in table.index]
    if axes is None:
        size = 4 + 0.08 * max(map(len, names), default=0), 1 + 0.25 * len(names)
        axes = pyplot.subplots(figsize=size, layout="constrained")[1]
    colours = [f"C{number}" for number in pd.factorize(table.index.get_level_values("label"))[0]]
    axes.barh(range(len(table)), table["weight"].to_numpy(), color=colours or None)
    axes.set_yticks(range(len(table)), names, parse_math=False)  # a $ in a name is only a $
    axes.set_ylim(max(len(table), 1) - 0.5, -0.5)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_xlabel("weight")
    return axes
