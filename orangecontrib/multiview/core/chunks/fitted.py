"""The fitted model: for each class, a weighted sum of its chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_expit, softmax

from ..base import LARGEST_FLOAT32, Predictor
from ..data.dataset import Features
from ..data.validation import check_magnitude
from ..views.missing import with_prior_for_empty_rows
from .enumeration import Chunk
from .items import chunk_name, chunk_values
from .preprocessing import Schema
from .statistics import Totals, confidence

COLUMNS = ("weight", "len", "npos", "nneg", "supp", "conf", "chi2", "nmi")
CELLS_AT_ONCE = 2**22


def probabilities(margins: np.ndarray, codes: Sequence[int], prior: np.ndarray) -> np.ndarray:
    """Return probabilities, given each class's log-odds against the rest along the last axis."""
    logs = np.full((*margins.shape[:-1], len(prior)), -np.inf)
    if len(codes) == 1:
        logs[..., np.flatnonzero(prior)[0]] = log_expit(-margins[..., 0])
    logs[..., list(codes)] = log_expit(margins)
    return softmax(logs, axis=-1)


@dataclass(frozen=True)
class FittedChunks(Predictor):
    """Every chunk that was found, in the order of `table`. An intercept is the weight of an empty one."""

    chunks: list[Chunk]
    weights: np.ndarray  # with their signs
    totals: dict[int, Totals]  # for each class that has a linear function
    classes: np.ndarray
    prior: np.ndarray
    schema: Schema
    item_names: list[str]
    strength: float | None  # None without the third step, or without a chunk to weigh
    exact_up_to: int | None
    #: What the user should know: that the search stopped short, for instance.
    notes: list[str]

    def predict(self, features: Features) -> np.ndarray:
        check_magnitude(features, LARGEST_FLOAT32)
        return with_prior_for_empty_rows(self._predict, features, self.prior)

    def _predict(self, features: Features) -> np.ndarray:
        places, codes = np.flatnonzero(self.weights), list(self.totals)
        weights = np.zeros((len(places), len(codes)))
        weights[np.arange(len(places)), [codes.index(self.chunks[i].code) for i in places]] = self.weights[
            places
        ]
        items, cells = [self.chunks[i].items for i in places], features.numbers
        margins = np.empty((len(features), len(codes)))
        step = max(1, CELLS_AT_ONCE // max(1, len(places)))
        for start in range(0, len(features), step):
            rows = slice(start, start + step)
            margins[rows] = chunk_values(items, cells[rows]).T @ weights
        return probabilities(margins, codes, self.prior)

    def listed(self, all: bool) -> list[int]:
        """The places of the chunks that have a weight, or of all, with the intercepts."""
        return list(range(len(self.chunks))) if all else np.flatnonzero(self.weights).tolist()

    def class_of(self, chunk: Chunk) -> str:
        """Return the chunk's class. With two classes, evidence against one counts for the other."""
        for_other = chunk.sign < 0 and len(self.totals) == 1
        return str(self.classes[np.flatnonzero(self.prior)[0] if for_other else chunk.code])

    def label_of(self, chunk: Chunk) -> str:
        """Return the chunk's class, after ¬ if the chunk is evidence against it."""
        return ("¬" if chunk.sign < 0 and len(self.totals) > 1 else "") + self.class_of(chunk)

    def views_of(self, chunk: Chunk) -> list[str]:
        """The views that a chunk draws on."""
        columns = {item.column for item in chunk.items}
        return [view for view, own in self._view_columns.items() if not columns.isdisjoint(own)]

    @cached_property
    def _view_columns(self) -> dict[str, set[int]]:
        return {view: set(positions) for view, positions in self.schema.views.items()}

    def table(self, all: bool) -> pd.DataFrame:
        """A row for each of the `listed` chunks."""
        places = self.listed(all)
        chunks = [self.chunks[place] for place in places]
        npos, nneg = np.array([(chunk.npos, chunk.nneg) for chunk in chunks]).reshape(-1, 2).T
        totals = Totals(
            *np.array([self.totals[chunk.code][:: chunk.sign] for chunk in chunks]).reshape(-1, 2).T
        )
        lengths = np.array([len({item.column for item in chunk.items}) for chunk in chunks], dtype=int)
        scores = totals.supp(npos), confidence(npos, nneg), totals.chi2(npos, nneg), totals.nmi(npos, nneg)
        names = [*map(self.label_of, chunks)], [chunk_name(chunk.items) for chunk in chunks]
        table = pd.DataFrame(
            dict(zip(COLUMNS, (self.weights[places], lengths, npos, nneg, *scores), strict=True)),
            index=pd.MultiIndex.from_arrays(names, names=["label", "chunk"]),
        )
        if self.schema.views:
            table["views"] = [", ".join(self.views_of(chunk)) for chunk in chunks]
        return table


class ReadableChunks:
    """What the models of both APIs show of themselves."""

    @property
    def _chunks(self) -> FittedChunks:
        raise NotImplementedError

    @property
    def features_(self) -> np.ndarray:
        """The names of the items."""
        return np.array(self._chunks.item_names, dtype=object)

    @property
    def strength_(self) -> float | None:
        """The strength of the penalty; None if no weights were fitted."""
        return self._chunks.strength

    @property
    def exact_up_to_(self) -> int | None:
        """None if the search was complete. If not, it missed no chunk of up to so many items."""
        return self._chunks.exact_up_to

    def chunkdata(self, all: bool = False) -> pd.DataFrame:
        """The chunks that have a weight, or all, by label and name. An intercept has an empty name."""
        return self._chunks.table(all)

    def n_chunks(self, all: bool = False) -> int:
        """The number of chunks that have a weight, or of all. An intercept is no chunk."""
        return sum(bool(self._chunks.chunks[place].items) for place in self._chunks.listed(all))

    def plot_chunks(self, top: int | None = 30, ax: Any = None) -> Any:
        """Draw the `top` heaviest chunks' weights as bars, and return matplotlib's axes."""
        from .plot import plot_weights  # matplotlib is slow to import

        return plot_weights(self.chunkdata(), top, ax)
