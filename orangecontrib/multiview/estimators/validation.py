"""Reads scikit-learn's X, y, sample_weight and groups."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ..core.data.arrays import (
    ArrayFeatures,
    FrameFeatures,
    as_numbers,
    categories_of,
    codes_of,
    distinct,
    with_known_categories,
)
from ..core.data.dataset import Dataset, Features
from ..core.data.dates import AmbiguousDatesError, look_like_dates, parsed_dates
from ..core.data.doubts import warn_of
from ..core.data.matrices import columns_of, dense
from ..core.data.spellings import first_spellings, match_columns
from ..core.data.text import labels
from ..core.data.validation import training_set
from ..core.targets import Classes, Numbers, Target
from ..core.views.absent import Needs, check_absent_choice, settle_absent
from ..core.views.selection import Columns
from ..persistence import Saved
from .agreement import agreed
from .matrices import checked, column_at, column_names
from .suspects import doubts_about, order_notes
from .views import Joined, holds_views, join, join_as_before


@dataclass(frozen=True)
class Layout(Saved):
    """The columns that a model was fitted on, with which new data is matched."""

    names: list[str]
    used: list[int]
    frame_labels: list[Any] | None  # None if it was no data frame
    categories: dict[str, list[str]]
    as_array: bool  # whether the learners get an array even from a data frame
    own_names: dict[str, list[str]] | None = None  # if X was a matrix per view, their column names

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

    def read(self, X: Any, needs: Needs, owner: str, absent: str = "error") -> Features:
        """The used columns of new data, as the learners take them."""
        return self.features(self.align(X, needs, owner, absent, only_used=True))

    def align(self, X: Any, needs: Needs, owner: str, absent: str, only_used: bool = False) -> Any:
        """New data with the training columns: by name where both have names, and else by position."""
        check_absent_choice(absent)
        by_name, gone = self.frame_labels is not None, set[str]()
        if holds_views(X) and self.own_names is not None:
            X, gone = join_as_before(X, Joined(None, self.own_names), self.names, by_name)
        elif holds_views(X):
            X = join(X).X
        X = checked(X)
        names = [self.names[position] for position in self.used]
        if not (by_name and isinstance(X, pd.DataFrame)):
            if X.shape[1] != len(self.names):
                raise ValueError(
                    f"X has {X.shape[1]} features, "
                    f"but {owner} is expecting {len(self.names)} features as input."
                )
            if lacking := {position for position, name in enumerate(names) if name in gone}:
                settle_absent(needs, lacking, names, [], absent)
            return self.used_columns(X) if only_used else X

        spelling = match_columns(given := column_names(X), self.names)
        given = [spelling.get(name, name) for name in given]
        present, known = set(given) - gone, set(self.names)
        zeros = []
        if lacking := {position for position, name in enumerate(names) if name not in present}:
            zeros = settle_absent(
                needs, lacking, names, [name for name in given if name not in known], absent
            )
        wanted = names if only_used else self.names
        X = X.set_axis(given, axis=1)
        X = with_known_categories(X if given == wanted else X.reindex(columns=wanted), self.categories)
        for positions, others in zeros:
            X = self._with_zeros(X, [names[i] for i in positions], [names[i] for i in others])
        return X

    def _with_zeros(self, X: pd.DataFrame, names: Sequence[str], others: Sequence[str]) -> pd.DataFrame:
        """Zeros in the named columns, in the rows that have a value in any of the `others`."""
        has_view = ~np.isnan(FrameFeatures(X[others], self.categories).numbers).all(axis=1)
        numeric = [name for name in names if name not in self.categories]
        cells = np.tile(np.where(has_view, 0, np.nan)[:, None], len(numeric))
        zeros = pd.DataFrame(cells, index=X.index, columns=numeric)
        for name in names:
            if zero := [value for value in self.categories.get(name, ()) if value.lower() in ("0", "false")]:
                zeros[name] = np.where(has_view, np.array(zero[0], dtype=object), np.nan)
        return pd.concat([X.drop(columns=zeros.columns), zeros], axis=1)[X.columns]

    def used_columns(self, X: Any) -> Any:
        """Those of a checked X that has all the training columns."""
        if not isinstance(X, pd.DataFrame):
            return columns_of(X, self.used)
        return X if self.used == list(range(X.shape[1])) else X.iloc[:, self.used]

    def features(self, cells: Any) -> Features:
        """The used columns, in the container that the learners take."""
        names = [self.names[position] for position in self.used]
        if self.as_array or self.frame_labels is None:
            return ArrayFeatures(
                checked(cells.to_numpy()) if isinstance(cells, pd.DataFrame) else cells, names
            )
        frame = pd.DataFrame(dense(cells))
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
        read_y: Callable[[Any, int], tuple[np.ndarray, Target]],
        role_columns: Mapping[str, Any],
    ) -> None:
        warn_of(order_notes(X, y))
        self.joined = join(X) if holds_views(X) else None
        self.X = X = checked(X if self.joined is None else self.joined.X)
        names, n_rows = column_names(X), X.shape[0]
        self.target, self.weights = read_y(y, n_rows), read_weights(sample_weight, n_rows)
        positions = {role: Columns(names).one(column, role) for role, column in role_columns.items()}
        self.columns = Columns(names, reserved={names[i]: role for role, i in positions.items()})
        if self.joined is not None:
            roles = set(positions.values())
            views = {view: tuple(i for i in own if i not in roles) for view, own in self.joined.views.items()}
            self.columns.views = {view: own for view, own in views.items() if own}
        self.roles: list[tuple[str, np.ndarray] | None] = []
        for role, name, values, read in (
            ("group", "groups", groups, read_groups),
            ("time", "time", time, read_time),
        ):
            given = None if values is None else (name, read(name, values, n_rows))
            if role in positions:
                column = names[positions[role]]
                in_column = column, read(column, column_at(X, positions[role]), n_rows)
                given = in_column if given is None else agreed(role, in_column, given)
            self.roles.append(given)

    def dataset(self, used: list[int], as_array: bool) -> tuple[Dataset, np.ndarray, Layout]:
        """Return the dataset of the `used` columns, its rows' positions in X, and the layout of X."""
        if not used:
            raise ValueError("The data has no features.")
        layout = Layout.of(self.X, used, as_array)
        if self.joined is not None:
            layout = replace(layout, own_names=self.joined.own_names)
        features = layout.features(layout.used_columns(self.X))
        data, rows = training_set(features, *self.target, self.weights, *self.roles)
        if layout.frame_labels is not None:
            warn_of(doubts_about(self.X, data, layout.categories))
        return data, rows, layout


def read_target(y: Any, n_rows: int, classification: bool) -> tuple[np.ndarray, Target]:
    """The target as floats, NaN where unknown, and its kind."""
    if y is None:
        raise ValueError("There is no target: fit requires y to be passed, but the target y is None.")
    y = (
        y.toarray()
        if sp.issparse(y)
        else np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    )
    if len(y.dtype.names or ()) == 2:
        raise ValueError("y has two fields, as survival data has. For that, use MultiViewStackingSurvival.")
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError(f"There are several targets: y should be a 1d array, but its shape is {y.shape}.")
    y = one_per_row(column_or_1d(y, warn=True), n_rows, "y")
    known = ~pd.isna(y)
    if y.dtype.kind in "OU":
        known &= (labels(y) != "").to_numpy()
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
    return one_per_row(np.asarray(weights, dtype=float), n_rows, "sample_weight")


def read_groups(name: str, groups: Any, n_rows: int) -> np.ndarray:
    """A code for each row, NaN where the group is missing."""
    values = one_per_row(np.asarray(groups, dtype=object), n_rows, name)
    subjects = distinct(values)
    codes = codes_of(values, subjects)
    if pd.api.types.infer_dtype(values) not in ("integer", "floating"):
        known = ~np.isnan(codes)
        codes[known] = first_spellings(subjects)[codes[known].astype(int)]
    return codes


def read_time(name: str, time: Any, n_rows: int) -> np.ndarray:
    """A float for each row, from numbers, dates, or dates written as text."""
    column = pd.Series(one_per_row(np.asarray(time), n_rows, name))
    if column.dtype.kind == "O":
        with suppress(ValueError):  # as_numbers then names the cell
            column = pd.to_datetime(column, format="ISO8601", utc=True)
    if column.dtype.kind == "O" and look_like_dates(cells := column.to_numpy()):
        try:
            return parsed_dates(cells, name)
        except AmbiguousDatesError as error:
            raise ValueError(f"{error} Convert them with pandas.to_datetime and its dayfirst.") from None
    return as_numbers(column, name)


def one_per_row(values: np.ndarray, n_rows: int, name: str) -> np.ndarray:
    """The values, once their shape is checked."""
    if values.shape != (n_rows,):
        raise ValueError(
            f"{name} needs a value for each of the {n_rows} rows, but its shape is {values.shape}."
        )
    return values
