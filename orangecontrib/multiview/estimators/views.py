"""X as a list or a mapping of one matrix per view."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..core.data.spellings import match_columns
from ..core.exceptions import counted, quoted
from ..core.views.selection import flattened
from .matrices import checked, column_names


class Joined(NamedTuple):
    """Several matrices as one."""

    X: Any
    own_names: dict[str, list[str]]  # each view's columns, as its own matrix names them

    @property
    def views(self) -> dict[str, list[int]]:
        """The positions of each view's columns."""
        ends = np.cumsum([len(names) for names in self.own_names.values()]).tolist()
        return {
            view: list(range(end - len(names), end))
            for (view, names), end in zip(self.own_names.items(), ends, strict=True)
        }


def concatenate_views(Xs: Any) -> tuple[Any, dict[str, list[int]]]:
    """Put one matrix per view side by side, for tools such as `cross_val_score` that split X by rows.

    Parameters
    ----------
    Xs : list or mapping
        An array, a sparse matrix or a data frame for each view, all with the same rows.

    Returns
    -------
    X : array, sparse matrix or data frame
        Sparse if any view is, or else a frame if any view is.
    views : dict
        The positions of each view's columns, for an estimator's `views`.

    Examples
    --------
    >>> X, views = concatenate_views({"a": [[1, 2], [3, 4]], "b": [[5], [6]]})
    >>> X.shape, views
    ((2, 3), {'a': [0, 1], 'b': [2]})
    """
    if not holds_views(Xs):
        raise ValueError("Xs must be a list or a mapping of one matrix for each view.")
    joined = join(Xs)
    return joined.X, joined.views


def holds_views(X: Any) -> bool:
    """Whether X is one matrix per view. A list of rows is one matrix."""
    if not isinstance(X, list | tuple):
        return isinstance(X, Mapping) and not sp.issparse(X)  # a DOK matrix is a dictionary
    first = next((part for part in X if part is not None), None)
    if isinstance(first, list | tuple):
        return bool(first) and isinstance(first[0], list | tuple | np.ndarray)
    return getattr(first, "ndim", 0) == 2


def join(Xs: Any) -> Joined:
    """The matrices side by side. A column name that several views have gets its view's name in front."""
    matrices = _matrices(Xs)
    own_names = {view: column_names(matrix) for view, matrix in matrices.items()}
    uses = Counter(name for names in own_names.values() for name in names)
    names = [
        name if uses[name] == 1 and isinstance(matrices[view], pd.DataFrame) else f"{view}: {name}"
        for view, some in own_names.items()
        for name in some
    ]
    return Joined(_side_by_side(list(matrices.values()), names), own_names)


def join_as_before(Xs: Any, before: Joined, names: Sequence[str], by_name: bool) -> tuple[Any, set[str]]:
    """New matrices under the `names` that the training ones got. Also returns those of absent views."""
    if not isinstance(Xs, Mapping):
        if len(Xs) != len(before.own_names):
            raise ValueError(
                f"X has {counted(len(Xs), 'view')}, but the model has {quoted(before.own_names)}. "
                "Put None in the place of an absent view."
            )
        Xs = dict(zip(before.own_names, Xs, strict=True))
    matrices = _matrices(Xs)
    if unknown := [view for view in matrices if view not in before.own_names]:
        raise ValueError(f"X has the views {quoted(unknown)}, but the model has {quoted(before.own_names)}.")
    n_rows = next(iter(matrices.values())).shape[0]
    parts, new_names, lacking = [], [], set[str]()
    for view, positions in before.views.items():
        matrix, own = matrices.get(view), before.own_names[view]
        joined_names = {name: names[position] for name, position in zip(own, positions, strict=True)}
        if matrix is None:
            lacking.update(joined_names.values())
            matrix = np.full((n_rows, len(own)), np.nan)
        if by_name and isinstance(matrix, pd.DataFrame):
            spelling = match_columns(given := column_names(matrix), own)
            new_names += [joined_names.get(spelling.get(name, name), f"{name} ({view})") for name in given]
        elif matrix.shape[1] == len(own):
            new_names += joined_names.values()
        else:
            raise ValueError(
                f"View '{view}' has {counted(matrix.shape[1], 'column')}, but had {len(own)} in training."
            )
        if isinstance(matrix, pd.DataFrame) and not by_name and own != column_names(np.empty((0, len(own)))):
            matrix = _in_order(matrix, own, view)
        parts.append(matrix)
    return _side_by_side(parts, new_names), lacking


def _in_order(frame: pd.DataFrame, own: list[str], view: str) -> pd.DataFrame:
    """Beside a sparse view, a frame's names are lost, so its columns must be put in order first."""
    spelling = match_columns(given := column_names(frame), own)
    frame = frame.set_axis([spelling.get(name, name) for name in given], axis=1)
    if absent := [name for name in own if name not in frame]:
        raise ValueError(f"View '{view}' lacks columns that the model needs: {quoted(absent)}.")
    return frame[own]


def _matrices(Xs: Any) -> dict[str, Any]:
    named = (
        flattened(Xs) if isinstance(Xs, Mapping) else ((f"view {i}", X) for i, X in enumerate(Xs, start=1))
    )
    matrices = {}
    for view, matrix in named:
        if matrix is not None:
            try:
                matrices[view] = checked(matrix)
            except ValueError as error:
                raise ValueError(f"View '{view}' is not a usable matrix: {error}") from error
    if not matrices:
        raise ValueError("X holds no view.")
    if len({matrix.shape[0] for matrix in matrices.values()}) > 1:
        sizes = ", ".join(f"'{view}' has {matrix.shape[0]}" for view, matrix in matrices.items())
        raise ValueError(
            f"Every view needs the same rows, but {sizes}. Fill a row that lacks a view with NaN."
        )
    indexes = [
        (view, matrix.index)
        for view, matrix in matrices.items()
        if isinstance(matrix, pd.DataFrame) and not matrix.index.equals(pd.RangeIndex(len(matrix)))
    ]
    frames = [(view, matrix.index) for view, matrix in matrices.items() if isinstance(matrix, pd.DataFrame)]
    for view, index in frames if indexes else ():
        first, labels = indexes[0]
        # Plain row numbers say nothing, unless the other index holds the same numbers in another order.
        if not index.equals(labels) and (view in dict(indexes) or labels.isin(index).all()):
            raise ValueError(
                f"The views '{first}' and '{view}' have different row indexes, so their rows may not be "
                "the same samples. Put them in the same order, for example with reindex."
            )
    return matrices


def _side_by_side(matrices: Sequence[Any], names: list[str]) -> Any:
    if any(map(sp.issparse, matrices)):
        numbers = (checked(m.to_numpy()) if isinstance(m, pd.DataFrame) else m for m in matrices)
        return sp.hstack([sp.csr_matrix(matrix) for matrix in numbers], format="csr")
    if not any(isinstance(matrix, pd.DataFrame) for matrix in matrices):
        return np.hstack(matrices)
    frames = [pd.DataFrame(matrix).reset_index(drop=True) for matrix in matrices]
    return pd.concat(frames, axis=1).set_axis(names, axis=1)
