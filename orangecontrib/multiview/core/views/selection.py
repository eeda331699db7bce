"""Turns the ways of writing views into named tuples of column positions."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ..exceptions import ViewWarning, quoted
from ..limits import check_views

Views: TypeAlias = dict[str, tuple[int, ...]]
#: Between the names of a view and of one nested in it.
VIEW_SEPARATOR = " > "


class Columns:
    """Finds columns by name, position or pattern.

    `origins` gives, for each column, the names of the columns it was computed from, so that `sex` still
    finds `sex=F` and `sex=M`. `reserved` columns (target, group, time) are no features.
    """

    #: The views that the data brings along, as a list of matrices does.
    views: Views | None = None

    def __init__(
        self,
        names: Sequence[str],
        origins: Sequence[Sequence[str]] | None = None,
        reserved: Mapping[str, str] | None = None,
    ) -> None:
        self.names = names
        self.reserved = reserved or {}  # a column's name -> its role
        self.usable = tuple(i for i, name in enumerate(names) if name not in self.reserved)
        self._by_name: dict[str, list[int]] = {}
        for position in self.usable:
            for name in dict.fromkeys((names[position], *(origins[position] if origins else ()))):
                self._by_name.setdefault(name, []).append(position)

    def named(self, name: str) -> list[int]:
        """The column of this name and those computed from it; none if there are none."""
        return self._by_name.get(name, [])

    def find(self, selectors: Any, owner: str) -> tuple[int, ...]:
        """The positions that one selector or several stand for. `owner` starts an error's sentence."""
        if selectors is None:
            selectors = []
        elif isinstance(selectors, slice):
            selectors = range(len(self.names))[selectors]
        elif isinstance(selectors, str) or not isinstance(selectors, Iterable):
            selectors = [selectors]
        found = [(selector, self._matching(selector, owner)) for selector in selectors]
        if unknown := [selector for selector, positions in found if not positions]:
            raise ValueError(f"{owner} names columns that do not exist: {quoted(unknown)}.")
        return tuple(dict.fromkeys(position for _, positions in found for position in positions))

    def one(self, selector: Any, role: str) -> int:
        """The position of the single column that has a role."""
        positions = self.find(selector, role)
        if len(positions) != 1:
            raise ValueError(f"{role} must be one column, not {quoted(self.names[i] for i in positions)}.")
        return positions[0]

    def _matching(self, selector: Any, owner: str) -> list[int]:
        if isinstance(selector, bool | np.bool_):
            raise ValueError(f"{owner} is a mask of True and False; give names or positions instead.")
        by_position = isinstance(selector, Integral)
        if by_position and not -len(self.names) <= selector < len(self.names):
            return []
        name = self.names[selector] if by_position else str(selector)
        if name in self.reserved:
            raise ValueError(f"{owner} includes '{name}', which is the {self.reserved[name]} column.")
        if by_position:
            return [int(selector) % len(self.names)]
        if name in self._by_name or not set(name) & set("*?["):
            return self.named(name)
        return sorted(
            {i for known, found in self._by_name.items() if fnmatchcase(known, name) for i in found}
        )


def resolve_views(views: Any, columns: Columns) -> Views:
    """Views from a mapping of names to columns, or from a list of columns for each view."""
    if isinstance(views, str) or not isinstance(views, Iterable):
        raise ValueError(f"views must be a mapping or a list, not {views!r}.")
    if not isinstance(views, Mapping):
        views = {f"view {number}": selectors for number, selectors in enumerate(views, start=1)}
    if not views:
        raise ValueError("There are no views: views is empty.")
    check_views(leaves := list(flattened(views)))
    resolved = {name: columns.find(selectors, f"View '{name}'") for name, selectors in leaves}
    if len(resolved) < len(leaves) or "" in resolved:
        raise ValueError(f"Each view needs a name of its own; these are {quoted(views)}.")
    if empty := [name for name, positions in resolved.items() if not positions]:
        raise ValueError(f"A view is empty: {quoted(empty)} has no columns.")
    return resolved


def flattened(nested: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The innermost entries of nested mappings, under names such as "arm > acc"."""
    for name, value in nested.items():
        if isinstance(value, Mapping) and value:
            yield from flattened(value, f"{prefix}{name}{VIEW_SEPARATOR}")
        else:
            yield f"{prefix}{name}", value


def repeated(views: Iterable[Iterable[Any]]) -> list[Any]:
    """The columns that are in more than one view."""
    return [column for column, count in Counter(chain.from_iterable(views)).items() if count > 1]


def coverage_notes(views: Mapping[str, Iterable[str]], features: Iterable[str]) -> list[str]:
    """Sentences that name the features in no view, and those in several."""
    used = set(chain.from_iterable(views.values()))
    notes = []
    if unused := [name for name in features if name not in used]:
        notes.append(f"In no view, and so not used: {quoted(unused)}.")
    if shared := repeated(views.values()):
        notes.append(f"In more than one view: {quoted(shared)}.")
    return notes


def by_name(views: Views, names: Sequence[str]) -> dict[str, list[str]]:
    """The views, with their columns' names in place of positions."""
    return {view: [names[position] for position in positions] for view, positions in views.items()}


def warn_of_coverage(
    views: Views, columns: Columns, pass_through: Any = None, left_out: Iterable[int] = ()
) -> None:
    """Warn of features in several views, and of those in none unless they were `left_out` on purpose."""
    passed = {*columns.find(pass_through, "pass_through"), *left_out}
    features = [columns.names[i] for i in columns.usable if i not in passed]
    for note in coverage_notes(by_name(views, columns.names), features):
        warnings.warn(note, ViewWarning, stacklevel=2)
