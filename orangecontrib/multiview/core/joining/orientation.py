"""Finds the tables whose samples are in columns: their header holds the other tables' IDs."""

from collections.abc import Mapping, Sequence
from functools import cache

from ..exceptions import quoted
from .columns import MOSTLY_DISTINCT, Column, Pair
from .trust import Trust, trust_in

FEWEST_IDS_IN_HEADER = 2


def tables_to_turn(
    columns: Mapping[str, Sequence[Column]], headers: Mapping[str, Column], upright: Mapping[str, int]
) -> set[str]:
    """Which of the tables in `headers` to turn. `upright` says how surely each table's rows are samples."""
    ids = {
        table: [c for c in some if c.is_named or c.share_distinct > MOSTLY_DISTINCT]
        for table, some in columns.items()
    }

    @cache
    def shared(left: Column, right: Column) -> int:
        pair = Pair.of(left, right)
        return pair.shared if trust_in(pair) >= Trust.WEAK else 0

    def in_header(table: str, known: Sequence[Column]) -> int:
        if table not in headers:
            return 0
        header = headers[table]
        counts = [(shared(column, header), min(len(column.values), len(header.values))) for column in known]
        return max((n for n, most in counts if n >= max(FEWEST_IDS_IN_HEADER, most / 4)), default=0)

    if not any(in_header(table, ids[other]) for table in ids for other in ids if other != table):
        return set()

    def spread(root: str) -> tuple[tuple[int, int], set[str]]:
        """Take one table's rows for the samples, and see how many of the others then fit."""
        known, placed, turned = list(ids[root]), {root}, set()
        for table in [*ids] * len(ids):
            if table not in placed:
                across = in_header(table, known)
                down = max((shared(old, column) for old in known for column in ids[table]), default=0)
                if across > down:
                    turned.add(table)
                if across or down:
                    placed.add(table)
                    known += [headers[table]] if across > down else ids[table]
        return (len(placed), upright[root]), turned

    outcomes = [spread(root) for root in ids]
    best = max(merit for merit, _ in outcomes)
    first, *others = (turned for merit, turned in outcomes if merit == best)
    if rival := next((turned for turned in others if turned != first), None):
        raise ValueError(
            f"The header of each of {quoted(sorted(first ^ rival))} holds the names of another's rows. "
            "Say which has its samples in columns, or transpose that one first."
        )
    return first
