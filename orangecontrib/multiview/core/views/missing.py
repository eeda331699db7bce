"""Which rows have which views. A row lacks a view when all of that view's cells are missing."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ..data.dataset import Features
from ..data.gaps import gaps_of
from ..data.matrices import columns_of
from ..exceptions import absent_columns
from ..members import Member


def rows_having(features: Features, views: Sequence[Sequence[int]]) -> np.ndarray:
    """Return whether each row has each view, of shape (n_views, n_samples)."""
    if (gaps := gaps_of(features.numbers)) is None:
        return np.ones((len(views), len(features)), dtype=bool)
    return np.array([np.ravel(columns_of(gaps, view).sum(axis=1)) < len(view) for view in views])


def rows_for_members(features: Features, members: Sequence[Member]) -> list[np.ndarray]:
    """For each member, a mask of the rows that it can use. One that spans views needs them all."""
    needs = [member.spans or (member.columns,) for member in members]
    views = list(dict.fromkeys(view for some in needs for view in some))
    having = dict(zip(views, rows_having(features, views), strict=True))
    return [np.logical_and.reduce([having[view] for view in some]) for some in needs]


def check_whole_views(
    views: Sequence[Sequence[int]],
    absent: Collection[int],
    names: Sequence[str],
    spare: Sequence[Sequence[int]] = (),
) -> None:
    """Refuse new data that lacks a part of a view, or that lacks all the views and the spare ones too."""
    partial = [view for view in views if any(column not in absent for column in view)]
    if not partial and all(column in absent for view in spare for column in view):
        partial = list(views)
    if lacking := [column for view in partial for column in view if column in absent]:
        raise absent_columns(dict.fromkeys(names[column] for column in lacking))


def with_prior_for_empty_rows(
    predict: Callable[[Features], np.ndarray], features: Features, prior: np.ndarray
) -> np.ndarray:
    """The predictions. Orange's models would refuse a row with no values alone, and impute it in a batch."""
    predictions = np.tile(prior, (len(features), 1))
    if len(rows := np.flatnonzero(rows_having(features, [range(len(features.names))])[0])):
        predictions[rows] = predict(features if len(rows) == len(features) else features.take(rows))
    return predictions
