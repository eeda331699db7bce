"""Tables of estimates."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import Table

from ...core.evaluation.intervals import Estimate, Estimates
from ..data.tables import labelled_table


def score_table(
    title: str, label: str, rows: Mapping[str, Estimates], scores: Sequence[str], *parts: str
) -> Table:
    """Return a column for each score's first part, and after those, one for each further part.

    The parts are attributes of `Estimate`, and `label` heads the rows' names.
    """
    columns = {score: (score, parts[0]) for score in scores}
    columns |= {f"{score} {part}": (score, part) for score in scores for part in parts[1:]}
    numbers = [[getattr(row[score], part) for score, part in columns.values()] for row in rows.values()]
    return labelled_table(title, list(columns), np.array(numbers), {label: list(rows)})


def with_margins(name: str, estimates: Sequence[Estimate]) -> dict[str, list[float]]:
    """Return a column of the values and one of their margins."""
    return {name: [each.value for each in estimates], f"{name} margin": [each.margin for each in estimates]}


def table_of(title: str, columns: Mapping[str, Sequence[float]], texts: Mapping[str, Sequence[str]]) -> Table:
    """Return a table of columns of numbers and of texts."""
    return labelled_table(title, list(columns), np.array(list(columns.values())).T, texts)
