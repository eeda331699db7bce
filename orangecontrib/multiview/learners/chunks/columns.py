"""Chunks as columns that Orange can compute for new data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import SharedComputeValue

from ...core.chunks.items import Item, chunk_name, chunk_values
from ...core.exceptions import numbered, refuse_absent
from ...core.views.absent import Needs
from ...persistence import Saved
from ..data.formulas import as_text
from ..data.matching import matched
from ..data.tables import TableFeatures


def chunk_variables(
    chunks: Sequence[tuple[Item, ...]], columns: Sequence[Variable], target: Variable, taken: Sequence[str]
) -> list[ContinuousVariable]:
    """A variable for each distinct chunk of `columns`, under a name that is not `taken`."""
    items = {item for chunk in chunks for item in chunk}
    needed = sorted({item.column for item in items})
    moved = {item: replace(item, column=needed.index(item.column)) for item in items}
    distinct = tuple(dict.fromkeys(tuple(moved[item] for item in chunk) for chunk in chunks if chunk))
    shared = AllChunks(distinct, Domain([columns[column] for column in needed]), target)
    names = numbered([*taken, *map(chunk_name, distinct)])[len(taken) :]
    return [ContinuousVariable(as_text(name), 3, OneChunk(shared, place)) for place, name in enumerate(names)]


@dataclass(frozen=True)
class AllChunks(Saved):
    """The values of all the chunks, which share their items."""

    chunks: tuple[tuple[Item, ...], ...]
    domain: Domain
    target: Variable

    def __call__(self, data: Table) -> np.ndarray:
        # Orange would take absent columns as missing, and their chunks would be 0 without a word.
        data = matched(data, self.domain.attributes, self.target, Needs(refuse_absent))
        return chunk_values(self.chunks, TableFeatures.of(data.transform(self.domain)).numbers)

    def __hash__(self) -> int:
        return hash((len(self.chunks), self.chunks[0]))  # Orange asks again for each column


class OneChunk(Saved, SharedComputeValue):
    """One chunk's `compute_value`."""

    def __init__(self, shared: AllChunks, place: int) -> None:
        super().__init__(shared)
        self.place = place

    def compute(self, data: Table, shared_data: np.ndarray) -> np.ndarray:
        return shared_data[self.place]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OneChunk) and self.place == other.place and super().__eq__(other)

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.place))
