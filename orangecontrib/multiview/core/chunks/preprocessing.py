"""Step 1: from columns to items."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ...persistence import Saved
from ..data.dataset import Dataset
from ..data.encoding import MOST_CATEGORIES
from ..data.matrices import dense_columns
from ..evaluation.telling import Absence
from ..stacking.combiners.meta_features import Opinion
from ..views.selection import Columns, Views
from .cuts import Distribution
from .items import Category, Interval, Item, Ramp, Says, check_size

MOST_INTERVALS = 1000

_FOR_CATEGORIES = ("onehot", "onecold")
_ARROWS = {"scale": "↗↘", "qscale": "⇧⇩"}
_GAPS = {"": Distribution.equal_widths, "q": Distribution.equal_counts, "e": Distribution.least_entropy}
_INTERVALS = re.compile(r"([qe]?)(cut|bin)([0-9]+)")


@dataclass(frozen=True)
class Schema(Saved):
    """What the columns mean, beyond their numbers."""

    names: Sequence[str]
    categories: Mapping[int, Sequence[str]]  # the labels of a column's codes
    views: Views
    opinions: Mapping[int, Opinion]

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        categories: Mapping[str, Sequence[str]],
        views: Mapping[str, Sequence[str]],
        opinions: Mapping[int, Opinion] | None,
    ) -> Self:
        """Build it from categories and views by column name. A member's output is in that member's view."""
        place = {name: column for column, name in enumerate(names)}
        columns: dict[str, list[int]] = {}
        for column, opinion in (opinions or {}).items():
            columns.setdefault(opinion.view, []).append(column)
        for view, members in views.items():
            columns.setdefault(view, []).extend(place[name] for name in members if name in place)
        return cls(
            names,
            {place[name]: list(labels) for name, labels in categories.items()},
            {view: tuple(found) for view, found in columns.items() if found},
            opinions or {},
        )


class _Methods(NamedTuple):
    numeric: list[str]
    categorical: list[str]


def methods_by_column(preproc: Any, schema: Schema) -> list[list[str]]:
    """Return each column's methods. A stack member's output has none, unless a mapping gives it some."""
    usual = _parsed(() if isinstance(preproc, Mapping) else preproc)
    chosen = [
        usual.categorical or ["onehot"] if column in schema.categories else usual.numeric or ["qscale"]
        for column in range(len(schema.names))
    ]
    for column in schema.opinions:
        chosen[column] = []
    columns = Columns(schema.names)
    for selector, given in preproc.items() if isinstance(preproc, Mapping) else ():
        methods = _parsed(given)
        for column in columns.find(selector, "preproc"):
            kind = "categorical" if column in schema.categories else "numeric"
            chosen[column] = getattr(methods, kind)
            if not chosen[column]:
                raise ValueError(f"preproc gives {given!r} for '{schema.names[column]}', which is {kind}.")
    return chosen


def _parsed(given: Any) -> _Methods:
    names = list(given) if isinstance(given, tuple | list) else [given]
    for name in names:
        intervals = isinstance(name, str) and _INTERVALS.fullmatch(name)
        if not (
            2 <= int(intervals[3]) <= MOST_INTERVALS if intervals else name in (*_ARROWS, *_FOR_CATEGORIES)
        ):
            raise ValueError(
                f"preproc has no method {name!r}. There are scale, qscale, onehot, onecold, and cutK, binK, "
                f"qcutK, qbinK, ecutK and ebinK with K from 2 to {MOST_INTERVALS}."
            )
    return _Methods(
        sorted({*names} - {*_FOR_CATEGORIES}), [name for name in _FOR_CATEGORIES if name in names]
    )


def make_items(
    data: Dataset,
    schema: Schema,
    methods: Sequence[Sequence[str]],
    may_stop: Callable[[], object],
    presences: Sequence[Item] = (),
) -> list[Item]:
    """The items of each column in turn."""
    weights = np.ones(len(data)) if data.weights is None else data.weights
    items: list[Item] = []
    for column, cells in enumerate(dense_columns(data.features.numbers, range(len(methods)))):
        may_stop()
        items += [item for item in presences if item.column == column]
        if not methods[column]:
            opinion = schema.opinions[column]
            items.append(Says(column, f"{opinion.base_learner} says {opinion.label}", opinion.base_learner))
            continue
        known = Distribution.of(cells, data.y, weights)
        kind = _categorical if column in schema.categories else _numeric
        made = (item for method in methods[column] for item in kind(method, known, column, schema))
        items += dict.fromkeys(made)  # two methods may find the same cut
        check_size(len(data), len(items), "items", "fewer columns or intervals")
    return items


def presence_items(absences: Sequence[Absence], data: Dataset) -> list[Item]:
    """Return items that say that a row has a view or a feature.

    Every other item is 0 where its cell is missing. Without these, `x⇧` and `x⇩` together would stand in for
    "has x", and read as findings about x's values. An item has one column, so a view's fullest stands for it.
    """
    items: dict[bytes, Item] = {}
    for name, columns, has in absences:
        known = [~np.isnan(cells) for cells in dense_columns(data.features.numbers, list(columns))]
        fullest = int(np.argmax([mask.sum() for mask in known]))
        shown = name if (known[fullest] == has).all() else data.features.names[columns[fullest]]
        item = Interval(columns[fullest], f"has {shown}", -np.inf, np.inf)
        items.setdefault(known[fullest].tobytes(), item)
    return list(items.values())


def _categorical(method: str, known: Distribution, column: int, schema: Schema) -> Iterator[Item]:
    codes = known.values
    negated = method == "onecold" and len(codes) > 2
    if len(codes) > MOST_CATEGORIES:  # as in an ID, which says nothing of new rows
        commonest = np.argsort(-known.counts, kind="stable")[:MOST_CATEGORIES]
        codes = codes[np.sort(commonest[np.bincount(known.places)[commonest] > 1])]
    for code in map(int, codes):
        name = f"{schema.names[column]}{'≠' if negated else '='}'{schema.categories[column][code]}'"
        yield Category(column, name, code, negated)


def _numeric(method: str, known: Distribution, column: int, schema: Schema) -> Iterator[Item]:
    name = schema.names[column]
    if len(known.values) < 2:
        return
    if not (intervals := _INTERVALS.fullmatch(method)):
        knots = (known.range_knots() if method == "scale" else known.rank_knots()).tobytes()
        for arrow, falling in zip(_ARROWS[method], (False, True), strict=True):
            yield Ramp(column, name + arrow, knots, falling)
        return
    cuts = [known.cut_in(gap) for gap in _GAPS[intervals[1]](known, int(intervals[3]))]
    if intervals[2] == "cut":
        spans = [span for cut in cuts for span in ((-np.inf, cut), (cut, np.inf))]
    else:
        spans = list(pairwise([-np.inf, *cuts, np.inf])) if cuts else []
    for low, high in spans:
        if high == np.inf:
            text = f"{name}≥{known.written(low)}"
        else:
            text = f"{'' if low == -np.inf else f'{known.written(low)}≤'}{name}<{known.written(high)}"
        yield Interval(column, text, low, high)
