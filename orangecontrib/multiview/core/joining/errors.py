"""Says why a table cannot be joined."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..exceptions import quoted
from .columns import Column
from .links import Link


def repeats_error(link: Link, table: str) -> ValueError:
    """The error for a key that occurs in several rows."""
    side = int(link.share_distinct[1] < 1)
    columns = [(pair.left, pair.right)[side] for pair in link.pairs]
    owner = table if side else next(iter(columns[0].sources))
    codes = link.codes[side]
    keys, rows, counts = np.unique(codes, return_index=True, return_counts=True)
    repeated = rows[(counts > 1) & (keys >= 0)]
    values = map(", ".join, zip(*(column.take(repeated).labels for column in columns), strict=True))
    names = " + ".join(f"'{column.sources.get(owner, column.name)}'" for column in columns)
    return ValueError(
        f"In '{owner}', values of {names} are repeated: {quoted(values)}. "
        "Remove the repeats, or match rows by several columns, such as subject and visit."
    )


def unmatched_error(tables: Mapping[str, Sequence[Column]], table: str) -> ValueError:
    """The error for a table that nothing links to the others."""
    keys = sorted(
        (column for column in tables[table] if column.chosen or column.is_like_key or column.may_repeat),
        key=lambda column: not column.is_named,
    )
    if not keys:
        return ValueError(
            f"'{table}' has no column with the other tables' IDs. Add one, or match by position."
        )
    named = [c for some in tables.values() for c in some if c.is_like_key or c.is_named]
    if all(column.is_row_number for column in (keys[0], *named)):
        return ValueError(
            f"'{table}' has only row numbers, in '{keys[0].name}', and they are not simply 1, 2, 3. If they "
            "name the samples, match rows by them. If the rows are in the same order, match by position."
        )
    return ValueError(
        f"No value of '{keys[0].name}' in '{table}' occurs in another table's key: "
        f"{quoted(keys[0].values[:4])}. "
        "Choose the columns to match rows by, or match by position if the rows are in the same order. "
        "If a table has a column for each sample, tick Samples in columns for it. In a script, transpose it."
    )
