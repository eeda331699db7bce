"""What a stack remembers of its training data: summaries of single columns and of views, and no row."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from ...persistence import Saved
from ..data.dataset import Dataset, Features
from ..data.matrices import Matrix, chunks, columns_of, dense
from ..exceptions import ViewWarning, counted
from ..members import Member
from ..views.selection import VIEW_SEPARATOR
from .dead import rows_of_zeros, zeros_are_implausible
from .unusual import UsualRange

#: The summaries are made from at most so many rows; of wide data, from fewer.
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 1000, 100, 500_000
#: An odd number, so that the middle one is the median.
N_QUANTILES = 7


@dataclass(frozen=True)
class Profile(Saved):
    """The training data's quantiles, and what is ordinary in each view."""

    quantiles: Matrix  # of shape (N_QUANTILES, n_features); a categorical column has its mode in the middle
    ranges: dict[str, UsualRange]
    #: The columns of the views in which a row of zeros cannot be a reading.
    never_zero: dict[str, np.ndarray]

    @classmethod
    def fit(cls, data: Dataset, views: Mapping[str, Sequence[int]]) -> Self:
        """Summarise the training rows."""
        cells, is_numeric = data.features.numbers, np.array(data.features.levels) == 0
        n_groups = None if data.groups is None else len(np.unique(data.groups))
        sample = _sample(cells, MOST_ROWS)
        ranges, never_zero = {}, {}
        for view, positions in views.items():
            columns = np.array(positions, dtype=np.int32)
            if usual := UsualRange.fit(sample, columns[is_numeric[columns]], n_groups):
                ranges[view] = usual
            implausible = zeros_are_implausible(columns_of(sample, columns), is_numeric[columns])
            if implausible and not rows_of_zeros(cells, columns).any():
                never_zero[view] = columns
        few = _sample(sample, max(FEWEST_ROWS, MOST_CELLS // cells.shape[1]))
        return cls(_quantiles(few, is_numeric), ranges, never_zero)

    def dead_rows(self, features: Features) -> dict[str, np.ndarray]:
        """Return, for each view that is dead in some rows, a mask of those rows."""
        cells = features.numbers
        masks = ((view, rows_of_zeros(cells, columns)) for view, columns in self.never_zero.items())
        return {view: rows for view, rows in masks if rows.any()}

    def living(
        self, features: Features, members: Sequence[Member], having: Sequence[np.ndarray]
    ) -> Sequence[np.ndarray]:
        """Return each member's rows without those in which its view is dead, and warn if there are any."""
        if not (dead := self.dead_rows(features)):
            return having
        for note in dead_view_notes(dead):
            warnings.warn(note, ViewWarning, stacklevel=2)
        return [rows & ~self._lost(member, dead) for member, rows in zip(members, having, strict=True)]

    def _lost(self, member: Member, dead: Mapping[str, np.ndarray]) -> np.ndarray:
        """A member on all views needs them all. An inner stack does without some by itself."""
        if member.spans:
            return np.any(list(dead.values()), axis=0)
        nowhere = np.zeros_like(next(iter(dead.values())))
        if member.view in dead:
            return dead[str(member.view)]
        inner = [view for view in self.never_zero if view.startswith(f"{member.view}{VIEW_SEPARATOR}")]
        if {column for view in inner for column in self.never_zero[view].tolist()} != set(member.columns):
            return nowhere
        return np.all([dead.get(view, nowhere) for view in inner], axis=0)


def unusual_views(profile: Profile | None, views: Iterable[str], features: Features) -> dict[str, np.ndarray]:
    """Return, for each view, a mask of the rows that are unlike any in training. Dead ones are among them."""
    if profile is None:
        raise needs_training_again("tell whether new rows are unusual")
    dead, nowhere = profile.dead_rows(features), np.zeros(len(features), dtype=bool)
    return {
        view: dead.get(view, nowhere)
        | (view in profile.ranges and profile.ranges[view].excludes(features.numbers))
        for view in views
    }


def dead_view_notes(dead: Mapping[str, np.ndarray]) -> list[str]:
    """Return a sentence for each view that is dead in some rows."""
    return [
        f"View '{view}' holds only zeros in {counted(int(rows.sum()), 'row')}. "
        "That never happened in training, so the view counts as missing there."
        for view, rows in dead.items()
    ]


def needs_training_again(purpose: str) -> ValueError:
    """Return the error for a model of format 1, which has no profile."""
    return ValueError(
        f"This model was saved by an earlier version of the add-on, and holds too little to {purpose}. "
        "It needs training again."
    )


def _sample(cells: Matrix, size: int) -> Matrix:
    if cells.shape[0] <= size:
        return cells
    return cells[np.sort(np.random.default_rng(0).choice(cells.shape[0], size, replace=False))]


def _quantiles(cells: Matrix, is_numeric: np.ndarray) -> Matrix:
    """The middles of equal shares of each column's known values."""
    (n_rows, width), shares = cells.shape, (np.arange(N_QUANTILES)[:, None] + 0.5) / N_QUANTILES
    quantiles, columns = np.zeros((N_QUANTILES, width)), np.arange(width)
    if sp.issparse(cells):  # a column that few rows fill has only zeros
        cells = cells.tocsc()
        columns = np.flatnonzero(np.diff(cells.indptr) >= n_rows * shares[0, 0] - 1)
    for some in chunks(len(columns), n_rows):
        values = np.array(dense(columns_of(cells, columns[some])).T, order="C")
        values.sort(axis=1)  # missing values go last
        counts = n_rows - np.isnan(values).sum(axis=1)
        quantiles[:, columns[some]] = values[np.arange(len(values)), (shares * counts).astype(int)]
        for place in np.flatnonzero(~is_numeric[columns[some]] & (counts > 0)):
            codes = values[place, : counts[place]].astype(int)
            quantiles[N_QUANTILES // 2, columns[some][place]] = np.bincount(codes).argmax()
    return sp.csr_matrix(quantiles) if sp.issparse(cells) else quantiles
