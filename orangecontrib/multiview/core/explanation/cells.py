"""Puts made-up rows into the kind of container that a learner was trained on."""

from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..data.arrays import ArrayFeatures, FrameFeatures
from ..data.dataset import Features
from ..data.matrices import Matrix, dense
from ..data.text import labels


@singledispatch
def with_cells(features: Features, cells: Matrix) -> Features:
    """Return the same columns with other rows. `cells` are as in `Features.numbers`."""
    return ArrayFeatures(stored_like(features.native, cells), features.names)


def stored_like(model: Matrix, cells: Matrix) -> Matrix:
    """Return the cells as a sparse matrix if `model` is one, and as an array otherwise."""
    return sp.csr_matrix(cells) if sp.issparse(model) else dense(cells)


@with_cells.register
def _in_frame(features: FrameFeatures, cells: Matrix) -> Features:
    frame = pd.DataFrame(dense(cells), columns=features.native.columns, copy=True)
    for position, (name, dtype) in enumerate(zip(features.names, features.native.dtypes, strict=True)):
        if name in features.categories:
            given, codes = features.native.iloc[:, position], frame.iloc[:, position].to_numpy()
            frame.isetitem(position, _categories(given, features.categories[name], codes))
        elif dtype.kind == "m":
            frame.isetitem(position, pd.to_timedelta(frame.iloc[:, position], unit="s"))
        elif dtype.kind == "M":
            moments = pd.to_datetime(frame.iloc[:, position], unit="s", utc=True)
            frame.isetitem(position, moments.dt.tz_convert(getattr(dtype, "tz", None)))
    return FrameFeatures(frame, features.categories)


def _categories(given: pd.Series, known: Any, codes: np.ndarray) -> Any:
    """The values for these codes, of the given column's type and in its spelling."""
    is_categorical = isinstance(given.dtype, pd.CategoricalDtype)
    occurring = given.cat.categories if is_categorical else given.dropna().unique()
    spelling = dict(zip(labels(occurring), occurring, strict=True))
    values = np.array([*(spelling.get(name, name) for name in known), np.nan], dtype=object)
    column = values[np.nan_to_num(codes, nan=-1).astype(int)]
    if not is_categorical:
        return column
    others = [name for name in known if name not in spelling]
    return pd.Categorical(column, [*occurring, *others], ordered=given.cat.ordered)
