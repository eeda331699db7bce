"""Step 2: branch and bound over combinations of items, one size at a time.

A combination is counted only if all its subsets are open: each could still grow into a chunk.
"""

from typing import NamedTuple, Self

import numpy as np

from .counting import Counter
from .parameters import ChunkParameters
from .statistics import Totals, confidence

#: Figures this close are equal: their sums were only taken in another order.
TIE = 1e-11
MOST_TIES = 1000
#: Forming a combination's values, to extend it, costs about as much as counting this many.
COST_OF_EXTENDING = 10


class Catalogue(NamedTuple):
    """What the search needs to know of each item. A column's items are neighbours."""

    columns: np.ndarray
    speakers: np.ndarray  # items that share one are never combined
    in_view: np.ndarray  # shape (n_items, n_views)


class Found(NamedTuple):
    """A chunk."""

    items: tuple[int, ...]
    npos: float
    nneg: float
    nmi: float


class _Level(NamedTuple):
    """Combinations of one size, in lexical order. The last axis of each array runs over them."""

    items: np.ndarray
    subsets: np.ndarray  # for each item, the index in the previous level of the subset without that item
    length: np.ndarray  # the number of columns
    npos: np.ndarray
    nneg: np.ndarray
    best_conf: np.ndarray  # among its subsets
    least_nneg: np.ndarray  # likewise

    def take(self, places: np.ndarray) -> Self:
        return type(self)(*(array.take(places, axis=-1) for array in self))


class Search:
    """The search for one label's chunks."""

    def __init__(
        self, counter: Counter, catalogue: Catalogue, constraints: ChunkParameters, budget: int
    ) -> None:
        self.counter, self.catalogue, self.constraints, self.budget = counter, catalogue, constraints, budget
        self.totals = Totals(*counter.totals())
        self.n_items = len(catalogue.columns)
        self.column_ends = np.searchsorted(catalogue.columns, catalogue.columns, side="right")
        self.found: list[Found] = []
        self.least_nmi = constraints.min_nmi
        #: If the search had to stop short, the number of items up to which it missed nothing.
        self.exact_up_to: int | None = None

    def run(self) -> list[Found]:
        """The chunks, the most informative first."""
        each = np.ones(self.n_items, dtype=np.intp)
        items, (npos, nneg) = np.arange(self.n_items)[None], self.counter.singles()
        # The only subset of a single item is the empty combination, which covers every row.
        level = _Level(
            items, 0 * items, each, npos, nneg, confidence(*self.totals) * each, self.totals.outside * each
        )
        while len(level.npos):
            self._collect(level)
            level = self._next(self._affordable(self._open(level)))
        return self.found

    def _collect(self, level: _Level) -> None:
        """Add the level's chunks to the best so far."""
        asked, totals = self.constraints, self.totals
        conf = confidence(level.npos, level.nneg)
        good = (conf > level.best_conf + TIE) & (conf >= asked.min_conf - TIE)
        if asked.max_neg is not None:
            good &= level.nneg <= asked.max_neg * (1 + TIE)
        places = np.flatnonzero(good)
        places = places[self._is_strong(level.npos[places], level.nneg[places])]
        if asked.across_views:
            places = places[self._spans_views(level.items[:, places])]
        nmi = totals.nmi(level.npos[places], level.nneg[places])

        scores = np.concatenate([[chunk.nmi for chunk in self.found], nmi])
        order = np.argsort(-scores.round(10), kind="stable")
        if asked.chunk_limit is not None and len(order) >= asked.chunk_limit:
            self.least_nmi = max(self.least_nmi, np.sort(scores)[-asked.chunk_limit])
            order = order[scores[order] >= self.least_nmi - TIE]
            if len(order) > asked.chunk_limit + MOST_TIES:
                order = order[: asked.chunk_limit + MOST_TIES]
                self._stop_short(len(level.items) - 1)
        n_old = len(self.found)
        new = level.take(places[order[order >= n_old] - n_old])
        counts = new.npos.tolist(), new.nneg.tolist(), scores[order[order >= n_old]].tolist()
        chunks = map(Found, map(tuple, new.items.T.tolist()), *counts)
        self.found = [self.found[place] if place < n_old else next(chunks) for place in order.tolist()]

    def _is_strong(self, npos: np.ndarray, nneg: np.ndarray | float) -> np.ndarray:
        asked, totals = self.constraints, self.totals
        strong = npos >= max(asked.min_npos, asked.min_supp * totals.inside) * (1 - TIE)
        if asked.min_chi2:
            strong &= totals.chi2(npos, nneg) >= asked.min_chi2 * (1 - TIE)
        return strong & (totals.nmi(npos, nneg) >= self.least_nmi - TIE)

    def _spans_views(self, items: np.ndarray) -> np.ndarray:
        """Whether no one view has all the columns, of those that are in any."""
        in_view = self.catalogue.in_view
        fits = in_view | ~in_view.any(axis=1, keepdims=True)
        return ~fits[items].all(axis=0).any(axis=1)

    def _open(self, level: _Level) -> _Level:
        """The combinations that a chunk could contain."""
        best_conf = np.maximum(level.best_conf, confidence(level.npos, level.nneg))
        # If an item excludes no row outside the label, it cannot raise the confidence of any superset.
        hopeful = (level.npos > 0) & (best_conf < 1 - TIE) & (level.nneg < level.least_nneg * (1 - TIE))
        # At best, further items exclude every row outside the label and keep every row inside it.
        hopeful &= self._is_strong(level.npos, 0.0)
        return level._replace(best_conf=best_conf).take(np.flatnonzero(hopeful))

    def _keys(self, level: _Level) -> np.ndarray:
        """Return a rising key for each combination, made from its prefix and its last item."""
        return level.subsets[-1] * self.n_items + level.items[-1]

    def _partners(self, keys: np.ndarray, length: np.ndarray) -> np.ndarray:
        """How many of the combinations after each differ only in the last item, and may be joined with it."""
        last = keys % self.n_items
        ends = np.where(length == self.constraints.max_len, self.column_ends[last], self.n_items)
        return np.searchsorted(keys, keys - last + ends) - np.arange(1, len(keys) + 1)

    def _affordable(self, level: _Level) -> _Level:
        """The whole level if the budget allows, or else its most informative combinations."""
        keys = self._keys(level)

        def cost_of(places: np.ndarray | slice) -> int:
            partners = self._partners(keys[places], level.length[places])
            return int(partners.sum() + COST_OF_EXTENDING * np.count_nonzero(partners))

        cost = cost_of(slice(None))
        if cost > self.budget:
            self._stop_short(len(level.items))
            share = self.budget // 2  # the rest is for larger combinations
            lean = np.sign(confidence(level.npos, level.nneg) - confidence(*self.totals))
            order = np.argsort(-(lean * self.totals.nmi(level.npos, level.nneg)).round(10), kind="stable")
            while cost > share:
                order = order[: int(len(order) * min(0.9, (share / cost) ** 0.5))]
                cost = cost_of(np.sort(order))
            level = level.take(np.sort(order))
        self.budget -= cost
        return level

    def _stop_short(self, size: int) -> None:
        self.exact_up_to = size if self.exact_up_to is None else min(size, self.exact_up_to)

    def _next(self, level: _Level) -> _Level:
        """Join the combinations in pairs, and count those whose other subsets are open too."""
        keys, last = self._keys(level), level.items[-1]
        partners = self._partners(keys, level.length)
        left = np.repeat(np.arange(len(keys)), partners)
        right = np.arange(len(left)) + np.repeat(
            np.arange(1, len(keys) + 1) - partners.cumsum() + partners, partners
        )
        subsets = np.array([right, left])
        if len(level.items) == 1:
            subsets = subsets[:, self.catalogue.speakers[last[left]] != self.catalogue.speakers[last[right]]]
        for without in level.subsets[-2::-1]:
            wanted = without[subsets[-1]] * self.n_items + last[subsets[-2]]
            places = np.searchsorted(keys, wanted)
            subsets = np.vstack([places, subsets]).compress(keys.take(places, mode="clip") == wanted, axis=1)
        left, added, columns = subsets[-1], last[subsets[-2]], self.catalogue.columns
        npos, nneg = self.counter.extended(level.items.T, left, added)
        return _Level(
            np.vstack([level.items.take(left, axis=1), added]),
            subsets,
            level.length[left] + (columns[added] != columns[last[left]]),
            npos,
            nneg,
            level.best_conf[subsets].max(axis=0),
            level.nneg[subsets].min(axis=0),
        )
