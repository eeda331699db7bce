"""Ways to propose views. Each gives a mapping for `assign_views`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.data.text import labels
from ...core.exceptions import quoted
from ...core.limits import MOST_VIEWS, check_limit, check_views
from ...core.views.clustering import correlated_groups
from ...core.views.detection import Proposal, by_end, grouped
from ...core.views.detection import propose_views as from_names
from ..data.cells import values_of
from ..data.roles import likely_target
from ..data.tables import TableFeatures
from .assignment import candidates, reserved_columns
from .marks import marks_of

LONGEST_PATTERN, MOST_REPEATS = 200, 6
_LITERALS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")  # an escape, or a set in brackets
_RANGE = re.compile(r"(?:(.*):)?\s*(\d+)\s*(?:(?:-|\N{EN DASH}|\.\.)\s*(\d+))?")


def propose_views(data: Table, by: str = "names", argument: Any = None) -> Proposal:
    """Views for the features of `data`, apart from its target, group and time.

    ==============  ==========================================================================
    `by`            `argument`
    ==============  ==========================================================================
    "names"         none: whatever the column names suggest
    "prefix"        a separator; by default, the name's first word is its view
    "suffix"        likewise, for the last word
    "pattern"       a regular expression, whose first group or whole match is the view
    "ranges"        text such as "audio: 1-36; motion: 37-52", counting the features from 1
    "annotation"    a key of `Variable.attributes`
    "mapping"       a table of two columns: a feature's name, and its view
    "all"           none: all columns are one view
    "correlation"   the number of clusters of correlated columns
    "random"        the number of random, equally wide views
    ==============  ==========================================================================
    """
    reserved = reserved_columns(data, marks_of(data.domain), likely_target(data))
    return propose(
        data, [variable.name for variable in candidates(data) if variable.name not in reserved], by, argument
    )


def propose(data: Table, names: list[str], by: str, argument: Any) -> Proposal:
    """The same for the given columns."""
    if by not in _WAYS:
        raise ValueError(f"Views can be proposed by {quoted(_WAYS)}, not by '{by}'.")
    check_views(views := _WAYS[by](data, names, argument))
    return views


def _check_cost(pattern: str) -> None:
    """A search cannot be cancelled, and one such as `(\\w+_?)+x` takes hours on a long name."""
    check_limit("The pattern has {} characters", len(pattern), LONGEST_PATTERN, "Use a mapping table.")
    syntax = _LITERALS.sub("x", pattern)
    if re.search(r"\)[*+{]", syntax):
        raise ValueError(
            "The pattern repeats a group, as in (...)+, which can take hours. Repeat a [set] instead."
        )
    repeats = len(re.findall(r"[*+]|,\d*}", syntax))
    check_limit("The pattern has {} repeats such as * and +", repeats, MOST_REPEATS, "Use a mapping table.")


def _by_pattern(_data: Table, names: list[str], pattern: str) -> Proposal:
    _check_cost(pattern)
    try:
        search = re.compile(pattern, re.IGNORECASE).search
    except re.error as error:
        raise ValueError(f"The pattern is no regular expression: {error}.") from error
    matches = [
        (match[1 if match.re.groups else 0], name) for name in names if (match := search(name.strip()))
    ]
    return grouped((view, name) for view, name in matches if view)


def _by_ranges(_data: Table, names: list[str], text: str) -> Proposal:
    views: Proposal = {}
    for number, part in enumerate(filter(str.strip, re.split("[;,\n]", text)), start=1):
        if not (match := _RANGE.fullmatch(part.strip())):
            raise ValueError(
                f"'{part.strip()}' is no range. Write ranges like this: audio: 1-36; motion: 37-52"
            )
        first, last = int(match[2]), int(match[3] or match[2])
        if not 1 <= first <= last <= len(names):
            raise ValueError(f"The range '{part.strip()}' must rise within 1-{len(names)}.")
        views.setdefault((match[1] or "").strip() or f"view {number}", []).extend(names[first - 1 : last])
    return views


def _by_annotation(data: Table, names: list[str], key: str) -> Proposal:
    values = {name: data.domain[name].attributes.get(key, []) for name in names}
    pairs = [
        (str(view).strip(), name)
        for name, each in values.items()
        for view in (each if isinstance(each, list) else [each])
    ]
    return grouped(pair for pair in pairs if pair[0])


def _by_mapping(_data: Table, names: list[str], mapping: Table | None) -> Proposal:
    """Whichever of its two columns holds features' names is taken for that."""
    variables = () if mapping is None else mapping.domain.variables + mapping.domain.metas
    if len(variables) != 2:
        raise ValueError("Connect a mapping table with two columns: a feature's name, and its view.")
    known = {name.strip().casefold(): name for name in names} | {name: name for name in names}
    texts = [labels(values_of(mapping, variable)) for variable in variables]
    found = [[known.get(text) or known.get(text.casefold()) for text in column] for column in texts]
    which = max((0, 1), key=lambda side: sum(map(bool, found[side])))
    if not any(found[which]):
        raise ValueError(f"The mapping table names no feature of the data: {quoted(texts[0])}.")
    return grouped(
        (view, name) for view, name in zip(texts[1 - which], found[which], strict=True) if view and name
    )


def _numbered_views(names: list[str], codes: np.ndarray, word: str) -> Proposal:
    numbers = {code: number for number, code in enumerate(dict.fromkeys(codes), start=1)}
    return grouped((f"{word} {numbers[code]}", name) for code, name in zip(codes, names, strict=True))


def _checked_count(count: Any, names: list[str]) -> int:
    if not isinstance(count, int) or not 1 <= count <= min(len(names), MOST_VIEWS):
        raise ValueError(
            f"The number of views must be from 1 to {min(len(names), MOST_VIEWS)}, not {count!r}."
        )
    return count


def _by_correlation(data: Table, names: list[str], count: int) -> Proposal:
    names = [name for name in names if data.domain[name].is_primitive()]
    features = TableFeatures.of(data).select([data.domain.index(name) for name in names])
    return _numbered_views(
        names, correlated_groups(features.numbers, _checked_count(count, names)), "cluster"
    )


def _at_random(_data: Table, names: list[str], count: int) -> Proposal:
    return _numbered_views(
        names, np.random.default_rng(0).permutation(len(names)) % _checked_count(count, names), "subspace"
    )


_WAYS: dict[str, Callable[[Table, list[str], Any], Proposal]] = {
    "names": lambda _data, names, _: from_names(names),
    "prefix": lambda _data, names, separator: by_end(names, 0, separator),
    "suffix": lambda _data, names, separator: by_end(names, -1, separator),
    "pattern": _by_pattern,
    "ranges": _by_ranges,
    "annotation": _by_annotation,
    "mapping": _by_mapping,
    "all": lambda _data, names, _: {"all": names} if names else {},
    "correlation": _by_correlation,
    "random": _at_random,
}
