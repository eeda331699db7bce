"""Steps 1 and 2 on one set of rows: the items, and the chunks of each label."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...persistence import saved_tuple
from ..data.dataset import Dataset
from ..parallel import Progress
from .counting import Counter
from .items import Item, Says, item_values
from .parameters import ChunkParameters
from .preprocessing import Schema, make_items
from .search import Catalogue, Search
from .statistics import Totals


@saved_tuple
class Chunk(NamedTuple):
    """Items that together are evidence for a class (`sign` 1), or against it (-1)."""

    items: tuple[Item, ...]
    code: int  # the class
    sign: int
    npos: float
    nneg: float


@dataclass(frozen=True)
class Enumeration:
    """What the search found."""

    item_names: list[str]
    #: For each class that gets a linear function. Of two classes, only the second does.
    chunks: dict[int, list[Chunk]]
    totals: dict[int, Totals]
    #: None if the search was complete. If not, it missed no chunk of up to so many items.
    exact_up_to: int | None


def modelled_classes(data: Dataset) -> list[int]:
    """The classes that get a linear function."""
    present = np.unique(data.y).tolist()
    return present[1:] if len(present) == 2 else present


def enumerate_chunks(
    data: Dataset,
    codes: Sequence[int],
    schema: Schema,
    methods: Sequence[Sequence[str]],
    constraints: ChunkParameters,
    progress: Progress,
    presences: Sequence[Item] = (),
) -> Enumeration:
    """The chunks for and against each of the classes `codes`. The labels share the budget equally."""
    data = data.take(np.argsort(data.y, kind="stable"))
    items = make_items(data, schema, methods, partial(progress, 0), presences)
    values, catalogue = item_values(items, data.features.numbers), _catalogue(items, schema)
    weights = np.ones(len(data)) if data.weights is None else data.weights
    chunks: dict[int, list[Chunk]] = {code: [] for code in codes}
    totals, shortfalls = {}, []
    for done, code in enumerate(codes):
        start, end = np.searchsorted(data.y, [code, code + 1]).tolist()
        totals[code] = Totals(weights[start:end].sum(), weights[:start].sum() + weights[end:].sum())
        for sign in (1, -1) if all(totals[code]) else ():  # a fold can lose a rare class
            may_stop = partial(progress, (done + (sign < 0) / 2) / len(codes))
            may_stop()
            counter = Counter(values, weights, (start, end), sign > 0, may_stop)
            search = Search(counter, catalogue, constraints, constraints.budget // (2 * len(codes)))
            chunks[code] += [
                Chunk(tuple([items[i] for i in found.items]), code, sign, found.npos, found.nneg)
                for found in search.run()
            ]
            shortfalls += [] if search.exact_up_to is None else [search.exact_up_to]
    return Enumeration([item.name for item in items], chunks, totals, min(shortfalls, default=None))


def _catalogue(items: Sequence[Item], schema: Schema) -> Catalogue:
    columns = np.array([item.column for item in items], dtype=np.intp)
    firsts: dict[str, int] = {}
    speakers = [
        firsts.setdefault(item.base_learner, place) if isinstance(item, Says) else place
        for place, item in enumerate(items)
    ]
    in_view = np.zeros((len(schema.names), len(schema.views)), dtype=bool)
    for view, positions in enumerate(schema.views.values()):
        in_view[list(positions), view] = True
    return Catalogue(columns, np.array(speakers, dtype=np.intp), in_view[columns])
