"""An item is a condition on one column, with a value from 0 (false) to 1 (true). A missing cell gives 0."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...persistence import Saved
from ..data.matrices import Matrix, dense_columns
from ..limits import check_limit

#: Values are held as a dense block of rows by items, or by chunks: 1.6 GB at most.
MOST_CELLS = 200_000_000
#: Shown in place of the empty chunk's empty name.
INTERCEPT = "(intercept)"


@dataclass(frozen=True)
class Item(Saved, ABC):
    """Items are equal if they give the same values under the same name."""

    column: int
    name: str

    @abstractmethod
    def values(self, cells: np.ndarray) -> np.ndarray:
        """The item's value for each of its column's cells."""


@dataclass(frozen=True)
class Interval(Item):
    """True from `low` up to, but without, `high`."""

    low: float
    high: float

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells >= self.low) & (cells < self.high)


@dataclass(frozen=True)
class Category(Item):
    """True of one category, or of all the others."""

    code: int
    negated: bool

    def values(self, cells: np.ndarray) -> np.ndarray:
        return (cells != self.code) & ~np.isnan(cells) if self.negated else cells == self.code


@dataclass(frozen=True)
class Ramp(Item):
    """Rises or falls along straight lines between knots, and is level beyond them."""

    #: The knots' places and then their heights, as the bytes of floats: compact, and comparable.
    knots: bytes
    falling: bool

    def values(self, cells: np.ndarray) -> np.ndarray:
        heights = np.interp(cells, *np.frombuffer(self.knots).reshape(2, -1))
        return np.fmax(1 - heights if self.falling else heights, 0)  # fmax turns NaN into 0


@dataclass(frozen=True)
class Says(Item):
    """The probability that one of a stack's members gives to one class."""

    base_learner: str

    def values(self, cells: np.ndarray) -> np.ndarray:
        return np.minimum(np.fmax(cells, 0), 1)


def chunk_name(items: Sequence[Item], gap: str = " ") -> str:
    """Join the items' names: with "and" if all are true or false, and otherwise as a product."""
    if all(isinstance(item, Says) for item in items):
        sign = "and"
    else:
        crisp = all(isinstance(item, Interval | Category) for item in items)
        sign = "\N{LOGICAL AND}" if crisp else "\N{MULTIPLICATION SIGN}"
    return f"{gap}{sign} ".join(item.name for item in items)


def item_values(items: Sequence[Item], cells: Matrix) -> np.ndarray:
    """Return the items' values, of shape (n_items, n_samples)."""
    values = np.empty((len(items), cells.shape[0]))
    by_column: dict[int, list[int]] = {}
    for position, item in enumerate(items):
        by_column.setdefault(item.column, []).append(position)
    for positions, column in zip(by_column.values(), dense_columns(cells, list(by_column)), strict=True):
        for position in positions:
            values[position] = items[position].values(column)
    return values


def chunk_values(chunks: Sequence[Sequence[Item]], cells: Matrix) -> np.ndarray:
    """Return the product of each chunk's items, of shape (n_chunks, n_samples)."""
    items = {id(item): item for chunk in chunks for item in chunk}  # hashing them would take longer
    of_item = dict(zip(items, item_values([*items.values()], cells), strict=True))
    values = np.ones((len(chunks), cells.shape[0]))
    for product, chunk in zip(values, chunks, strict=True):
        for item in chunk:
            product *= of_item[id(item)]
    return values


def check_size(n_rows: int, count: int, what: str, remedy: str) -> None:
    """Refuse a block of values that is beyond the limit."""
    sentence = f"With {n_rows:,} rows and at least {count:,} {what}, there would be {{}} values"
    check_limit(sentence, n_rows * count, MOST_CELLS, f"Use fewer rows, or {remedy}.")
