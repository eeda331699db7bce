"""Features held in an array, a sparse matrix or a data frame."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np
import pandas as pd

from .dataset import Features
from .matrices import Matrix, columns_of, side_by_side
from .spellings import check_categories, match_categories
from .text import labels, meant_as_numbers, parsed_numbers, stripped


class ArrayFeatures(Features):
    """A numeric array or a sparse matrix."""

    def __init__(self, cells: Matrix, names: Sequence[str]) -> None:
        self.native = cells
        self.names = tuple(names)

    def __len__(self) -> int:
        return self.native.shape[0]

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.native[rows], self.names)

    def select(self, columns: Sequence[int]) -> Self:
        return type(self)(columns_of(self.native, columns), [self.names[i] for i in columns])

    def after(self, names: Sequence[str], values: np.ndarray) -> Self:
        return type(self)(side_by_side(values, self.native), (*names, *self.names))

    @cached_property
    def numbers(self) -> Matrix:
        return self.native.astype(float, copy=False)


class FrameFeatures(Features):
    """A data frame. `categories` fixes the codes of its non-numeric columns, by column name."""

    def __init__(self, frame: pd.DataFrame, categories: Mapping[str, Sequence[str]]) -> None:
        self.native = frame
        self.categories = categories
        self.names = tuple(map(str, frame.columns))

    def __len__(self) -> int:
        return len(self.native)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.native.iloc[rows], self.categories)

    def select(self, columns: Sequence[int]) -> Self:
        return type(self)(self.native.iloc[:, list(columns)], self.categories)

    def after(self, names: Sequence[str], values: np.ndarray) -> Self:
        frame = pd.DataFrame(values, columns=list(names), index=self.native.index)
        if self.names:
            frame = pd.concat([frame, self.native.set_axis(list(self.names), axis=1)], axis=1)
        return type(self)(frame, self.categories)

    def anonymous(self) -> Self:
        return type(self)(self.native.reset_index(drop=True), self.categories)

    def saved_state(self) -> dict[str, Any]:
        # A stack without pass-through columns keeps an empty frame, which need not tie its file to pandas.
        return vars(self) if self.names else vars(self) | {"native": len(self)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        if isinstance(self.native, int):
            self.native = pd.DataFrame(index=range(self.native))

    @cached_property
    def numbers(self) -> Matrix:
        kinds = zip(self.native.dtypes, self.names, strict=True)
        plain = np.array(
            [dtype.kind in "biuf" and name not in self.categories for dtype, name in kinds], bool
        )
        if plain.all():
            return self.native.to_numpy(dtype=float, na_value=np.nan)
        # A few clinical categories must not make thousands of genes go one column at a time.
        cells = np.empty(self.native.shape)
        cells[:, plain] = self.native.iloc[:, plain].to_numpy(dtype=float, na_value=np.nan)
        for position in np.flatnonzero(~plain).tolist():
            cells[:, position] = self._column(position, self.names[position])
        return cells

    @property
    def levels(self) -> tuple[int, ...]:
        counts = {name: len(values) for name, values in self.categories.items()}
        return tuple(map(counts.get, self.names, repeat(0)))

    def _column(self, position: int, name: str) -> np.ndarray:
        column = self.native.iloc[:, position]
        if name in self.categories:
            return codes_of(column, self.categories[name])
        return as_numbers(column, name)


def categories_of(frame: pd.DataFrame) -> dict[str, list[str]]:
    """The labels of each column that holds categories or text."""
    return {
        str(name): distinct(frame[name])
        for name, dtype in frame.dtypes.items()
        if dtype.kind == "O" and not _holds_numbers(frame[name])
    }


def _holds_numbers(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    numeric = kind in {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
    return numeric or (kind != "categorical" and meant_as_numbers(stripped(column)))


def distinct(values: Any) -> list[str]:
    """The known values' labels, each once, sorted."""
    return sorted(set(labels(values)) - {""})


def codes_of(values: Any, categories: Sequence[str]) -> np.ndarray:
    """Each value's position among the labels; NaN for a missing or a new one."""
    codes = pd.Index(categories, dtype=object).get_indexer(labels(values))
    return np.where(codes < 0, np.nan, codes)


def with_known_categories(frame: pd.DataFrame, categories: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The frame with other spellings of the known categories replaced by them."""
    respelled = {}
    for position, name in enumerate(map(str, frame.columns) if categories else ()):
        if name not in categories:
            continue
        column, known = frame.iloc[:, position], categories[name]
        cells = labels(column)
        given = sorted(set(cells) - {""})
        matches = match_categories(given, known)
        new = [value for value in given if value not in matches]
        check_categories(name, new, known, bool(new) and not matches and len(frame) > 1)
        if changes := {value: match for value, match in matches.items() if value != match}:
            changed = cells.isin(changes).to_numpy()
            respelled[position] = np.where(changed, cells.map(changes), column.to_numpy(dtype=object))
    if respelled:
        frame = frame.copy()
        for position, values in respelled.items():
            frame.isetitem(position, values)
    return frame


def as_numbers(column: pd.Series, name: str) -> np.ndarray:
    """A column of numbers, dates or durations as floats. Dates count in seconds."""
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    try:
        return pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        cells = stripped(column)
        truths = cells.str.lower().map({"true": "1", "false": "0"})
        return parsed_numbers(cells.where(truths.isna(), truths), name)
