"""How surely two columns name the same things, judging by their values and their headers."""

from enum import IntEnum

from scipy.stats import binom

from ..data.column_names import names_visit, thing_named
from .columns import FEWEST_NUMBERS, MOSTLY_DISTINCT, Pair

#: Unnamed columns of numbers are the same if so much overlap has a lower probability than this.
BEYOND_CHANCE = 1e-9


class Trust(IntEnum):
    """How surely two columns name the same things."""

    NONE = 0
    DOUBTFUL = 1  # never used, but it rules out matching by position
    WEAK = 2  # used where there is nothing better
    FIRM = 3


def trust_in(pair: Pair) -> Trust:
    """Weigh the values that two columns share, and their headers."""
    left, right = pair.left, pair.right
    if not pair.shared:
        return Trust.DOUBTFUL if pair.clash else Trust.NONE
    if left.chosen and right.chosen:
        return Trust.FIRM
    named = left.is_named and right.is_named
    if left.numbers is None or right.numbers is None:
        if named or pair.overlap >= (0.2 if pair.are_namesakes else 0.5):
            return Trust.FIRM
        return Trust.DOUBTFUL if left.is_like_key and right.is_like_key else Trust.NONE
    return _trust_in_numbers(pair, named)


def _is_visit_beside_id(pair: Pair) -> bool:
    """A few visits are always among the IDs 1, 2, 3 and so on."""
    few, many = sorted((pair.left, pair.right), key=lambda column: len(column.values))
    return names_visit(few.name) and not names_visit(many.name) and len(few.values) < len(many.values)


def _trust_in_numbers(pair: Pair, named: bool) -> Trust:
    """Small whole numbers overlap whatever they count, so the headers must vouch for them."""
    left, right = pair.left, pair.right
    things = {thing_named(left.name), thing_named(right.name)}
    if named and not (left.chosen or right.chosen) and _is_visit_beside_id(pair):
        return Trust.NONE
    same_values = pair.shared == len(left.values) == len(right.values)
    # A bare "id" that counts the rows may be no more than that.
    generic = any(not thing_named(column.name) and not column.counts_rows for column in (left, right))
    if named and (len(things) == 1 or same_values or generic):
        return Trust.FIRM
    many = pair.shared >= FEWEST_NUMBERS and pair.overlap >= 0.5
    runs = left.is_consecutive and right.is_consecutive and pair.overlap >= 0.5
    if pair.are_namesakes and (runs or (many and pair.overlap >= 0.9)):
        return Trust.FIRM
    smaller = min(len(left.values), len(right.values))
    luck = binom.sf(pair.shared - 1, smaller, max(left.chance, right.chance))
    if pair.overlap >= 0.5 and luck < BEYOND_CHANCE:
        return Trust.WEAK if left.is_row_number or right.is_row_number else Trust.FIRM
    if left.is_row_number or right.is_row_number:
        return Trust.NONE
    distinct = min(left.share_distinct, right.share_distinct) > MOSTLY_DISTINCT
    many = many or (pair.are_namesakes and pair.overlap >= 0.5 and pair.shared >= FEWEST_NUMBERS / 2)
    return Trust.DOUBTFUL if named or (distinct and (many or luck < BEYOND_CHANCE**0.5)) else Trust.NONE
