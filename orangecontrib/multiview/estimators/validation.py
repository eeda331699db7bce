"""Reads scikit-learn's X, y, sample_weight and groups."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ..core.data.arrays import ArrayFeatures, FrameFeatures, as_numbers, categories_of, codes_of, distinct
from ..core.data.dataset import Dataset, Features
from ..core.data.matrices import columns_of
from ..core.data.text import respellings
from ..core.data.validation import training_set
from ..core.exceptions import quoted
from ..core.targets import Classes, Numbers, Target
from ..core.views.selection import Columns
from ..persistence import Saved

# scikit-learn 1.6 renamed this parameter.
_FINITE = next(name for name in inspect.signature(check_array).parameters if name.endswith("_all_finite"))


def checked(X: Any) -> Any:
    """A data frame as it is; anything else as a numeric array or a CSR matrix."""
    if not isinstance(X, pd.DataFrame):
        return check_array(X, accept_sparse="csr", ensure_min_samples=0, **{_FINITE: False})
    names = pd.Index(column_names(X))
    if names.has_duplicates:
        raise ValueError(f"Several columns have the same name: {quoted(names[names.duplicated()].unique())}.")
    return X


def column_names(X: Any) -> list[str]:
    """A frame's column names, or x0, x1 ... as scikit-learn calls an array's."""
    if isinstance(X, pd.DataFrame):
        return [str(name) for name in X.columns]
    return [f"x{position}" for position in range(X.shape[1])]


def column_at(X: Any, position: int) -> pd.Series:
    """One column of a checked X."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, position]
    return pd.Series(X[:, [position]].toarray().ravel() if sp.issparse(X) else X[:, position])


@dataclass(frozen=True)
class Layout(Saved):
    """The columns that a model was fitted on, with which new data is matched."""

    names: list[str]
    used: list[int]
    frame_labels: list[Any] | None  # None if it was no data frame
    categories: dict[str, list[str]]
    as_array: bool  # whether the learners get an array even from a data frame

    @classmethod
    def of(cls, X: Any, used: list[int], as_array: bool) -> Self:
        """The layout of a checked X, of which the columns `used` matter."""
        if not isinstance(X, pd.DataFrame):
            return cls(column_names(X), used, None, {}, as_array=True)
        return cls(column_names(X), used, list(X.columns), categories_of(X.iloc[:, used]), as_array)

    def describe(self, estimator: Any) -> None:
        """Set the attributes by which scikit-learn knows a fitted estimator's input."""
        estimator.n_features_in_ = len(self.names)
        vars(estimator).pop("feature_names_in_", None)
        if self.frame_labels is not None and all(isinstance(name, str) for name in self.frame_labels):
            estimator.feature_names_in_ = np.array(self.names, dtype=object)

    def read(self, X: Any, check_absent: Callable[..., None] | None = None, owner: str = "") -> Features:
        """The used columns of X, by name where both have names. Absent ones are checked, then left empty."""
        X = checked(X)
        names = [self.names[position] for position in self.used]
        if isinstance(X, pd.DataFrame) and self.frame_labels is not None:
            given = column_names(X)
            spelling = respellings(given, self.names)
            X = X.set_axis([spelling.get(name, name) for name in given], axis=1)
            absent = {position for position, name in enumerate(names) if name not in X.columns}
            if absent and check_absent:
                check_absent(absent, names)
            cells = X if list(X.columns) == names else X.reindex(columns=names)
        elif X.shape[1] != len(self.names):
            raise ValueError(
                f"X has {X.shape[1]} features, but {owner} is expecting {len(self.names)} features as input."
            )
        else:
            cells = X.iloc[:, self.used] if isinstance(X, pd.DataFrame) else columns_of(X, self.used)

        if self.as_array or self.frame_labels is None:
            return ArrayFeatures(
                checked(cells.to_numpy()) if isinstance(cells, pd.DataFrame) else cells, names
            )
        frame = pd.DataFrame(cells.toarray() if sp.issparse(cells) else cells)
        return FrameFeatures(
            frame.set_axis([self.frame_labels[i] for i in self.used], axis=1), self.categories
        )


class FitInput:
    """The arguments of `fit`. `role_columns` names the columns of X that hold the group and the time."""

    def __init__(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        time: Any,
        classification: bool,
        role_columns: Mapping[str, Any],
    ) -> None:
        self.X = X = checked(X)
        names, n_rows = column_names(X), X.shape[0]
        self.target, self.weights = (
            read_target(y, n_rows, classification),
            read_weights(sample_weight, n_rows),
        )
        positions = {role: Columns(names).one(column, role) for role, column in role_columns.items()}
        self.columns = Columns(names, reserved={names[i]: role for role, i in positions.items()})
        self.roles: list[tuple[str, np.ndarray] | None] = []
        for role, name, values, read in (
            ("group", "groups", groups, read_groups),
            ("time", "time", time, read_time),
        ):
            if role in positions:
                if values is not None:
                    raise ValueError(f"The {role} is given twice: as a column of X, and to fit.")
                name, values = names[positions[role]], column_at(X, positions[role])
            self.roles.append(None if values is None else (name, read(name, values, n_rows)))

    def dataset(self, used: list[int], as_array: bool) -> tuple[Dataset, np.ndarray, Layout]:
        """Return the dataset of the `used` columns, its rows' positions in X, and the layout of X."""
        if not used:
            raise ValueError("The data has no features.")
        layout = Layout.of(self.X, used, as_array)
        return *training_set(layout.read(self.X), *self.target, self.weights, *self.roles), layout


def read_target(y: Any, n_rows: int, classification: bool) -> tuple[np.ndarray, Target]:
    """The target as floats, NaN where unknown, and its kind."""
    if y is None:
        raise ValueError("There is no target: fit requires y to be passed, but the target y is None.")
    y = (
        y.toarray()
        if sp.issparse(y)
        else np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    )
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError(f"There are several targets: y should be a 1d array, but its shape is {y.shape}.")
    y = _one_per_row(column_or_1d(y, warn=True), n_rows, "y")
    known = ~pd.isna(y)
    values = np.array(y[known].tolist()) if y.dtype == object else y[known]
    target = np.full(n_rows, np.nan)
    if not classification:
        target[known] = as_numbers(pd.Series(values), "y")
        return target, Numbers()
    check_classification_targets(values)
    classes, target[known] = np.unique(values, return_inverse=True)
    return target, Classes(classes)


def read_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """A float for each row."""
    if sample_weight is None:
        return None
    weights = np.full(n_rows, sample_weight, float) if np.isscalar(sample_weight) else sample_weight
    return _one_per_row(np.asarray(weights, dtype=float), n_rows, "sample_weight")


def read_groups(name: str, groups: Any, n_rows: int) -> np.ndarray:
    """A code for each row, NaN where the group is missing."""
    values = _one_per_row(np.asarray(groups, dtype=object), n_rows, name)
    return codes_of(values, distinct(values))


def read_time(name: str, time: Any, n_rows: int) -> np.ndarray:
    """A float for each row, from numbers, dates, or dates written as 2024-12-31."""
    column = pd.Series(_one_per_row(np.asarray(time), n_rows, name))
    if column.dtype.kind == "O":
        with suppress(ValueError):  # as_numbers then names the cell
            column = pd.to_datetime(column, format="ISO8601", utc=True)
    return as_numbers(column, name)


def _one_per_row(values: np.ndarray, n_rows: int, name: str) -> np.ndarray:
    if values.shape != (n_rows,):
        raise ValueError(
            f"{name} needs a value for each of the {n_rows} rows, but its shape is {values.shape}."
        )
    return values
