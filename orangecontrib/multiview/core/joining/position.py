"""What speaks for and against matching rows by position."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..data.text import spelling_key
from .columns import FEWEST_NUMBERS, Column

#: Two features with fewer values can have each of them equally often by chance.
FEWEST_TELLING_VALUES = 5


def is_same_everywhere(column: Column, tables: Mapping[str, Sequence[Column]]) -> bool:
    """Whether every table has a column with these values in this order."""
    return all(
        any(np.array_equal(column.labels, other.labels) for other in columns) for columns in tables.values()
    )


def check_order(tables: Mapping[str, Sequence[Column]]) -> None:
    """Stop if two tables have the same column, but in different orders."""
    seen: dict[str, tuple[str, Column]] = {}
    for table, columns in tables.items():
        for column in columns:
            owner, first = seen.setdefault(spelling_key(column.name), (table, column))
            if owner != table and _is_reordered(first, column):
                raise order_error(owner, table, column.name)


def order_error(one: str, other: str, column: str) -> ValueError:
    """The error for two tables that have a column's values in different orders."""
    return ValueError(
        f"The tables' rows seem to be in different orders: '{one}' and '{other}' have the same values of "
        f"'{column}' in different rows. If that column holds the IDs, choose it under Match rows by. If not, "
        "give each table an ID column, or match by position if the rows are in the same order."
    )


def _is_reordered(one: Column, other: Column) -> bool:
    is_telling = one.numbers is None or len(one.values) >= FEWEST_TELLING_VALUES
    if not is_telling or len(one.codes) < 2 * FEWEST_NUMBERS or len(one.values) != len(other.values):
        return False
    return not np.array_equal(one.labels, other.labels) and sorted(one.labels) == sorted(other.labels)
