"""Notices keys that two tables count from different starts, such as visits 0 to 2 and visits 1 to 3."""

import re

import numpy as np

from ..data.column_names import names_subject, names_visit
from .columns import Column, Pair
from .links import Link

#: A number in a key is taken for a visit's if it has at most so many values, and each of them repeats.
MOST_VISITS = 12
_LAST_NUMBER = re.compile(r"(\d{1,9})\D*$")


def check_numbering(link: Link, table: str) -> list[str]:
    """Stop if the key seems to be counted from different starts. If the user chose it, return a warning."""
    for pair in link.pairs:
        if numbers := _shifted_numbers(pair):
            left, right = (f"from {side[0]:g} to {side[-1]:g}" for side in numbers)
            found = (
                f"The numbers in '{pair.right.name}' go {right} in '{table}', but {left} in "
                f"'{next(iter(pair.left.sources))}'"
            )
            if pair.left.chosen or pair.right.chosen:
                return [f"{found}. Rows with the same number were matched."]
            raise ValueError(
                f"{found}, so the tables may count differently.\nIf they do, renumber one of them. If the "
                "same number means the same in both, choose the key yourself under Match rows by. "
                "In a script, pass the key as on."
            )
    return []


def _shifted_numbers(pair: Pair) -> tuple[np.ndarray, np.ndarray] | None:
    """Each side's numbers, if adding a constant to one side would match all that is now left over."""
    if pair.left.is_time or pair.right.is_time or pair.left.holds_dates or pair.overlap == 1:
        return None
    left, right = _last_numbers(pair.left), _last_numbers(pair.right)
    if not len(left) or not len(right) or left[0] == right[0]:
        return None
    few, many = sorted((left, right), key=len)
    if np.isin(few, many).all() or not np.isin(few - few[0], many - many[0]).all():
        return None
    if _counts_visits(pair.left, left) and _counts_visits(pair.right, right):
        return left, right
    # Two tables often hold different runs of samples. Only 0 to 39 beside 1 to 40 is suspect.
    are_plain = pair.left.is_plain and pair.right.is_plain
    return (left, right) if are_plain and len(few) == len(many) and {left[0], right[0]} == {0, 1} else None


def _last_numbers(column: Column) -> np.ndarray:
    """The distinct numbers with which the values end, in order: 2 for "2", "V2" and "P3_V2"."""
    if column.numbers is not None:
        return np.unique(column.numbers)
    numbers = set()
    for value in column.values:
        if match := _LAST_NUMBER.search(value):
            numbers.add(int(match[1]))
        if len(numbers) > MOST_VISITS and not names_visit(column.name):
            return np.zeros(0)
    return np.array(sorted(numbers), dtype=float)


def _counts_visits(column: Column, numbers: np.ndarray) -> bool:
    repeat = len(numbers) <= min(MOST_VISITS, len(column.codes) / 2)
    return names_visit(column.name) or (repeat and not names_subject(column.name))
