"""A feature's importance is the mean size of its contributions, and its direction is their trend."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..data.dataset import Features
from ..data.matrices import dense
from ..parallel import Progress, no_progress
from ..stacking.model import FittedStack
from .stack import StackExplainer

#: Means gain little from more rows. Of very wide data, or where sampling is needed, fewer are explained.
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 2000, 200, 10_000_000


class Importances(NamedTuple):
    """The features' importances, and the contributions that they summarise."""

    sizes: np.ndarray  # shape (n_features, n_outputs)
    directions: np.ndarray  # the same; from -1 to 1, and NaN for a column of three or more categories
    rows: np.ndarray  # those that were explained
    values: np.ndarray  # their contributions, in single precision and in multiples of `unit`
    unit: float
    is_estimate: bool

    @classmethod
    def of(
        cls, values: np.ndarray, unit: float, features: Features, rows: np.ndarray, is_estimate: bool
    ) -> "Importances":
        """Summarise the contributions of `features`, which are the given rows of some data."""
        return cls(sizes_of(values) * unit, directions_of(values, features), rows, values, unit, is_estimate)

    def columns(self, labels: np.ndarray) -> dict[str, np.ndarray]:
        """Return the columns of a table: for all classes together, and from three classes on, for each."""
        strongest = self.sizes.argmax(axis=1) if len(labels) > 2 else -1
        table = {
            "Importance": self.sizes.mean(axis=1),
            "Direction": self.directions[np.arange(len(self.sizes)), strongest],
        }
        for title, values in (("Importance", self.sizes), ("Direction", self.directions)):
            if len(labels) > 2:
                table |= {f"{title} for {name}": own for name, own in zip(labels, values.T, strict=True)}
        return table


def rows_to_explain(n_rows: int, n_cells_per_row: int, is_estimate: bool = False) -> np.ndarray:
    """Return all rows, or a sample of them that is always the same."""
    size = FEWEST_ROWS if is_estimate else int(np.clip(MOST_CELLS // n_cells_per_row, FEWEST_ROWS, MOST_ROWS))
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))


def importances(stack: FittedStack, features: Features, progress: Progress = no_progress) -> Importances:
    """Return the importances of a fitted stack's features in these rows."""
    if not len(features):
        raise ValueError("The data has no rows to explain.")
    explainer, n_outputs = StackExplainer.of(stack, features), stack.held_out.data.n_outputs
    rows = rows_to_explain(len(features), len(features.names) * n_outputs, explainer.is_estimate)
    features, unit = features.take(rows), unit_of(stack.held_out.data.y, n_outputs)
    values = np.empty((len(rows), len(features.names), n_outputs), np.float32)
    for some, part in explainer.in_parts(features, progress):
        values[some] = part.values / unit
    return Importances.of(values, unit, features, rows, explainer.is_estimate)


def unit_of(y: np.ndarray, n_outputs: int) -> float:
    """Return a unit in which contributions fit single precision, however large the target's values are."""
    return float(np.ptp(y) or 1) if y.dtype.kind == "f" and n_outputs == 1 else 1


def against_the_others(n_outputs: int) -> float:
    """Return the factor from a centred logit to the log-odds of a class against the mean of the others."""
    return n_outputs / max(n_outputs - 1, 1)


def sizes_of(values: np.ndarray) -> np.ndarray:
    """Return the mean sizes of contributions, in log-odds or in the target's units."""
    return np.abs(values).mean(axis=0, dtype=float) * against_the_others(values.shape[2])


def directions_of(values: np.ndarray, features: Features) -> np.ndarray:
    """Return the correlation of each column's ranks with its contributions, where it has a value."""
    cells = dense(features.numbers)
    known = ~np.isnan(cells)
    counts = np.maximum(known.sum(axis=0), 1)
    ranks = ((rankdata(np.where(known, cells, np.inf), axis=0) - (counts + 1) / 2) * known).astype(np.float32)
    centred = values - np.einsum("rf,rfo->fo", (known / counts).astype(np.float32), values)
    centred *= known[:, :, None] / (np.abs(values).max(axis=0) + np.float32(1e-30))
    spreads = np.sqrt(np.einsum("rfo,rfo->fo", centred, centred), dtype=float)
    spreads *= spreads > 1e-5  # or rounding would show a trend
    norms = spreads * np.linalg.norm(ranks, axis=0)[:, None]
    trends = np.einsum("rf,rfo->fo", ranks, centred) / np.where(norms > 0, norms, np.inf)
    return np.where(np.array(features.levels)[:, None] > 2, np.nan, np.clip(trends, -1, 1))


def widened(values: np.ndarray, columns: list[int], width: int) -> np.ndarray:
    """Return a value for each of `width` columns. Those that the stack does not use get zero."""
    result = np.zeros(width)
    result[columns] = values
    return result


def view_of_columns(stack: FittedStack) -> dict[int, str]:
    """Return the view of each of the stack's columns that is in one. A shared column has its first."""
    views = {str(m.view): m.columns for m in stack.members if not m.spans}
    return {
        column: view
        for some in (views, stack.needs.views)
        for view in reversed(list(some))
        for column in some[view]
    }
